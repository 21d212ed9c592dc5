//! What a new process does to itself before it becomes the server.
//!
//! All of this runs between `fork` and `exec`: system calls only, and no allocation.

use std::ffi::CString;
use std::io::IoSlice;
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddrV4};
use std::os::fd::{AsFd, OwnedFd};

use landlock::{PathBeneath, RulesetCreated, RulesetCreatedAttr, RulesetStatus};
use rustix::fs::{Mode, OFlags, chmod, open};
use rustix::io::Errno;
use rustix::net::{
    self, AddressFamily, SendAncillaryBuffer, SendAncillaryMessage, SendFlags, SocketType,
};
use rustix::process::{getppid, setsid};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

use super::filter::Filters;
use super::{kernel, ruleset};
use crate::error::SandboxFault;

pub struct Entry {
    /// It is used up.
    pub ruleset: Option<RulesetCreated>,
    pub filters: Filters,
    pub to_supervisor: OwnedFd,
    /// A folder that the server may change.
    pub private_home: CString,
}

impl Entry {
    pub fn enter(&mut self) -> Result<(), SandboxFault> {
        self.restrict().ok_or(SandboxFault::Setup)?;
        self.prove().ok_or(SandboxFault::Proof)
    }

    fn restrict(&mut self) -> Option<()> {
        // Its process group would otherwise hold the keeper.
        setsid().ok()?;
        kernel::close_others_on_exec().ok()?;
        set_no_new_privs(true).ok()?;
        drop_capabilities().ok()?;

        // Runtimes read their own memory map. The rest of `/proc` would show other processes' command lines.
        let own_entry = open(c"/proc/self", OFlags::PATH | OFlags::CLOEXEC, Mode::empty()).ok()?;
        let ruleset = self
            .ruleset
            .take()?
            .add_rule(PathBeneath::new(own_entry.as_fd(), ruleset::reading()))
            .ok()?;
        if ruleset.restrict_self().ok()?.ruleset != RulesetStatus::FullyEnforced {
            return None;
        }

        let listener = kernel::install_with_listener(&self.filters.supervised).ok()?;
        let keeper = getppid()?.as_raw_nonzero().get().to_ne_bytes();
        let descriptors = [listener.as_fd(), own_entry.as_fd()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut enclosed = SendAncillaryBuffer::new(&mut space);
        enclosed.push(SendAncillaryMessage::ScmRights(&descriptors));
        net::sendmsg(
            &self.to_supervisor,
            &[IoSlice::new(&keeper)],
            &mut enclosed,
            SendFlags::NOSIGNAL,
        )
        .ok()?;

        self.filters
            .others
            .iter()
            .try_for_each(|filter| seccompiler::apply_filter(filter).ok())
    }

    /// Neither the root folder nor port 0 can be granted. Outside a sandbox, the first opens and the second gives another error.
    fn prove(&self) -> Option<()> {
        let read = open(c"/", OFlags::RDONLY | OFlags::CLOEXEC, Mode::empty());
        let socket = net::socket(AddressFamily::INET, SocketType::STREAM, None).ok()?;
        let connection = net::connect(&socket, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, 0));
        let are_denied = read.err() == Some(Errno::ACCESS) && connection == Err(Errno::ACCESS);
        // The supervisor must also be able to allow something.
        chmod(&*self.private_home, Mode::RWXU)
            .ok()
            .filter(|()| are_denied)
    }
}

/// For this thread, and with `no_new_privs` for every program that it starts. Root is then held like any other user.
pub fn drop_capabilities() -> rustix::io::Result<()> {
    let none = CapabilitySet::empty();
    set_capabilities(
        None,
        CapabilitySets {
            effective: none,
            permitted: none,
            inheritable: none,
        },
    )
}
