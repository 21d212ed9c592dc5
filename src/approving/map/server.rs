//! One server that may run.

use std::collections::HashSet;
use std::fmt;
use std::path::PathBuf;

use super::grants::Grants;
use crate::approving::profile::{Kind, Profile};
use crate::approving::settings::{Install, Token};
use crate::approving::sign_in::SignIn;
use crate::error::{Misfit, Refusal};
use crate::reading::formats::PinnedTool;
use crate::reading::launch::DATA;
use crate::reading::model::{Connection, Entry, Process, ProfileId, data_folder};
use crate::reading::policy::Admission;
use crate::reading::secrets::safe_path;
use crate::text::shell_word;

/// One server of a map.
#[derive(Clone, PartialEq)]
pub struct Server {
    pub(crate) profile: Profile,
    pub(crate) connection: Connection,
    pub(crate) admission: Admission,
    /// Present if it has a sandbox.
    pub(crate) grants: Option<Grants>,
    /// Whether `connection` still holds `{workspace}`.
    pub(super) lacks_workspace: bool,
    /// The root that it is saved in. A descriptor that is only tried has none.
    pub(crate) root: Option<PathBuf>,
    /// The descriptor of one that is only tried.
    pub(super) file: Option<PathBuf>,
    /// The built-in GitHub profile's.
    pub(crate) token: Option<Token>,
    pub(crate) sign_in: SignIn,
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

    /// What a person gives to `mcpermit credential`: the ID of a saved profile, and the file of one that is only tried.
    pub(crate) fn name_in_commands(&self) -> String {
        self.file.as_deref().map_or_else(
            || self.id().to_string(),
            |file| shell_word(&safe_path(file)),
        )
    }

    /// Whether a host's `entry` could give way to this server without losing a sign-in.
    pub(crate) fn keeps_sign_in_of(&self, entry: &Entry<'_>) -> bool {
        !entry.signs_in() || self.token.is_some() || self.sign_in.can_stand_in_for(entry)
    }

    pub(crate) fn is_custom(&self) -> bool {
        self.profile.kind() == Kind::Custom
    }

    pub(crate) fn pins(&self) -> &[PinnedTool] {
        &self.profile.descriptor().pinned_tools
    }

    /// The same server, started by `process`.
    pub(crate) fn starting(&self, process: Process) -> Self {
        Self {
            connection: Connection::Stdio(process),
            ..self.clone()
        }
    }

    pub(crate) fn without_sandbox(&self) -> Self {
        Self {
            grants: None,
            ..self.clone()
        }
    }

    /// The places that its sandbox names, and that do not exist. `{data}` is made at the start.
    pub(crate) fn missing_grants(&self) -> impl Iterator<Item = &PathBuf> {
        let places = self
            .grants
            .iter()
            .flat_map(|grants| grants.read.iter().chain(&grants.write));
        let data = self
            .root
            .as_ref()
            .map(|root| data_folder(root, self.id().as_str()));
        places.filter(move |place| !place.exists() && Some(*place) != data.as_ref())
    }

    /// Whether the gateway can offer its tools from their pins, and leave the server alone until the first call.
    pub(crate) fn starts_at_first_call(&self) -> bool {
        let pinned: HashSet<&String> = self.pins().iter().map(|pin| &pin.name).collect();
        !self.profile.descriptor().start_at_once
            && self.tools().iter().all(|tool| pinned.contains(tool))
    }

    pub(crate) fn unfit(&self, misfit: Misfit) -> Refusal {
        Refusal::Unfit(self.id().clone(), misfit)
    }

    /// Every route but the gateway calls this.
    pub(crate) fn refuse_unless_direct_will_do(&self) -> Result<(), Refusal> {
        if let Some(key) = self.profile.gateway_only_key() {
            Err(self.unfit(Misfit::KeyNeedsGateway(key.name())))
        } else if self.sign_in.has_stored() {
            Err(self.unfit(Misfit::CredentialNeedsGateway))
        } else if !self.admission.is_direct_allowed {
            Err(self.unfit(Misfit::PolicyNeedsGateway))
        } else {
            Ok(())
        }
    }

    /// Whatever starts the server calls this.
    pub(crate) fn refuse_without_workspace(&self) -> Result<(), Refusal> {
        if self.lacks_workspace {
            return Err(self.unfit(Misfit::NoWorkspace));
        }
        Ok(())
    }

    /// The launch for a host of this machine that starts the server itself.
    pub(crate) fn direct_connection(&self) -> Result<Connection, Refusal> {
        self.refuse_unless_direct_will_do()?;
        self.refuse_without_workspace()?;
        if self.root.is_none() && self.profile.uses(DATA) {
            return Err(self.unfit(Misfit::NoDataFolder));
        }
        if self.has_moved() {
            return Err(self.unfit(Misfit::DataNotCarried));
        }
        if self.lacks_start_folder() {
            return Err(self.unfit(Misfit::NoStartFolder));
        }
        Ok(self.connection.clone())
    }

    /// Whether it last ran from another install of the same packages.
    fn has_moved(&self) -> bool {
        let last = self
            .root
            .as_ref()
            .and_then(|root| Install::last(root, self.id()));
        last.is_some_and(|last| {
            Install::of(&self.profile).is_some_and(|now| now.has_moved_from(&last))
        })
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
