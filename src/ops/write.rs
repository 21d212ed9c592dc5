//! `emit --write`: merging entries into a host's own file.

use std::io::ErrorKind;
use std::path::Path;

use indexmap::IndexMap;
use serde_json::Value;

use super::check::FileKind;
use super::gateway_entry::GatewayEntry;
use crate::diagnostic::diagnose;
use crate::diff;
use crate::document::{self, Document, Node, Syntax};
use crate::error::{Error, Result};
use crate::files::{self, Access, Effect};
use crate::hosts::{self, Change, Host, Target};
use crate::rules::{self, duplicate_key, inline_secret};
use crate::secrets::{Reveal, shown};
use crate::settings::{Backup, Saved};
use crate::text::listed;

const LAUNCH_KEYS: &str = "command args env envFile cwd url httpUrl serverUrl headers http_headers";
const GATEWAY_KEYS: &str =
    "type command args tools includeTools enabled_tools env_vars timeout startup_timeout_sec";

/// What happens to someone else's entry of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Foreign {
    Refuse,
    Replace,
}

pub struct Merge<'a> {
    pub target: Target,
    pub entries: &'a IndexMap<String, Value>,
    pub gateway: &'a GatewayEntry,
    pub foreign: Foreign,
}

impl Merge<'_> {
    /// The result's value is the diff.
    pub fn write(&self, path: &Path, effect: Effect) -> Result<Saved<String>> {
        let host = self.target.host().for_path(path);
        if host.syntax == Syntax::FrontMatter {
            return Err(Error::Unsuitable(
                "--write merges only into JSON and TOML; redirect the output to make an agent profile".into(),
            ));
        }
        let bytes = match document::read_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound && !path.is_symlink() => Vec::new(),
            read => read.map_err(Error::io("read", path))?,
        };
        let old = Document::parse(&bytes, host.syntax);
        let repeated = old
            .root
            .as_ref()
            .map(duplicate_key::below)
            .unwrap_or_default();
        if old.fault.is_some() || !repeated.is_empty() {
            let findings = rules::check_text(&old)
                .into_iter()
                .chain(repeated)
                .collect();
            return Err(Error::invalid(
                format!("{} is not understood, so it was left as it is", shown(path)),
                diagnose(path, &old, findings),
            ));
        }
        refuse_other_kinds(host, &old, path)?;
        let changes = self.changes(host, &old, path)?;
        if changes.is_empty() {
            return Ok(Saved {
                value: String::new(),
                changed: false,
                backup: None,
            });
        }
        let cannot = |why: &dyn std::fmt::Display| {
            Error::Unsuitable(format!("{} was left as it is: {why}", shown(path)))
        };
        let text = hosts::merge(host, &old, &changes).map_err(|error| cannot(&error))?;
        let new = Document::parse(text.as_bytes(), host.syntax);
        if new.fault.is_some() || !self.changes(host, &new, path)?.is_empty() {
            return Err(cannot(
                &"its layout cannot take the entries; add them by hand",
            ));
        }
        let mut saved = Saved {
            value: diff::between(&old, &new, Reveal::Launch),
            changed: true,
            backup: None,
        };
        if effect == Effect::Apply {
            path.parent()
                .map(files::create_private_folder)
                .transpose()?;
            if loses_the_users_text(host, &old, &new, &changes) {
                let holds_secret = old
                    .root
                    .iter()
                    .flat_map(inline_secret::in_part)
                    .chain(rules::check_text(&old))
                    .next()
                    .is_some();
                saved.backup = Some(Backup {
                    path: files::back_up(path, &bytes)?,
                    holds_secret,
                });
            }
            files::replace(path, text.as_bytes(), Access::Unchanged)?;
        }
        Ok(saved)
    }

    fn changes(
        &self,
        host: &Host,
        document: &Document,
        path: &Path,
    ) -> Result<IndexMap<String, Change>> {
        let existing: IndexMap<&str, &Node> = host
            .written_entries(document)
            .iter()
            .map(|member| (&*member.key, &member.node))
            .collect();
        let is_ours = |name: &str, node: &Node| {
            let args: Vec<&str> = node
                .items_at("args")
                .iter()
                .filter_map(Node::as_str)
                .collect();
            self.gateway
                .owns(name, node.str_at("command").unwrap_or_default(), &args)
        };
        let gone = existing
            .iter()
            .filter(|(name, node)| is_ours(name, node) && !self.entries.contains_key(**name));
        let mut changes: IndexMap<_, _> = gone
            .map(|(name, _)| ((*name).to_owned(), Change::Remove))
            .collect();
        for (name, entry) in self.entries {
            let is_current = |node: &Node| {
                entry.as_object().into_iter().flatten().all(|(key, value)| {
                    node.get(key).is_some_and(|found| found.to_json() == *value)
                })
            };
            let adds_to_launch = |node: &Node| {
                node.members().iter().any(|member| {
                    listed(LAUNCH_KEYS, &member.key) && entry.get(&*member.key).is_none()
                })
            };
            let change = match existing.get(name.as_str()) {
                None => Change::Update(entry.clone()),
                Some(node)
                    if is_current(node) && (is_ours(name, node) || !adds_to_launch(node)) =>
                {
                    continue;
                }
                Some(node) if is_ours(name, node) && entry.get("command").is_some() => {
                    Change::Update(entry.clone())
                }
                Some(node) if is_ours(name, node) || self.foreign == Foreign::Replace => {
                    Change::Replace(entry.clone())
                }
                Some(_) => {
                    return Err(Error::Unsuitable(format!(
                        "{} already has another entry named `{name}`; --replace replaces it, after a backup",
                        shown(path)
                    )));
                }
            };
            changes.insert(name.clone(), change);
        }
        Ok(changes)
    }
}

/// mcpermit's own files, and those of a host that keeps its servers under another key.
fn refuse_other_kinds(host: &Host, old: &Document, path: &Path) -> Result<()> {
    let by_content = old
        .root
        .as_ref()
        .and_then(|root| FileKind::by_content(root, host.syntax))
        .filter(|kind| kind.as_host().is_none());
    let by_path = std::path::absolute(path)
        .ok()
        .and_then(|path| FileKind::by_path(&path));
    let is_other = |kind: &FileKind| {
        kind.as_host()
            .is_some_and(|other| other.id != "generic" && other.map_path(old) != host.map_path(old))
    };
    match by_content.or(by_path.filter(is_other)) {
        Some(kind) => Err(Error::Unsuitable(format!(
            "{} was left as it is: it is a {} file, not {}'s",
            shown(path),
            kind.name(),
            host.conventions.title
        ))),
        None => Ok(()),
    }
}

/// Whether an entry, a key or a comment that a person wrote goes.
fn loses_the_users_text(
    host: &Host,
    old: &Document,
    new: &Document,
    changes: &IndexMap<String, Change>,
) -> bool {
    let remarks = |document: &Document| {
        ["//", "/*", "#"].map(|opening| document.text.matches(opening).count())
    };
    let loses = |name: &str, entry: &Node| match changes.get(name) {
        Some(Change::Replace(_)) => true,
        Some(Change::Remove) => entry
            .members()
            .iter()
            .any(|member| !listed(GATEWAY_KEYS, &member.key)),
        _ => false,
    };
    host.written_entries(old)
        .iter()
        .any(|member| loses(&member.key, &member.node))
        || remarks(old)
            .into_iter()
            .zip(remarks(new))
            .any(|(before, after)| after < before)
}
