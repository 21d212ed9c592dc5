//! A profile: a descriptor that has passed the rules.

use std::fmt;
use std::path::Path;

use jiff::Timestamp;

use super::placeholders::{Folder, cache_folder, expand};
use crate::document::Document;
use crate::error::{Misfit, Refusal};
use crate::formats::{Descriptor, ProfileReading, ToolKeys, TransportName};
use crate::launch::{DATA, WORKSPACE, freezing_variables};
use crate::lint::{self, File, Finding, KnownServer};
use crate::model::{
    Connection, Endpoint, Entry, Fingerprint, Identity, Invocation, Process, ProfileId,
    data_folder, is_host_token_variable,
};
use crate::text::{expands_in_copilot, printable_json};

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
    /// The custom profile of a descriptor with these findings, unless one of them is an error.
    pub(crate) fn if_sound(descriptor: Option<Descriptor>, findings: &[Finding]) -> Option<Self> {
        if findings.iter().any(Finding::is_error) {
            return None;
        }
        let descriptor = Descriptor {
            schema: String::new(),
            enabled: None,
            is_built_in: false,
            ..descriptor?
        };
        Some(Self {
            id: ProfileId::new(&descriptor.id)?,
            kind: Kind::Custom,
            descriptor,
        })
    }

    pub(super) fn built_in(descriptor: Descriptor) -> Self {
        let id = ProfileId::new(&descriptor.id).expect("a built-in ID is well formed");
        Self {
            id,
            kind: Kind::BuiltIn,
            descriptor,
        }
    }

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
        Document::json(&printable_json(&self.descriptor))
    }

    pub(crate) fn identity(&self) -> Identity {
        Identity::new(self.id.as_str(), self.tools())
    }

    /// What the rules find in it now, as a custom profile.
    pub(super) fn findings(&self) -> Vec<Finding> {
        // Only a profile that is about to be asked for its tools has none.
        let tool_keys = if self.tools().is_empty() {
            ToolKeys::Neither
        } else {
            ToolKeys::Both
        };
        lint::check_file(&File::read_descriptor(&self.to_document(), tool_keys), None)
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
                let cwd = if matches!(working_directory.as_str(), "" | ".") {
                    None
                } else {
                    Some(working_directory)
                };
                Connection::Stdio(Process {
                    command,
                    args,
                    env,
                    cwd,
                })
            }
        }
    }

    /// The time as of which its dependencies are frozen, if they are.
    pub(crate) fn dependencies_as_of(&self) -> Option<Timestamp> {
        self.descriptor.dependencies_as_of.parse().ok()
    }

    /// What a locked gateway entry expects. It covers all that grants or launches, and no descriptive text.
    pub fn digest(&self) -> String {
        self.descriptor.digest()
    }

    /// Whether its launch holds `placeholder`.
    pub(crate) fn uses(&self, placeholder: &str) -> bool {
        let Descriptor {
            command,
            args,
            environment,
            working_directory,
            tool_rules,
            ..
        } = &self.descriptor;
        let mut values = [command, working_directory]
            .into_iter()
            .chain(args)
            .chain(environment.values())
            .chain(
                tool_rules
                    .values()
                    .flat_map(|rules| rules.values())
                    .flat_map(|rule| &rule.paths),
            );
        values.any(|value| value.contains(placeholder))
    }

    pub(crate) fn uses_workspace(&self) -> bool {
        self.uses(WORKSPACE)
    }

    /// It as the rules see it.
    pub(crate) fn entry(&self) -> Entry<'static> {
        let document = self.to_document();
        let root = document.root.as_ref().expect("a descriptor is JSON");
        ProfileReading::of(root, ToolKeys::AllowlistOnly).entry
    }

    pub(crate) fn as_known(&self) -> KnownServer {
        let entry = self.entry();
        let gateway_only = [
            ("ToolRules", self.descriptor.tool_rules.len()),
            ("PinnedTools", self.descriptor.pinned_tools.len()),
        ];
        KnownServer {
            id: self.id.to_string(),
            digest: self.digest(),
            tools: self.tools().to_vec(),
            command: self.descriptor.command.clone(),
            fingerprint: Fingerprint::of(&entry),
            invocation: Invocation::of(&entry, &[]),
            dependencies_as_of: self.dependencies_as_of(),
            gateway_only_key: gateway_only
                .into_iter()
                .find(|(_, count)| *count > 0)
                .map(|(key, _)| key),
        }
    }

    /// The launch for this user. Without a workspace or a root, `{workspace}` or `{data}` stays, to be filled in later.
    pub(crate) fn connection(
        &self,
        workspace: Option<&Path>,
        root: Option<&Path>,
    ) -> Result<Connection, Refusal> {
        let mut connection = self.written_connection();
        if let Connection::Stdio(process) = &mut connection {
            self.fill_in(process, workspace, root)
                .map_err(|misfit| Refusal::Unfit(self.id.clone(), misfit))?;
        }
        Ok(connection)
    }

    fn fill_in(
        &self,
        process: &mut Process,
        workspace: Option<&Path>,
        root: Option<&Path>,
    ) -> Result<(), Misfit> {
        let workspace = workspace
            .filter(|_| self.uses_workspace())
            .map(Folder::workspace);
        let data = root
            .filter(|_| self.uses(DATA))
            .map(|root| Folder::data(&data_folder(root, self.id.as_str())));
        let folders = workspace
            .into_iter()
            .chain(data)
            .collect::<Result<Vec<_>, _>>()?;
        if let Some(folder) = folders
            .iter()
            .find(|folder| !folder.is_safe_in_shell() && self.gives_to_shell(folder.placeholder))
        {
            return Err(folder.misread);
        }
        for text in process.values_mut() {
            *text = expand(text, &folders)?;
        }
        if let Some(time) = self.dependencies_as_of() {
            let caches =
                cache_folder().filter(|caches| !expands_in_copilot(&caches.to_string_lossy()));
            process.env.extend(freezing_variables(
                time,
                Some(&caches.ok_or(Misfit::UnusableHome)?),
            ));
        }
        Ok(())
    }

    fn gives_to_shell(&self, placeholder: &str) -> bool {
        let entry = self.entry();
        let mut values = entry.launch_values();
        values.any(|value| {
            value.contains(placeholder) && entry.launch.self_expanding.contains(&value.span)
        })
    }

    /// Whether it starts in mcpermit's own folder.
    pub(crate) fn starts_privately(&self) -> bool {
        self.descriptor.transport == TransportName::Stdio
            && self.descriptor.working_directory.is_empty()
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
