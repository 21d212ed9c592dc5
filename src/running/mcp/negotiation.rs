//! Finding out which era a server speaks.
//!
//! `server/discover` goes first, and `initialize` follows after an error or a silence. Both can
//! then be in flight at once, and their responses can come in either order.

use std::time::Duration;

use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::client::{Client, RequestError, RequestOutcome, Response};
use super::era::{Era, HANDSHAKE_VERSIONS, MODERN_VERSION, handshake_version, implementation};
use super::fault::ServerFault;
use super::message::{HEADER_MISMATCH, MISSING_CLIENT_CAPABILITY, RequestId, UNSUPPORTED_VERSION};
use super::opening::Opening;
use super::raw_json::{Fields, field, fields, raw};

const STDIO_SILENCE: Duration = Duration::from_secs(1);
const HTTP_SILENCE: Duration = Duration::from_secs(3);

/// Agrees on an era with a server of either.
pub async fn negotiate(client: &mut Client<'_>) -> Result<Era, ServerFault> {
    let silence = if client.is_http() {
        HTTP_SILENCE
    } else {
        STDIO_SILENCE
    };
    let negotiation = Negotiation {
        client,
        silence,
        discover: None,
        initialize: None,
        has_repeated_discover: false,
        provisional: None,
        deadline: None,
    };
    negotiation.run().await
}

/// Sends only `initialize`, for a server that tolerates nothing before it.
pub async fn handshake(client: &mut Client<'_>) -> Result<Era, ServerFault> {
    let outcome = client.request("initialize", initialize_params()).await;
    finish_handshake(client, outcome).await
}

struct Negotiation<'a, 'server> {
    client: &'a mut Client<'server>,
    /// How long to wait for a response that may never come.
    silence: Duration,
    /// The `server/discover` request, while it is unanswered.
    discover: Option<RequestId>,
    /// The `initialize` request, once it has been sent.
    initialize: Option<RequestId>,
    has_repeated_discover: bool,
    /// What the first of two responses said. It holds unless the second soon succeeds.
    provisional: Option<Result<Era, ServerFault>>,
    /// When the present wait counts as a silence.
    deadline: Option<Instant>,
}

/// The era, or `None` while the negotiation goes on.
type NegotiationStep = Result<Option<Era>, ServerFault>;

impl Negotiation<'_, '_> {
    async fn run(mut self) -> Result<Era, ServerFault> {
        self.send_discover()?;
        self.deadline = Some(Instant::now() + self.silence);
        loop {
            let agreed = match self.next_before_deadline().await? {
                None => self.on_silence()?,
                Some(Response { id, outcome }) if answers(&id, &self.discover) => {
                    self.on_discover_response(&outcome)?
                }
                Some(Response { id, outcome }) if answers(&id, &self.initialize) => {
                    self.on_initialize_response(outcome).await?
                }
                Some(_) => None,
            };
            if let Some(era) = agreed {
                return Ok(era);
            }
        }
    }

    async fn next_before_deadline(&mut self) -> Result<Option<Response>, ServerFault> {
        let Some(deadline) = self.deadline else {
            return self.client.next().await.map(Some);
        };
        match timeout_at(deadline, self.client.next()).await {
            Ok(incoming) => incoming.map(Some),
            Err(_elapsed) => Ok(None),
        }
    }

    fn on_silence(&mut self) -> NegotiationStep {
        if let Some(provisional) = self.provisional {
            return provisional.map(Some);
        }
        self.send_initialize()?;
        Ok(None)
    }

    fn on_discover_response(&mut self, outcome: &RequestOutcome) -> NegotiationStep {
        self.discover = None;
        let has_sent_initialize = self.initialize.is_some();
        match Discovery::from_outcome(outcome) {
            Discovery::Failed(fault) => return Err(fault),
            Discovery::AskAgain if self.has_repeated_discover => {
                return Err(ServerFault::NoCommonVersion);
            }
            Discovery::AskAgain if !has_sent_initialize => {
                self.has_repeated_discover = true;
                self.send_discover()?;
            }
            Discovery::Modern | Discovery::AskAgain => {
                if !has_sent_initialize || self.provisional.is_some() {
                    return Ok(Some(Era::Modern));
                }
                // A server of both eras may still accept the `initialize` that is in flight, and
                // would then expect the handshake era.
                self.await_other_response(Ok(Era::Modern));
            }
            Discovery::TryHandshake => {
                if let Some(provisional) = self.provisional {
                    return provisional.map(Some);
                }
                if !has_sent_initialize {
                    self.send_initialize()?;
                }
            }
        }
        Ok(None)
    }

    async fn on_initialize_response(&mut self, outcome: RequestOutcome) -> NegotiationStep {
        let fault = match finish_handshake(self.client, outcome).await {
            Ok(era) => {
                if self.discover.is_some() && era != Era::Modern && !self.client.is_http() {
                    self.client.opening = Opening::Handshake;
                }
                return Ok(Some(era));
            }
            Err(fault) => fault,
        };
        if let Some(provisional) = self.provisional {
            return provisional.map(Some);
        }
        if self.discover.is_none() {
            return Err(fault);
        }
        self.await_other_response(Err(fault));
        Ok(None)
    }

    fn await_other_response(&mut self, provisional: Result<Era, ServerFault>) {
        self.provisional = Some(provisional);
        self.deadline = Some(Instant::now() + self.silence);
    }

    fn send_discover(&mut self) -> Result<(), ServerFault> {
        let id = self
            .client
            .start_request(Some(Era::Modern), "server/discover", Fields::new())?;
        self.discover = Some(id);
        Ok(())
    }

    fn send_initialize(&mut self) -> Result<(), ServerFault> {
        let id = self
            .client
            .start_request(None, "initialize", initialize_params())?;
        self.initialize = Some(id);
        self.deadline = None;
        Ok(())
    }
}

/// A response without an ID counts for any request that was sent.
fn answers(response: &Option<RequestId>, request: &Option<RequestId>) -> bool {
    request.is_some() && (response.is_none() || response == request)
}

/// What a response says about the modern era.
enum Discovery {
    Modern,
    /// The server refused the version, yet lists it as supported.
    AskAgain,
    TryHandshake,
    Failed(ServerFault),
}

impl Discovery {
    fn from_outcome(outcome: &RequestOutcome) -> Self {
        let result = match outcome {
            Ok(result) => fields(Some(result)),
            Err(error) => return Self::from_error(error),
        };
        let versions: Vec<String> = field(&result, "supportedVersions").unwrap_or_default();
        if includes_modern(&versions) {
            Self::Modern
        } else {
            Self::TryHandshake
        }
    }

    fn from_error(error: &RequestError) -> Self {
        match error.fault() {
            ServerFault::Refused(UNSUPPORTED_VERSION) => match error.rpc_error() {
                Some(error) if includes_modern(&error.supported_versions()) => Self::AskAgain,
                Some(error)
                    if error
                        .supported_versions()
                        .iter()
                        .any(|version| handshake_version(version).is_some()) =>
                {
                    Self::TryHandshake
                }
                _ => Self::Failed(ServerFault::NoCommonVersion),
            },
            // Only a modern server knows these codes, so it would refuse a handshake too.
            fault @ ServerFault::Refused(HEADER_MISMATCH | MISSING_CLIENT_CAPABILITY) => {
                Self::Failed(fault)
            }
            // These do not depend on the era. 403 can: a proxy may forbid the methods that it does not know.
            fault @ (ServerFault::NeedsAuth(401)
            | ServerFault::SignIn(_)
            | ServerFault::Redirect
            | ServerFault::TooLarge) => Self::Failed(fault),
            _ => Self::TryHandshake,
        }
    }
}

fn includes_modern(versions: &[String]) -> bool {
    versions.iter().any(|version| version == MODERN_VERSION)
}

fn initialize_params() -> Fields {
    Fields::from([
        ("protocolVersion".to_owned(), raw(&HANDSHAKE_VERSIONS[0])),
        ("capabilities".to_owned(), raw(&json!({}))),
        ("clientInfo".to_owned(), raw(&implementation())),
    ])
}

/// Reads the response to `initialize`, and confirms it to the server.
async fn finish_handshake(
    client: &mut Client<'_>,
    outcome: RequestOutcome,
) -> Result<Era, ServerFault> {
    let result = match outcome {
        Ok(result) => fields(Some(&result)),
        Err(error) => {
            return match Discovery::from_error(&error) {
                // A modern server refuses the handshake, and names its own version.
                Discovery::Modern | Discovery::AskAgain => Ok(Era::Modern),
                Discovery::Failed(fault) => Err(fault),
                Discovery::TryHandshake => Err(error.fault()),
            };
        }
    };
    let offered: String = field(&result, "protocolVersion").ok_or(ServerFault::Malformed)?;
    let era = Era::Handshake(handshake_version(&offered).ok_or(ServerFault::NoCommonVersion)?);
    client.send_initialized(era).await?;
    Ok(era)
}
