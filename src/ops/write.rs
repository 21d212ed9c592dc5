//! `emit --write`: merging entries into a host's own file, without losing what anyone else put there.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use indexmap::IndexMap;
use serde_json::Value;

use super::check::{Examiner, FileKind};
use super::gateway_entry::GatewayEntry;
use super::write_plan::Plan;
use crate::diagnostic::{Diagnostic, diagnose};
use crate::diff;
use crate::document::{self, Document, Syntax};
use crate::error::{Error, Result};
use crate::files::{self, Access, Effect, Lock, Replacement};
use crate::hosts::{Host, Target};
use crate::policy::Dialect;
use crate::rules::{self, duplicate_key, inline_secret};
use crate::secrets::{Reveal, shown};
use crate::settings::{Backup, Saved};

pub use super::write_plan::{Conflicts, Leftovers};

/// How often to start again when another program saves the file meanwhile.
const ATTEMPTS: usize = 5;
/// How long a program that saves in place may leave its file empty.
const SETTLING_TIME: Duration = Duration::from_millis(100);

pub struct Merge<'a> {
    pub target: Target,
    pub entries: &'a IndexMap<String, Value>,
    pub gateway: &'a GatewayEntry,
    pub conflicts: Conflicts,
    pub leftovers: Leftovers,
}

pub struct Merged {
    pub diff: String,
    /// This root's gateway entries that stay, although their profiles are not in the map.
    pub leftovers: Vec<String>,
    /// The entries whose list of tools or variables has grown.
    pub widened: Vec<String>,
}

impl Merge<'_> {
    pub fn write(&self, path: &Path, effect: Effect) -> Result<Saved<Merged>> {
        // A first try without the lock, so that a refusal or a dry run creates no folder.
        let tried = self.attempt(path, Effect::DryRun)?;
        if effect == Effect::DryRun || !tried.changed {
            return Ok(tried);
        }
        if let Some(folder) = path.parent() {
            files::create_private_folder(folder)?;
        }
        let _lock = Lock::on_folder_of(path)?;
        for _ in 1..ATTEMPTS {
            match self.attempt(path, Effect::Apply) {
                Err(Error::ChangedMeanwhile(_)) => {}
                finished => return finished,
            }
        }
        self.attempt(path, Effect::Apply)
    }

    fn attempt(&self, path: &Path, effect: Effect) -> Result<Saved<Merged>> {
        let host = self.target.host().for_path(path);
        let left_alone = |why: &dyn std::fmt::Display| {
            Error::Unsuitable(format!("{} was left as it is: {why}", shown(path)))
        };
        if host.syntax == Syntax::FrontMatter {
            return Err(Error::Unsuitable("--write merges only into JSON and TOML; redirect the output to make an agent profile".into()));
        }
        let bytes = match document::read_regular_file(path) {
            Ok(bytes) => Some(bytes),
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => None,
            Err(error) => return Err(Error::io("read", path)(error)),
        };
        let old = Document::parse(bytes.as_deref().unwrap_or_default(), host.syntax);
        refuse_unless_understood(&old, path)?;
        if let Some(kind) = other_kind(host, &old, path) {
            return Err(left_alone(&format!(
                "it is a {} file, not {}'s",
                kind.name(),
                host.conventions.title
            )));
        }
        let Some(map_path) = host.map_path(&old) else {
            return Err(left_alone(&format!(
                "{} does not read servers from it",
                host.conventions.title
            )));
        };
        let mut plan = Plan::new(map_path, self.gateway, self.conflicts, self.leftovers);
        plan.merge(host.written_entries(&old), self.entries)
            .map_err(|conflict| left_alone(&conflict))?;
        let merged = Merged {
            diff: String::new(),
            leftovers: plan.kept_leftovers,
            widened: plan.widened,
        };
        let mut saved = Saved {
            value: merged,
            changed: !plan.edits.is_empty(),
            backup: None,
        };
        if !saved.changed {
            return Ok(saved);
        }
        let new = old
            .edited(&plan.edits)
            .map_err(|error| left_alone(&error))?;
        self.refuse_new_errors(host, path, &old, &new)?;
        saved.value.diff = diff::between(&old, &new, Reveal::Launch);
        if effect == Effect::Apply {
            if bytes.as_ref().is_some_and(Vec::is_empty) {
                std::thread::sleep(SETTLING_TIME);
            }
            let replacement = Replacement {
                path,
                old: bytes.as_deref(),
                new: &new.to_bytes(),
                access: Access::Unchanged,
                keeps_backup: plan.overwrites,
            };
            saved.backup = replacement.apply()?.map(|path| Backup {
                path,
                holds_secret: holds_secret(&old),
            });
        }
        Ok(saved)
    }

    /// The path may belong to a host that reads the same key, but not the entries of this one.
    fn refuse_new_errors(
        &self,
        host: &'static Host,
        path: &Path,
        old: &Document,
        new: &Document,
    ) -> Result<()> {
        let examiner = Examiner::new(None, Dialect::default());
        let by_path = FileKind::by_path(&examiner.absolute(path));
        if by_path.is_none_or(|kind| kind.name() == host.id) {
            return Ok(());
        }
        let errors = |document: &Document| {
            let examined = examiner.examine(path, Ok(document.to_bytes()), by_path);
            examined
                .diagnostics
                .into_iter()
                .filter(Diagnostic::is_error)
        };
        let known: HashSet<_> = errors(old)
            .map(|error| (error.server, error.message))
            .collect();
        let added: Vec<Diagnostic> = errors(new)
            .filter(|error| !known.contains(&(error.server.clone(), error.message.clone())))
            .collect();
        if added.is_empty() {
            return Ok(());
        }
        Err(Error::invalid(
            format!(
                "{} was left as it is: its own host would refuse these entries",
                shown(path)
            ),
            added,
        ))
    }
}

fn refuse_unless_understood(document: &Document, path: &Path) -> Result<()> {
    let repeated = document
        .root
        .as_ref()
        .map(duplicate_key::below)
        .unwrap_or_default();
    if document.fault.is_none() && repeated.is_empty() {
        return Ok(());
    }
    let findings = rules::check_text(document)
        .into_iter()
        .chain(repeated)
        .collect();
    let outcome = format!("{} is not understood, so it was left as it is", shown(path));
    Err(Error::invalid(outcome, diagnose(path, document, findings)))
}

/// One of mcpermit's own files, or that of a host which keeps its servers under another key.
fn other_kind(host: &Host, document: &Document, path: &Path) -> Option<FileKind> {
    let by_content = document
        .root
        .as_ref()
        .and_then(|root| FileKind::by_content(root, host.syntax));
    if by_content.is_some_and(|kind| kind.as_host().is_none()) {
        return by_content;
    }
    let by_path = FileKind::by_path(&std::path::absolute(path).ok()?)?;
    let fits = match by_path.as_host() {
        Some(other) => other.id == "generic" || other.map_path(document) == host.map_path(document),
        // People give the name of the settings to a host's file too.
        None => by_path.name() == "settings" && by_content.is_some(),
    };
    if fits { None } else { Some(by_path) }
}

fn holds_secret(document: &Document) -> bool {
    let mut in_values = document.root.iter().flat_map(inline_secret::in_part);
    in_values.next().is_some() || !rules::check_text(document).is_empty()
}
