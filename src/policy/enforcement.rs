//! The policies that mcpermit itself obeys. Unlike a host, it refuses whatever is in doubt.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::verdict::decision;
use super::{Decision, Dialect, Policy, Provenance, Subject, Verdict};
use crate::connection::Connection;
use crate::error::Refusal;
use crate::names::ProfileId;

/// The policy files to obey. They are read afresh for every decision.
#[derive(Clone, Debug)]
pub struct Enforcement {
    managed_folders: Vec<(Dialect, PathBuf)>,
    dialect: Dialect,
    files: Vec<PathBuf>,
}

/// The policies as they were read at one moment.
pub struct Policies(Vec<Policy>);

impl Enforcement {
    /// This machine's managed settings for Copilot and for Claude Code.
    pub fn machine() -> Self {
        let folders = if cfg!(windows) {
            // The variable is the user's to change, so the usual place is read as well.
            let moved = std::env::var_os("ProgramFiles")
                .map(|folder| (Dialect::Copilot, Path::new(&folder).join("GitHubCopilot")));
            let usual = [
                (Dialect::Copilot, r"C:\Program Files\GitHubCopilot"),
                (Dialect::ClaudeCode, r"C:\Program Files\ClaudeCode"),
            ];
            usual
                .map(|(dialect, folder)| (dialect, folder.into()))
                .into_iter()
                .chain(moved)
                .collect()
        } else if cfg!(target_os = "macos") {
            let support = Path::new("/Library/Application Support");
            vec![
                (Dialect::Copilot, support.join("GitHubCopilot")),
                (Dialect::ClaudeCode, support.join("ClaudeCode")),
            ]
        } else {
            vec![
                (Dialect::Copilot, "/etc/github-copilot".into()),
                (Dialect::ClaudeCode, "/etc/claude-code".into()),
            ]
        };
        Self {
            managed_folders: folders,
            dialect: Dialect::default(),
            files: Vec::new(),
        }
    }

    /// Obeys `files` too. They can only narrow what the machine's settings admit.
    #[must_use]
    pub fn with_files(self, dialect: Dialect, files: Vec<PathBuf>) -> Self {
        Self {
            dialect,
            files,
            ..self
        }
    }

    pub(crate) fn files(&self) -> (Dialect, &[PathBuf]) {
        (self.dialect, &self.files)
    }

    pub(crate) fn read(&self) -> Policies {
        let managed = self
            .managed_folders
            .iter()
            .map(|(dialect, folder)| Policy::read(*dialect, &managed_files(*dialect, folder)));
        Policies(
            managed
                .chain([Policy::read(self.dialect, &self.files)])
                .filter(|policy| !policy.files.is_empty())
                .collect(),
        )
    }
}

/// Only what is surely absent is left out; anything else is read, and fails closed.
fn managed_files(dialect: Dialect, folder: &Path) -> Vec<PathBuf> {
    let may_exist = |path: &PathBuf| {
        !path.symlink_metadata().is_err_and(|error| {
            matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
        })
    };
    let mut files = Vec::from_iter(Some(folder.join("managed-settings.json")).filter(may_exist));
    if let Some(fragments) = Some(folder.join("managed-settings.d"))
        .filter(|path| dialect == Dialect::ClaudeCode && may_exist(path))
    {
        match fragments.read_dir() {
            Ok(listing) => files.extend(
                listing
                    .flatten()
                    .map(|entry| entry.path())
                    .filter(|path| path.extension().is_some_and(|ending| ending == "json")),
            ),
            Err(_) => files.push(fragments),
        }
    }
    files
}

impl Policies {
    pub fn permit(&self, id: &ProfileId, connection: &Connection) -> Result<(), Refusal> {
        let subject = Subject::new(id.as_str(), connection, Provenance::Configured);
        let objection = self.0.iter().find_map(|policy| {
            policy.flaw().or_else(|| match policy.judge(&subject) {
                Verdict::Blocked(decision) | Verdict::Undetermined(decision) => Some(decision),
                Verdict::Allowed => policy.evasion(&subject),
            })
        });
        objection.map_or(Ok(()), |Decision { reason, place }| {
            Err(Refusal::Policy(
                id.clone(),
                place.map_or(reason.clone(), |place| format!("{reason} ({place})")),
            ))
        })
    }
}

impl Policy {
    /// A mistake that could make the policy admit more than its author meant.
    fn flaw(&self) -> Option<Decision> {
        let place = self
            .files
            .iter()
            .find_map(|file| file.first_error.as_ref())?;
        Some(decision(
            "the policy is malformed or cannot be read, so it admits nothing; run `mcpermit check` on it",
            place,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::connection::Endpoint;

    #[test]
    fn a_named_file_cannot_widen_the_machines_settings() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| {
            let path = folder.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(&path, text).unwrap();
            path
        };
        let own = write("own.json", r#"{"allowedMcpServers": [{"serverUrl": "*"}]}"#);
        let enforcement = Enforcement {
            managed_folders: vec![(Dialect::ClaudeCode, folder.path().into())],
            dialect: Dialect::ClaudeCode,
            files: vec![own],
        };
        let connection = Connection::Http(Endpoint {
            url: "https://a.test/mcp".into(),
            headers: Default::default(),
        });
        let permitted = || {
            enforcement
                .read()
                .permit(&ProfileId::new("a").unwrap(), &connection)
                .is_ok()
        };
        assert!(permitted());
        write(
            "managed-settings.d/mcp.json",
            r#"{"allowedMcpServers": []}"#,
        );
        assert!(!permitted());
    }
}
