//! Preparing a sandbox, and putting a command into it.

use std::ffi::CString;
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use rustix::net::{AddressFamily, SocketFlags, SocketType, socketpair};
use seccompiler::BpfProgram;
use tokio::process::Command;

use super::connect::Network;
use super::entry::Entry;
use super::filter::{self, Filters};
use super::ruleset::{Places, Rules};
use super::supervisor::Supervisor;
use super::support::{SignalGuard, support};
use super::{kernel, places};
use crate::approving::map::Grants;
use crate::error::SandboxFault;
use crate::running::sandbox::refused::RefusedHosts;

/// A process that fails before its `exec` can report only a number. No system has errors of these.
const SETUP_FAILED: i32 = 10_001;
const PROOF_FAILED: i32 = 10_002;

pub struct Confinement(Kind);

enum Kind {
    Sandbox(Box<Entry>),
    WithoutOtherPrograms([BpfProgram; 2]),
}

impl Confinement {
    /// A sandbox for `command`, whose program and variables are set. `private_home` is among what `grants` lets it write.
    pub fn new(
        command: &Command,
        grants: Grants,
        private_home: &Path,
        refused: &RefusedHosts,
    ) -> Result<Self, SandboxFault> {
        support()?;
        Self::prepare(command.as_std(), grants, private_home, refused).ok_or(SandboxFault::Setup)
    }

    fn prepare(
        command: &std::process::Command,
        grants: Grants,
        private_home: &Path,
        refused: &RefusedHosts,
    ) -> Option<Self> {
        let search_path = command
            .get_envs()
            .find(|(name, _)| *name == "PATH")
            .and_then(|(_, value)| value);
        let of_program = places::of_program(
            grants
                .runtime
                .as_deref()
                .unwrap_or(Path::new(command.get_program())),
            search_path,
        );
        let places = Places {
            read: [places::of_system(), of_program, grants.read].concat(),
            write: grants.write,
        };
        let signals = SignalGuard::of_this_kernel();
        let Rules { ruleset, held } = Rules::new(&places, signals).ok()?;

        let (to_supervisor, from_server) = socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC,
            None,
        )
        .ok()?;
        let network = Network::new(grants.network, refused.clone());
        Supervisor {
            places,
            network,
            _held: held,
        }
        .start(from_server)
        .ok()?;
        Some(Self(Kind::Sandbox(Box::new(Entry {
            ruleset: Some(ruleset),
            filters: Filters::new(signals),
            to_supervisor,
            private_home: CString::new(private_home.as_os_str().as_bytes()).ok()?,
        }))))
    }

    /// No sandbox, but the command can start no other program. It is for a package manager that must only download.
    pub fn without_other_programs() -> Result<Self, SandboxFault> {
        Ok(Self(Kind::WithoutOtherPrograms(
            filter::without_new_processes(),
        )))
    }

    /// Call it after the keeper has been put in, which must stay outside.
    pub fn apply(self, command: &mut Command) {
        let as_error = |fault| {
            io::Error::from_raw_os_error(if fault == SandboxFault::Proof {
                PROOF_FAILED
            } else {
                SETUP_FAILED
            })
        };
        match self.0 {
            Kind::Sandbox(mut entry) => {
                kernel::before_exec(command, move || entry.enter().map_err(as_error))
            }
            Kind::WithoutOtherPrograms(filters) => kernel::before_exec(command, move || {
                filters.iter().try_for_each(|filter| {
                    seccompiler::apply_filter(filter).map_err(|_| as_error(SandboxFault::Setup))
                })
            }),
        }
    }

    /// The sandbox's part in a command's failure to start, if it had one.
    pub fn fault_in(error: &io::Error) -> Option<SandboxFault> {
        match error.raw_os_error()? {
            SETUP_FAILED => Some(SandboxFault::Setup),
            PROOF_FAILED => Some(SandboxFault::Proof),
            _ => None,
        }
    }
}
