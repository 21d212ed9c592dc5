//! What both transports have in common: messages go out, and events come back.

use std::time::Duration;

use super::fault::Fault;
use super::message::{Id, Message};
use super::stdio::StdioLink;
use super::streamable::HttpLink;

/// Closing waits this long for a server to end by itself, and as long again while it forces it.
pub const GRACE: Duration = Duration::from_secs(2);

pub type Headers = Vec<(String, String)>;
pub type Events = tokio::sync::mpsc::Sender<Event>;

pub enum Event {
    Message(Message),
    /// This request will get no answer.
    Failed(Id, Fault),
    /// No request will.
    Closed(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Closing {
    Confirmed,
    Unconfirmed,
}

pub enum Link {
    Stdio(Box<StdioLink>),
    Http(HttpLink),
}

impl Link {
    /// Queues a message. Only HTTP has a place for `headers`.
    pub fn send(&mut self, message: Message, headers: Headers) -> Result<(), Fault> {
        match self {
            Self::Stdio(link) => link.send(&message),
            Self::Http(link) => {
                link.send(message, headers);
                Ok(())
            }
        }
    }

    /// Sends a notification that later messages must not overtake.
    pub async fn deliver(&mut self, message: Message, headers: Headers) -> Result<(), Fault> {
        match self {
            Self::Stdio(link) => link.send(&message),
            Self::Http(link) => link.deliver(&message, &headers).await,
        }
    }

    pub async fn close(&mut self, headers: Headers) -> Closing {
        match self {
            Self::Stdio(link) => link.close().await,
            Self::Http(link) => {
                link.close(&headers).await;
                Closing::Confirmed
            }
        }
    }
}
