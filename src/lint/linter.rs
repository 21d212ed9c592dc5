//! Linting one path and its text, from telling its kind to applying the waivers.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use super::approval::Place;
use super::config::Config;
use super::context::server_label;
use super::diagnose::diagnose;
use super::engine::{check_file, check_requirements, compare_entries, identity_of};
use super::file::{Contents, File};
use super::finding::{Finding, LIMIT_RULE, MAX_FINDINGS};
use super::fix::FixResolver;
use super::kind::{FileKind, Reader, recognise};
use super::known_servers::{KnownServers, SavedProfiles};
use super::report::{CheckedFile, CheckedServer};
use super::rules::{INLINE_SECRET, SYNTAX};
use super::subject::name_subjects;
use crate::diagnostic::Diagnostic;
use crate::document::{Document, Edit};
use crate::hosts::Seen;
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
    /// Whether every finding gets its subject, even if no waiver names one.
    pub names_subjects: bool,
    /// The settings root that an approved gateway entry may name without a lock.
    pub own_root: Option<PathBuf>,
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
    /// Whether all of its text was parsed.
    is_understood: bool,
    pub(super) kind_source: KindSource,
}

/// How the kind of a file is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KindSource {
    /// A person said, or it is one of the user's own files.
    Told,
    /// By its path, or else by its content.
    Recognised,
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

    /// Whether a waiver may be made for it. One for a file that was not read whole would hide what nobody has seen.
    pub fn can_record(&self, diagnostic: &Diagnostic) -> bool {
        let is_read = self.is_understood && self.kind.is_some() && !self.has_too_many_servers;
        is_read
            && can_waive(self.holds_profiles, diagnostic)
            && ![SYNTAX.id, LIMIT_RULE].contains(&diagnostic.rule)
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
            names_subjects: false,
            own_root: None,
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
        let source = if read_as.is_some() {
            KindSource::Told
        } else {
            KindSource::Recognised
        };
        self.lint_as(path, document, kind, source)
    }

    /// The second half of [`Linter::lint`], for a caller that has had to parse the file already.
    pub fn lint_parsed(
        &self,
        path: &Path,
        document: Document,
        kind: Option<FileKind>,
    ) -> LintedFile {
        self.lint_as(path, document, kind, KindSource::Recognised)
    }

    /// The approved folder, if there is one, and where the file at `path` is.
    pub fn approved_for(&self, path: &Path) -> Option<(&KnownServers, Place<'_>)> {
        let approved = self.approved.as_ref()?;
        Some((
            approved,
            Place::of(
                &self.absolute(path),
                &self.current_folder,
                self.own_root.as_deref(),
            ),
        ))
    }

    pub fn lint_as(
        &self,
        path: &Path,
        document: Document,
        kind: Option<FileKind>,
        kind_source: KindSource,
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
            self.approved_for(path),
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

        // The settings change only through commands that ask for consent.
        let is_settings = matches!(kind, Some(FileKind(Reader::Settings)));
        let has_fix = findings.iter().any(|finding| finding.fix.is_some());
        let is_guessed = || {
            kind_source == KindSource::Recognised
                && file.as_host().is_some()
                && !FileKind::path_shows_host(&absolute)
        };
        let fixes = if !has_fix || is_settings || is_guessed() {
            Vec::new()
        } else {
            resolve_fixes(&file, &mut findings)
        };
        let mut diagnostics = diagnose(path, &document, findings);
        if !diagnostics.is_empty() && (self.names_subjects || self.config.waivers.name_subjects) {
            name_subjects(&file, &mut diagnostics);
        }
        drop(file);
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
            kind_source,
            is_understood: document.fault.is_none(),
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
fn resolve_fixes(file: &File<'_>, findings: &mut [Finding]) -> Vec<Vec<Edit>> {
    let mut fixes = Vec::new();
    let Some(resolver) = FixResolver::new(file.document) else {
        return fixes;
    };
    // A fix could make the host load a server that its author meant to be off.
    let switches = file
        .observations()
        .iter()
        .filter(|observation| matches!(observation.seen, Seen::IgnoredSwitch { .. }));
    let meant_off: HashSet<_> = switches
        .map(|observation| observation.server.as_deref().and_then(server_label))
        .collect();
    let may_turn_on = |finding: &Finding| {
        meant_off.contains(&finding.server) || (finding.server.is_none() && !meant_off.is_empty())
    };
    for finding in findings
        .iter_mut()
        .take(MAX_FINDINGS)
        .filter(|finding| !may_turn_on(finding))
    {
        if let Some(edits) = finding.fix.as_ref().and_then(|fix| resolver.edits(fix)) {
            finding.fix_index = Some(fixes.len());
            fixes.push(edits);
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

/// Read as no kind of file, so that every value is searched, a host's own sign-in included.
pub fn holds_secret(document: &Document) -> bool {
    let file = File {
        document,
        contents: Contents::Unknown,
    };
    check_file(&file, None)
        .iter()
        .any(|finding| finding.rule == INLINE_SECRET.id)
}
