//! The network: one HTTP client, and the registries that are read through it.

pub mod http;
#[cfg(feature = "cli")]
pub mod packages;
#[cfg(feature = "cli")]
pub mod registry;
#[cfg(feature = "cli")]
pub mod retry;
