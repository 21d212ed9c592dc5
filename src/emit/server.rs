//! One server that may run.

use std::fmt;

use crate::error::{Misfit, Refusal};
use crate::formats::PinnedTool;
use crate::model::{Connection, ProfileId};
use crate::profile::{Kind, Profile};
use crate::settings::Token;

/// One server of a map.
#[derive(Clone, PartialEq)]
pub struct Server {
    pub(crate) profile: Profile,
    pub(crate) connection: Connection,
    pub(crate) token: Option<Token>,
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

    pub(crate) fn unfit(&self, misfit: Misfit) -> Refusal {
        Refusal::Unfit(self.id().clone(), misfit)
    }

    /// Only the gateway compares tools with their pins, so every other route calls this.
    pub(crate) fn refuse_pins(&self) -> Result<(), Refusal> {
        if self.pins().is_empty() {
            Ok(())
        } else {
            Err(self.unfit(Misfit::PinsNeedGateway))
        }
    }

    /// The launch for a host of this machine that starts the server itself.
    pub(crate) fn direct_connection(&self) -> Result<Connection, Refusal> {
        self.refuse_pins()?;
        if self.lacks_start_folder() {
            return Err(self.unfit(Misfit::NoStartFolder));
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
