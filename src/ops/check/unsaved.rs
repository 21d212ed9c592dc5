//! Checking the text that an editor has for a file.

use std::path::Path;

use super::run::{Check, ConfigSource};
use super::sift::{Sifted, is_candidate, sift_bytes};
use crate::diagnostic::Diagnostic;
use crate::document::Document;
use crate::formats::CONFIG_FILE;
use crate::lint::{LintedFile, Linter};

pub struct Unsaved {
    linter: Linter,
    file: LintedFile,
}

impl Unsaved {
    /// `None` for a file that a walk would pass over. The nearest `mcpermit.toml` above the absolute `path` applies.
    pub fn check(path: &Path, text: &str) -> Option<Self> {
        if !is_candidate(path) {
            return None;
        }
        let Sifted::Relevant(document, kind) = sift_bytes(path, Ok(text.as_bytes().to_vec()))
        else {
            return None;
        };
        let config = path
            .ancestors()
            .skip(1)
            .map(|folder| folder.join(CONFIG_FILE))
            .find(|file| file.is_file());
        let check = Check {
            config: config.map_or(ConfigSource::None, ConfigSource::File),
            ..Check::default()
        };
        // The configuration's own mistakes are not about this file, and are left to `check`.
        let linter = check.linter(&mut Vec::new());
        if linter.config.excludes_file(path) {
            return None;
        }
        let mut file = linter.lint_parsed(path, *document, kind);
        file.diagnostics
            .sort_by(|left, right| left.location.cmp(&right.location));
        Some(Self { linter, file })
    }

    pub fn findings(&self) -> &[Diagnostic] {
        &self.file.diagnostics
    }

    /// The text with one of the findings corrected.
    pub fn with_fix(&self, finding: &Diagnostic) -> Option<Document> {
        self.linter.with_one_fix(&self.file, finding)
    }

    /// The text as `check --fix` would leave it.
    pub fn with_all_fixes(&self) -> Option<Document> {
        self.linter.fixed(&self.file).map(|(document, _)| document)
    }
}
