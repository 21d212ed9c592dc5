//! What a transport reports back to the client.

use crate::mcp::fault::ServerFault;
use crate::mcp::message::{Message, RequestId};

pub type EventSender = tokio::sync::mpsc::Sender<LinkEvent>;

pub enum LinkEvent {
    Message(Message),
    /// This request will get no response.
    Failed(RequestId, ServerFault),
    /// The connection is unusable, so no request will get a response.
    Closed(ServerFault),
}
