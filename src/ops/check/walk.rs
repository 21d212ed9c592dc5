//! Walking a folder, in parallel once it proves large.

use std::fs::{self, DirEntry};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::ignores::Ignores;
use super::sift::{Sifted, is_candidate, may_be_candidate, sift};
use crate::document::{Document, Syntax, read_regular_file};
use crate::hosts::{self, Host};
use crate::lint::{FileKind, LintedFile, Linter};
use crate::profile::could_be_descriptor;

/// Starting threads costs more than checking fewer files than this.
pub const WORTH_THREADS: usize = 32;

pub struct Walker<'a> {
    linter: &'a Linter,
    honours_ignore: bool,
    entries_seen: AtomicUsize,
    /// Whether it has passed something by that an import would read: what is ignored, or a linked folder.
    pub has_passed_by: AtomicBool,
}

pub enum Found {
    File(Box<LintedFile>),
    Ignored(PathBuf),
    Excluded(PathBuf),
}

/// A file or folder, by its path as given and by its real one.
struct Place {
    shown: PathBuf,
    real: PathBuf,
}

/// What one item of a folder turned out to be.
enum Visited {
    /// A folder with its files, or something that was skipped.
    Found(Vec<Found>),
    Relevant(Box<LintedFile>),
    Unrelated(Place),
}

impl<'a> Walker<'a> {
    pub fn new(linter: &'a Linter, honours_ignore: bool) -> Self {
        Self {
            linter,
            honours_ignore,
            entries_seen: AtomicUsize::new(0),
            has_passed_by: AtomicBool::new(false),
        }
    }

    pub fn walk(&self, folder: &Path) -> Vec<Found> {
        let real = folder
            .canonicalize()
            .unwrap_or_else(|_| self.linter.absolute(folder));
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

    fn enter(&self, folder: &Place, outer: &Ignores) -> Vec<Found> {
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
        let visited: Vec<Visited> = if is_large && entries.len() > 1 {
            entries.par_iter().filter_map(visit).collect()
        } else {
            entries.iter().filter_map(visit).collect()
        };

        let has_descriptor = visited
            .iter()
            .any(|file| matches!(file, Visited::Relevant(file) if file.summary.kind == FileKind::DESCRIPTOR.name()));
        let mut found = Vec::new();
        for entry in visited {
            match entry {
                Visited::Found(below) => found.extend(below),
                Visited::Relevant(file) => found.push(Found::File(file)),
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

    fn visit(&self, folder: &Place, entry: &DirEntry, ignores: &Ignores) -> Option<Visited> {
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
        Some(if self.linter.config.excludes(&place.real) {
            Visited::Found(vec![Found::Excluded(place.shown)])
        } else if ignores.covers(&place.real, is_folder) {
            self.has_passed_by.store(true, Ordering::Relaxed);
            Visited::Found(place.ignored_host_files())
        } else if is_folder {
            Visited::Found(self.enter(&place, ignores))
        } else if let Sifted::Relevant(document, kind) = sift(&place.real, kind) {
            Visited::Relevant(Box::new(self.linter.lint_parsed(
                &place.shown,
                *document,
                kind,
            )))
        } else {
            Visited::Unrelated(place)
        })
    }

    fn unknown(&self, place: &Place, document: Document) -> Found {
        Found::File(Box::new(self.linter.lint_parsed(
            &place.shown,
            document,
            None,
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
    fn ignored_host_files(self) -> Vec<Found> {
        if self.is_host_folder() && !self.real.is_symlink() {
            let entries = fs::read_dir(&self.real).into_iter().flatten().flatten();
            return entries
                .flat_map(|entry| self.child(&entry).ignored_host_files())
                .collect();
        }
        let has_sign = |host: &Host| {
            host.signs.is_empty()
                || read_regular_file(&self.real).is_ok_and(|bytes| host.shows_a_sign(&bytes))
        };
        if hosts::by_path(&self.real).is_some_and(has_sign) {
            vec![Found::Ignored(self.shown)]
        } else {
            Vec::new()
        }
    }
}
