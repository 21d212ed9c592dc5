//! A system on which mcpermit has no sandbox.

use std::io;
use std::path::Path;

use tokio::process::Command;

use super::refused::RefusedHosts;
use crate::approving::map::Grants;
use crate::error::SandboxFault;

pub fn support() -> Result<(), SandboxFault> {
    Err(SandboxFault::OtherSystem)
}

/// It has no values, so nothing can be started as if it were confined.
pub enum Confinement {}

impl Confinement {
    pub fn new(_: &Command, _: Grants, _: &Path, _: &RefusedHosts) -> Result<Self, SandboxFault> {
        Err(SandboxFault::OtherSystem)
    }

    pub fn without_other_programs() -> Result<Self, SandboxFault> {
        Err(SandboxFault::OtherSystem)
    }

    pub fn apply(self, _: &mut Command) {
        match self {}
    }

    pub fn fault_in(_: &io::Error) -> Option<SandboxFault> {
        None
    }
}

#[cfg(feature = "test-seams")]
pub fn pretend_landlock_version(_: u32) {}
