//! The server map, and what the GitHub Copilot SDK is given of it.

mod permission;
mod session;

pub use permission::{Permission, PermissionRequest};
pub use session::{DEFAULT_SYSTEM_MESSAGE, options_update};

use std::fmt;
use std::path::PathBuf;

use crate::connection::Connection;
use crate::error::{Refusal, Result, all_or_none};
use crate::names::ProfileId;
use crate::profile::{Kind, PinnedTool, Profile};
use crate::settings::{Selected, Selection, Token};

/// The servers that may run, with their real launches and their token bound in memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerMap {
    servers: Vec<Server>,
    session_folder: Option<PathBuf>,
}

/// One server of a map.
#[derive(Clone, PartialEq)]
pub struct Server {
    pub(crate) profile: Profile,
    pub(crate) connection: Connection,
    pub(crate) token: Option<Token>,
}

impl ServerMap {
    /// Builds the map. The rules run once more, whatever made the selection.
    pub fn new(selection: Selection) -> Result<Self> {
        let start_folder = selection
            .start_folder
            .as_ref()
            .and_then(|folder| folder.to_str());
        let servers = selection.members.into_iter().map(
            |Selected {
                 profile,
                 mut connection,
                 token,
             }| {
                if !profile.is_still_sound(&selection.catalogue) {
                    return Err(Refusal::Unfit(
                        profile.id().clone(),
                        "does not pass the rules".into(),
                    ));
                }
                if let Connection::Stdio(process) = &mut connection
                    && profile.starts_privately()
                {
                    process.cwd = start_folder.map(str::to_owned);
                }
                Ok(Server {
                    profile,
                    connection,
                    token,
                })
            },
        );
        Ok(Self {
            servers: all_or_none(servers)?,
            session_folder: selection.session_folder,
        })
    }

    /// The servers, in the order of their selection.
    pub fn servers(&self) -> &[Server] {
        &self.servers
    }
}

impl Server {
    /// The profile's ID.
    pub fn id(&self) -> &ProfileId {
        self.profile.id()
    }

    /// How the server is reached.
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// The allowlist.
    pub fn tools(&self) -> &[String] {
        self.profile.tools()
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.profile.kind() == Kind::Custom
    }

    pub(crate) fn pins(&self) -> &[PinnedTool] {
        &self.profile.descriptor().pinned_tools
    }

    pub(crate) fn unfit(&self, why: &str) -> Refusal {
        Refusal::Unfit(self.id().clone(), why.to_owned())
    }

    /// For every route but the gateway.
    pub(crate) fn refuse_pins(&self) -> Result<(), Refusal> {
        if self.pins().is_empty() {
            Ok(())
        } else {
            Err(self.unfit("has pinned tools, which only the gateway enforces"))
        }
    }

    /// The launch for a host of this machine that starts the server itself.
    pub(crate) fn direct_connection(&self) -> Result<Connection, Refusal> {
        self.refuse_pins()?;
        if self.lacks_start_folder() {
            return Err(
                self.unfit("has no private folder to start in; `mcpermit on --consent` makes it")
            );
        }
        Ok(self.connection.clone())
    }

    /// Whether it should start in a private folder that does not exist yet.
    pub(crate) fn lacks_start_folder(&self) -> bool {
        self.profile.starts_privately()
            && matches!(&self.connection, Connection::Stdio(process) if process.cwd.is_none())
    }
}

impl fmt::Debug for Server {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Server")
            .field("id", self.id())
            .field("connection", &self.connection)
            .finish_non_exhaustive()
    }
}
