//! The protocol client, on which the probe and the gateway are built.
//!
//! [`open`] is the way in: it starts a [`Client`]'s transport, agrees on a protocol version, and
//! lists the server's tools.

mod advice;
pub mod client;
mod connect;
pub mod envelope;
pub mod era;
mod executor;
pub mod fault;
pub mod framing;
pub mod installs;
pub mod limits;
mod list_tools;
pub mod message;
mod negotiation;
mod opening;
mod param_headers;
mod process;
pub mod raw_json;
mod tool_schema;
pub mod tools;
pub mod transport;

pub use connect::open;
pub use executor::{block_on, interruption};
pub use opening::Opening;
pub use process::{Closing, variables_for_gateway};
