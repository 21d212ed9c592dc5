//! Drafting one entry, and checking the result.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::convert::{allowed_tools, launch_keys};
use super::notes::Notes;
use super::sandbox::sandbox_of;
use crate::error::Error;
use crate::reading::diagnostic::Diagnostic;
use crate::reading::document::Document;
use crate::reading::find::{FileKind, FoundFile};
use crate::reading::formats::{Key, for_repair};
use crate::reading::launch::is_script;
use crate::reading::lint::{self, Linter};
use crate::reading::model::{Entry, PassedLimit, suggested_id};
use crate::reading::secrets::{mask_secrets, safe_name, safe_path};
use crate::text::printable_json;

/// The keys that a draft writes anew, or leaves out. It copies every other key of a saved entry.
#[rustfmt::skip]
const NOT_COPIED: &[Key] = &[
    Key::Schema, Key::Id, Key::Enabled, Key::IsBuiltIn, Key::Transport, Key::Command, Key::Args, Key::Environment,
    Key::WorkingDirectory, Key::Url, Key::Headers, Key::HeaderSecretRefs, Key::EnvironmentSecretRefs, Key::Tools,
];

pub struct Draft {
    pub descriptor: String,
    /// What `check` says of the descriptor.
    pub findings: Vec<Diagnostic>,
    pub notes: Notes,
}

#[derive(Debug, thiserror::Error)]
pub enum DraftError {
    #[error("{} is not a host's file, a registry's record or settings", safe_path(.0))]
    NotAHostFile(PathBuf),
    #[error("{}: {}", safe_path(.0), .1)]
    PastLimit(PathBuf, PassedLimit),
    #[error("{} holds no server", safe_path(.0))]
    NoServer(PathBuf),
    #[error("`{}` is neither in {} nor in a backup of it", .0, safe_path(.1))]
    NotSaved(String, PathBuf),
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

pub fn id_for(name: &str) -> String {
    suggested_id(&mask_secrets(name))
}

/// Without `tools`, the entry's own allowlist is used. The findings are reported at `path`.
///
/// `notes` are those of other entries for the same server.
pub fn draft_entry(
    entry: &Entry<'_>,
    id: &str,
    tools: &[String],
    path: &Path,
    mut notes: Notes,
) -> Result<Draft, DraftError> {
    if entry.command.as_deref().is_some_and(is_script) {
        return Err(DraftError::Script(safe_name(&entry.name)));
    }
    if entry.command.is_none() && entry.url.is_none() {
        return Err(DraftError::NoLaunch(safe_name(&entry.name)));
    }
    let mut own_notes = Notes::default();
    let mut descriptor = json!({ "Id": id });
    for (key, value) in launch_keys(entry, &mut own_notes) {
        descriptor[key] = value;
    }
    if let Some(sandbox) = sandbox_of(entry, &mut own_notes) {
        descriptor[Key::Sandbox.name()] = json!(sandbox);
    }
    descriptor["Tools"] = match tools {
        [] => json!(allowed_tools(entry)),
        asked => asked.iter().map(|tool| mask_secrets(tool.trim())).collect(),
    };
    own_notes.add_what_is_lost(entry);
    notes.merge(own_notes);
    if entry.is_profile() {
        let saved = for_repair(&entry.node);
        for key in Key::ALL
            .iter()
            .filter(|key| !NOT_COPIED.contains(key))
            .map(|key| key.name())
        {
            if let Some(value) = saved.get(key) {
                descriptor[key] = value.to_json();
            }
        }
    }

    if let Some(sentence) = notes.how_to_sign_in(id) {
        let description = &mut descriptor[Key::Description.name()];
        *description = match description.as_str() {
            Some(own) if own.contains(&sentence) => own.into(),
            Some(own) => format!("{own} {sentence}").into(),
            None => sentence.into(),
        };
    }
    let descriptor = printable_json(&descriptor);
    let findings = Linter::default()
        .lint(FoundFile::with_known_kind(
            path,
            Document::json(&descriptor),
            FileKind::DESCRIPTOR,
        ))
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
