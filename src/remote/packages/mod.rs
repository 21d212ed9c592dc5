//! Asking where packages come from: npm, Python indexes, OCI registries and Git servers.
//!
//! Addresses and credentials come from the user's own environment and home folder, never from the current folder.

mod client;
mod credential;
mod docker_settings;
mod error;
mod git;
mod npm;
mod npm_settings;
mod oci;
mod python;
mod python_settings;
mod release;
mod resolver;
mod settings_file;

pub use error::LookupError;
pub use release::Release;
pub use resolver::Resolver;
