//! `draft --out`: a descriptor for each distinct server of a tree.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::descriptor::{Draft, DraftError, draft_entry, id_for};
use super::notes::Notes;
use super::request::{short_record_name, usable_launch};
use crate::error::{Error, Result};
use crate::files::{Access, Replacement, remove_leftovers_beside};
use crate::ops::check::Check;
use crate::reading::document::{Document, Syntax};
use crate::reading::formats::{ProfileReading, ToolKeys};
use crate::reading::lint::{Contents, File};
use crate::reading::model::{Entry, Fingerprint, IdKey, Invocation, MAX_ID_LENGTH, is_reserved};

/// What became of one distinct server, or of a file that could not be read.
pub struct Drafted {
    /// The first file that has it.
    pub source: PathBuf,
    pub outcome: DraftOutcome,
}

pub enum DraftOutcome {
    Written(PathBuf, Draft),
    /// A file of its name and for no other server was there already, and stays as it is.
    Exists(PathBuf),
    Failed(DraftError),
}

/// The entry that stands for all of one server's.
struct Candidate<'a> {
    source: &'a Path,
    name: &'a str,
    entry: &'a Entry<'a>,
    tools: BTreeSet<String>,
    /// Of all those entries.
    notes: Notes,
}

/// The names depend only on the tree, so a second run finds each of its files there already.
pub fn draft_tree(check: &Check, folder: &Path, tools: &[String]) -> Result<Vec<Drafted>> {
    let (found, linter) = check.find_files("nothing was drafted")?;
    let files: Vec<_> = found
        .iter()
        .map(|file| (&file.path, linter.read(file)))
        .collect();
    let mut drafted = Vec::new();
    let mut by_launch: IndexMap<(String, Vec<String>), Vec<Candidate<'_>>> = IndexMap::new();
    for (path, file) in &files {
        let mut fail = |error| {
            drafted.push(Drafted {
                source: path.to_path_buf(),
                outcome: DraftOutcome::Failed(error),
            })
        };
        let Some(file) = file else {
            fail(DraftError::NotAHostFile(path.to_path_buf()));
            continue;
        };
        for (name, entry) in servers_of(file) {
            // Drafts are compared, and not entries, because a draft has neither a host's spelling nor a credential.
            let draft = match draft_entry(entry, &id_for(name), tools, path, Notes::default()) {
                Ok(draft) => draft,
                Err(error) => {
                    fail(error);
                    continue;
                }
            };
            let Some(server) = DraftedServer::of(&Document::json(&draft.descriptor)) else {
                continue;
            };
            let candidate = Candidate {
                source: path,
                name,
                entry,
                tools: server.tools,
                notes: draft.notes,
            };
            add(
                by_launch
                    .entry((server.launch, server.versions))
                    .or_default(),
                candidate,
            );
        }
    }

    std::fs::create_dir_all(folder).map_err(Error::io("create the folder", folder))?;
    remove_leftovers_beside(&folder.join("draft.json"));
    let mut ids = Ids::default();
    for candidate in by_launch.into_values().flatten() {
        let source = candidate.source.to_owned();
        let outcome =
            write(candidate, tools, folder, &mut ids).unwrap_or_else(DraftOutcome::Failed);
        drafted.push(Drafted { source, outcome });
    }
    Ok(drafted)
}

/// Each with the name to draft it under.
fn servers_of<'a>(file: &'a File<'_>) -> Vec<(&'a str, &'a Entry<'a>)> {
    let entries = match &file.contents {
        Contents::Host { reading, .. } if reading.host.is_registry() => {
            return Vec::from_iter(
                usable_launch(&reading.entries)
                    .map(|entry| (short_record_name(&entry.name), entry)),
            );
        }
        Contents::Host { .. } => file.entries(),
        Contents::Settings(_) => file
            .custom_profiles()
            .into_iter()
            .map(|profile| &profile.entry)
            .collect(),
        _ => Vec::new(),
    };
    let has_own_launch = |entry: &&Entry<'_>| {
        entry.gateway_call().is_none() && (entry.command.is_some() || entry.url.is_some())
    };
    entries
        .into_iter()
        .filter(has_own_launch)
        .map(|entry| (&*entry.name, entry))
        .collect()
}

/// Two lists of tools make two servers. An entry without a list has chosen none yet, so it joins another.
fn add<'a>(same_launch: &mut Vec<Candidate<'a>>, mut new: Candidate<'a>) {
    let agrees = |known: &&mut Candidate<'_>| {
        known.tools == new.tools || known.tools.is_empty() || new.tools.is_empty()
    };
    let Some(known) = same_launch.iter_mut().find(agrees) else {
        return same_launch.push(new);
    };
    if known.tools.is_empty() && !new.tools.is_empty() {
        std::mem::swap(known, &mut new);
    }
    known.notes.merge(new.notes);
}

/// Which server a descriptor is for.
struct DraftedServer {
    /// All that it runs and is given, apart from the versions.
    launch: String,
    versions: Vec<String>,
    tools: BTreeSet<String>,
}

impl DraftedServer {
    /// `None` if the descriptor does not say.
    fn of(descriptor: &Document) -> Option<Self> {
        let entry = ProfileReading::of(descriptor.root.as_ref()?, ToolKeys::AllowlistOnly).entry;
        entry.command.as_ref().or(entry.url.as_ref())?;
        let fingerprint = Fingerprint::of(&entry);
        // Of a launch that is not understood, any word may matter.
        let unread = if entry.launch.obstacles.is_empty() {
            Vec::new()
        } else {
            entry.words()
        };
        Some(Self {
            launch: format!(
                "{:?}",
                (
                    entry.transport,
                    fingerprint.key(),
                    Invocation::of(&entry, &[]).key(),
                    unread
                )
            ),
            versions: fingerprint
                .packages
                .iter()
                .map(|package| package.selector().replace("latest", ""))
                .collect(),
            tools: entry
                .allowed_tools()
                .iter()
                .map(|tool| tool.value.clone())
                .collect(),
        })
    }
}

/// The IDs that this run has given out.
#[derive(Default)]
struct Ids {
    taken: HashSet<IdKey>,
    /// How many have been tried for each name.
    tries: HashMap<String, usize>,
}

impl Ids {
    /// `wanted`, or that with `-2`, `-3` and so on.
    fn take(&mut self, wanted: &str) -> String {
        let tries = self.tries.entry(wanted.to_owned()).or_default();
        loop {
            *tries += 1;
            let ending = if *tries == 1 {
                String::new()
            } else {
                format!("-{tries}")
            };
            let id = format!(
                "{}{ending}",
                &wanted[..wanted.len().min(MAX_ID_LENGTH - ending.len())]
            );
            if !is_reserved(&id) && self.taken.insert(IdKey::of(&id)) {
                return id;
            }
        }
    }
}

fn write(
    candidate: Candidate<'_>,
    tools: &[String],
    folder: &Path,
    ids: &mut Ids,
) -> Result<DraftOutcome, DraftError> {
    let id = ids.take(&id_for(candidate.name));
    let path = folder.join(format!("{id}.json"));
    let draft = draft_entry(candidate.entry, &id, tools, &path, candidate.notes.clone())?;
    if path.symlink_metadata().is_ok() {
        // Its versions and tools may have been filled in since it was drafted.
        let launch_of =
            |descriptor: &Document| DraftedServer::of(descriptor).map(|server| server.launch);
        let existing = launch_of(&Document::read(&path, Syntax::Json));
        if existing.is_some() && existing != launch_of(&Document::json(&draft.descriptor)) {
            return write(candidate, tools, folder, ids);
        }
        return Ok(DraftOutcome::Exists(path));
    }
    let replacement = Replacement {
        path: &path,
        old: None,
        new: draft.descriptor.as_bytes(),
        access: Access::Shared,
        backups: None,
    };
    replacement.apply()?;
    Ok(DraftOutcome::Written(path, draft))
}
