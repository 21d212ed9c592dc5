//! Listing a server's tools, and judging each one.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::client::Client;
use super::era::Era;
use super::fault::Fault;
use super::message::{Fields, METHOD_NOT_FOUND, Raw, field, fields, raw};
use super::param_headers::ParamHeaders;
use crate::document::MAX_BYTES;
use crate::profile::PinnedTool;

pub const MAX_PAGES: usize = 1_000;
pub const MAX_TOOLS: usize = 10_000;

type TypeTest = fn(&Value) -> bool;

const OPTIONAL_MEMBERS: [(&str, TypeTest); 7] = [
    ("title", Value::is_string),
    ("description", Value::is_string),
    ("annotations", Value::is_object),
    ("execution", Value::is_object),
    ("_meta", Value::is_object),
    ("icons", Value::is_array),
    ("outputSchema", |schema| {
        schema.is_object() && is_schema(schema)
    }),
];

/// What became of one allowlisted tool.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum ToolState {
    /// It is listed once, with a valid schema, as it was pinned.
    Ready,
    /// The server does not list it.
    Missing,
    /// It is listed twice, or in a form that a client must drop.
    Unusable,
    /// Its input schema is not a valid JSON Schema with an object at its root.
    InvalidSchema,
    /// It differs from its pinned definition, or the pins have none for it.
    Changed,
}

/// Which definitions to keep.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    Allowlisted,
    All,
}

pub struct Tool {
    pub state: ToolState,
    pub definition: Raw,
    pub(super) param_headers: ParamHeaders,
}

/// Tools by name, in the server's order.
#[derive(Default)]
pub struct Listing(pub IndexMap<String, Tool>);

impl Listing {
    pub fn state(&self, name: &str) -> ToolState {
        self.0
            .get(name)
            .map_or(ToolState::Missing, |tool| tool.state)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    tools: Vec<Raw>,
    next_cursor: Option<String>,
}

impl Client<'_> {
    pub async fn list_tools(&mut self, scope: Scope) -> Result<Listing, Fault> {
        let allowed: HashSet<&String> = self.server.tools().iter().collect();
        let mut listing = Listing::default();
        let (mut count, mut kept_bytes) = (0, 0);
        // Digests, because each cursor could be as large as a message.
        let mut cursors = HashSet::new();
        let mut params = Fields::new();
        for _ in 0..MAX_PAGES {
            let page: Page = match self.request("tools/list", params).await {
                Ok(result) => serde_json::from_str(result.get()).map_err(|_| Fault::Malformed)?,
                Err(denial)
                    if denial.fault() == Fault::Refused(METHOD_NOT_FOUND) && cursors.is_empty() =>
                {
                    return Ok(listing);
                }
                Err(denial) => return Err(denial.fault()),
            };
            count += page.tools.len();
            if count > MAX_TOOLS {
                return Err(Fault::TooManyTools);
            }
            for definition in page.tools {
                let name = field::<String>(&fields(Some(&definition)), "name");
                let Some(name) = name.filter(|name| scope == Scope::All || allowed.contains(name))
                else {
                    continue;
                };
                kept_bytes += definition.get().len();
                if kept_bytes > 4 * MAX_BYTES {
                    return Err(Fault::TooLarge);
                }
                listing
                    .0
                    .entry(name)
                    .and_modify(|first| first.state = ToolState::Unusable)
                    .or_insert_with(|| self.judge(definition));
            }
            let Some(cursor) = page.next_cursor else {
                return Ok(listing);
            };
            if !cursors.insert(Sha256::digest(&cursor)) {
                return Err(Fault::CursorRepeats);
            }
            params = Fields::from([("cursor".to_owned(), raw(&cursor))]);
        }
        Err(Fault::TooManyPages)
    }

    fn judge(&self, definition: Raw) -> Tool {
        let Ok(mut parsed) = serde_json::from_str::<PinnedTool>(definition.get()) else {
            return Tool {
                state: ToolState::Unusable,
                definition,
                param_headers: ParamHeaders::default(),
            };
        };
        // Some servers write `null` for what they leave out, and some clients drop the whole list over it.
        parsed.definition.retain(|key, value| {
            !value.is_null() || !OPTIONAL_MEMBERS.iter().any(|(name, _)| name == key)
        });
        let is_well_typed = OPTIONAL_MEMBERS
            .iter()
            .all(|(name, is_right)| parsed.definition.get(*name).is_none_or(is_right));
        let member = |key| parsed.definition.get(key).unwrap_or(&Value::Null);
        let mirrors_arguments = self.is_http() && self.era == Some(Era::Modern);
        let param_headers = if mirrors_arguments {
            ParamHeaders::of(member("inputSchema"))
        } else {
            Some(ParamHeaders::default())
        };
        let pins = self.server.pins();
        let state = if !is_object_schema(member("inputSchema")) {
            ToolState::InvalidSchema
        } else if param_headers.is_none() || !is_well_typed {
            ToolState::Unusable
        } else if !pins.is_empty() && !pins.contains(&parsed) {
            ToolState::Changed
        } else {
            ToolState::Ready
        };
        // What is offered is what was judged: a repeated key cannot carry a second description past the pin.
        Tool {
            state,
            definition: raw(&parsed),
            param_headers: param_headers.unwrap_or_default(),
        }
    }
}

fn is_object_schema(schema: &Value) -> bool {
    schema["type"] == "object" && is_schema(schema)
}

/// Checks the schema against its dialect's built-in meta-schema, so no `$ref` is ever followed.
fn is_schema(schema: &Value) -> bool {
    let dialect = schema.get("$schema").map(|uri| {
        uri.as_str()
            .unwrap_or_default()
            .trim_end_matches('#')
            .split("://")
            .last()
    });
    let is_valid = match dialect {
        None | Some(Some("json-schema.org/draft/2020-12/schema")) => {
            jsonschema::draft202012::meta::is_valid
        }
        Some(Some("json-schema.org/draft/2019-09/schema")) => {
            jsonschema::draft201909::meta::is_valid
        }
        Some(Some("json-schema.org/draft-07/schema")) => jsonschema::draft7::meta::is_valid,
        Some(Some("json-schema.org/draft-06/schema")) => jsonschema::draft6::meta::is_valid,
        Some(Some("json-schema.org/draft-04/schema")) => jsonschema::draft4::meta::is_valid,
        _ => return false,
    };
    is_valid(schema)
}

#[test]
fn a_schema_is_judged_in_its_own_dialect() {
    use serde_json::json;
    let tuple =
        json!({ "a": { "items": [{ "type": "string", "pattern": "^(?!x)\\p{L}[\\w-]+$" }] } });
    assert!(is_object_schema(
        &json!({ "$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "properties": tuple })
    ));
    assert!(!is_object_schema(
        &json!({ "type": "object", "properties": tuple })
    ));
    assert!(is_object_schema(
        &json!({ "type": "object", "properties": { "a": { "$ref": "https://unreachable.test/a" } } })
    ));
    for bad in [
        json!(null),
        json!({}),
        json!({ "type": "array" }),
        json!({ "type": "object", "required": "a" }),
    ] {
        assert!(!is_object_schema(&bad), "{bad}");
    }
}
