//! `draft --out`: a descriptor for each distinct server of a tree.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::descriptor::{Draft, DraftError, draft_entry, id_for};
use crate::document::{Document, Syntax};
use crate::error::{Error, Result};
use crate::files::{Access, Replacement};
use crate::formats::{ProfileReading, ToolKeys};
use crate::launch::program_name;
use crate::model::{
    Entry, Fingerprint, MAX_ID_LENGTH, in_workspace, is_reserved, starts_with_dots,
    with_placeholders,
};
use crate::ops::check::Check;

/// What became of one distinct server, or of a file that could not be read.
pub struct Drafted {
    /// The first file that has it.
    pub source: PathBuf,
    pub outcome: Outcome,
}

pub enum Outcome {
    Written(PathBuf, Draft),
    /// A file of its name and for no other server was there already, and stays as it is.
    Exists(PathBuf),
    Failed(DraftError),
}

/// The names depend only on the tree, so a second run finds each of its files there already.
pub fn draft_tree(check: &Check, folder: &Path, tools: &[String]) -> Result<Vec<Drafted>> {
    let (linted, _) = check.read_files("nothing was drafted")?;
    let files: Vec<_> = linted
        .iter()
        .filter_map(|file| Some((file, file.read_again()?)))
        .collect();
    let mut drafted = Vec::new();
    let mut servers: Vec<(&Path, &Entry<'_>)> = Vec::new();
    let mut index_by_launch = HashMap::new();
    for (linted, file) in &files {
        if linted.is_unread() {
            let outcome = Outcome::Failed(DraftError::NotAHostFile(linted.path.clone()));
            drafted.push(Drafted {
                source: linted.path.clone(),
                outcome,
            });
        }
        let Some(reading) = file.as_host().filter(|reading| !reading.host.is_registry()) else {
            continue;
        };
        let has_own_launch = |entry: &&Entry<'_>| {
            entry.gateway_call().is_none() && (entry.command.is_some() || entry.url.is_some())
        };
        for entry in reading.entries.iter().filter(has_own_launch) {
            let index = *index_by_launch
                .entry(launch_of(entry))
                .or_insert(servers.len());
            match servers.get_mut(index) {
                None => servers.push((&linted.path, entry)),
                // An entry that lists its tools makes the better draft.
                Some(first)
                    if first.1.allowed_tools().is_empty() && !entry.allowed_tools().is_empty() =>
                {
                    *first = (&linted.path, entry)
                }
                Some(_) => {}
            }
        }
    }
    std::fs::create_dir_all(folder).map_err(Error::io("create the folder", folder))?;
    let mut taken = HashSet::new();
    for (source, entry) in servers {
        let outcome = write(entry, tools, folder, &mut taken).unwrap_or_else(Outcome::Failed);
        drafted.push(Drafted {
            source: source.to_owned(),
            outcome,
        });
    }
    Ok(drafted)
}

/// What makes two entries one server: their words without mere spelling, their folder and their address.
fn launch_of(entry: &Entry<'_>) -> Vec<String> {
    let mut words = entry.words();
    if matches!(&words[..], [shell, switch, _, ..] if program_name(shell) == "cmd" && switch.eq_ignore_ascii_case("/c"))
    {
        words.drain(..2);
    }
    words.retain(|word| !matches!(word.as_str(), "-y" | "--yes"));
    let places = entry.cwd.iter().chain(&entry.url).map(|text| &text.value);
    words
        .iter()
        .chain(places)
        .map(|word| {
            if starts_with_dots(word) {
                in_workspace(word)
            } else {
                with_placeholders(word)
            }
        })
        .collect()
}

fn free_id(wanted: &str, taken: &mut HashSet<String>) -> String {
    let mut id = wanted.to_owned();
    for number in 2.. {
        if !is_reserved(&id) && taken.insert(id.to_ascii_lowercase()) {
            break;
        }
        let ending = format!("-{number}");
        id = format!(
            "{}{ending}",
            &wanted[..wanted.len().min(MAX_ID_LENGTH - ending.len())]
        );
    }
    id
}

/// Which server a descriptor is for, if it says.
fn server_of(descriptor: &Document) -> Option<String> {
    let entry = ProfileReading::of(descriptor.root.as_ref()?, ToolKeys::Neither).entry;
    (entry.command.is_some() || entry.url.is_some()).then(|| Fingerprint::of(&entry).key())
}

fn write(
    entry: &Entry<'_>,
    tools: &[String],
    folder: &Path,
    taken: &mut HashSet<String>,
) -> Result<Outcome, DraftError> {
    let id = free_id(&id_for(&entry.name), taken);
    let path = folder.join(format!("{id}.json"));
    let draft = draft_entry(entry, &id, tools, &path)?;
    if path.symlink_metadata().is_ok() {
        return match server_of(&Document::read(&path, Syntax::Json)) {
            Some(other)
                if Some(&other) != server_of(&Document::json(&draft.descriptor)).as_ref() =>
            {
                write(entry, tools, folder, taken)
            }
            _ => Ok(Outcome::Exists(path)),
        };
    }
    let replacement = Replacement {
        path: &path,
        old: None,
        new: draft.descriptor.as_bytes(),
        access: Access::Shared,
        keeps_backup: false,
    };
    replacement.apply()?;
    Ok(Outcome::Written(path, draft))
}
