//! How a server can fail, in mcpermit's own words. A server's text never gets this far.

use serde::Serialize;

use super::tools::{MAX_PAGES, MAX_TOOLS};
use crate::connection::Connection;
use crate::document::MAX_BYTES;
use crate::names::{AZURE, GITHUB_REVIEW_CONTEXT};
use crate::sdk::Server;

/// How far a probe got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Stage {
    /// Starting the process.
    Start,
    /// Agreeing on the protocol.
    Connect,
    /// The server wanted a sign-in.
    Authentication,
    /// Listing and judging tools.
    Discovery,
    /// Closing.
    Shutdown,
}

/// Why a probe failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// The command or its folder is missing, or cannot be run.
    NotFound,
    /// The process ended early.
    Exited,
    /// No connection could be made or kept.
    Unreachable,
    /// The server answered 401 or 403.
    NeedsAuth,
    /// The server broke the protocol or a limit.
    Protocol,
    /// The deadline passed.
    TimedOut,
    /// The run was interrupted.
    Cancelled,
    /// An allowlisted tool is not ready.
    ToolsNotReady,
    /// Not every process is known to have ended.
    Unconfirmed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("the command was not found, or is not executable")]
    NoCommand,
    #[error("its working directory does not exist")]
    NoFolder,
    #[error("the system could not start it ({0})")]
    CannotStart(std::io::ErrorKind),
    #[error("the process ended")]
    Exited,
    #[error("the endpoint could not be reached, or the connection broke")]
    Unreachable,
    #[error("the server answered HTTP {0}")]
    NeedsAuth(u16),
    #[error("the server answered HTTP {0}")]
    Status(u16),
    #[error("the server redirects in a way that is not followed")]
    Redirect,
    #[error("the server sent a malformed message")]
    Malformed,
    #[error("the server passed the limit of {} MiB for a message", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the server answered with the error {0}")]
    Refused(i64),
    #[error("the server speaks no protocol version that mcpermit does")]
    NoCommonVersion,
    #[error("the server stopped reading its input")]
    NotReading,
    #[error("the list of tools repeats a cursor")]
    CursorRepeats,
    #[error("the list of tools passed the limit of {MAX_PAGES} pages")]
    TooManyPages,
    #[error("the list of tools passed the limit of {MAX_TOOLS} tools")]
    TooManyTools,
    #[error("the deadline passed")]
    TimedOut,
    #[error("the run was interrupted")]
    Cancelled,
    #[error("an allowlisted tool is not ready")]
    ToolsNotReady,
    #[error("not every process of a server is known to have ended")]
    Unconfirmed,
}

impl Fault {
    pub fn reason(self) -> Reason {
        match self {
            Self::NoCommand | Self::NoFolder | Self::CannotStart(_) => Reason::NotFound,
            Self::Exited => Reason::Exited,
            Self::Unreachable => Reason::Unreachable,
            Self::NeedsAuth(_) => Reason::NeedsAuth,
            Self::TimedOut => Reason::TimedOut,
            Self::Cancelled => Reason::Cancelled,
            Self::ToolsNotReady => Reason::ToolsNotReady,
            Self::Unconfirmed => Reason::Unconfirmed,
            _ => Reason::Protocol,
        }
    }

    /// What happened, and the next step.
    pub fn explain(self, server: &Server) -> String {
        let is_local = matches!(server.connection(), Connection::Stdio(_));
        let next = match (self, self.reason()) {
            (_, Reason::Cancelled) => "run it again",
            (_, Reason::Unconfirmed) => "look for the server's processes, and end them",
            (_, Reason::NotFound | Reason::Exited | Reason::TimedOut) if server.id().is(AZURE) => {
                "install Node.js, and ask your organisation to approve @azure/mcp@2.0.5 in its package source"
            }
            (_, Reason::NeedsAuth) if server.id().is(GITHUB_REVIEW_CONTEXT) => {
                "check the token's expiry, repositories and permissions, or replace it with `mcpermit credential github-review-context`"
            }
            (_, Reason::NeedsAuth) if server.is_custom() => {
                "it needs a sign-in, and a custom profile cannot have one"
            }
            (_, Reason::ToolsNotReady) if !server.is_custom() => {
                "the server has changed; look for a newer mcpermit"
            }
            (_, Reason::ToolsNotReady) => {
                "compare `Tools` with `mcpermit inspect`, and review a changed tool with `mcpermit pin`"
            }
            (Self::NoFolder, _) => "create it, or correct `WorkingDirectory`",
            (_, Reason::NotFound) => "install the program, or give its absolute path in `Command`",
            (_, Reason::TimedOut) => {
                "allow more time with --timeout; a first start may have to download its package"
            }
            (Self::Redirect, _) => {
                "use the final address; only 307 and 308 within one origin are followed, and none with a token"
            }
            (Self::Status(400 | 404 | 405), _) => {
                "check the address; the deprecated SSE transport answers like this too"
            }
            _ if is_local && server.is_custom() => {
                "run `mcpermit test` with --server-log DIR, and read the server's own log"
            }
            (_, Reason::Unreachable) => {
                "check the address, the network, the proxy and the certificates"
            }
            _ => "try again later, or tell the server's owner",
        };
        format!("{self}; {next}")
    }
}
