//! Whether a tool's input or output schema is a valid JSON Schema.

use std::collections::HashSet;

use serde_json::Value;

use Dialect::{Draft4, Draft6, Draft7, Draft2019, Draft2020};

/// Whether `schema` is valid and describes an object, as an input schema must.
pub fn is_object_schema(schema: &Value) -> bool {
    schema["type"] == "object" && is_schema(schema)
}

/// Whether the meta-schema of its dialect accepts it. No `$ref` is followed, and no pattern is compiled.
pub fn is_schema(schema: &Value) -> bool {
    let dialect = match schema.get("$schema") {
        Some(uri) => uri.as_str().and_then(Dialect::named),
        None => Some(Draft2020),
    };
    dialect.is_some_and(|dialect| dialect.accepts(schema))
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Dialect {
    Draft4,
    Draft6,
    Draft7,
    Draft2019,
    Draft2020,
}

impl Dialect {
    fn named(uri: &str) -> Option<Self> {
        // Servers spell a dialect with either scheme, and with or without an empty fragment.
        match uri.trim_end_matches('#').split("://").last()? {
            "json-schema.org/draft-04/schema" => Some(Draft4),
            "json-schema.org/draft-06/schema" => Some(Draft6),
            "json-schema.org/draft-07/schema" => Some(Draft7),
            "json-schema.org/draft/2019-09/schema" => Some(Draft2019),
            "json-schema.org/draft/2020-12/schema" => Some(Draft2020),
            _ => None,
        }
    }

    fn accepts(self, schema: &Value) -> bool {
        match schema {
            Value::Bool(_) => self >= Draft6,
            Value::Object(keywords) => keywords
                .iter()
                .all(|(keyword, value)| self.allows(keyword, value, schema)),
            _ => false,
        }
    }

    /// Whether `keyword` may have `value` in the schema `parent`. Each paragraph holds what the next dialect added,
    /// and a keyword that the dialect lacks may have any value.
    fn allows(self, keyword: &str, value: &Value, parent: &Value) -> bool {
        let is_schema = |value: &Value| self.accepts(value);
        let is_schema_list = || value.get(0).is_some() && is_list_of(value, is_schema);
        let is_names = |value: &Value| {
            is_set_of(value, Value::is_string) && (self >= Draft6 || value.get(0).is_some())
        };
        let is_count = || match self {
            Draft4 => value.is_u64(),
            _ => value
                .as_f64()
                .is_some_and(|count| count >= 0.0 && count.fract() == 0.0),
        };
        match keyword {
            "type" => is_type(value) || (value.get(0).is_some() && is_set_of(value, is_type)),
            "$schema" | "title" | "description" | "format" | "pattern" => value.is_string(),
            "minimum" | "maximum" => value.is_number(),
            "multipleOf" => value.as_f64().is_some_and(|step| step > 0.0),
            "minLength" | "maxLength" | "minItems" | "maxItems" => is_count(),
            "minProperties" | "maxProperties" => is_count(),
            "uniqueItems" => value.is_boolean(),
            "required" => is_names(value),
            "not" => is_schema(value),
            "allOf" | "anyOf" | "oneOf" => is_schema_list(),
            "properties" | "patternProperties" | "definitions" => is_map_of(value, is_schema),
            "additionalProperties" => value.is_boolean() || is_schema(value),
            "dependencies" => is_map_of(value, |needed| is_schema(needed) || is_names(needed)),
            "items" => is_schema(value) || (self < Draft2020 && is_schema_list()),
            "additionalItems" if self < Draft2020 => value.is_boolean() || is_schema(value),

            "id" if self == Draft4 => value.is_string(),
            "enum" if self == Draft4 => value.get(0).is_some() && is_set_of(value, |_| true),
            "exclusiveMinimum" if self == Draft4 => {
                value.is_boolean() && parent.get("minimum").is_some()
            }
            "exclusiveMaximum" if self == Draft4 => {
                value.is_boolean() && parent.get("maximum").is_some()
            }
            _ if self < Draft6 => true,

            "$id" => value.as_str().is_some_and(|id| {
                self < Draft2019
                    || id
                        .split_once('#')
                        .is_none_or(|(_, fragment)| fragment.is_empty())
            }),
            "$ref" => value.is_string(),
            "enum" | "examples" => value.is_array(),
            "exclusiveMinimum" | "exclusiveMaximum" => value.is_number(),
            "contains" | "propertyNames" => is_schema(value),
            _ if self < Draft7 => true,

            "$comment" | "contentEncoding" | "contentMediaType" => value.is_string(),
            "readOnly" => value.is_boolean(),
            "if" | "then" | "else" => is_schema(value),
            _ if self < Draft2019 => true,

            "$anchor" => self.is_anchor(value),
            "$recursiveAnchor" if self == Draft2019 => value.is_boolean(),
            "$recursiveRef" => value.is_string(),
            "$vocabulary" => is_map_of(value, Value::is_boolean),
            "deprecated" | "writeOnly" => value.is_boolean(),
            "minContains" | "maxContains" => is_count(),
            "$defs" | "dependentSchemas" => is_map_of(value, is_schema),
            "dependentRequired" => is_map_of(value, is_names),
            "contentSchema" | "unevaluatedItems" | "unevaluatedProperties" => is_schema(value),
            _ if self < Draft2020 => true,

            "$dynamicAnchor" | "$recursiveAnchor" => self.is_anchor(value),
            "$dynamicRef" => value.is_string(),
            "prefixItems" => is_schema_list(),
            _ => true,
        }
    }

    fn is_anchor(self, value: &Value) -> bool {
        let (first_marks, marks) = match self {
            Draft2020 => ("_", "-._"),
            _ => ("", "-._:"),
        };
        value.as_str().is_some_and(|name| {
            name.starts_with(|first: char| {
                first.is_ascii_alphabetic() || first_marks.contains(first)
            }) && name
                .chars()
                .all(|next| next.is_ascii_alphanumeric() || marks.contains(next))
        })
    }
}

fn is_type(value: &Value) -> bool {
    matches!(
        value.as_str(),
        Some("array" | "boolean" | "integer" | "null" | "number" | "object" | "string")
    )
}

fn is_map_of(value: &Value, fits: impl Fn(&Value) -> bool) -> bool {
    value.as_object().is_some_and(|map| map.values().all(fits))
}

fn is_list_of(value: &Value, fits: impl Fn(&Value) -> bool) -> bool {
    value.as_array().is_some_and(|items| items.iter().all(fits))
}

/// A list in which nothing is repeated.
fn is_set_of(value: &Value, fits: impl Fn(&Value) -> bool) -> bool {
    let mut seen = HashSet::new();
    value
        .as_array()
        .is_some_and(|items| items.iter().all(|item| fits(item) && seen.insert(item)))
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
