//! Asking the user's own npm, uv or pip what it would install.
//!
//! They alone know their settings: registries, sign-ins, proxies, certificates, cool-downs, and the version of Node or
//! Python. Each is run in a throwaway project, and only resolves. Nothing is installed.

mod batch;
mod go;
mod manager;
mod npm;
mod pip;
mod question;
mod trees;
mod uv;

pub use go::is_private_go_package;
pub use manager::{PackageManager, cool_down_of};
pub use question::{Builds, Release, Wanted};
pub use trees::is_all_from_registries;
