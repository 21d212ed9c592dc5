//! `check`: every file, every problem, in one run.

mod config;
mod examine;
mod ignores;
mod kind;
mod sift;
mod walk;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

pub use config::{Config, ConfigFile};
pub use examine::Examiner;
pub use kind::{FileKind, recognise};

use crate::diagnostic::{Diagnostic, diagnose};
use crate::document::{self, Document, Span};
use crate::policy::{Dialect, Policy, PolicyFile};
use crate::profile::DescriptorFolder;
use crate::report::Report;
use crate::rules::{policy_format, unknown_format};
use crate::secrets::redact_prose;
use crate::{hosts, profile};
use examine::Examined;
use sift::{Sifted, is_candidate, sift};
use walk::{Found, Walker};

/// Starting threads costs more than checking a few files.
const WORTH_THREADS: usize = 32;

/// What to check, and how. The default checks the current folder.
#[derive(Clone, Debug, Default)]
pub struct Check {
    /// Files, folders, or `-` for standard input.
    pub paths: Vec<PathBuf>,
    /// Reads each named file as this kind.
    pub read_as: Option<FileKind>,
    /// Passes over a named file that a walk would not pick, for a hook that is given every changed file.
    pub skip_others: bool,
    /// Adds the user's own host files.
    pub user_files: bool,
    /// Also enters what `.gitignore` names.
    pub no_ignore: bool,
    /// Where exclusions and waivers come from.
    pub config: ConfigSource,
    /// Policy files to judge each server by.
    pub policies: Vec<PathBuf>,
    /// Whose reading of policy files applies.
    pub dialect: Dialect,
}

/// Where a check's configuration is.
#[derive(Clone, Debug, Default)]
pub enum ConfigSource {
    /// `mcpermit.toml` in the current folder, or else in the one folder that is checked.
    #[default]
    Nearby,
    /// This file.
    File(PathBuf),
    /// Nothing is excluded or waived.
    None,
}

impl Check {
    /// Runs the check. A file that cannot be read is a finding, and does not stop the others.
    pub fn run(&self) -> Report {
        let current = [PathBuf::from(".")];
        let paths = if self.paths.is_empty() {
            &current[..]
        } else {
            &self.paths
        };
        let mut report = Report::default();
        let config = Config::load(&self.config, paths, &mut report.findings);
        let examiner = Examiner::new(self.read_policy(&mut report.findings), self.dialect);
        let (folders, named): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
        let examine = |path: &&PathBuf| self.examine_named(&examiner, path);
        let mut files: Vec<Examined> = if named.len() < WORTH_THREADS {
            named.iter().filter_map(examine).collect()
        } else {
            named.par_iter().filter_map(examine).collect()
        };
        if self.user_files {
            files.extend(hosts::user_files().into_iter().map(|(path, host)| {
                examiner.examine(
                    &path,
                    document::read_regular_file(&path),
                    Some(FileKind::host(host)),
                )
            }));
        }
        let walker = Walker::new(&examiner, &config, !self.no_ignore);
        for folder in &folders {
            let mut found = walk_into(&mut report, &walker, folder);
            if !self.paths.is_empty() {
                add_what_import_reads(&mut found, folder, &examiner, &config);
            }
            // With `--user` alone, the current folder is only checked in passing.
            if found.is_empty() && (files.is_empty() || !self.paths.is_empty()) {
                let help = "name a file to have it read by its content";
                let finding = unknown_format::RULE.warning(
                    Span::default(),
                    "no MCP configuration was found here",
                    help,
                );
                report
                    .findings
                    .extend(diagnose(folder, &Document::default(), vec![finding]));
            }
            files.extend(found);
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(examiner.absolute(&file.path)));
        compare_descriptors(&mut files, &folders, &examiner);
        config.apply(files, &folders, &examiner, &mut report);
        report.put_in_order();
        report
    }

    fn examine_named(&self, examiner: &Examiner, path: &Path) -> Option<Examined> {
        if !self.skip_others {
            return Some(examiner.examine(path, document::read_file_or_input(path), self.read_as));
        }
        match Some(examiner.absolute(path))
            .filter(|path| is_candidate(path))
            .map(|path| sift(&path, None))?
        {
            Sifted::Ours(document, kind) => Some(examiner.examine_document(path, *document, kind)),
            Sifted::Stranger => None,
        }
    }

    /// A policy's own errors are findings too, or a broken denylist would look like a clean verdict.
    fn read_policy(&self, findings: &mut Vec<Diagnostic>) -> Option<Policy> {
        if self.policies.is_empty() {
            return None;
        }
        let mut files = Vec::new();
        for (path, document) in Policy::documents(self.dialect, &self.policies) {
            let file = PolicyFile::read(path, &document, self.dialect);
            let mut lints = policy_format::check(&file, &document);
            lints.retain(crate::finding::Finding::is_error);
            findings.extend(diagnose(path, &document, lints));
            files.push(file);
        }
        Some(Policy::of(self.dialect, files))
    }
}

/// The files of `folder`. What was skipped goes straight into `report`.
fn walk_into(report: &mut Report, walker: &Walker<'_>, folder: &Path) -> Vec<Examined> {
    let mut files = Vec::new();
    for found in walker.walk(folder) {
        match found {
            Found::File(file) => files.push(*file),
            Found::Ignored(path) => report.ignored.push(as_given(&path)),
            Found::Excluded(path) => report.excluded.push(as_given(&path)),
        }
    }
    files
}

/// A named folder that holds descriptors passes only if `import` would take it. That also follows links, does not
/// read `.gitignore`, and refuses any JSON that does not parse.
fn add_what_import_reads(
    found: &mut Vec<Examined>,
    folder: &Path,
    examiner: &Examiner,
    config: &Config,
) {
    let absolute = |file: &Examined| examiner.absolute(&file.path);
    let known: HashSet<PathBuf> = found
        .iter()
        .filter(|file| file.descriptor.is_some())
        .map(absolute)
        .collect();
    let real_folder = folder.canonicalize().unwrap_or_default();
    let is_wanted = |path: &Path| {
        let real = real_folder.join(path.strip_prefix(folder).unwrap_or(path));
        !known.contains(&examiner.absolute(path)) && !config.excludes(&real)
    };
    // A repository without descriptors is not searched a second time. The walk has reported an unreadable folder.
    if known.is_empty() && !found.is_empty() {
        return;
    }
    let Ok(missed) = DescriptorFolder::read(folder, is_wanted) else {
        return;
    };
    if known.is_empty()
        && missed
            .descriptors
            .iter()
            .all(|(_, document)| document.sound_root().is_none())
    {
        return;
    }
    let walked: HashSet<PathBuf> = found.iter().map(absolute).collect();
    let mut added = Vec::new();
    for (path, document) in missed.descriptors {
        let kind = document.sound_root().map(|_| FileKind::DESCRIPTOR);
        if kind.is_some() || !walked.contains(&examiner.absolute(&path)) {
            let shown = path.strip_prefix(".").unwrap_or(&path);
            added.push(examiner.examine_document(shown, document, kind));
        }
    }
    let replaced: HashSet<PathBuf> = added.iter().map(absolute).collect();
    found.retain(|file| !replaced.contains(&absolute(file)));
    found.extend(added);
}

/// The folder whose import would bring in `file`. All walked folders count as one, as they do in `import A B`.
fn import_group(file: &Path, walked: &[PathBuf]) -> Option<PathBuf> {
    let Some(top) = walked.iter().find(|folder| file.starts_with(folder)) else {
        return file.parent().map(Path::to_owned);
    };
    let mut below_top = file.ancestors().take_while(|part| part != top);
    below_top
        .find(|part| part.file_name().is_some_and(profile::is_set_apart))
        .map(Path::to_owned)
}

/// Descriptors that are imported together must not collide.
fn compare_descriptors(files: &mut [Examined], walked: &[&PathBuf], examiner: &Examiner) {
    let walked: Vec<PathBuf> = walked
        .iter()
        .map(|folder| examiner.absolute(folder))
        .collect();
    let mut groups: BTreeMap<Option<PathBuf>, Vec<_>> = BTreeMap::new();
    let mut real_paths = HashSet::new();
    for file in files {
        let Some(descriptor) = &file.descriptor else {
            continue;
        };
        let path = examiner.absolute(&file.path);
        // A link to a descriptor is not a second one.
        if real_paths.insert(path.canonicalize().unwrap_or_else(|_| path.clone())) {
            groups
                .entry(import_group(&path, &walked))
                .or_default()
                .push((&file.path, descriptor, &mut file.diagnostics));
        }
    }
    for siblings in groups.values_mut() {
        let identities: Vec<_> = siblings
            .iter()
            .map(|(_, (_, identity), _)| identity)
            .collect();
        for (index, findings) in profile::conflicts(&identities) {
            let (path, (document, _), diagnostics) = &mut siblings[index];
            diagnostics.extend(diagnose(path, document, findings));
        }
    }
}

fn as_given(path: &Path) -> String {
    redact_prose(&path.to_string_lossy())
}
