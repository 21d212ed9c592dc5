//! Linting one file, from running the rules to applying the waivers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::approval::Project;
use super::audit::{AuditResults, FileAudit};
use super::config::Config;
use super::context::{Inputs, server_label};
use super::diagnose::diagnose;
use super::engine::{Engine, check_file, identity_of};
use super::file::{Contents, File};
use super::finding::{Finding, LIMIT_RULE, MAX_FINDINGS};
use super::fix::FixResolver;
use super::known_servers::{KnownServers, SavedProfiles};
use super::report::{CheckedFile, CheckedServer};
use super::rules::{
    BYPASSED_PROFILE, DEAD_GATEWAY, INLINE_SECRET, KNOWN_MALWARE, NOT_AUDITED, OF_AUDIT,
    POLICY_DENIED, SYNTAX, is_of_audit,
};
use super::subject::name_subjects;
use crate::reading::diagnostic::Diagnostic;
use crate::reading::document::{Document, Edit};
use crate::reading::find::{FileKind, FoundFile, KindSource, ReadAs, absolute};
use crate::reading::formats::Descriptor;
use crate::reading::hosts::Seen;
use crate::reading::model::{Entry, Identity};
use crate::reading::policy::{self, Dialect, Policy};
use crate::reading::secrets::{mask_path, safe_name};

/// What holds for every file of a check. The default has no waiver, and nothing to compare a server with.
#[derive(Default)]
pub struct Linter {
    pub config: Config,
    /// Today's built-in profiles.
    pub built_ins: Vec<Descriptor>,
    pub policy: Option<Policy>,
    /// How a policy file is read, unless its path shows that it is Claude Code's.
    pub dialect: Dialect,
    pub approved: Option<KnownServers>,
    pub saved: Option<SavedProfiles>,
    /// The settings root that an approved gateway entry may name without a lock.
    pub own_root: Option<PathBuf>,
    /// Whether every finding gets its subject, even if no waiver names one.
    pub names_subjects: bool,
    /// With it, the linter reports that audit, and runs no other rule.
    pub audit: Option<AuditResults>,
}

pub struct LintedFile {
    pub path: PathBuf,
    pub summary: CheckedFile,
    pub diagnostics: Vec<Diagnostic>,
    /// How many more there would be without the waivers.
    pub waived: usize,
    /// Kept for a descriptor, and for a file with a fix.
    pub document: Option<Document>,
    /// Present for a descriptor, to compare it with the others of its folder.
    pub identity: Option<Identity>,
    /// The edits of each fix, by a diagnostic's `fix_index`.
    pub(super) fixes: Vec<Vec<Edit>>,
    pub(super) kind: Option<FileKind>,
    pub(super) kind_source: KindSource,
    is_read_whole: bool,
}

impl LintedFile {
    /// Whether a waiver may be made for it. One for a file that was not read whole would hide what nobody has seen.
    pub fn can_record(&self, diagnostic: &Diagnostic) -> bool {
        self.is_read_whole
            && can_waive(self.kind, diagnostic)
            && ![SYNTAX.id, LIMIT_RULE, KNOWN_MALWARE.id].contains(&diagnostic.rule)
            && !(diagnostic.rule == NOT_AUDITED.id && diagnostic.is_error())
    }
}

/// An error in a descriptor or in the settings stands whatever a waiver says, unless it is an audit's.
fn can_waive(kind: Option<FileKind>, diagnostic: &Diagnostic) -> bool {
    !(diagnostic.is_error()
        && !is_of_audit(diagnostic.rule)
        && matches!(kind, Some(FileKind(ReadAs::Descriptor | ReadAs::Settings))))
}

impl Linter {
    /// What the reader for its kind sees in the file, or `None` if the file may hold servers that were not found.
    pub fn read<'a>(&self, found: &'a FoundFile) -> Option<File<'a>> {
        let file = File::read(found, self.dialect, &self.built_ins);
        let is_unparsed = found.document.fault.is_some() && found.document.root.is_none();
        (found.kind.is_some() && !is_unparsed && !matches!(file.contents, Contents::PastLimit(_)))
            .then_some(file)
    }

    /// The approved folder, if there is one, and the project that the file at `path` is in.
    pub fn approved_for(&self, path: &Path) -> Option<(&KnownServers, Project<'_>)> {
        Some((
            self.approved.as_ref()?,
            Project::of(&absolute(path), self.own_root.as_deref()),
        ))
    }

    pub fn lint(&self, found: FoundFile) -> LintedFile {
        let dialect = if policy::is_claude_codes(&found.absolute) {
            Dialect::ClaudeCode
        } else {
            self.dialect
        };
        let file = File::read(&found, dialect, &self.built_ins);
        let mut findings = self.findings(&file, &found.path);
        let identity = match &file.contents {
            Contents::Descriptor(profile) => Some(identity_of(profile, &findings)),
            _ => None,
        };
        // The content may have shown that it is another host's file.
        let shown_kind = file
            .as_host()
            .map(|reading| FileKind::host(reading.host))
            .or(found.kind);
        let summary = CheckedFile {
            path: mask_path(&found.path),
            kind: shown_kind.map_or("unknown", FileKind::name),
            servers: file.entries().into_iter().map(summarise).collect(),
        };
        let is_read_whole = found.document.fault.is_none()
            && found.kind.is_some()
            && !matches!(file.contents, Contents::PastLimit(_));

        let has_fix = findings.iter().any(|finding| finding.fix.is_some());
        let fixes = if has_fix && may_be_fixed(&found) {
            resolve_fixes(&file, &mut findings)
        } else {
            Vec::new()
        };
        let mut diagnostics = diagnose(&found.path, &found.document, findings);
        if !diagnostics.is_empty()
            && self.audit.is_none()
            && (self.names_subjects || self.config.waivers.name_subjects)
        {
            name_subjects(&file, &mut diagnostics);
        }
        drop(file);
        let FoundFile {
            path,
            absolute,
            document,
            kind,
            kind_source,
        } = found;
        let waived = self
            .config
            .waive(&absolute, &mut diagnostics, |diagnostic| {
                can_waive(kind, diagnostic)
            });
        let document = (identity.is_some() || !fixes.is_empty()).then_some(document);
        LintedFile {
            path,
            summary,
            diagnostics,
            waived,
            document,
            identity,
            fixes,
            kind,
            kind_source,
            is_read_whole,
        }
    }

    /// The waivers of this linter's rules that covered nothing in a run that walked these folders.
    pub fn unused_waivers(&self, walked: &[PathBuf]) -> Vec<Diagnostic> {
        self.config
            .unused_waivers(walked, |rule| is_of_audit(rule) == self.audit.is_some())
    }

    fn findings(&self, file: &File<'_>, path: &Path) -> Vec<Finding> {
        if let Some(AuditResults {
            by_file,
            min_severity,
        }) = &self.audit
        {
            let audit = by_file.get(path).map(|entries| FileAudit {
                entries,
                min_severity: *min_severity,
                waivers: &self.config.waivers,
            });
            return Engine {
                rules: OF_AUDIT,
                inputs: Inputs {
                    audit,
                    ..Inputs::default()
                },
            }
            .check_file(file);
        }
        let approved = self.approved_for(path);
        let is_descriptor = matches!(file.contents, Contents::Descriptor(_));
        let inputs = Inputs {
            built_ins: &self.built_ins,
            requirements: if is_descriptor {
                &self.config.requirements
            } else {
                &[]
            },
            policy: self.policy.as_ref(),
            is_review: true,
            approved: approved.as_ref(),
            saved: self.saved.as_ref(),
            ..Inputs::default()
        };
        Engine::new(inputs).check_file(file)
    }
}

/// The settings change only through commands that ask for consent, and a fix for a guessed host may be wrong.
fn may_be_fixed(found: &FoundFile) -> bool {
    match found.kind {
        Some(FileKind(ReadAs::Settings)) => false,
        Some(FileKind(ReadAs::Host(_))) => {
            found.kind_source == KindSource::Told || FileKind::path_shows_host(&found.absolute)
        }
        _ => true,
    }
}

/// Only what comparing a host's file with the saved profiles finds.
pub fn compare_with_saved(found: &FoundFile, saved: &SavedProfiles) -> Vec<Diagnostic> {
    let engine = Engine {
        rules: &[&BYPASSED_PROFILE, &DEAD_GATEWAY, &POLICY_DENIED],
        inputs: Inputs {
            saved: Some(saved),
            ..Inputs::default()
        },
    };
    diagnose(
        &found.path,
        &found.document,
        engine.check_file(&File::read(found, Dialect::default(), &[])),
    )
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
        check_file(&File {
            document,
            contents: Contents::Unread,
        }),
    )
}

/// Read as no kind of file, so that every value is searched, a host's own sign-in included.
pub fn holds_secret(document: &Document) -> bool {
    let engine = Engine {
        rules: &[&INLINE_SECRET],
        inputs: Inputs::default(),
    };
    !engine
        .check_file(&File {
            document,
            contents: Contents::Unknown,
        })
        .is_empty()
}

/// The errors of a file that is about to be written, without any waiver.
pub fn errors_in(found: FoundFile) -> Vec<Diagnostic> {
    let mut diagnostics = Linter::default().lint(found).diagnostics;
    diagnostics.retain(Diagnostic::is_error);
    diagnostics
}
