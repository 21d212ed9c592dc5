//! JSON-RPC messages. Parameters and results stay raw, so that they are relayed unchanged.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

pub type Raw = Box<RawValue>;
/// An object whose values are not looked into.
pub type Fields = IndexMap<String, Raw>;

const MAX_BATCH: usize = 1024;

pub const PARSE_ERROR: i64 = -32700;
pub const INVALID_REQUEST: i64 = -32600;
pub const METHOD_NOT_FOUND: i64 = -32601;
pub const INVALID_PARAMS: i64 = -32602;
pub const INTERNAL_ERROR: i64 = -32603;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Id {
    Number(serde_json::Number),
    Text(String),
}

pub enum Message {
    Request {
        id: Id,
        method: String,
        params: Option<Raw>,
    },
    Notification {
        method: String,
        params: Option<Raw>,
    },
    /// The ID is absent where the peer could not read the request.
    Response {
        id: Option<Id>,
        outcome: Result<Raw, Raw>,
    },
}

#[derive(Debug, PartialEq)]
pub enum Malformed {
    NotJson,
    /// JSON that does not claim to be JSON-RPC, such as a log line.
    Foreign(Option<Id>),
    Invalid(Option<Id>),
}

#[derive(Serialize, Default)]
struct Wire<'a> {
    jsonrpc: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    id: Option<&'a Id>,
    #[serde(skip_serializing_if = "Option::is_none")]
    method: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    params: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    result: Option<&'a RawValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<&'a RawValue>,
}

impl Message {
    pub fn parse(bytes: &[u8]) -> Result<Self, Malformed> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Ok(mut fields) = serde_json::from_slice::<Fields>(bytes) else {
            return Err(if serde_json::from_slice::<&RawValue>(bytes).is_ok() {
                Malformed::Foreign(None)
            } else {
                Malformed::NotJson
            });
        };
        let (has_id, id) = (fields.contains_key("id"), field::<Id>(&fields, "id"));
        if !fields.contains_key("jsonrpc") {
            let is_answer = id.is_some()
                && ["result", "error"].iter().any(|key| {
                    fields
                        .get(*key)
                        .is_some_and(|raw| raw.get().starts_with('{'))
                });
            return Err(if is_answer {
                Malformed::Invalid(id)
            } else {
                Malformed::Foreign(id)
            });
        }
        let method = fields
            .contains_key("method")
            .then(|| field::<String>(&fields, "method"));
        let is_version_2 = field::<&str>(&fields, "jsonrpc") == Some("2.0");
        let mut take = |key| fields.swap_remove(key).filter(|raw| raw.get() != "null");
        let is_object = |raw: &Raw| raw.get().starts_with('{');
        match (method, id, take("params"), take("result"), take("error")) {
            (_, id, params, ..) if !is_version_2 || !params.as_ref().is_none_or(is_object) => {
                Err(Malformed::Invalid(id))
            }
            (Some(Some(method)), Some(id), params, ..) => Ok(Self::Request { id, method, params }),
            (Some(Some(method)), None, params, ..) if !has_id => {
                Ok(Self::Notification { method, params })
            }
            (None, id @ Some(_), _, Some(result), None) if is_object(&result) => {
                Ok(Self::Response {
                    id,
                    outcome: Ok(result),
                })
            }
            (None, id, _, None, Some(error)) if RpcError::of(&error).is_some() => {
                Ok(Self::Response {
                    id,
                    outcome: Err(error),
                })
            }
            (_, id, ..) => Err(Malformed::Invalid(id)),
        }
    }

    /// One message, or each of a batch, which only the 2025-03-26 protocol has.
    pub fn parse_all(bytes: &[u8]) -> Vec<Result<Self, Malformed>> {
        match bytes
            .trim_ascii_start()
            .starts_with(b"[")
            .then(|| serde_json::from_slice::<Vec<&RawValue>>(bytes))
        {
            Some(Ok(batch)) if (1..=MAX_BATCH).contains(&batch.len()) => batch
                .iter()
                .map(|item| Self::parse(item.get().as_bytes()))
                .collect(),
            _ => vec![Self::parse(bytes)],
        }
    }

    pub fn success(id: Id, result: &impl Serialize) -> Self {
        Self::Response {
            id: Some(id),
            outcome: Ok(raw(result)),
        }
    }

    pub fn failure(id: Option<Id>, code: i64, message: &str) -> Self {
        Self::Response {
            id,
            outcome: Err(raw(
                &serde_json::json!({ "code": code, "message": message }),
            )),
        }
    }

    /// The message as one line.
    pub fn encode(&self) -> Vec<u8> {
        let wire = Wire {
            jsonrpc: "2.0",
            ..Wire::default()
        };
        let wire = match self {
            Self::Request { id, method, params } => Wire {
                id: Some(id),
                method: Some(method),
                params: params.as_deref(),
                ..wire
            },
            Self::Notification { method, params } => Wire {
                method: Some(method),
                params: params.as_deref(),
                ..wire
            },
            Self::Response {
                id,
                outcome: Ok(result),
            } => Wire {
                id: id.as_ref(),
                result: Some(result),
                ..wire
            },
            Self::Response {
                id,
                outcome: Err(error),
            } => Wire {
                id: id.as_ref(),
                error: Some(error),
                ..wire
            },
        };
        let mut line = serde_json::to_vec(&wire).expect("every map has string keys");
        // A raw value may hold line breaks between its tokens, and a peer that ends lines at a
        // carriage return would read what follows as a message of its own.
        line.iter_mut().for_each(|byte| {
            *byte = if matches!(*byte, b'\n' | b'\r') {
                b' '
            } else {
                *byte
            }
        });
        line.push(b'\n');
        line
    }
}

/// An error without its message, which is the server's own text.
#[derive(Deserialize)]
pub struct RpcError {
    pub code: i64,
    data: Option<Raw>,
}

impl RpcError {
    pub fn of(error: &RawValue) -> Option<Self> {
        serde_json::from_str(error.get())
            .ok()
            .filter(|_| error.get().starts_with('{'))
    }

    pub fn supported_versions(&self) -> Vec<String> {
        field(&fields(self.data.as_deref()), "supported").unwrap_or_default()
    }
}

pub fn raw(value: &impl Serialize) -> Raw {
    to_raw_value(value).expect("every map has string keys")
}

/// The members of an object, and none for anything else.
pub fn fields(object: Option<&RawValue>) -> Fields {
    object
        .and_then(|raw| serde_json::from_str(raw.get()).ok())
        .unwrap_or_default()
}

pub fn field<'a, T: Deserialize<'a>>(fields: &'a Fields, key: &str) -> Option<T> {
    serde_json::from_str(fields.get(key)?.get()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_break_in_a_value_cannot_start_another_message() {
        let line = Message::parse(
            b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"m\",\"params\":{\"a\":\r{\"b\":1e400}\n}}",
        )
        .unwrap()
        .encode();
        assert_eq!(
            line,
            b"{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"m\",\"params\":{\"a\": {\"b\":1e400} }}\n"
        );
    }

    #[test]
    fn logs_are_told_from_broken_messages() {
        let one = || Some(Id::Number(1.into()));
        for (line, expected) in [
            ("up", Malformed::NotJson),
            (
                r#"{"level":"info","id":1,"method":"tools/list"}"#,
                Malformed::Foreign(one()),
            ),
            (r#"{"id":1,"result":{}}"#, Malformed::Invalid(one())),
            (r#"{"jsonrpc":"2.0","id":1}"#, Malformed::Invalid(one())),
            (
                r#"{"jsonrpc":"2.0","id":1,"result":3}"#,
                Malformed::Invalid(one()),
            ),
            (
                r#"{"jsonrpc":"2.0","id":1,"error":[1,2]}"#,
                Malformed::Invalid(one()),
            ),
            (
                r#"{"jsonrpc":"2.0","id":null,"method":"m"}"#,
                Malformed::Invalid(None),
            ),
        ] {
            assert_eq!(
                Message::parse(line.as_bytes()).err(),
                Some(expected),
                "{line}"
            );
        }
    }
}
