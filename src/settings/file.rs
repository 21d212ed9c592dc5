//! The settings as they are written. The doc comments here become the schema's descriptions.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Settings, Slot, Switch};
use crate::document::Node;
use crate::error::Refusal;
use crate::profile::Descriptor;
use crate::secrets::{label, redact_prose};
use crate::text::{printable, printable_json};

pub const SCHEMA_VERSION: u8 = 2;

/// mcpermit's settings: mcp-servers.json.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct SettingsFile<'a> {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "String::is_empty")]
    schema: String,
    /// 2. A file with 1, or without this key, is migrated.
    #[serde(default)]
    #[schemars(range(min = 1, max = 2), extend("default" = 1))]
    schema_version: u8,
    /// The master switch.
    #[serde(default)]
    enabled: bool,
    /// The profiles, built-ins included.
    #[serde(default)]
    #[schemars(with = "Vec<Descriptor>")]
    servers: Vec<Written<'a>>,
    /// What awaits a person's review.
    #[serde(default)]
    review_required: Vec<Notice>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Written<'a> {
    Profile(Box<Descriptor>),
    AsFound(&'a Node),
}

/// A profile that was reset or left out. It stays until that ID is enabled, imported, reset or removed.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct Notice {
    /// The profile's ID.
    pub(crate) id: String,
    /// What happened, and what to do.
    #[serde(default)]
    pub(crate) reason: String,
}

impl Notice {
    /// The ID that it is about, safe to print.
    pub fn id(&self) -> String {
        label(&self.id)
    }

    /// What happened and what to do, safe to print.
    pub fn reason(&self) -> String {
        printable(&redact_prose(&self.reason))
    }

    pub(crate) fn refusal(&self) -> Refusal {
        Refusal::NeedsReview(self.id(), self.reason())
    }
}

impl SettingsFile<'_> {
    pub const KEYS: [&'static str; 5] = [
        "$schema",
        "SchemaVersion",
        "Enabled",
        "Servers",
        "ReviewRequired",
    ];
}

impl Settings {
    pub(crate) fn to_json(&self) -> String {
        let servers = self.slots.iter().map(|slot| match slot {
            Slot::Kept(profile, switch) => Written::Profile(Box::new(Descriptor {
                enabled: Some(*switch == Switch::On),
                ..profile.descriptor().clone()
            })),
            Slot::LeftOut { written, .. } => Written::AsFound(written),
        });
        printable_json(&SettingsFile {
            schema: self.schema.clone(),
            schema_version: SCHEMA_VERSION,
            enabled: self.master == Switch::On,
            servers: servers.collect(),
            review_required: self.notices.clone(),
        })
    }
}
