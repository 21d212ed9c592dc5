//! The third wing: starting servers and talking to them, to registries and to package managers.

#[cfg(feature = "cli")]
pub mod call_log;
#[cfg(feature = "cli")]
pub mod gateway;
pub mod managers;
pub mod mcp;
pub mod oauth;
#[cfg(feature = "cli")]
pub mod osv;
pub mod probe;
pub mod remote;
pub mod sandbox;
