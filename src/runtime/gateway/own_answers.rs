//! What the gateway answers by itself, in the era of each request.

use serde_json::{Value, json};

use crate::runtime::era::{HANDSHAKE, META_PREFIX, MODERN, UNSUPPORTED_VERSION, implementation};
use crate::runtime::message::{Fields, Id, METHOD_NOT_FOUND, Message, Raw, field, fields, raw};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostEra {
    Modern,
    Handshake,
}

pub struct Request {
    pub id: Id,
    pub era: HostEra,
    pub params: Fields,
    pub meta: Fields,
}

impl Request {
    /// The error is the answer to a version that the gateway does not speak.
    pub fn read(id: Id, params: Option<&Raw>) -> Result<Self, Message> {
        let params = fields(params.map(AsRef::as_ref));
        let meta = fields(params.get("_meta").map(AsRef::as_ref));
        let era = match field::<String>(&meta, &format!("{META_PREFIX}protocolVersion")) {
            Some(version) if version == MODERN => HostEra::Modern,
            Some(version) if !HANDSHAKE.contains(&version.as_str()) => {
                let data = json!({ "supported": [MODERN], "requested": version });
                let error = json!({ "code": UNSUPPORTED_VERSION, "message": "Unsupported protocol version", "data": data });
                return Err(Message::Response {
                    id: Some(id),
                    outcome: Err(raw(&error)),
                });
            }
            _ => HostEra::Handshake,
        };
        Ok(Self {
            id,
            era,
            params,
            meta,
        })
    }

    /// The answer to anything but `tools/list` and `tools/call`.
    pub fn answer(self, method: &str) -> Message {
        let capabilities = json!({ "tools": {} });
        match method {
            "initialize" => {
                let asked: Option<String> = field(&self.params, "protocolVersion");
                let version = HANDSHAKE
                    .into_iter()
                    .find(|version| asked.as_deref() == Some(version))
                    .unwrap_or(HANDSHAKE[0]);
                Message::success(
                    self.id,
                    &json!({ "protocolVersion": version, "capabilities": capabilities, "serverInfo": implementation() }),
                )
            }
            "server/discover" => {
                let meta = json!({ format!("{META_PREFIX}serverInfo"): implementation() });
                let result = json!({ "supportedVersions": [MODERN], "capabilities": capabilities, "_meta": meta });
                Message::success(self.id, &uncached(result))
            }
            "ping" if self.era == HostEra::Modern => {
                Message::success(self.id, &json!({ "resultType": "complete" }))
            }
            "ping" => Message::success(self.id, &json!({})),
            _ => Message::failure(
                Some(self.id),
                METHOD_NOT_FOUND,
                "The mcpermit gateway offers tools only.",
            ),
        }
    }

    pub fn answer_list(self, tools: Vec<&Raw>) -> Message {
        let mut result = json!({ "tools": tools });
        if self.era == HostEra::Handshake {
            // That era knows only objects as output, and a client drops the whole list over one other schema.
            for tool in result["tools"]
                .as_array_mut()
                .into_iter()
                .flatten()
                .filter_map(Value::as_object_mut)
            {
                tool.retain(|key, schema| key != "outputSchema" || schema["type"] == "object");
            }
        }
        Message::success(
            self.id,
            &if self.era == HostEra::Modern {
                uncached(result)
            } else {
                result
            },
        )
    }

    /// Only what a call needs. A server that reads keys without case must not find a second `Name`.
    pub fn into_call_params(mut self, name: &str) -> Fields {
        self.meta.retain(|key, _| !key.starts_with(META_PREFIX));
        let mut params = Fields::from([("name".to_owned(), raw(&name))]);
        params.extend(self.params.swap_remove_entry("arguments"));
        params.extend((!self.meta.is_empty()).then(|| ("_meta".to_owned(), raw(&self.meta))));
        params
    }
}

fn uncached(mut result: Value) -> Value {
    result["resultType"] = json!("complete");
    result["ttlMs"] = json!(0);
    result["cacheScope"] = json!("private");
    result
}

/// A call's result for a host of `era`, or `None` if the server asks for input, which is not relayed.
pub fn relayed_result(result: Raw, era: HostEra) -> Option<Raw> {
    let mut members = fields(Some(&result));
    if members.contains_key("resultType") && field(&members, "resultType") != Some("complete") {
        return None;
    }
    match era {
        HostEra::Modern if !members.contains_key("resultType") => {
            members.insert("resultType".into(), raw(&"complete"))
        }
        HostEra::Handshake
            if members
                .get("structuredContent")
                .is_some_and(|content| !content.get().starts_with('{')) =>
        {
            members.shift_remove("structuredContent")
        }
        _ => return Some(result),
    };
    Some(raw(&members))
}
