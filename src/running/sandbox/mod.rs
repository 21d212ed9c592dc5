//! Holding a local server to what its profile grants. `docs/sandbox.md` says what that means for a user.
//!
//! [`protection_of`] says whether a profile gets a sandbox here. A [`Confinement`] puts one command into one.

mod protection;
mod refused;
/// It is `linux/` where there is a sandbox.
#[cfg_attr(
    all(
        target_os = "linux",
        any(target_arch = "x86_64", target_arch = "aarch64")
    ),
    path = "linux/mod.rs"
)]
mod system;

pub use protection::{Protection, protection_of};
pub use refused::RefusedHosts;
pub use system::Confinement;
#[cfg(feature = "test-seams")]
pub use system::pretend_landlock_version;
