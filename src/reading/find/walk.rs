//! Walking a folder, in parallel once it proves large.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::descriptor_folder::could_be_descriptor;
use super::found::{FoundFile, absolute};
use super::ignores::Ignores;
use super::kind::{FileKind, ReadAs};
use super::sift::{is_candidate, may_be_candidate, sift};
use crate::reading::document::{Document, Syntax, read_regular_file};
use crate::reading::hosts::{self, Host};

/// Starting threads costs more than checking fewer files than this.
pub const WORTH_THREADS: usize = 32;

pub struct Walker<'a, T> {
    take: &'a (dyn Fn(FoundFile) -> T + Sync),
    is_excluded: &'a (dyn Fn(&Path) -> bool + Sync),
    honours_ignore: bool,
    current_folder: PathBuf,
    entries_seen: AtomicUsize,
    has_passed_by: AtomicBool,
}

pub enum Walked<T> {
    File(Box<Taken<T>>),
    Ignored(PathBuf),
    Excluded(PathBuf),
}

/// What the caller made of a file, and what the search still needs to know of it.
pub struct Taken<T> {
    pub value: T,
    pub absolute: PathBuf,
    is_descriptor: bool,
    is_parsed: bool,
}

impl<T> Taken<T> {
    pub fn new(file: FoundFile, take: impl Fn(FoundFile) -> T) -> Self {
        Self {
            absolute: file.absolute.clone(),
            is_descriptor: matches!(file.kind, Some(FileKind(ReadAs::Descriptor))),
            is_parsed: file.document.root.is_some(),
            value: take(file),
        }
    }

    pub fn is_parsed_descriptor(&self) -> bool {
        self.is_descriptor && self.is_parsed
    }
}

/// A file or folder, by its path as given and by its real one.
struct Place {
    shown: PathBuf,
    real: PathBuf,
}

/// What one item of a folder turned out to be.
enum Visited<T> {
    /// A folder with its files, or something that was skipped.
    Several(Vec<Walked<T>>),
    Relevant(Box<Taken<T>>),
    Unrelated(Place),
}

impl<'a, T: Send> Walker<'a, T> {
    pub fn new(
        take: &'a (dyn Fn(FoundFile) -> T + Sync),
        is_excluded: &'a (dyn Fn(&Path) -> bool + Sync),
        honours_ignore: bool,
    ) -> Self {
        Self {
            take,
            is_excluded,
            honours_ignore,
            current_folder: std::env::current_dir().unwrap_or_default(),
            entries_seen: AtomicUsize::new(0),
            has_passed_by: AtomicBool::new(false),
        }
    }

    /// Whether it has skipped something that an import would read: what is ignored, or a linked folder.
    pub fn has_passed_something_by(&self) -> bool {
        self.has_passed_by.load(Ordering::Relaxed)
    }

    pub fn walk(&self, folder: &Path) -> Vec<Walked<T>> {
        let real = folder.canonicalize().unwrap_or_else(|_| absolute(folder));
        let ignores = if self.honours_ignore {
            Ignores::above(&real)
        } else {
            Ignores::default()
        };
        let shown = if folder == "." {
            PathBuf::new()
        } else {
            folder.to_owned()
        };
        self.enter(&Place { shown, real }, &ignores)
    }

    fn enter(&self, folder: &Place, outer: &Ignores) -> Vec<Walked<T>> {
        let entries: Vec<DirEntry> = match fs::read_dir(&folder.real).and_then(Iterator::collect) {
            Ok(entries) => entries,
            Err(error) => {
                return vec![self.unknown(folder, Document::from_read(Err(error), Syntax::Json))];
            }
        };
        let has_own = self.honours_ignore
            && entries
                .iter()
                .any(|entry| entry.file_name() == ".gitignore");
        let own = has_own.then(|| outer.with(&folder.real, ".gitignore"));
        let visit = |entry: &DirEntry| self.visit(folder, entry, own.as_ref().unwrap_or(outer));
        let is_large = self
            .entries_seen
            .fetch_add(entries.len(), Ordering::Relaxed)
            + entries.len()
            > 4 * WORTH_THREADS;
        let visited: Vec<Visited<T>> = if is_large && entries.len() > 1 {
            entries.par_iter().filter_map(visit).collect()
        } else {
            entries.iter().filter_map(visit).collect()
        };

        let has_descriptor = visited
            .iter()
            .any(|file| matches!(file, Visited::Relevant(file) if file.is_descriptor));
        let mut found = Vec::new();
        for entry in visited {
            match entry {
                Visited::Several(below) => found.extend(below),
                Visited::Relevant(file) => found.push(Walked::File(file)),
                // Among descriptors, a file too broken to show what it is may be one of them.
                Visited::Unrelated(place)
                    if has_descriptor
                        && could_be_descriptor(&place.real)
                        && place.real.is_file() =>
                {
                    let document = Document::read(&place.real, Syntax::Json);
                    if document.sound_root().is_none() && !document.passes_a_limit() {
                        found.push(self.unknown(&place, document));
                    }
                }
                Visited::Unrelated(_) => {}
            }
        }
        found
    }

    fn visit(&self, folder: &Place, entry: &DirEntry, ignores: &Ignores) -> Option<Visited<T>> {
        let kind = entry.file_type().ok();
        if kind.is_some_and(|kind| kind.is_file()) && !may_be_candidate(&entry.file_name()) {
            return None;
        }
        let place = folder.child(entry);
        if kind.is_some_and(|kind| kind.is_symlink()) && place.real.is_dir() {
            self.has_passed_by.store(true, Ordering::Relaxed);
        }
        let is_folder = kind.is_some_and(|kind| {
            kind.is_dir()
                || (kind.is_symlink() && place.is_host_folder() && place.leads_down_from(folder))
        });
        if place.real.ends_with(".git") || !(is_folder || is_candidate(&place.real)) {
            return None;
        }
        Some(if (self.is_excluded)(&place.real) {
            Visited::Several(vec![Walked::Excluded(place.shown)])
        } else if ignores.covers(&place.real, is_folder) {
            self.has_passed_by.store(true, Ordering::Relaxed);
            Visited::Several(place.ignored_host_files())
        } else if is_folder {
            Visited::Several(self.enter(&place, ignores))
        } else if let Some(file) = sift(&place.real, kind) {
            Visited::Relevant(Box::new(Taken::new(
                FoundFile {
                    absolute: self.current_folder.join(&place.shown),
                    path: place.shown,
                    ..file
                },
                self.take,
            )))
        } else {
            Visited::Unrelated(place)
        })
    }

    fn unknown(&self, place: &Place, document: Document) -> Walked<T> {
        Walked::File(Box::new(Taken::new(
            FoundFile::recognised(&place.shown, document, None),
            self.take,
        )))
    }
}

impl Place {
    fn child(&self, entry: &DirEntry) -> Self {
        Self {
            shown: self.shown.join(entry.file_name()),
            real: entry.path(),
        }
    }

    fn is_host_folder(&self) -> bool {
        self.real
            .file_name()
            .and_then(|name| name.to_str())
            .is_some_and(hosts::is_host_folder)
    }

    /// A host follows a link such as `.vscode`. Following only the first link on a path rules out a circle.
    fn leads_down_from(&self, folder: &Self) -> bool {
        folder
            .real
            .canonicalize()
            .is_ok_and(|real| real == folder.real)
            && self
                .real
                .canonicalize()
                .is_ok_and(|target| target.is_dir() && !folder.real.starts_with(target))
    }

    /// An ignored folder is entered only if it is a host's own, so `node_modules` costs nothing.
    fn ignored_host_files<T>(self) -> Vec<Walked<T>> {
        if self.is_host_folder() && !self.real.is_symlink() {
            let entries = fs::read_dir(&self.real).into_iter().flatten().flatten();
            return entries
                .flat_map(|entry| self.child(&entry).ignored_host_files())
                .collect();
        }
        let has_marker = |host: &Host| {
            host.markers.is_empty()
                || read_regular_file(&self.real).is_ok_and(|bytes| host.has_a_marker(&bytes))
        };
        if hosts::by_path(&self.real).is_some_and(has_marker) {
            vec![Walked::Ignored(self.shown)]
        } else {
            Vec::new()
        }
    }
}
