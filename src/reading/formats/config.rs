//! `mcpermit.toml`: the exclusions and waivers of a check. The doc comments of its layout become the schema's.

use globset::{Glob, GlobBuilder};
use jiff::civil::Date;
use schemars::JsonSchema;

use super::schema::Schema;
use super::violation::Violation;
use crate::reading::document::{Node, Span, Text};

pub const CONFIG_FILE: &str = "mcpermit.toml";

/// Configuration for `mcpermit check`. Globs are relative to this file's folder.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(
    dead_code,
    reason = "it gives the schema; the values are read with their spans"
)]
pub struct ConfigFile {
    /// The folder of approved descriptors. Every server of a host's file must be one of them.
    #[schemars(default)]
    approved: String,
    /// Files and folders that a walk skips. A file named on the command line is always checked.
    #[schemars(default)]
    exclude: Vec<String>,
    /// What every descriptor must have.
    #[schemars(default)]
    require: Vec<Requirement>,
    /// Findings that someone has accepted. An error in a profile cannot be waived.
    #[schemars(default)]
    waive: Vec<WaiverTable>,
}

/// Something that is optional in a descriptor, unless a configuration requires it.
#[derive(Clone, Copy, PartialEq, Eq, JsonSchema, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Requirement {
    PinnedTools,
    FrozenDependencies,
    Sandbox,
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
    /// Only for the finding about this package or place, as `check --waive-existing` writes it, or about the advisory with this ID.
    #[schemars(default)]
    subject: String,
    /// Why it is acceptable.
    reason: String,
    /// The last day on which it holds, in UTC, as YYYY-MM-DD.
    #[schemars(default)]
    expires: String,
}

#[derive(Default)]
pub struct ConfigReading {
    pub approved: Option<String>,
    pub exclude: Vec<Glob>,
    pub requirements: Vec<Requirement>,
    /// The expired ones too.
    pub waivers: Vec<Waiver>,
    pub violations: Vec<Violation>,
    pub mistakes: Vec<(Span, ConfigMistake)>,
}

pub struct Waiver {
    pub rule: Text,
    /// `None` if it is missing or malformed.
    pub path: Option<Glob>,
    pub server: Option<Text>,
    pub subject: Option<String>,
    /// Its last day, if that is past.
    pub expired: Option<(Span, Date)>,
}

pub enum ConfigMistake {
    BlankReason,
    /// A waiver for an advisory lacks its ID or an expiry.
    OpenAdvisory,
    UnknownRequirement,
    NotADate,
    MalformedGlob(globset::ErrorKind),
}

impl ConfigReading {
    pub fn of(root: &Node) -> Self {
        let mut reading = Self {
            violations: Schema::Config.violations(root, &root.to_json()),
            approved: root.str_at("approved").map(str::to_owned),
            ..Self::default()
        };
        reading.exclude = root
            .items_at("exclude")
            .iter()
            .filter_map(|pattern| reading.read_glob(pattern))
            .collect();
        for name in root
            .items_at("require")
            .iter()
            .filter(|name| name.as_str().is_some())
        {
            match serde_json::from_value(name.to_json()) {
                Ok(requirement) => reading.requirements.push(requirement),
                Err(_) => reading
                    .mistakes
                    .push((name.span, ConfigMistake::UnknownRequirement)),
            }
        }
        reading.waivers = root
            .items_at("waive")
            .iter()
            .filter_map(|table| reading.read_waiver(table))
            .collect();
        reading
    }

    fn read_waiver(&mut self, table: &Node) -> Option<Waiver> {
        if let Some(reason) = table.get("reason")
            && reason.as_str().is_some_and(|text| text.trim().is_empty())
        {
            self.mistakes
                .push((reason.span, ConfigMistake::BlankReason));
        }
        let path = table
            .get("path")
            .and_then(|pattern| self.read_glob(pattern));
        if let Some(rule) = table.text_at("rule")
            && rule.to_ascii_lowercase().starts_with("known-")
            && ["subject", "expires"]
                .iter()
                .any(|key| table.get(key).is_none())
        {
            self.mistakes.push((rule.span, ConfigMistake::OpenAdvisory));
        }
        let mut expired = None;
        if let Some(expires) = table.get("expires").and_then(Node::text) {
            let today = jiff::tz::Offset::UTC
                .to_datetime(jiff::Timestamp::now())
                .date();
            match expires.parse::<Date>() {
                Ok(last_day) if last_day < today => expired = Some((expires.span, last_day)),
                Ok(_) => {}
                Err(_) => self.mistakes.push((expires.span, ConfigMistake::NotADate)),
            }
        }
        Some(Waiver {
            rule: table.get("rule")?.text()?,
            path,
            server: table.text_at("server"),
            subject: table.str_at("subject").map(str::to_owned),
            expired,
        })
    }

    fn read_glob(&mut self, pattern: &Node) -> Option<Glob> {
        let text = pattern.as_str()?.trim_start_matches("./").trim_matches('/');
        match GlobBuilder::new(text).literal_separator(true).build() {
            Ok(glob) => Some(glob),
            Err(error) => {
                self.mistakes.push((
                    pattern.span,
                    ConfigMistake::MalformedGlob(error.kind().clone()),
                ));
                None
            }
        }
    }
}
