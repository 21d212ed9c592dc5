//! Descriptors, the profiles that they become when the rules pass, and the built-in catalogue.

mod catalogue;
mod descriptor;
mod folder;
mod read;

use std::fmt;

pub use catalogue::Catalogue;
pub use descriptor::{Descriptor, PinnedTool, TransportName, schema_of};
pub use folder::{DescriptorFolder, could_be_descriptor, is_set_apart};
pub use read::{
    Identity, Inspected, conflicts, for_repair, inspect, is_descriptor,
    looks_like_broken_descriptor, normalise, respell,
};

use crate::connection::{Connection, Endpoint, Process, expand_home};
use crate::document::Document;
use crate::error::Refusal;
use crate::names::{ProfileId, is_host_token_variable};
use crate::reference::expands_in_copilot;

/// Who defined a profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// mcpermit's own catalogue.
    BuiltIn,
    /// A descriptor.
    Custom,
}

/// A server's definition that passed every rule. It carries no switch and no secret.
#[derive(Clone, PartialEq)]
pub struct Profile {
    id: ProfileId,
    kind: Kind,
    descriptor: Descriptor,
}

impl Profile {
    /// The profile's ID.
    pub fn id(&self) -> &ProfileId {
        &self.id
    }

    /// Who defined it.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The allowlist.
    pub fn tools(&self) -> &[String] {
        &self.descriptor.tools
    }

    pub(crate) fn descriptor(&self) -> &Descriptor {
        &self.descriptor
    }

    /// The name of the secret that is bound to `Authorization`.
    pub(crate) fn secret_name(&self) -> Option<&str> {
        self.descriptor
            .header_secret_refs
            .values()
            .next()
            .map(String::as_str)
    }

    pub(crate) fn to_document(&self) -> Document {
        Document::json(&crate::text::printable_json(&self.descriptor))
    }

    /// Runs the rules again, and compares a built-in with the catalogue again.
    pub(crate) fn is_still_sound(&self, catalogue: &Catalogue) -> bool {
        match self.kind {
            Kind::BuiltIn => catalogue.find(self.id.as_str()) == Some(self),
            Kind::Custom => self
                .to_document()
                .sound_root()
                .is_some_and(|root| inspect(&normalise(root)).profile.is_some()),
        }
    }

    /// The launch as it is written, `{home}` included.
    pub(crate) fn written_connection(&self) -> Connection {
        let Descriptor {
            command,
            args,
            environment,
            working_directory,
            url,
            headers,
            ..
        } = self.descriptor.clone();
        match self.descriptor.transport {
            TransportName::Http => Connection::Http(Endpoint { url, headers }),
            TransportName::Stdio => {
                let env = environment
                    .into_iter()
                    .filter(|(name, _)| !is_host_token_variable(name))
                    .collect();
                let cwd =
                    Some(working_directory).filter(|folder| !folder.is_empty() && folder != ".");
                Connection::Stdio(Process {
                    command,
                    args,
                    env,
                    cwd,
                })
            }
        }
    }

    /// The launch for this user.
    pub(crate) fn connection(&self) -> Result<Connection, Refusal> {
        let mut connection = self.written_connection();
        if let Connection::Stdio(Process {
            command,
            args,
            env,
            cwd,
        }) = &mut connection
        {
            for text in [command]
                .into_iter()
                .chain(args)
                .chain(env.values_mut())
                .chain(cwd)
            {
                let unfit = || {
                    Refusal::Unfit(
                        self.id.clone(),
                        "uses {home}, and the home folder is unknown or has a $ in its name".into(),
                    )
                };
                *text = expand_home(text)
                    .filter(|expanded| !expands_in_copilot(expanded))
                    .ok_or_else(unfit)?;
            }
        }
        Ok(connection)
    }

    /// Whether it starts in mcpermit's own folder.
    pub(crate) fn starts_privately(&self) -> bool {
        self.descriptor.transport == TransportName::Stdio
            && self.descriptor.working_directory.is_empty()
    }

    /// What a person agrees to by enabling it.
    pub fn disclosure(&self) -> Vec<&'static str> {
        let scope: &[&str] = match self.kind {
            Kind::BuiltIn => catalogue::disclosure(&self.id),
            Kind::Custom => &[
                "mcpermit does not certify a custom profile as read-only: its tools may change things.",
            ],
        };
        let local = (self.descriptor.transport == TransportName::Stdio)
            .then_some("A local server runs with all of your rights.");
        let results = "What its tools return reaches the model's provider, and even read-only data can be sensitive.";
        scope
            .iter()
            .copied()
            .chain(local)
            .chain([results])
            .collect()
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Profile")
            .field("id", &self.id)
            .field("kind", &self.kind)
            .finish_non_exhaustive()
    }
}
