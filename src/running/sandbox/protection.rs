//! Whether a profile's server runs in a sandbox on this system.

use super::system::support;
use crate::approving::profile::Profile;
use crate::error::SandboxFault;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protection {
    /// The profile has no `Sandbox`.
    NotAsked,
    Sandboxed,
    /// Its sandbox is optional, and this is why the system cannot enforce it.
    Unconfined(SandboxFault),
}

/// The error is for a profile that must not run here.
pub fn protection_of(profile: &Profile) -> Result<Protection, SandboxFault> {
    let Some(sandbox) = &profile.descriptor().sandbox else {
        return Ok(Protection::NotAsked);
    };
    match support() {
        Ok(()) => Ok(Protection::Sandboxed),
        Err(fault) if sandbox.optional => Ok(Protection::Unconfined(fault)),
        Err(fault) => Err(fault),
    }
}

impl Protection {
    /// What a person must be told, if the server runs without the sandbox that it asks for.
    pub fn warning(self) -> Option<String> {
        match self {
            Self::Unconfined(fault) => Some(format!("runs unconfined, because {fault}")),
            Self::NotAsked | Self::Sandboxed => None,
        }
    }
}
