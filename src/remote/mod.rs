//! The network: one HTTP client, the registries that are read through it, and the package managers that read their own.

#[cfg(feature = "cli")]
pub mod client;
#[cfg(feature = "cli")]
mod credential;
pub mod http;
pub mod managers;
#[cfg(feature = "cli")]
pub mod packages;
#[cfg(feature = "cli")]
pub mod registry;
mod request;
mod tool;

pub use request::{LookupError, RequestError, RetryPolicy};
