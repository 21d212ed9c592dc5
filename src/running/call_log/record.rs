//! One line of the log. It has no place for a result.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::reading::document::Document;
use crate::reading::plain_values::PlainValues;
use crate::reading::secrets::{MASK, mask_tree};
use crate::text::shortened;

const MAX_ARGUMENT_LENGTH: usize = 1000;

#[derive(Serialize, Deserialize)]
pub struct Record {
    /// When the host asked. It is the first key, by which a reader finds a record after one that was cut off.
    pub time: Timestamp,
    #[serde(default, skip_serializing_if = "Event::is_call")]
    pub event: Event,
    pub profile: String,
    pub tool: String,
    /// The host's own name for itself.
    pub host: String,
    pub outcome: CallOutcome,
    /// In mcpermit's own words.
    pub reason: Option<String>,
    pub milliseconds: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workspace: Option<String>,
    /// The profile's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
    /// Whether the server ran without its optional sandbox.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unconfined: bool,
    /// Only those whose rules have `Log`.
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub arguments: Map<String, Value>,
}

/// A command or a query gives a password without a name that marks it, as in `-p WORD` or `IDENTIFIED BY 'WORD'`.
fn mask_in_commands(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask_in_commands),
        Value::Object(members) => members.values_mut().for_each(mask_in_commands),
        Value::String(text) => {
            let lower = text.to_ascii_lowercase();
            let after = |marker: &str| Some(lower.find(marker)? + marker.len());
            let takes_password = ["mysql", "mariadb", "mongo", "sshpass", "login"]
                .iter()
                .any(|program| lower.contains(program));
            let markers = ["password '", "password \"", "identified by "]
                .into_iter()
                .chain(takes_password.then_some(" -p"));
            if let Some(start) = markers.filter_map(after).min() {
                text.replace_range(start.., MASK);
            }
        }
        _ => {}
    }
}

/// An argument's value as the log holds it: masked, and as shortened text if it is long.
pub fn logged_value(name: &str, value: &RawValue) -> Value {
    // Its name is scanned with it, because that may be all that marks it as a credential.
    let pair = Document::json(&format!("{{{}:{value}}}", Value::from(name)));
    let Some(root) = pair.sound_root() else {
        return MASK.into();
    };
    let mut masked = mask_tree(root, &PlainValues::default()).to_json()[name].take();
    mask_in_commands(&mut masked);
    let text = masked
        .as_str()
        .map_or_else(|| masked.to_string(), str::to_owned);
    if text.len() > MAX_ARGUMENT_LENGTH {
        shortened(&text, MAX_ARGUMENT_LENGTH).into()
    } else {
        masked
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Event {
    #[default]
    Call,
    /// A gateway stopped offering the tool, or never began to.
    Withheld,
    /// A sandbox kept its server from reaching the host that the reason names.
    Blocked,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CallOutcome {
    Ok,
    Error,
    Refused,
    Cancelled,
}

impl Event {
    pub fn is_call(&self) -> bool {
        *self == Self::Call
    }
}
