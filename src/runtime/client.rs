//! The one way to connect to a server, ask it something, and close it.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;
use tokio::sync::mpsc;

use super::Runtime;
use super::era::Era;
use super::fault::{Fault, Stage};
use super::link::{Closing, Event, Headers, Link};
use super::message::{Fields, Id, METHOD_NOT_FOUND, Message, Raw, RpcError, raw};
use super::stdio::StdioLink;
use super::streamable::HttpLink;
use crate::connection::Connection;
use crate::sdk::Server;

pub struct Client<'a> {
    runtime: &'a Runtime,
    pub server: &'a Server,
    pub stage: Stage,
    pub era: Option<Era>,
    link: Option<(Link, mpsc::Receiver<Event>)>,
    closing: Closing,
    log: Option<File>,
    stray_lines: Arc<AtomicUsize>,
    last_id: u64,
}

/// Why a request has no result.
pub enum Denial {
    Error(Raw),
    Fault(Fault),
}

impl Denial {
    pub fn error(&self) -> Option<RpcError> {
        match self {
            Self::Error(error) => RpcError::of(error),
            Self::Fault(_) => None,
        }
    }

    pub fn fault(&self) -> Fault {
        match self {
            Self::Error(_) => self
                .error()
                .map_or(Fault::Malformed, |error| Fault::Refused(error.code)),
            Self::Fault(fault) => *fault,
        }
    }
}

pub enum Incoming {
    /// Without an ID, the server could not tell which request it was refusing.
    Answer(Option<Id>, Result<Raw, Denial>),
    Progress(Raw),
}

impl<'a> Client<'a> {
    pub fn new(runtime: &'a Runtime, server: &'a Server, log: Option<File>) -> Self {
        let closing = Closing::Confirmed;
        Self {
            runtime,
            server,
            stage: Stage::Start,
            era: None,
            link: None,
            closing,
            log,
            stray_lines: Arc::default(),
            last_id: 0,
        }
    }

    pub async fn connect(&mut self) -> Result<(), Fault> {
        self.start()?;
        let era = match self.negotiate().await {
            // Some servers exit unless `initialize` comes first.
            Err(Fault::Exited) => {
                self.close().await;
                self.start()?;
                self.handshake().await
            }
            negotiated => negotiated,
        };
        (self.era, self.stage) = (Some(era?), Stage::Discovery);
        Ok(())
    }

    fn start(&mut self) -> Result<(), Fault> {
        if self.runtime.has_lost_a_process.load(Ordering::Relaxed) {
            return Err(Fault::Unconfirmed);
        }
        let (events, incoming) = mpsc::channel(16);
        let link = match self.server.connection() {
            Connection::Stdio(process) => {
                let log = self.log.as_ref().and_then(|file| file.try_clone().ok());
                Link::Stdio(Box::new(StdioLink::start(
                    self.server,
                    process,
                    log,
                    self.stray_lines.clone(),
                    events,
                )?))
            }
            Connection::Http(endpoint) => {
                Link::Http(HttpLink::new(endpoint, self.server.token.clone(), events)?)
            }
        };
        (self.link, self.stage) = (Some((link, incoming)), Stage::Connect);
        Ok(())
    }

    /// Safe to interrupt and to call again.
    pub async fn close(&mut self) -> Closing {
        let headers = self.era.map(Era::version_header).unwrap_or_default();
        if let Some((link, incoming)) = &mut self.link {
            incoming.close();
            if link.close(headers).await == Closing::Unconfirmed {
                self.closing = Closing::Unconfirmed;
                self.runtime
                    .has_lost_a_process
                    .store(true, Ordering::Relaxed);
            }
        }
        self.link = None;
        self.closing
    }

    pub fn stray_lines(&self) -> usize {
        self.stray_lines.load(Ordering::Relaxed)
    }

    pub fn is_http(&self) -> bool {
        matches!(self.server.connection(), Connection::Http(_))
    }

    pub(super) fn link(&mut self) -> Result<&mut Link, Fault> {
        self.link
            .as_mut()
            .map(|(link, _)| link)
            .ok_or(Fault::Exited)
    }

    pub(super) fn next_id(&mut self) -> Id {
        self.last_id += 1;
        Id::Number(self.last_id.into())
    }

    /// Sends a request as `era` spells it, or as the opening of a handshake without one.
    pub fn send_request(
        &mut self,
        era: Option<Era>,
        id: Id,
        method: &str,
        mut params: Fields,
        mut headers: Headers,
    ) -> Result<(), Fault> {
        if let Some(era) = era {
            era.dress(method, &mut params, &mut headers);
        }
        self.link()?.send(
            Message::Request {
                id,
                method: method.to_owned(),
                params: Some(raw(&params)),
            },
            headers,
        )
    }

    /// Asks, and waits for the answer.
    pub async fn request(&mut self, method: &str, params: Fields) -> Result<Raw, Denial> {
        let id = self.next_id();
        self.send_request(self.era, id.clone(), method, params, Headers::new())
            .map_err(Denial::Fault)?;
        loop {
            match self.next().await.map_err(Denial::Fault)? {
                Incoming::Answer(answered, outcome)
                    if answered.as_ref().is_none_or(|answered| *answered == id) =>
                {
                    return outcome;
                }
                _ => {}
            }
        }
    }

    pub fn cancel(&mut self, id: &Id, mut params: Fields) -> Result<(), Fault> {
        let era = self.era;
        let link = self.link()?;
        if let Link::Http(http) = link {
            http.abandon(id);
            if era == Some(Era::Modern) {
                return Ok(());
            }
        }
        params.insert("requestId".into(), raw(id));
        let message = Message::Notification {
            method: "notifications/cancelled".into(),
            params: Some(raw(&params)),
        };
        link.send(message, era.map(Era::version_header).unwrap_or_default())
    }

    /// The next answer or progress. A server's own requests are answered here. Safe to interrupt.
    pub async fn next(&mut self) -> Result<Incoming, Fault> {
        loop {
            let (link, incoming) = self.link.as_mut().ok_or(Fault::Exited)?;
            match incoming.recv().await.ok_or(Fault::Exited)? {
                Event::Closed(fault) => return Err(fault),
                Event::Failed(id, fault) => {
                    return Ok(Incoming::Answer(Some(id), Err(Denial::Fault(fault))));
                }
                // Some servers answer a notification that they do not know, and that is about no request.
                Event::Message(Message::Response {
                    id: None,
                    outcome: Err(error),
                }) if RpcError::of(&error).is_some_and(|error| error.code == METHOD_NOT_FOUND) => {}
                // Its answer would have to be held for as long as the server does not read it.
                Event::Message(Message::Request {
                    id: Id::Text(id), ..
                }) if id.len() > 1024 => {
                    return Err(Fault::Malformed);
                }
                Event::Message(Message::Response { id, outcome }) => {
                    return Ok(Incoming::Answer(id, outcome.map_err(Denial::Error)));
                }
                Event::Message(Message::Notification {
                    method,
                    params: Some(params),
                }) if method == "notifications/progress" => {
                    return Ok(Incoming::Progress(params));
                }
                Event::Message(Message::Notification { .. }) => {}
                Event::Message(Message::Request { id, method, .. }) => {
                    let answer = match method.as_str() {
                        "ping" => Message::success(id, &json!({})),
                        _ => Message::failure(
                            Some(id),
                            METHOD_NOT_FOUND,
                            "This client has no capabilities.",
                        ),
                    };
                    link.send(
                        answer,
                        self.era.map(Era::version_header).unwrap_or_default(),
                    )?;
                }
            }
        }
    }
}
