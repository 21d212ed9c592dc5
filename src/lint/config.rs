//! Applying the exclusions, requirements and waivers of a `mcpermit.toml`.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use globset::{Glob, GlobSet};

use super::diagnose::diagnose;
use super::engine::{check_file, check_unused_waiver};
use super::file::{Contents, File};
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::formats::{ConfigReading, Requirement, Waiver};

/// The default excludes and waives nothing.
#[derive(Default)]
pub struct Config {
    path: PathBuf,
    document: Document,
    /// The real path of the folder that the globs start from.
    folder: PathBuf,
    /// The folder of approved descriptors.
    pub approved: Option<PathBuf>,
    exclude: GlobSet,
    pub(super) requirements: Vec<Requirement>,
    waivers: Vec<WaiverInForce>,
    /// The path of each waiver, in the same order.
    waived_paths: GlobSet,
}

/// Files are checked in parallel, so what they learn of a waiver is atomic.
struct WaiverInForce {
    waiver: Waiver,
    files: Glob,
    /// Whether its path names exactly a file that was checked.
    was_file_checked: AtomicBool,
    was_used: AtomicBool,
}

impl Config {
    /// The configuration in `document`, and what is wrong with it. One with an error excludes and waives nothing.
    pub fn read(path: &Path, document: Document) -> (Self, Vec<Diagnostic>) {
        let reading = document
            .sound_root()
            .map(ConfigReading::of)
            .unwrap_or_default();
        let file = File {
            document: &document,
            contents: Contents::Config(reading),
        };
        let diagnostics = diagnose(path, &document, check_file(&file, None));
        let config = match file.contents {
            Contents::Config(reading) if !diagnostics.iter().any(Diagnostic::is_error) => {
                let waivers = reading.waivers.into_iter().filter_map(WaiverInForce::new);
                let waivers: Vec<WaiverInForce> = waivers.collect();
                Self {
                    path: path.to_owned(),
                    folder: real_folder_of(path),
                    approved: reading
                        .approved
                        .map(|folder| path.with_file_name("").join(folder)),
                    exclude: GlobSet::new(reading.exclude).unwrap_or_default(),
                    requirements: reading.requirements,
                    waived_paths: GlobSet::new(waivers.iter().map(|waiver| &waiver.files))
                        .unwrap_or_default(),
                    waivers,
                    document,
                }
            }
            _ => Self::default(),
        };
        (config, diagnostics)
    }

    pub fn excludes(&self, real_path: &Path) -> bool {
        !self.exclude.is_empty()
            && real_path
                .strip_prefix(&self.folder)
                .is_ok_and(|path| self.exclude.is_match(path))
    }

    /// For a file that no walk led to, so that the folders above it have not been asked about.
    pub fn excludes_file(&self, file: &Path) -> bool {
        path_below(&self.folder, file).is_some_and(|path| {
            path.ancestors()
                .any(|part| part != "" && self.exclude.is_match(part))
        })
    }

    /// Removes those of the file's `diagnostics` that a waiver covers and that `can_be_waived`, and counts them.
    pub(super) fn waive(
        &self,
        path: &Path,
        diagnostics: &mut Vec<Diagnostic>,
        can_be_waived: impl Fn(&Diagnostic) -> bool,
    ) -> usize {
        if self.waivers.is_empty() {
            return 0;
        }
        let Some(relative) = path_below(&self.folder, path) else {
            return 0;
        };
        let before = diagnostics.len();
        let matching: BTreeSet<usize> = relative
            .ancestors()
            .flat_map(|part| self.waived_paths.matches(part))
            .collect();
        for waiver in matching.into_iter().map(|index| &self.waivers[index]) {
            if Path::new(waiver.files.glob()) == relative {
                waiver.was_file_checked.store(true, Ordering::Relaxed);
            }
            let count = diagnostics.len();
            diagnostics
                .retain(|diagnostic| !(waiver.names(diagnostic) && can_be_waived(diagnostic)));
            waiver
                .was_used
                .fetch_or(diagnostics.len() < count, Ordering::Relaxed);
        }
        before - diagnostics.len()
    }

    /// Reports the waivers that covered nothing in a run that walked these folders.
    ///
    /// A waiver with a wildcard may be for a file that the run was not given, so it counts only if all was walked.
    pub fn unused_waivers(&self, walked: &[PathBuf]) -> Vec<Diagnostic> {
        let covers_all = |folder: &PathBuf| {
            folder
                .canonicalize()
                .is_ok_and(|folder| self.folder.starts_with(folder))
        };
        let was_all_checked = !self.waivers.is_empty() && walked.iter().any(covers_all);
        let unused = self.waivers.iter().filter(|waiver| {
            !waiver.was_used.load(Ordering::Relaxed)
                && (was_all_checked || waiver.was_file_checked.load(Ordering::Relaxed))
        });
        diagnose(
            &self.path,
            &self.document,
            unused
                .flat_map(|unused| check_unused_waiver(&unused.waiver))
                .collect(),
        )
    }
}

impl WaiverInForce {
    /// `None` for one that has expired.
    fn new(waiver: Waiver) -> Option<Self> {
        if waiver.expired.is_some() {
            return None;
        }
        let files = waiver.path.clone()?;
        Some(Self {
            waiver,
            files,
            was_file_checked: false.into(),
            was_used: false.into(),
        })
    }

    fn names(&self, diagnostic: &Diagnostic) -> bool {
        let Waiver { rule, server, .. } = &self.waiver;
        rule.eq_ignore_ascii_case(diagnostic.rule)
            && server
                .as_deref()
                .is_none_or(|name| diagnostic.server.as_deref() == Some(name))
    }
}

/// The path of `file` as a configuration in the real `folder` names it, or `None` if the file is outside.
///
/// Links are followed only as far as `folder`. Below it a path counts as it is written, as in a report, and need not exist.
pub fn path_below(folder: &Path, file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    let rest_after = |start: &Path| {
        let rest = file.strip_prefix(start).ok()?;
        (!rest.components().any(|part| part == Component::ParentDir)).then_some(rest)
    };
    if let Some(rest) = rest_after(folder) {
        return Some(rest.to_owned());
    }
    let above: Vec<&Path> = file.ancestors().skip(1).collect();
    above.into_iter().rev().find_map(|start| {
        let rest = rest_after(start)?;
        Some(
            start
                .canonicalize()
                .ok()?
                .strip_prefix(folder)
                .ok()?
                .join(rest),
        )
    })
}

pub fn real_folder_of(file: &Path) -> PathBuf {
    let absolute = std::path::absolute(file).unwrap_or_default();
    absolute
        .parent()
        .and_then(|folder| folder.canonicalize().ok())
        .unwrap_or_default()
}
