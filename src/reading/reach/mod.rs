//! What each entry of a descriptor's `Sandbox` grants. The linter, the disclosure and the sandbox itself all ask here.

#![cfg_attr(
    not(target_os = "linux"),
    allow(
        dead_code,
        unused_imports,
        reason = "only Linux has a sandbox that judges connections"
    )
)]

mod network;
mod places;
mod scope;

pub use network::{HostGrant, Peer};
pub use places::{check_place, holds_what_others_run};
pub use scope::Scope;
