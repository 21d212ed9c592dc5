//! The sandbox on Linux. It needs no privilege and no namespace.
//!
//! Three things hold a server and all its descendants:
//!
//! - Landlock decides which files they open (`ruleset`, with `places`).
//! - A seccomp `filter` allows only the system calls that are understood.
//! - The filter hands a few calls to the `supervisor`, a thread of mcpermit, because Landlock cannot judge them. Those are
//!   changes to a file's `metadata`, each `connect` with the look-ups of `names`, and calls that aim at other `processes`.
//!
//! The supervisor never lets a call go on after it has read the caller's memory, which another thread could change. It
//! judges its own copy, and makes the call itself. `entry` puts a new process under all three, and `kernel` has the `unsafe` code.

mod confinement;
mod connect;
mod dns;
mod entry;
mod filter;
mod kernel;
mod metadata;
mod names;
mod places;
mod processes;
mod proxy;
mod request;
mod ruleset;
mod supervisor;
mod support;
mod system_calls;

pub use confinement::Confinement;
#[cfg(feature = "test-seams")]
pub use support::pretend_landlock_version;
pub use support::support;
