//! Running the rules on one file.

use std::io;
use std::path::{Path, PathBuf};

use super::config::Config;
use super::kind::Kind;
use super::{FileKind, as_given, recognise};
use crate::diagnostic::{Diagnostic, diagnose};
use crate::document::{Document, Span};
use crate::entry::Entry;
use crate::finding::Finding;
use crate::hosts::{self, Host};
use crate::policy::{self, Dialect, Policy, PolicyFile};
use crate::profile::{self, Catalogue, Identity};
use crate::report::{CheckedFile, CheckedServer};
use crate::rules::{self, inline_secret, policy_format, unknown_format};
use crate::secrets::label;
use crate::{names, settings};

pub struct Examiner {
    policy: Option<Policy>,
    dialect: Dialect,
    current_folder: PathBuf,
}

pub struct Examined {
    pub path: PathBuf,
    pub summary: CheckedFile,
    pub diagnostics: Vec<Diagnostic>,
    /// Kept until the folder's other descriptors are known.
    pub descriptor: Option<(Document, Identity)>,
}

impl Examined {
    pub fn holds_profiles(&self) -> bool {
        matches!(self.summary.kind, "descriptor" | "settings")
    }
}

/// What the rules gather from one file.
#[derive(Default)]
struct Harvest {
    servers: Vec<CheckedServer>,
    findings: Vec<Finding>,
}

impl Examiner {
    pub fn new(policy: Option<Policy>, dialect: Dialect) -> Self {
        Self {
            policy,
            dialect,
            current_folder: std::env::current_dir().unwrap_or_default(),
        }
    }

    pub fn absolute(&self, path: &Path) -> PathBuf {
        self.current_folder.join(path)
    }

    pub fn examine(
        &self,
        path: &Path,
        bytes: io::Result<Vec<u8>>,
        forced: Option<FileKind>,
    ) -> Examined {
        let (document, kind) = recognise(&self.absolute(path), bytes, forced);
        self.examine_document(path, document, kind)
    }

    pub fn examine_document(
        &self,
        path: &Path,
        document: Document,
        mut kind: Option<FileKind>,
    ) -> Examined {
        let mut harvest = Harvest::default();
        let mut identity = None;
        let findings = match kind.map(|kind| kind.0) {
            Some(Kind::Descriptor) => {
                let root = document.root.as_ref().map(profile::normalise);
                let inspected = root.as_ref().map(profile::inspect);
                inspected
                    .iter()
                    .for_each(|inspected| self.note(&inspected.entry, &mut harvest));
                identity = inspected.as_ref().map(Identity::of_inspected);
                rules::check_required_text(&document)
                    .into_iter()
                    .chain(
                        inspected
                            .into_iter()
                            .flat_map(|inspected| inspected.findings),
                    )
                    .collect()
            }
            Some(Kind::Settings) => {
                settings::load(&document, &Catalogue::standard(), |entry| {
                    self.note(entry, &mut harvest)
                })
                .findings
            }
            Some(Kind::Policy) => {
                let absolute = self.absolute(path);
                let is_claude = policy::is_fragment(&absolute)
                    || absolute.parent().is_some_and(|folder| {
                        folder.ends_with("claude-code") || folder.ends_with("ClaudeCode")
                    });
                let dialect = if is_claude {
                    Dialect::ClaudeCode
                } else {
                    self.dialect
                };
                policy_format::check(&PolicyFile::read(path, &document, dialect), &document)
            }
            Some(Kind::Config) => Config::read(path, &document).1,
            Some(Kind::Host(host)) => {
                kind = Some(FileKind::host(self.examine_host(
                    path,
                    host,
                    &document,
                    &mut harvest,
                )));
                rules::check_text(&document)
            }
            None => unrecognised(&document),
        };
        harvest.findings.extend(findings);
        Examined {
            path: path.to_owned(),
            summary: CheckedFile {
                path: as_given(path),
                kind: kind.map_or("unknown", FileKind::name),
                servers: harvest.servers,
            },
            diagnostics: diagnose(path, &document, harvest.findings),
            descriptor: identity.map(|identity| (document, identity)),
        }
    }

    fn note(&self, entry: &Entry<'_>, harvest: &mut Harvest) {
        harvest.servers.push(CheckedServer {
            name: label(&entry.name),
            transport: entry.transport,
        });
        // A built-in cannot be removed from the settings, so one that is off is nobody's mistake.
        let is_dormant = entry.is_profile()
            && names::is_reserved(&entry.name)
            && !entry.node.is_true_at("Enabled");
        harvest.findings.extend(
            self.policy
                .as_ref()
                .filter(|_| !is_dormant)
                .and_then(|policy| rules::check_by_policy(policy, entry)),
        );
    }

    /// Returns the host as whose file it was read in the end.
    fn examine_host(
        &self,
        path: &Path,
        host: &'static Host,
        document: &Document,
        harvest: &mut Harvest,
    ) -> &'static Host {
        let mut reading = hosts::read(host, document);
        harvest.findings.append(&mut reading.findings);
        for entry in &reading.entries {
            self.note(entry, harvest);
            harvest.findings.extend(rules::check_entry(entry));
        }
        // Claude Code's own settings may carry the policy lists too.
        if host.id == "claude-code" && document.root.as_ref().is_some_and(policy::is_policy) {
            harvest.findings.extend(policy_format::check(
                &PolicyFile::read(path, document, Dialect::ClaudeCode),
                document,
            ));
        }
        reading.host
    }
}

fn unrecognised(document: &Document) -> Vec<Finding> {
    let mut findings = rules::check_required_text(document);
    if let Some(root) = &document.root {
        findings.extend(inline_secret::in_part(root));
    }
    if let Some(root) = document.sound_root() {
        let help = "a descriptor has `Id`, `Transport` and `Tools`; for a host's file under another name, add --as HOST";
        findings.push(unknown_format::RULE.error(
            Span::at(root.span.start),
            "this is not MCP configuration that mcpermit knows",
            help,
        ));
    }
    findings
}
