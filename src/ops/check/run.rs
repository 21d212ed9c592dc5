//! Gathering the files of a check, and making its report.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use rayon::prelude::*;

use super::imported_together::{add_what_import_reads, compare_descriptors};
use super::references::{read_approved, read_saved};
use super::sift::{Sifted, is_candidate, sift};
use super::walk::{Found, WORTH_THREADS, Walker};
use crate::diagnostic::{Diagnostic, Severity};
use crate::document::{self, Document, Syntax};
use crate::error::{Error, Result};
use crate::files::Bounds;
use crate::formats::CONFIG_FILE;
use crate::hosts;
use crate::lint::{
    self, Config, Contents, File, FileKind, Finding, KindSource, LintedFile, Linter, Report,
    diagnose,
};
use crate::policy::{Dialect, Policy, PolicyFile};
use crate::secrets::mask_path;
use crate::settings::Store;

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
    /// The folder of descriptors that every host's server must be among, in the place of the configuration's.
    pub approved: Option<PathBuf>,
    /// The settings whose profiles no host's entry may shadow or bypass.
    pub store: Option<Store>,
    /// The user's own settings root, which an approved gateway entry may name. Without it, that is the root of `store`, or the default one.
    pub root: Option<PathBuf>,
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
        self.gather().finish()
    }

    /// Every file with its document, in the order of their paths, for a command that takes what a check would.
    ///
    /// A broken configuration is an error, with `otherwise` as its outcome.
    pub(crate) fn read_files(&self, otherwise: &str) -> Result<(Vec<LintedFile>, Linter)> {
        let mut report = Report::default();
        let mut linter = self.linter(&mut report.findings);
        linter.keeps_documents = true;
        let Gathered {
            mut files,
            report,
            linter,
            ..
        } = self.gather_with(linter, report);
        if report.has(Severity::Error) {
            return Err(Error::invalid(otherwise, report.findings));
        }
        files.sort_by(|left, right| left.path.cmp(&right.path));
        Ok((files, linter))
    }

    /// Which of the check's files may be changed.
    pub(crate) fn bounds(&self) -> Bounds {
        let mut named = self.paths.clone();
        // A hook names whatever a repository holds, so its files count as found in the current folder.
        if self.skip_others || named.is_empty() {
            named.retain(|path| path.is_dir() || path.is_absolute() || path.starts_with(".."));
            named.push(".".into());
        }
        if self.user_files {
            named.extend(hosts::user_files().into_iter().map(|(path, _)| path));
        }
        Bounds::of(named)
    }

    /// Finds and lints every file.
    pub(super) fn gather(&self) -> Gathered {
        let mut report = Report::default();
        self.gather_with(self.linter(&mut report.findings), report)
    }

    pub(super) fn gather_with(&self, linter: Linter, mut report: Report) -> Gathered {
        let current_folder = [PathBuf::from(".")];
        let paths = if self.paths.is_empty() {
            &current_folder[..]
        } else {
            &self.paths
        };
        let (folders, named): (Vec<_>, Vec<_>) = paths.iter().partition(|path| path.is_dir());
        let mut files = self.lint_named_files(&named, &linter);
        if self.user_files {
            for (path, host) in hosts::user_files() {
                let bytes = document::read_regular_file(&path);
                if bytes.as_ref().is_ok_and(|bytes| !host.shows_a_sign(bytes)) {
                    continue;
                }
                // The path may have been moved, so it no longer tells which of the host's kinds of file this is.
                let document = Document::from_read(bytes, host.syntax);
                files.push(linter.lint_as(
                    &path,
                    document,
                    Some(FileKind::host(host)),
                    KindSource::Told,
                ));
            }
        }
        let walker = Walker::new(&linter, !self.no_ignore);
        for folder in &folders {
            let mut found = walk_into(&mut report, &walker, folder);
            let is_named = !self.paths.is_empty();
            // A second search is needed only among descriptors, or where the walk may have missed them all.
            let may_have_missed = found.is_empty() && walker.has_passed_by.load(Ordering::Relaxed);
            if is_named && (may_have_missed || found.iter().any(|file| file.identity.is_some())) {
                add_what_import_reads(&mut found, folder, &linter);
            }
            // Beside the user's own files, the current folder is only checked in passing.
            if found.is_empty() && (is_named || files.is_empty()) {
                let nothing = File {
                    document: &Document::default(),
                    contents: Contents::EmptyFolder,
                };
                report.findings.extend(diagnose(
                    folder,
                    nothing.document,
                    lint::check_file(&nothing, None),
                ));
            }
            files.extend(found);
        }
        let mut seen = HashSet::new();
        files.retain(|file| seen.insert(linter.absolute(&file.path)));
        Gathered {
            report,
            files,
            walked_folders: folders.into_iter().cloned().collect(),
            linter,
        }
    }

    /// Checks `text` as if it were saved at `path`, in the place of [`Check::paths`]. The file need not exist.
    pub fn lint_text(&self, path: &Path, text: &str) -> Report {
        let mut report = Report::default();
        let linter = self.linter(&mut report.findings);
        let file = linter.lint(path, Ok(text.as_bytes().to_vec()), self.read_as);
        Gathered {
            report,
            files: vec![file],
            walked_folders: Vec::new(),
            linter,
        }
        .finish()
    }

    /// What is wrong with the configuration, the policy or the profiles to compare with is added to `findings`.
    pub(super) fn linter(&self, findings: &mut Vec<Diagnostic>) -> Linter {
        let config = self.read_config(findings);
        let approved = self.approved.clone().or(config.approved.clone());
        let mut linter = Linter::new(config, self.read_policy(findings), self.dialect);
        linter.approved = approved.and_then(|folder| read_approved(folder, findings));
        if linter.approved.is_some() {
            let named = self
                .root
                .as_deref()
                .or(self.store.as_ref().map(Store::root));
            linter.own_root = named.map_or_else(
                || Store::default_root().ok(),
                |root| std::path::absolute(root).ok(),
            );
        }
        linter.saved = self
            .store
            .as_ref()
            .and_then(|store| read_saved(store, findings));
        linter
    }

    fn read_config(&self, findings: &mut Vec<Diagnostic>) -> Config {
        // Only a file that was named may be a pipe.
        let (path, bytes) = match (&self.config, self.nearby_config()) {
            (ConfigSource::File(path), _) => (path.clone(), document::read_file(path)),
            (ConfigSource::Nearby, Some(path)) => {
                (path.clone(), document::read_regular_file(&path))
            }
            _ => return Config::default(),
        };
        let (config, mistakes) = Config::read(&path, Document::from_read(bytes, Syntax::Toml));
        findings.extend(mistakes);
        config
    }

    pub(super) fn nearby_config(&self) -> Option<PathBuf> {
        let mut candidates = vec![PathBuf::from(CONFIG_FILE)];
        if let [only] = self.paths.as_slice() {
            candidates.push(only.join(CONFIG_FILE));
        }
        candidates.into_iter().find(|path| path.exists())
    }

    /// A policy's own errors are findings too, or a broken denylist would look like a clean verdict.
    fn read_policy(&self, findings: &mut Vec<Diagnostic>) -> Option<Policy> {
        if self.policies.is_empty() {
            return None;
        }
        let mut policy_files = Vec::new();
        for (path, document) in Policy::documents(self.dialect, &self.policies) {
            let contents =
                Contents::Policy(Box::new(PolicyFile::read(path, &document, self.dialect)));
            let file = File {
                document: &document,
                contents,
            };
            let errors = lint::check_file(&file, None)
                .into_iter()
                .filter(Finding::is_error)
                .collect();
            findings.extend(diagnose(path, &document, errors));
            if let Contents::Policy(policy_file) = file.contents {
                policy_files.push(*policy_file);
            }
        }
        Some(Policy::of(self.dialect, policy_files))
    }

    fn lint_named_files(&self, paths: &[&PathBuf], linter: &Linter) -> Vec<LintedFile> {
        let lint = |path: &&PathBuf| {
            if self.skip_others {
                lint_if_relevant(path, linter)
            } else {
                Some(linter.lint(path, document::read_file_or_input(path), self.read_as))
            }
        };
        if paths.len() < WORTH_THREADS {
            paths.iter().filter_map(lint).collect()
        } else {
            paths.par_iter().filter_map(lint).collect()
        }
    }
}

/// Lints a named file only if a walk would pick it.
fn lint_if_relevant(path: &Path, linter: &Linter) -> Option<LintedFile> {
    let absolute = linter.absolute(path);
    if !is_candidate(&absolute) {
        return None;
    }
    match sift(&absolute, None) {
        Sifted::Relevant(document, kind) => Some(linter.lint_parsed(path, *document, kind)),
        Sifted::Unrelated => None,
    }
}

/// The files of `folder`. What was skipped goes straight into `report`.
fn walk_into(report: &mut Report, walker: &Walker<'_>, folder: &Path) -> Vec<LintedFile> {
    let mut files = Vec::new();
    for found in walker.walk(folder) {
        match found {
            Found::File(file) => files.push(*file),
            Found::Ignored(path) => report.ignored.push(mask_path(&path)),
            Found::Excluded(path) => report.excluded.push(mask_path(&path)),
        }
    }
    files
}

/// A check whose files have each been linted.
pub(super) struct Gathered {
    /// So far it has only what is about no file.
    report: Report,
    pub files: Vec<LintedFile>,
    walked_folders: Vec<PathBuf>,
    pub linter: Linter,
}

impl Gathered {
    /// Runs the rules that need every file, and makes the report.
    pub fn finish(self) -> Report {
        let Self {
            mut report,
            mut files,
            walked_folders,
            linter,
        } = self;
        compare_descriptors(&mut files, &walked_folders, &linter);
        for file in files {
            report.files.push(file.summary);
            report.findings.extend(file.diagnostics);
            report.waived += file.waived;
        }
        report
            .findings
            .extend(linter.config.unused_waivers(&walked_folders));
        report.put_in_order();
        report
    }
}
