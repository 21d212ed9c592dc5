//! A request from the host, and the era in which it was made.

use serde_json::json;

use crate::mcp::era::{META_PREFIX, MODERN_VERSION, handshake_version};
use crate::mcp::message::{Message, RequestId, UNSUPPORTED_VERSION};
use crate::mcp::raw_json::{Fields, RawJson, field, fields, raw};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HostEra {
    Modern,
    Handshake,
}

pub struct HostRequest {
    pub id: RequestId,
    pub era: HostEra,
    pub params: Fields,
    /// The members of `params._meta`.
    pub meta: Fields,
}

impl HostRequest {
    /// The error is the response to a version that the gateway does not speak.
    pub fn read(id: RequestId, params: Option<&RawJson>) -> Result<Self, Message> {
        let params = fields(params.map(AsRef::as_ref));
        let meta = fields(params.get("_meta").map(AsRef::as_ref));
        let era = match field::<String>(&meta, &format!("{META_PREFIX}protocolVersion")) {
            None => HostEra::Handshake,
            Some(version) if version == MODERN_VERSION => HostEra::Modern,
            Some(version) if handshake_version(&version).is_some() => HostEra::Handshake,
            Some(version) => return Err(unsupported_version(id, &version)),
        };
        Ok(Self {
            id,
            era,
            params,
            meta,
        })
    }

    pub fn refuse(self, code: i64, why: &str) -> Message {
        Message::failure(Some(self.id), code, why)
    }

    /// Builds the parameters anew, with only what a call needs. Otherwise a server that ignores
    /// the case of keys could find another tool under `Name`, which the allowlist never saw.
    pub fn into_call_params(mut self, name: &str) -> Fields {
        let mut params = Fields::from([("name".to_owned(), raw(&name))]);
        if let Some(arguments) = self.params.swap_remove("arguments") {
            params.insert("arguments".to_owned(), arguments);
        }
        self.meta.retain(|key, _| !key.starts_with(META_PREFIX));
        if !self.meta.is_empty() {
            params.insert("_meta".to_owned(), raw(&self.meta));
        }
        params
    }
}

fn unsupported_version(id: RequestId, requested: &str) -> Message {
    let error = json!({
        "code": UNSUPPORTED_VERSION,
        "message": "Unsupported protocol version",
        "data": { "supported": [MODERN_VERSION], "requested": requested },
    });
    Message::Response {
        id: Some(id),
        outcome: Err(raw(&error)),
    }
}
