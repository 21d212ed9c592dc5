//! What the two sides of the gateway tell each other.

use crate::mcp::client::Incoming;
use crate::mcp::fault::ServerFault;
use crate::mcp::message::RequestId;
use crate::mcp::raw_json::Fields;
use crate::mcp::tools::Listing;
use crate::mcp::transport::Headers;

/// From the host's side to the server's. The IDs are those that the server sees.
pub enum UpstreamCommand {
    Call {
        id: RequestId,
        params: Fields,
        headers: Headers,
    },
    Cancel {
        id: RequestId,
        params: Fields,
    },
}

/// From the server's side to the host's.
pub enum UpstreamEvent {
    /// The server has started, and listed these tools.
    Ready(Listing),
    Incoming(Incoming),
    /// The server has failed for good.
    Faulted(ServerFault),
}
