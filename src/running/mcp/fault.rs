//! How a server can fail, in mcpermit's own words. A server's text never gets this far.

use serde::Serialize;

use super::limits::{MAX_PAGES, MAX_TOOLS};
use crate::approving::sign_in::SignInFault;
use crate::error::SandboxFault;
use crate::reading::document::MAX_BYTES;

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
    /// The packages of a server with a sandbox could not be installed.
    NotInstalled,
    /// This system cannot enforce its sandbox.
    NoSandbox,
    /// The process ended early.
    Exited,
    /// No connection could be made or kept.
    Unreachable,
    /// The server answered 401 or 403, or the stored sign-in cannot be used.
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

/// One way in which a server failed. A report groups these by [`Reason`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ServerFault {
    #[error("the command was not found, or is not executable")]
    NoCommand,
    #[error("its working directory does not exist")]
    NoFolder,
    #[error("the system could not start it ({0})")]
    CannotStart(std::io::ErrorKind),
    #[error(
        "what it wrote beside its earlier code could not be carried over, so it was not started"
    )]
    NotCarriedOver,
    #[error("its sandbox cannot be enforced: {0}")]
    Sandbox(#[from] SandboxFault),
    #[error("its packages could not be downloaded")]
    NotDownloaded,
    #[error(
        "one of its packages is not prebuilt in a registry, so its install would have to leave the sandbox"
    )]
    NeedsBuild,
    #[error("an install script of its packages failed in the sandbox")]
    ScriptFailed,
    #[error("the process ended")]
    Exited,
    #[error("the endpoint could not be reached, or the connection broke")]
    Unreachable,
    #[error("the server answered HTTP {0}")]
    NeedsAuth(u16),
    #[error(transparent)]
    SignIn(#[from] SignInFault),
    #[error("the server answered HTTP {0}")]
    Status(u16),
    #[error("the server redirects in a way that is not followed")]
    Redirect,
    #[error("the server has forgotten the session")]
    SessionEnded,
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

impl ServerFault {
    pub fn reason(self) -> Reason {
        match self {
            Self::NoCommand | Self::NoFolder | Self::CannotStart(_) => Reason::NotFound,
            Self::Exited | Self::NotCarriedOver => Reason::Exited,
            Self::NotDownloaded | Self::NeedsBuild | Self::ScriptFailed => Reason::NotInstalled,
            Self::Sandbox(_) => Reason::NoSandbox,
            Self::Unreachable => Reason::Unreachable,
            Self::NeedsAuth(_) | Self::SignIn(_) => Reason::NeedsAuth,
            Self::TimedOut => Reason::TimedOut,
            Self::Cancelled => Reason::Cancelled,
            Self::ToolsNotReady => Reason::ToolsNotReady,
            Self::Unconfirmed => Reason::Unconfirmed,
            _ => Reason::Protocol,
        }
    }
}
