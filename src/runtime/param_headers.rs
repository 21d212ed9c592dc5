//! `x-mcp-header`: arguments that the 2026-07-28 protocol mirrors into HTTP headers.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use serde_json::value::RawValue;

use super::link::Headers;
use super::message::fields;
use crate::names::is_header_name;

const ANNOTATION: &str = "x-mcp-header";

/// Each header's name, with the path of its argument.
#[derive(Clone, Default)]
pub struct ParamHeaders(Vec<(String, Vec<String>)>);

impl ParamHeaders {
    /// `None` where an annotation breaks the specification, which makes the tool unusable.
    pub fn of(input_schema: &Value) -> Option<Self> {
        let mut found = Self::default();
        found.collect(input_schema, Some(&[]))?;
        Some(found)
    }

    /// `path` is absent below any keyword but `properties`.
    fn collect(&mut self, schema: &Value, path: Option<&[String]>) -> Option<()> {
        if let Some(annotation) = schema.get(ANNOTATION) {
            let name = annotation.as_str().filter(|name| is_header_name(name))?;
            let is_new = !self
                .0
                .iter()
                .any(|(other, _)| other.eq_ignore_ascii_case(name));
            let is_primitive = matches!(
                schema["type"].as_str(),
                Some("string" | "integer" | "boolean")
            );
            self.0.push((
                name.to_owned(),
                path.filter(|_| is_new && is_primitive)?.to_vec(),
            ));
        }
        schema
            .as_array()
            .into_iter()
            .flatten()
            .try_for_each(|item| self.collect(item, None))?;
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            match keyword.as_str() {
                "const" | "default" | "enum" | "examples" => {}
                "properties" => {
                    for (name, property) in value.as_object().into_iter().flatten() {
                        self.collect(
                            property,
                            path.map(|path| [path, std::slice::from_ref(name)].concat())
                                .as_deref(),
                        )?;
                    }
                }
                _ => self.collect(value, None)?,
            }
        }
        Some(())
    }

    pub fn for_call(&self, arguments: Option<&RawValue>) -> Headers {
        let header = |(name, path): &(String, Vec<String>)| {
            let found = path.iter().try_fold(arguments?.to_owned(), |object, key| {
                fields(Some(&object)).swap_remove(key)
            })?;
            let text = match serde_json::from_str(found.get()).ok()? {
                Value::String(text) => text,
                scalar @ (Value::Number(_) | Value::Bool(_)) => scalar.to_string(),
                _ => return None,
            };
            Some((format!("Mcp-Param-{name}"), encode(text)))
        };
        self.0.iter().filter_map(header).collect()
    }
}

fn encode(text: String) -> String {
    let is_plain = text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && text.trim() == text;
    let looks_encoded = text.starts_with("=?base64?") && text.ends_with("?=");
    if is_plain && !looks_encoded {
        text
    } else {
        format!("=?base64?{}?=", BASE64_STANDARD.encode(text))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_mirrored_and_encoded() {
        let marked = |kind: &str, name: &str| json!({ "type": kind, ANNOTATION: name });
        let schema = json!({ "properties": { "a": marked("string", "A"), "in": { "properties": { "n": marked("integer", "N") } }, "z": marked("boolean", "Z") } });
        let arguments = super::super::message::raw(&json!({ "a": " padded ", "in": { "n": -7 } }));
        let headers = ParamHeaders::of(&schema)
            .unwrap()
            .for_call(Some(&arguments));
        assert_eq!(
            headers,
            [
                ("Mcp-Param-A".into(), "=?base64?IHBhZGRlZCA=?=".into()),
                ("Mcp-Param-N".into(), "-7".into())
            ]
        );
    }

    #[test]
    fn misplaced_or_malformed_annotations_spoil_the_tool() {
        let good = json!({ "type": "string", ANNOTATION: "A" });
        for properties in [
            json!({ "a": { "type": "number", ANNOTATION: "A" } }),
            json!({ "a": { "type": "string", ANNOTATION: "two words" } }),
            json!({ "a": { "type": "array", "items": good } }),
            json!({ "a": { "anyOf": [good] } }),
            json!({ "a": good, "b": good }),
        ] {
            assert!(
                ParamHeaders::of(&json!({ "properties": properties })).is_none(),
                "{properties}"
            );
        }
    }
}
