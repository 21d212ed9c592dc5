//! The gateway: a stdio MCP server of both eras in front of one profile.
//!
//! A `HostSession` faces the host and `upstream` faces the server. They talk through channels, so
//! the host is answered while the server starts, and after it has failed.

mod channel;
mod host_request;
mod own_answers;
mod relay;
mod serve;
mod session;
mod upstream;

pub use serve::serve;
