//! Choosing the entry to draft from, and checking the result.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::convert::{allowed_tools, launch_keys};
use super::notes::Notes;
use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::hosts;
use crate::launch::is_script;
use crate::lint::{self, FileKind, Linter, recognise};
use crate::model::{Entry, Transport, suggested_id};
use crate::secrets::{mask_secrets, safe_name, safe_path};
use crate::text::printable_json;

pub struct DraftRequest<'a> {
    pub path: &'a Path,
    pub read_as: Option<FileKind>,
    /// The entry's name, where the file has several.
    pub server: Option<&'a str>,
    /// Without any, the entry's own allowlist is used.
    pub tools: &'a [String],
}

pub struct Draft {
    pub descriptor: String,
    /// What `check` says of the descriptor.
    pub findings: Vec<Diagnostic>,
    pub notes: Notes,
}

#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error("{} is neither a host's file nor a registry's record", safe_path(.0))]
    NotAHostFile(PathBuf),
    #[error("{} holds no server", safe_path(.0))]
    NoServer(PathBuf),
    /// With the names that there are.
    #[error("no server was chosen from: {}", .0.join(", "))]
    NotChosen(Vec<String>),
    #[error("`{0}` has no command or address that a profile could use")]
    NoLaunch(String),
    #[error("the command of `{0}` is a shell script, and a profile starts one program")]
    Script(String),
    #[error(transparent)]
    Other(#[from] Error),
}

impl DraftRequest<'_> {
    pub fn draft(&self, bytes: std::io::Result<Vec<u8>>) -> Result<Draft, DraftError> {
        let linter = Linter::plain();
        let (document, kind) = recognise(&linter.absolute(self.path), bytes, self.read_as);
        if document.fault.is_some() {
            let findings = lint::why_not_understood(self.path, &document);
            return Err(Error::invalid(
                "the file is not understood, so nothing was drafted",
                findings,
            )
            .into());
        }
        let host = kind
            .and_then(FileKind::as_host)
            .ok_or_else(|| DraftError::NotAHostFile(self.path.to_owned()))?;
        let entries = hosts::read(host, &document).entries;
        let is_record = document
            .root
            .as_ref()
            .is_some_and(hosts::is_registry_record);
        let entry = self.choose(&entries, is_record)?;
        let name = if is_record {
            short_record_name(&entry.name)
        } else {
            &entry.name
        };

        let mut notes = Notes::default();
        let mut descriptor = json!({ "Id": suggested_id(&mask_secrets(name)) });
        for (key, value) in launch_keys(entry, &mut notes) {
            descriptor[key] = value;
        }
        descriptor["Tools"] = match self.tools {
            [] => json!(allowed_tools(entry)),
            asked => asked.iter().map(|tool| mask_secrets(tool.trim())).collect(),
        };
        notes.add_what_is_lost(entry);

        let descriptor = printable_json(&descriptor);
        let findings = linter
            .lint(
                Path::new("<draft>"),
                Ok(descriptor.clone().into()),
                Some(FileKind::DESCRIPTOR),
            )
            .diagnostics;
        if findings
            .iter()
            .any(|finding| finding.rule == lint::INLINE_SECRET.id)
        {
            return Err(Error::invalid(
                "the draft would still hold a credential; remove it from the entry first",
                findings,
            )
            .into());
        }
        Ok(Draft {
            descriptor,
            findings,
            notes,
        })
    }

    fn choose<'a, 'b>(
        &self,
        entries: &'a [Entry<'b>],
        is_record: bool,
    ) -> Result<&'a Entry<'b>, DraftError> {
        let chosen = match (self.server, entries) {
            (_, []) => return Err(DraftError::NoServer(self.path.to_owned())),
            // Where a name is repeated, hosts use the last.
            (Some(name), _) => entries.iter().rfind(|entry| entry.name.value == name),
            (None, [only]) => Some(only),
            // A record's entries are ways to launch one server, so the first that a profile can use will do.
            (None, [first, ..]) if is_record => entries
                .iter()
                .find(|entry| matches!(entry.transport, Transport::Stdio | Transport::Http))
                .or(Some(first)),
            (None, _) => None,
        };
        match chosen {
            Some(entry) if entry.command.as_deref().is_some_and(is_script) => {
                Err(DraftError::Script(safe_name(&entry.name)))
            }
            Some(entry) if entry.command.is_some() || entry.url.is_some() => Ok(entry),
            Some(entry) => Err(DraftError::NoLaunch(safe_name(&entry.name))),
            None => Err(DraftError::NotChosen(
                entries.iter().map(|entry| safe_name(&entry.name)).collect(),
            )),
        }
    }
}

/// `notes`, for the entry `com.example/notes#packages[1]`.
fn short_record_name(entry_name: &str) -> &str {
    let record_name = entry_name.split('#').next().unwrap_or_default();
    record_name.rsplit('/').next().unwrap_or_default()
}
