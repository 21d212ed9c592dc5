//! The servers that may run.

use std::path::PathBuf;

use super::server::Server;
use crate::error::{Misfit, Refusal, Result, all_or_none};
use crate::model::Connection;
use crate::policy::Enforcement;
use crate::profile::Descriptors;
use crate::settings::{Consent, Selected, Selection};

/// The servers that may run, with their real launches and their token bound in memory.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ServerMap {
    servers: Vec<Server>,
    pub(super) session_folder: Option<PathBuf>,
}

impl ServerMap {
    /// Builds the map. The rules run once more, whatever made the selection.
    pub fn new(selection: Selection) -> Result<Self> {
        let start_folder = selection
            .start_folder
            .as_ref()
            .and_then(|folder| folder.to_str());
        let to_server = |Selected {
                             profile,
                             mut connection,
                             admission,
                             lacks_workspace,
                             root,
                             token,
                         }| {
            if !selection.catalogue.vouches_for(&profile) {
                return Err(Refusal::Unfit(profile.id().clone(), Misfit::BreaksRules));
            }
            if let Connection::Stdio(process) = &mut connection
                && profile.starts_privately()
            {
                process.cwd = start_folder.map(str::to_owned);
            }
            Ok(Server {
                profile,
                connection,
                admission,
                lacks_workspace,
                root,
                token,
            })
        };
        let servers = all_or_none(selection.members.into_iter().map(to_server))?;
        Ok(Self {
            servers,
            session_folder: selection.session_folder,
        })
    }

    /// The servers, in the order of their selection.
    pub fn servers(&self) -> &[Server] {
        &self.servers
    }
}

impl Descriptors {
    /// A map for one run of these descriptors, without settings or a keyring.
    pub fn server_map(&self, enforcement: &Enforcement, _: Consent) -> Result<ServerMap> {
        self.map_to_write(enforcement)
    }

    /// A map from which a file is written, and nothing is started.
    pub(crate) fn map_to_write(&self, enforcement: &Enforcement) -> Result<ServerMap> {
        ServerMap::new(Selection::of_descriptors(self, enforcement)?)
    }
}
