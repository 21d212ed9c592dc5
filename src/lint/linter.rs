//! Linting one path and its text, from telling its kind to applying the waivers.

use std::io;
use std::path::{Path, PathBuf};

use super::config::Config;
use super::diagnose::diagnose;
use super::engine::{check_file, check_requirements, compare_entries, identity_of};
use super::file::{Contents, File};
use super::finding::{Finding, MAX_FINDINGS};
use super::fix::FixResolver;
use super::kind::{FileKind, Reader, recognise};
use super::known_servers::{KnownServers, SavedProfiles};
use super::report::{CheckedFile, CheckedServer};
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Edit};
use crate::model::{Entry, Identity};
use crate::policy::{self, Dialect, Policy};
use crate::secrets::{mask_path, safe_name};

pub struct Linter {
    pub config: Config,
    policy: Option<Policy>,
    pub approved: Option<KnownServers>,
    pub saved: Option<SavedProfiles>,
    /// How a policy file is read, unless its path shows that it is Claude Code's.
    dialect: Dialect,
    current_folder: PathBuf,
    /// Whether every file keeps its document, for a caller that goes on to read its entries.
    pub keeps_documents: bool,
}

pub struct LintedFile {
    pub path: PathBuf,
    pub summary: CheckedFile,
    pub diagnostics: Vec<Diagnostic>,
    /// How many more there would be without the waivers.
    pub waived: usize,
    /// What it was read as.
    pub kind: Option<FileKind>,
    /// Kept for a descriptor, and for a file with a fix.
    pub document: Option<Document>,
    /// Present for a descriptor, to compare it with the others of its folder.
    pub identity: Option<Identity>,
    /// The edits of each fix, by a diagnostic's `fix_index`.
    pub(super) fixes: Vec<Vec<Edit>>,
    /// Whether it is a descriptor or the settings. A profile with an error is refused whatever a waiver says.
    holds_profiles: bool,
    has_too_many_servers: bool,
}

impl LintedFile {
    /// What the reader for its kind sees in it, if the document was kept.
    pub fn read_again(&self) -> Option<File<'_>> {
        Some(File::read(
            &self.path,
            self.document.as_ref()?,
            self.kind,
            Dialect::default(),
        ))
    }

    /// Whether it may hold servers that were not found. It needs the document to have been kept.
    pub fn is_unread(&self) -> bool {
        let is_unparsed = |document: &Document| document.fault.is_some() && document.root.is_none();
        self.kind.is_none()
            || self.has_too_many_servers
            || self.document.as_ref().is_some_and(is_unparsed)
    }

    pub fn can_waive(&self, diagnostic: &Diagnostic) -> bool {
        can_waive(self.holds_profiles, diagnostic)
    }
}

fn can_waive(holds_profiles: bool, diagnostic: &Diagnostic) -> bool {
    !(holds_profiles && diagnostic.is_error())
}

impl Linter {
    pub fn new(config: Config, policy: Option<Policy>, dialect: Dialect) -> Self {
        Self {
            config,
            policy,
            dialect,
            current_folder: std::env::current_dir().unwrap_or_default(),
            keeps_documents: false,
            approved: None,
            saved: None,
        }
    }

    /// A linter without waivers or a policy.
    pub fn plain() -> Self {
        Self::new(Config::default(), None, Dialect::default())
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.current_folder.join(path)
    }

    /// Lints `bytes` as the content of `path`, which need not exist. Without `read_as`, the kind is recognised.
    pub fn lint(
        &self,
        path: &Path,
        bytes: io::Result<Vec<u8>>,
        read_as: Option<FileKind>,
    ) -> LintedFile {
        let (document, kind) = recognise(&self.absolute(path), bytes, read_as);
        self.lint_parsed(path, document, kind)
    }

    /// The second half of [`Linter::lint`], for a caller that has had to parse the file already.
    pub fn lint_parsed(
        &self,
        path: &Path,
        document: Document,
        kind: Option<FileKind>,
    ) -> LintedFile {
        let absolute = self.absolute(path);
        let dialect = if policy::is_claude_codes(&absolute) {
            Dialect::ClaudeCode
        } else {
            self.dialect
        };
        let file = File::read(path, &document, kind, dialect);
        let mut findings = check_file(&file, self.policy.as_ref());
        findings.extend(compare_entries(
            &file,
            self.approved.as_ref(),
            self.saved.as_ref(),
        ));
        let identity = match &file.contents {
            Contents::Descriptor(profile) => {
                findings.extend(check_requirements(
                    &profile.entry,
                    &self.config.requirements,
                ));
                Some(identity_of(profile, &findings))
            }
            _ => None,
        };
        let given_kind = kind;
        // The content may have shown that it is another host's file.
        let kind = file
            .as_host()
            .map(|reading| FileKind::host(reading.host))
            .or(kind);
        let summary = CheckedFile {
            path: mask_path(path),
            kind: kind.map_or("unknown", FileKind::name),
            servers: file.entries().into_iter().map(summarise).collect(),
        };
        let has_too_many_servers = matches!(file.contents, Contents::PastLimit(_));
        drop(file);

        // The settings change only through commands that ask for consent.
        let is_settings = matches!(kind, Some(FileKind(Reader::Settings)));
        let fixes = if is_settings {
            Vec::new()
        } else {
            resolve_fixes(&document, &mut findings)
        };
        let mut diagnostics = diagnose(path, &document, findings);
        let holds_profiles = is_settings || matches!(kind, Some(FileKind(Reader::Descriptor)));
        let waived = self
            .config
            .waive(&absolute, &mut diagnostics, |diagnostic| {
                can_waive(holds_profiles, diagnostic)
            });
        let is_needed = self.keeps_documents || identity.is_some() || !fixes.is_empty();
        LintedFile {
            path: path.to_owned(),
            summary,
            diagnostics,
            waived,
            kind: given_kind,
            document: is_needed.then_some(document),
            identity,
            fixes,
            holds_profiles,
            has_too_many_servers,
        }
    }
}

/// Only what comparing a host's file with the saved profiles finds.
pub fn compare_with_saved(
    path: &Path,
    document: &Document,
    kind: FileKind,
    saved: &SavedProfiles,
) -> Vec<Diagnostic> {
    let file = File::read(path, document, Some(kind), Dialect::default());
    diagnose(path, document, compare_entries(&file, None, Some(saved)))
}

/// The edits of each fix that the document can take. Its finding gets their index.
fn resolve_fixes(document: &Document, findings: &mut [Finding]) -> Vec<Vec<Edit>> {
    let mut fixes = Vec::new();
    if findings.iter().any(|finding| finding.fix.is_some())
        && let Some(resolver) = FixResolver::new(document)
    {
        for finding in findings.iter_mut().take(MAX_FINDINGS) {
            if let Some(edits) = finding.fix.as_ref().and_then(|fix| resolver.edits(fix)) {
                finding.fix_index = Some(fixes.len());
                fixes.push(edits);
            }
        }
    }
    fixes
}

fn summarise(entry: &Entry<'_>) -> CheckedServer {
    CheckedServer {
        name: safe_name(&entry.name),
        transport: entry.transport,
    }
}

/// Why a file did not parse, or which of its keys are set twice.
pub fn why_not_understood(path: &Path, document: &Document) -> Vec<Diagnostic> {
    diagnose(
        path,
        document,
        check_file(
            &File {
                document,
                contents: Contents::Unread,
            },
            None,
        ),
    )
}
