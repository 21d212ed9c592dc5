//! The protocol's two eras, and finding out which one a server speaks.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::client::{Client, Denial, Incoming};
use super::fault::Fault;
use super::link::Headers;
use super::message::{Fields, Id, Message, Raw, field, fields, raw};

pub const MODERN: &str = "2026-07-28";
/// The newest first.
pub const HANDSHAKE: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
pub const META_PREFIX: &str = "io.modelcontextprotocol/";
pub const UNSUPPORTED_VERSION: i64 = -32022;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Era {
    /// No handshake: each request says who asks, and in which version.
    Modern,
    Handshake(&'static str),
}

pub fn implementation() -> Value {
    json!({ "name": "mcpermit", "version": env!("CARGO_PKG_VERSION") })
}

impl Era {
    pub fn version(self) -> &'static str {
        match self {
            Self::Modern => MODERN,
            Self::Handshake(version) => version,
        }
    }

    pub fn version_header(self) -> Headers {
        vec![("MCP-Protocol-Version".into(), self.version().into())]
    }

    /// Adds what this era asks of every request.
    pub fn dress(self, method: &str, params: &mut Fields, headers: &mut Headers) {
        headers.extend(self.version_header());
        if self == Self::Modern {
            headers.push(("Mcp-Method".into(), method.into()));
            headers.extend(field(params, "name").map(|name| ("Mcp-Name".into(), name)));
            let mut meta = fields(params.get("_meta").map(AsRef::as_ref));
            let ours = [
                ("protocolVersion", json!(MODERN)),
                ("clientCapabilities", json!({})),
                ("clientInfo", implementation()),
            ];
            meta.extend(ours.map(|(key, value)| (format!("{META_PREFIX}{key}"), raw(&value))));
            params.insert("_meta".into(), raw(&meta));
        }
    }
}

/// What an answer to `server/discover` says.
enum Discovery {
    Modern,
    /// It refused the version, yet lists it as supported.
    AskAgain,
    TryHandshake,
    Failed(Fault),
}

fn discovery(outcome: &Result<Raw, Denial>) -> Discovery {
    let has_modern = |versions: &[String]| versions.iter().any(|version| version == MODERN);
    match outcome {
        Ok(result)
            if has_modern(
                &field::<Vec<String>>(&fields(Some(result)), "supportedVersions")
                    .unwrap_or_default(),
            ) =>
        {
            Discovery::Modern
        }
        Err(Denial::Fault(fault @ (Fault::NeedsAuth(_) | Fault::Redirect | Fault::TooLarge))) => {
            Discovery::Failed(*fault)
        }
        Err(denial) => match denial.error() {
            Some(error)
                if error.code == UNSUPPORTED_VERSION && has_modern(&error.supported_versions()) =>
            {
                Discovery::AskAgain
            }
            Some(error) if error.code == UNSUPPORTED_VERSION => {
                Discovery::Failed(Fault::NoCommonVersion)
            }
            Some(error) if matches!(error.code, -32021 | -32020) => {
                Discovery::Failed(denial.fault())
            }
            _ => Discovery::TryHandshake,
        },
        Ok(_) => Discovery::TryHandshake,
    }
}

fn initialize_params() -> Fields {
    fields(Some(&raw(
        &json!({ "protocolVersion": HANDSHAKE[0], "capabilities": {}, "clientInfo": implementation() }),
    )))
}

impl Client<'_> {
    /// Asks in the modern way, and adds a handshake after an error or a silence.
    pub(super) async fn negotiate(&mut self) -> Result<Era, Fault> {
        let patience = Duration::from_secs(if self.is_http() { 3 } else { 1 });
        let mut discover = Some(self.ask(Some(Era::Modern), "server/discover", Fields::new())?);
        let mut initialize: Option<Id> = None;
        let mut has_asked_again = false;
        // One of the two has been answered. This stands, unless the other soon says better.
        let mut standing: Option<Result<Era, Fault>> = None;
        let mut wake = Some(Instant::now() + patience);
        loop {
            let incoming = match wake {
                Some(at) => timeout_at(at, self.next()).await.ok(),
                None => Some(self.next().await),
            };
            match incoming.transpose()? {
                None => match standing {
                    Some(verdict) => return verdict,
                    None => {
                        (initialize, wake) = (
                            Some(self.ask(None, "initialize", initialize_params())?),
                            None,
                        )
                    }
                },
                Some(Incoming::Answer(id, outcome))
                    if discover.is_some() && (id == discover || id.is_none()) =>
                {
                    discover = None;
                    match (discovery(&outcome), standing) {
                        (Discovery::Failed(fault), _) => return Err(fault),
                        (Discovery::AskAgain, _) if has_asked_again => {
                            return Err(Fault::NoCommonVersion);
                        }
                        (Discovery::AskAgain, None) if initialize.is_none() => {
                            has_asked_again = true;
                            discover = Some(self.ask(
                                Some(Era::Modern),
                                "server/discover",
                                Fields::new(),
                            )?);
                        }
                        // A server of both eras may yet take the handshake that is on its way, and then keep to it.
                        (Discovery::Modern | Discovery::AskAgain, None) if initialize.is_some() => {
                            (standing, wake) =
                                (Some(Ok(Era::Modern)), Some(Instant::now() + patience));
                        }
                        (Discovery::Modern | Discovery::AskAgain, _) => return Ok(Era::Modern),
                        (Discovery::TryHandshake, Some(verdict)) => return verdict,
                        (Discovery::TryHandshake, None) if initialize.is_none() => {
                            (initialize, wake) = (
                                Some(self.ask(None, "initialize", initialize_params())?),
                                None,
                            );
                        }
                        (Discovery::TryHandshake, None) => {}
                    }
                }
                Some(Incoming::Answer(id, outcome))
                    if initialize.is_some() && (id == initialize || id.is_none()) =>
                {
                    match (self.conclude_handshake(outcome).await, standing) {
                        (Err(_), Some(verdict)) => return verdict,
                        (Err(fault), None) if discover.is_some() => {
                            (standing, wake) = (Some(Err(fault)), Some(Instant::now() + patience))
                        }
                        (verdict, _) => return verdict,
                    }
                }
                Some(_) => {}
            }
        }
    }

    pub(super) async fn handshake(&mut self) -> Result<Era, Fault> {
        let outcome = self.request("initialize", initialize_params()).await;
        self.conclude_handshake(outcome).await
    }

    fn ask(&mut self, era: Option<Era>, method: &str, params: Fields) -> Result<Id, Fault> {
        let id = self.next_id();
        self.send_request(era, id.clone(), method, params, Headers::new())?;
        Ok(id)
    }

    async fn conclude_handshake(&mut self, outcome: Result<Raw, Denial>) -> Result<Era, Fault> {
        let result = match (discovery(&outcome), outcome) {
            (_, Ok(result)) => fields(Some(&result)),
            (Discovery::AskAgain, _) => return Ok(Era::Modern),
            (Discovery::Failed(fault), _) => return Err(fault),
            (_, Err(denial)) => return Err(denial.fault()),
        };
        let offered: String = field(&result, "protocolVersion").ok_or(Fault::Malformed)?;
        let era = Era::Handshake(
            HANDSHAKE
                .into_iter()
                .find(|version| *version == offered)
                .ok_or(Fault::NoCommonVersion)?,
        );
        let initialized = Message::Notification {
            method: "notifications/initialized".into(),
            params: None,
        };
        self.link()?
            .deliver(initialized, era.version_header())
            .await?;
        Ok(era)
    }
}
