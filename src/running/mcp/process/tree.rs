//! The process tree of this system.

#[cfg(target_os = "linux")]
pub use super::linux::{ExitNotice, ProcessTree};
#[cfg(not(target_os = "linux"))]
pub use super::portable::{ExitNotice, ProcessTree};
