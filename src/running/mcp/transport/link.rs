//! A connection over either transport: messages go out, and events come back.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use tokio::sync::mpsc;

use super::event::{EventSender, LinkEvent};
use super::headers::Headers;
use super::http_link::HttpLink;
use super::stdio_link::StdioLink;
use crate::approving::map::Server;
use crate::reading::model::Connection;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::message::{Message, RequestId};
use crate::running::mcp::process::{Closing, Feedback};

/// Each may be 16 MiB.
const MAX_QUEUED_EVENTS: usize = 1;

pub struct Link {
    kind: LinkKind,
    events: mpsc::Receiver<LinkEvent>,
}

enum LinkKind {
    Stdio(Box<StdioLink>),
    Http(HttpLink),
}

impl Link {
    /// Only a stdio server gives `feedback` and counts `stray_lines`.
    pub async fn start(
        server: &Server,
        feedback: &Feedback,
        stray_lines: Arc<AtomicUsize>,
        calls: Option<mpsc::Sender<LinkEvent>>,
    ) -> Result<Self, ServerFault> {
        let (own, events) = mpsc::channel(MAX_QUEUED_EVENTS);
        let sender = EventSender { own, calls };
        let kind = match server.connection() {
            Connection::Stdio(process) => {
                let link = StdioLink::start(server, process, feedback, stray_lines, sender).await?;
                LinkKind::Stdio(Box::new(link))
            }
            Connection::Http(endpoint) => LinkKind::Http(HttpLink::new(server, endpoint, sender)?),
        };
        Ok(Self { kind, events })
    }

    /// Safe to interrupt.
    pub async fn next_event(&mut self) -> Option<LinkEvent> {
        self.events.recv().await
    }

    /// Queues a message. Only HTTP has a place for `headers`.
    pub fn send(&mut self, message: Message, headers: Headers) -> Result<(), ServerFault> {
        match &mut self.kind {
            LinkKind::Stdio(link) => link.send(&message),
            LinkKind::Http(link) => {
                link.send(message, headers);
                Ok(())
            }
        }
    }

    /// Sends a notification that later messages must not overtake.
    pub async fn deliver(&mut self, message: Message, headers: Headers) -> Result<(), ServerFault> {
        match &mut self.kind {
            LinkKind::Stdio(link) => link.send(&message),
            LinkKind::Http(link) => link.deliver(&message, &headers).await,
        }
    }

    /// Stops reading the response to a request, where it has a stream of its own.
    pub fn abandon(&mut self, id: &RequestId) {
        if let LinkKind::Http(link) = &mut self.kind {
            link.abandon(id);
        }
    }

    /// Over HTTP, hears what the server says outside any request. A process can always be heard.
    pub fn listen(&mut self, headers: Headers) {
        if let LinkKind::Http(link) = &mut self.kind {
            link.listen(headers);
        }
    }

    /// Over HTTP, leaves the session and the client's own requests behind.
    pub fn start_over(&mut self) {
        if let LinkKind::Http(link) = &mut self.kind {
            link.start_over();
        }
    }

    pub async fn close(&mut self, headers: Headers) -> Closing {
        // Otherwise a task could wait for ever to report an event that nobody reads.
        self.events.close();
        match &mut self.kind {
            LinkKind::Stdio(link) => link.close().await,
            LinkKind::Http(link) => {
                link.close(&headers).await;
                Closing::Confirmed
            }
        }
    }
}
