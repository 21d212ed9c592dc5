//! `mcpermit.toml`: exclusions and waivers. Only `check` reads it.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobBuilder, GlobMatcher, GlobSet};
use jiff::civil::Date;
use schemars::JsonSchema;

use super::examine::Examined;
use super::{ConfigSource, Examiner};
use crate::diagnostic::{Diagnostic, diagnose};
use crate::document::{self, Document, Node, Span, Syntax};
use crate::entry::field;
use crate::finding::Finding;
use crate::report::Report;
use crate::rules::{self, schema, stale_waiver};
use crate::secrets::quote;

pub const FILE_NAME: &str = "mcpermit.toml";
const KEYS: [&str; 7] = [
    "exclude", "waive", "rule", "path", "server", "reason", "expires",
];

/// Configuration for `mcpermit check`. Globs are relative to this file's folder.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(
    dead_code,
    reason = "it gives the schema; the values are read with their spans"
)]
pub struct ConfigFile {
    /// Files and folders that a walk skips. A file named on the command line is always checked.
    #[schemars(default)]
    exclude: Vec<String>,
    /// Findings that someone has accepted. An error in a profile cannot be waived.
    #[schemars(default)]
    waive: Vec<WaiverTable>,
}

#[derive(JsonSchema, serde::Serialize)]
#[schemars(deny_unknown_fields)]
struct WaiverTable {
    /// The rule's ID.
    rule: String,
    /// A glob for the files.
    path: String,
    /// Only for the server of this name.
    #[schemars(default)]
    server: String,
    /// Why it is acceptable.
    reason: String,
    /// The last day on which it holds, in UTC, as YYYY-MM-DD.
    #[schemars(default)]
    expires: String,
}

#[jsonschema::validator(path = "schemas/config.schema.json", methods = { is_valid = false, validate = false, evaluate = false })]
struct Structure;

#[derive(Default)]
pub struct Config {
    source: Option<(PathBuf, Document)>,
    /// The real path of the folder that globs start from.
    folder: PathBuf,
    exclude: GlobSet,
    waivers: Vec<Waiver>,
}

struct Waiver {
    rule: &'static str,
    path: GlobMatcher,
    server: Option<String>,
    span: Span,
    /// Whether this run checked a file that it is about, and whether it waived something.
    is_in_scope: bool,
    is_used: bool,
}

impl Config {
    pub(super) fn load(
        source: &ConfigSource,
        checked: &[PathBuf],
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let path = match (source, checked) {
            (ConfigSource::None, _) => None,
            (ConfigSource::File(path), _) => Some(path.clone()),
            (ConfigSource::Nearby, _) if Path::new(FILE_NAME).exists() => Some(FILE_NAME.into()),
            (ConfigSource::Nearby, [only]) => {
                Some(only.join(FILE_NAME)).filter(|path| path.exists())
            }
            (ConfigSource::Nearby, _) => None,
        };
        let Some(path) = path else {
            return Self::default();
        };
        // Only a file that was named may be a pipe.
        let read = if matches!(source, ConfigSource::Nearby) {
            document::read_regular_file
        } else {
            document::read_file
        };
        let document = Document::from_read(read(&path), Syntax::Toml);
        let (config, findings) = Self::read(&path, &document);
        diagnostics.extend(diagnose(&path, &document, findings));
        Self {
            source: Some((path, document)),
            ..config
        }
    }

    /// A configuration with an error excludes and waives nothing.
    pub(super) fn read(path: &Path, document: &Document) -> (Self, Vec<Finding>) {
        let mut findings = rules::check_text(document);
        let Some(root) = document.sound_root() else {
            return (Self::default(), findings);
        };
        findings.extend(schema::explain(
            root,
            Structure::iter_errors(&root.to_json()),
            &KEYS,
        ));
        let exclude: Vec<Glob> = root
            .items_at("exclude")
            .iter()
            .filter_map(|pattern| glob(pattern, &mut findings))
            .collect();
        let waivers = root
            .items_at("waive")
            .iter()
            .filter_map(|table| Waiver::read(table, &mut findings))
            .collect();
        let config = Self {
            source: None,
            folder: real_folder_of(path),
            exclude: GlobSet::new(exclude).unwrap_or_default(),
            waivers,
        };
        (
            if findings.iter().any(Finding::is_error) {
                Self::default()
            } else {
                config
            },
            findings,
        )
    }

    pub(super) fn excludes(&self, real_path: &Path) -> bool {
        !self.exclude.is_empty()
            && real_path
                .strip_prefix(&self.folder)
                .is_ok_and(|path| self.exclude.is_match(path))
    }

    /// Moves `files` into `report`, without the findings that are waived.
    pub(super) fn apply(
        mut self,
        files: Vec<Examined>,
        walked: &[&PathBuf],
        examiner: &Examiner,
        report: &mut Report,
    ) {
        for mut file in files {
            if !self.waivers.is_empty() {
                report.waived += self.waive(&examiner.absolute(&file.path), &mut file);
            }
            report.findings.append(&mut file.diagnostics);
            report.files.push(file.summary);
        }
        let Some((path, document)) = &self.source else {
            return;
        };
        let covers_all = walked.iter().any(|folder| {
            folder
                .canonicalize()
                .is_ok_and(|folder| self.folder.starts_with(folder))
        });
        let unused = self
            .waivers
            .iter()
            .filter(|waiver| !waiver.is_used && (waiver.is_in_scope || covers_all));
        let help = "remove it, or correct its path; an error in a profile cannot be waived";
        report.findings.extend(diagnose(
            path,
            document,
            unused
                .map(|waiver| {
                    stale_waiver::RULE.warning(waiver.span, "this waiver waives nothing", help)
                })
                .collect(),
        ));
    }

    fn waive(&mut self, path: &Path, file: &mut Examined) -> usize {
        let real = real_folder_of(path).join(path.file_name().unwrap_or_default());
        let Ok(relative) = real.strip_prefix(&self.folder) else {
            return 0;
        };
        let (before, holds_profiles) = (file.diagnostics.len(), file.holds_profiles());
        for waiver in self
            .waivers
            .iter_mut()
            .filter(|waiver| relative.ancestors().any(|part| waiver.path.is_match(part)))
        {
            // Under a wildcard, the finding may be in a file that this run was not given.
            waiver.is_in_scope |= Path::new(waiver.path.glob().glob()) == relative;
            file.diagnostics.retain(|finding| {
                let is_named = finding.rule == waiver.rule
                    && waiver
                        .server
                        .as_deref()
                        .is_none_or(|name| finding.server.as_deref() == Some(name));
                let is_waived = is_named && !(holds_profiles && finding.is_error());
                waiver.is_used |= is_waived;
                !is_waived
            });
        }
        before - file.diagnostics.len()
    }
}

impl Waiver {
    /// `None` for one that is malformed or has expired.
    fn read(table: &Node, findings: &mut Vec<Finding>) -> Option<Self> {
        if let Some(reason) = table
            .get("reason")
            .filter(|reason| reason.as_str().is_some_and(|text| text.trim().is_empty()))
        {
            findings.push(schema::RULE.error(
                reason.span,
                "the `reason` is blank",
                "say why the finding is acceptable",
            ));
        }
        let path = table
            .get("path")
            .and_then(|pattern| glob(pattern, findings));
        let mut holds = true;
        if let Some(expires) = table.get("expires").and_then(Node::text) {
            let today = jiff::tz::Offset::UTC
                .to_datetime(jiff::Timestamp::now())
                .date();
            let last_day = expires.parse::<Date>();
            holds = last_day.as_ref().is_ok_and(|last_day| *last_day >= today);
            findings.extend(match last_day {
                Err(_) => Some(schema::RULE.error(
                    expires.span,
                    "`expires` is not a date",
                    "write it as YYYY-MM-DD",
                )),
                Ok(day) => (!holds).then(|| {
                    stale_waiver::RULE.warning(
                        expires.span,
                        format!("this waiver expired on {day}"),
                        "fix the finding, or renew the waiver",
                    )
                }),
            });
        }
        let name = table.get("rule").and_then(Node::text)?;
        let Some(rule) = rules::find(&name) else {
            let help = rules::advice_for_unknown(&name);
            findings.push(schema::RULE.error(
                name.span,
                format!("there is no rule {}", quote(&name)),
                help,
            ));
            return None;
        };
        let server = field(table, "server").map(|name| name.value);
        holds.then_some(Self {
            rule: rule.id,
            path: path?.compile_matcher(),
            server,
            span: name.span,
            is_in_scope: false,
            is_used: false,
        })
    }
}

fn glob(pattern: &Node, findings: &mut Vec<Finding>) -> Option<Glob> {
    let built = GlobBuilder::new(pattern.as_str()?.trim_start_matches("./").trim_matches('/'))
        .literal_separator(true)
        .build();
    let malformed = |error: globset::Error| {
        schema::RULE.error(
            pattern.span,
            format!("this glob is malformed: {}", error.kind()),
            "write one such as examples/**",
        )
    };
    built.map_err(|error| findings.push(malformed(error))).ok()
}

fn real_folder_of(file: &Path) -> PathBuf {
    let absolute = std::path::absolute(file).unwrap_or_default();
    absolute
        .parent()
        .and_then(|folder| folder.canonicalize().ok())
        .unwrap_or_default()
}
