//! Requests to one server and its responses, over either transport.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use serde_json::json;
use tokio::sync::mpsc::Sender;

use super::era::Era;
use super::fault::{ServerFault, Stage};
use super::message::{METHOD_NOT_FOUND, Message, RequestId, RpcError};
use super::opening::Opening;
use super::process::{Closing, Feedback};
use super::raw_json::{Fields, RawJson, raw};
use super::transport::{Headers, Link, LinkEvent};
use crate::approving::map::Server;
use crate::reading::model::Connection;

/// A response repeats its request's ID, and stays queued for as long as the server does not read.
const MAX_SERVER_ID_BYTES: usize = 1024;

pub struct Client<'a> {
    pub server: &'a Server,
    /// How far the connection has got.
    pub stage: Stage,
    /// Connecting corrects it, if the server turns out to need the other.
    pub opening: Opening,
    /// `None` until a version is agreed.
    pub era: Option<Era>,
    /// Whether the server has ever listed its tools. From then on, calls may be in flight.
    pub has_listed: bool,
    /// Keeps the server's install from being cleared away.
    pub(super) install_in_use: Vec<File>,
    link: Option<Link>,
    /// Where the responses to calls go.
    calls: Option<Sender<LinkEvent>>,
    /// Once unconfirmed, it stays so.
    closing: Closing,
    has_lost_a_process: &'a AtomicBool,
    pub feedback: Feedback,
    stray_lines: Arc<AtomicUsize>,
    last_id: u64,
}

pub type RequestOutcome = Result<RawJson, RequestError>;

/// Why a request has no result.
pub enum RequestError {
    /// The server's own error object.
    Rpc(RawJson),
    Fault(ServerFault),
}

impl RequestError {
    pub fn rpc_error(&self) -> Option<RpcError> {
        match self {
            Self::Rpc(error) => RpcError::parse(error),
            Self::Fault(_) => None,
        }
    }

    /// The same failure without the server's text.
    pub fn fault(&self) -> ServerFault {
        match self {
            Self::Rpc(error) => match RpcError::parse(error) {
                Some(error) => ServerFault::Refused(error.code),
                None => ServerFault::Malformed,
            },
            Self::Fault(fault) => *fault,
        }
    }
}

/// The response to one of the client's own requests.
pub struct Response {
    /// `None` if it does not show which request it is for.
    pub id: Option<RequestId>,
    pub outcome: RequestOutcome,
}

impl<'a> Client<'a> {
    /// `log` gets the server's standard error. A client sets `has_lost_a_process` when it cannot
    /// confirm a closing, and no client that shares the flag starts a server after that.
    pub fn new(server: &'a Server, log: Option<File>, has_lost_a_process: &'a AtomicBool) -> Self {
        Self {
            server,
            stage: Stage::Start,
            opening: Opening::Discover,
            era: None,
            has_listed: false,
            install_in_use: Vec::new(),
            link: None,
            calls: None,
            closing: Closing::Confirmed,
            has_lost_a_process,
            feedback: Feedback {
                log: log.map(Arc::new),
                ..Feedback::default()
            },
            stray_lines: Arc::default(),
            last_id: 0,
        }
    }

    pub fn with_calls(self, calls: Sender<LinkEvent>) -> Self {
        Self {
            calls: Some(calls),
            ..self
        }
    }

    pub fn has_link(&self) -> bool {
        self.link.is_some()
    }

    /// In the modern era, a server tells of changed tools only when it is asked to. Over HTTP they are listed anew anyway.
    pub fn ask_for_tool_changes(&mut self) -> Result<(), ServerFault> {
        if self.era == Some(Era::Modern) && !self.is_http() && !self.server.pins().is_empty() {
            let wanted = raw(&json!({ "toolsListChanged": true }));
            self.start_request(
                self.era,
                "subscriptions/listen",
                Fields::from([("notifications".to_owned(), wanted)]),
            )?;
        }
        Ok(())
    }

    /// Starts the process, or prepares the HTTP client. It sends nothing. Calls in flight over HTTP go on.
    ///
    /// `server` is the client's own, as its install has left it.
    pub(super) async fn start(&mut self, server: &Server) -> Result<(), ServerFault> {
        if let Some(link) = &mut self.link {
            link.start_over();
            return Ok(());
        }
        if self.has_lost_a_process.load(Ordering::Relaxed) {
            return Err(ServerFault::Unconfirmed);
        }
        self.link = Some(
            Link::start(
                server,
                &self.feedback,
                self.stray_lines.clone(),
                self.calls.clone(),
            )
            .await?,
        );
        self.stage = Stage::Connect;
        Ok(())
    }

    /// Safe to interrupt and to call again.
    pub async fn close(&mut self) -> Closing {
        let headers = self.version_header();
        if let Some(link) = &mut self.link
            && link.close(headers).await == Closing::Unconfirmed
        {
            self.closing = Closing::Unconfirmed;
            self.has_lost_a_process.store(true, Ordering::Relaxed);
        }
        self.link = None;
        self.install_in_use.clear();
        self.closing
    }

    /// How many lines of the server's standard output were not protocol.
    pub fn stray_lines(&self) -> usize {
        self.stray_lines.load(Ordering::Relaxed)
    }

    pub fn is_http(&self) -> bool {
        matches!(self.server.connection(), Connection::Http(_))
    }

    /// Sends a request under the caller's own ID. `era` is `None` for `initialize`.
    pub fn send_request(
        &mut self,
        era: Option<Era>,
        id: RequestId,
        method: &str,
        mut params: Fields,
        mut headers: Headers,
    ) -> Result<(), ServerFault> {
        if let Some(era) = era {
            era.add_request_metadata(method, &mut params, &mut headers);
        }
        let request = Message::Request {
            id,
            method: method.to_owned(),
            params: Some(raw(&params)),
        };
        self.link()?.send(request, headers)
    }

    /// Sends a request under the client's next ID, which it returns.
    pub(super) fn start_request(
        &mut self,
        era: Option<Era>,
        method: &str,
        params: Fields,
    ) -> Result<RequestId, ServerFault> {
        self.last_id += 1;
        let id = RequestId::Number(self.last_id.into());
        self.send_request(era, id.clone(), method, params, Headers::new())?;
        Ok(id)
    }

    /// Sends a request, and waits for its response.
    pub(super) async fn request(&mut self, method: &str, params: Fields) -> RequestOutcome {
        let sent = self
            .start_request(self.era, method, params)
            .map_err(RequestError::Fault)?;
        loop {
            let Response { id, outcome } = self.next().await.map_err(RequestError::Fault)?;
            // Once calls are served, a response without an ID is far more likely to be one of theirs.
            if id.map_or(!self.has_listed, |id| id == sent) {
                return outcome;
            }
        }
    }

    /// Completes the handshake that agreed on `era`.
    pub(super) async fn send_initialized(&mut self, era: Era) -> Result<(), ServerFault> {
        self.link()?
            .deliver(Message::initialized(), era.version_header())
            .await?;
        // A probe is over before a server would ping it.
        if self.calls.is_some() {
            self.link()?.listen(era.version_header());
        }
        Ok(())
    }

    /// Cancels a request. `params` may hold a reason.
    pub fn cancel(&mut self, id: &RequestId, mut params: Fields) -> Result<(), ServerFault> {
        self.link()?.abandon(id);
        // Over HTTP in the modern era, closing the response's stream is the whole cancellation.
        if self.is_http() && self.era == Some(Era::Modern) {
            return Ok(());
        }
        params.insert("requestId".into(), raw(id));
        self.send(Message::Notification {
            method: "notifications/cancelled".into(),
            params: Some(raw(&params)),
        })
    }

    /// The next response. A server's own requests are answered here. Safe to interrupt.
    pub async fn next(&mut self) -> Result<Response, ServerFault> {
        loop {
            let (id, outcome) = match self.link()?.next_event().await.ok_or(ServerFault::Exited)? {
                LinkEvent::Closed(fault) => return Err(fault),
                // Where calls are served, the line's end will show whose it is.
                LinkEvent::Flood if self.has_listed => continue,
                LinkEvent::Flood => (None, Err(RequestError::Fault(ServerFault::TooLarge))),
                LinkEvent::Failed(id, fault) => (id, Err(RequestError::Fault(fault))),
                LinkEvent::Message(Message::Response { id, outcome }) => {
                    (id, outcome.map_err(RequestError::Rpc))
                }
                LinkEvent::Message(Message::Notification { .. }) | LinkEvent::Rejected => continue,
                LinkEvent::Message(Message::Request { id, method, .. }) => {
                    self.answer_server(id, &method)?;
                    continue;
                }
            };
            return Ok(Response { id, outcome });
        }
    }

    fn answer_server(&mut self, id: RequestId, method: &str) -> Result<(), ServerFault> {
        if matches!(&id, RequestId::Text(text) if text.len() > MAX_SERVER_ID_BYTES) {
            return if self.has_listed {
                Ok(())
            } else {
                Err(ServerFault::Malformed)
            };
        }
        self.send(match method {
            "ping" => Message::success(id, &json!({})),
            _ => Message::failure(
                Some(id),
                METHOD_NOT_FOUND,
                "This client has no capabilities.",
            ),
        })
    }

    fn send(&mut self, message: Message) -> Result<(), ServerFault> {
        let headers = self.version_header();
        self.link()?.send(message, headers)
    }

    fn version_header(&self) -> Headers {
        self.era.map(Era::version_header).unwrap_or_default()
    }

    fn link(&mut self) -> Result<&mut Link, ServerFault> {
        self.link.as_mut().ok_or(ServerFault::Exited)
    }
}
