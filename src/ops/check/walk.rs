//! Finding the files of a folder: host files by name, and descriptors by content.
//!
//! It applies `.gitignore` itself, because it has to name the host files that are skipped.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rayon::prelude::*;

use super::examine::Examined;
use super::{Config, Examiner, FileKind, WORTH_THREADS, is_json};
use crate::document::{self, Document, FaultKind, Syntax};
use crate::{hosts, profile};

pub struct Walker<'a> {
    pub examiner: &'a Examiner,
    pub config: &'a Config,
    pub honours_ignore: bool,
}

pub enum Found {
    File(Box<Examined>),
    Ignored(PathBuf),
    Excluded(PathBuf),
}

/// The ignore files in force, the nearest last.
#[derive(Clone, Default)]
struct Ignores(Vec<Arc<Gitignore>>);

impl Ignores {
    fn with(&self, folder: &Path, file: &str) -> Self {
        let mut builder = GitignoreBuilder::new(folder);
        // Git also keeps the lines that it can read, and passes over the rest.
        builder.add(folder.join(file));
        Self(
            self.0
                .iter()
                .cloned()
                .chain(builder.build().ok().filter(|rules| !rules.is_empty()).map(Arc::new))
                .collect(),
        )
    }

    /// Those of the folders above `folder`, within its repository.
    fn above(folder: &Path) -> Self {
        let Some(top) = folder.ancestors().find(|ancestor| ancestor.join(".git").exists()) else {
            return Self::default();
        };
        let parents: Vec<&Path> = folder.ancestors().skip(1).take_while(|ancestor| ancestor.starts_with(top)).collect();
        parents
            .iter()
            .rev()
            .fold(Self::default().with(top, ".git/info/exclude"), |ignores, parent| ignores.with(parent, ".gitignore"))
    }

    fn covers(&self, path: &Path, is_folder: bool) -> bool {
        let mut answers = self.0.iter().rev().map(|rules| rules.matched(path, is_folder));
        answers.find(|answer| !answer.is_none()).is_some_and(|answer| answer.is_ignore())
    }
}

/// A file or folder, by its path as given and by its real one.
struct Place {
    shown: PathBuf,
    real: PathBuf,
}

impl Walker<'_> {
    pub fn walk(&self, folder: &Path) -> Vec<Found> {
        let real = folder.canonicalize().unwrap_or_else(|_| self.examiner.absolute(folder));
        let ignores = if self.honours_ignore { Ignores::above(&real) } else { Ignores::default() };
        let shown = if folder == "." { PathBuf::new() } else { folder.to_owned() };
        self.enter(&Place { shown, real }, &ignores)
    }

    fn enter(&self, folder: &Place, outer: &Ignores) -> Vec<Found> {
        let entries: Vec<DirEntry> = match fs::read_dir(&folder.real).and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(error) => return vec![self.file(folder, Document::from_read(Err(error), Syntax::Json), None)],
        };
        let has_own = self.honours_ignore && entries.iter().any(|entry| entry.file_name() == ".gitignore");
        let own = has_own.then(|| outer.with(&folder.real, ".gitignore"));
        let visit = |entry: &DirEntry| self.visit(folder, entry, own.as_ref().unwrap_or(outer));
        let is_parallel = entries.len() >= WORTH_THREADS
            || (entries.len() > 1 && rayon::current_thread_index().is_some())
            || folder.shown.components().count() > 3;
        let mut found: Vec<Found> = if is_parallel {
            entries.par_iter().flat_map_iter(visit).collect()
        } else {
            entries.iter().flat_map(visit).collect()
        };
        // Among descriptors, a JSON file too broken to show what it is may be one of them.
        let is_kind = |found: &Found, kind: &str| matches!(found, Found::File(file) if file.summary.kind == kind && file.path.parent() == Some(&folder.shown));
        if found.iter().any(|found| is_kind(found, "descriptor")) {
            let listed: std::collections::HashSet<PathBuf> =
                found.iter().map(|found| found.path().to_owned()).collect();
            let strangers = entries
                .iter()
                .map(|entry| folder.child(entry))
                .filter(|place| is_json(&place.real) && !listed.contains(&place.shown));
            let visible = strangers.filter(|place| {
                place.real.is_file()
                    && !own.as_ref().unwrap_or(outer).covers(&place.real, false)
                    && !self.config.excludes(&place.real)
            });
            for place in visible {
                let document = Document::read(&place.real, Syntax::Json);
                if document.sound_root().is_none()
                    && document.fault.as_ref().is_none_or(|fault| fault.kind != FaultKind::Limit)
                {
                    found.push(self.file(&place, document, None));
                }
            }
        }
        found
    }

    fn visit(&self, folder: &Place, entry: &DirEntry, ignores: &Ignores) -> Vec<Found> {
        let place = folder.child(entry);
        let is_host_folder = || entry.file_name().to_str().is_some_and(hosts::is_host_folder);
        // A link is followed only where a host would follow it, which cannot make an endless walk of much else.
        let is_folder = entry
            .file_type()
            .is_ok_and(|kind| kind.is_dir() || (kind.is_symlink() && is_host_folder() && leads_down(folder, &place)));
        let by_path = if is_folder { None } else { FileKind::by_path(&place.real) };
        if entry.file_name() == ".git" || !(is_folder || by_path.is_some() || is_json(&place.real)) {
            Vec::new()
        } else if self.config.excludes(&place.real) {
            vec![Found::Excluded(place.shown)]
        } else if ignores.covers(&place.real, is_folder) {
            ignored_host_files(place)
        } else if is_folder {
            self.enter(&place, ignores)
        } else {
            // Opening a pipe or a device could wait for ever.
            let is_regular = entry.file_type().is_ok_and(|kind| kind.is_file())
                || fs::metadata(&place.real).ok().is_none_or(|target| target.is_file());
            let bytes = if is_regular {
                document::read_file(&place.real)
            } else {
                Err(std::io::Error::other("it is not a regular file"))
            };
            match by_path {
                Some(_) => {
                    let (document, kind) = super::recognise(&place.real, bytes, None);
                    vec![self.file(&place, document, kind)]
                }
                None if is_regular => Vec::from_iter(self.by_content(&place, bytes)),
                None => Vec::new(),
            }
        }
    }

    fn by_content(&self, place: &Place, bytes: std::io::Result<Vec<u8>>) -> Option<Found> {
        let is_server_json = place.real.ends_with("server.json");
        let text = bytes.as_deref().map(|bytes| encoding_rs::UTF_8.decode(bytes).0);
        let looks_like_descriptor = text.as_deref().is_ok_and(profile::looks_like_broken_descriptor);
        let looks_like_record = is_server_json
            && text.as_deref().is_ok_and(|text| text.contains("modelcontextprotocol") || text.contains("registryType"));
        if !looks_like_descriptor
            && !is_server_json
            && text.as_ref().map_or_else(|error| error.kind() == std::io::ErrorKind::NotFound, |_| true)
        {
            return None;
        }
        let is_unread = text.is_err();
        let document = Document::from_read(bytes, Syntax::Json);
        let kind = match &document.root {
            Some(root) if profile::is_descriptor(root) => Some(FileKind::DESCRIPTOR),
            Some(root) if is_server_json && hosts::is_registry_record(root) => FileKind::by_content(root, Syntax::Json),
            // A file past the size limit is a descriptor only if it opens like one, which a data file does not.
            None if looks_like_descriptor && !document.text.is_empty() => Some(FileKind::DESCRIPTOR),
            None if is_unread || looks_like_record => None,
            _ => return None,
        };
        Some(self.file(place, document, kind))
    }

    fn file(&self, place: &Place, document: Document, kind: Option<FileKind>) -> Found {
        Found::File(Box::new(self.examiner.examine_document(&place.shown, document, kind)))
    }
}

impl Place {
    fn child(&self, entry: &DirEntry) -> Self {
        Self { shown: self.shown.join(entry.file_name()), real: entry.path() }
    }
}

impl Found {
    fn path(&self) -> &Path {
        match self {
            Self::File(file) => &file.path,
            Self::Ignored(path) | Self::Excluded(path) => path,
        }
    }
}

/// Whether a link leads to a folder, and is the only link on the way there, so that no circle is walked.
fn leads_down(folder: &Place, link: &Place) -> bool {
    folder.real.canonicalize().is_ok_and(|real| real == folder.real)
        && link.real.canonicalize().is_ok_and(|target| target.is_dir() && !folder.real.starts_with(target))
}

/// An ignored folder is entered only if it is a host's own, so `node_modules` costs nothing.
fn ignored_host_files(place: Place) -> Vec<Found> {
    if place.real.file_name().and_then(|name| name.to_str()).is_some_and(hosts::is_host_folder)
        && !place.real.is_symlink()
    {
        let entries = fs::read_dir(&place.real).into_iter().flatten().flatten();
        return entries.flat_map(|entry| ignored_host_files(place.child(&entry))).collect();
    }
    Vec::from_iter(hosts::by_path(&place.real).map(|_| Found::Ignored(place.shown)))
}
