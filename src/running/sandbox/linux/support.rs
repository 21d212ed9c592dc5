//! Whether this kernel can enforce the whole sandbox.

use std::os::fd::AsRawFd;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use rustix::process::{PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};
use seccompiler::sock_filter;

use super::kernel;
use crate::error::SandboxFault;

/// Linux 6.7. It is the first with rules for TCP, and has every seccomp feature that the supervisor needs.
const OLDEST_LANDLOCK: u32 = 4;
/// Linux 6.12, from which Landlock keeps signals inside the sandbox.
const LANDLOCK_WITH_SCOPES: u32 = 6;

/// Only a test lowers it.
static NEWEST_LANDLOCK: AtomicU32 = AtomicU32::new(u32::MAX);

/// What keeps a server from signalling other processes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SignalGuard {
    Landlock,
    Supervisor,
}

impl SignalGuard {
    pub fn of_this_kernel() -> Self {
        if landlock_version() >= LANDLOCK_WITH_SCOPES {
            Self::Landlock
        } else {
            Self::Supervisor
        }
    }
}

/// From now on, nothing is used that came after this version.
#[cfg(feature = "test-seams")]
pub fn pretend_landlock_version(version: u32) {
    NEWEST_LANDLOCK.store(version, Ordering::Relaxed);
}

fn landlock_version() -> u32 {
    kernel::landlock_version().min(NEWEST_LANDLOCK.load(Ordering::Relaxed))
}

pub fn support() -> Result<(), SandboxFault> {
    static FOUND: OnceLock<Result<(), SandboxFault>> = OnceLock::new();
    *FOUND.get_or_init(|| match landlock_version() {
        0 => Err(SandboxFault::NoLandlock),
        old if old < OLDEST_LANDLOCK => Err(SandboxFault::OldLandlock(old)),
        _ if may_look_into_children() && can_listen_to_calls() => Ok(()),
        _ => Err(SandboxFault::NoSupervision),
    })
}

/// `/proc` must number processes as this one does, and Yama must let a parent read its descendants.
fn may_look_into_children() -> bool {
    let is_own_proc = std::fs::read_link("/proc/self")
        .is_ok_and(|own| own.as_os_str() == std::process::id().to_string().as_str());
    let yama = std::fs::read_to_string("/proc/sys/kernel/yama/ptrace_scope").unwrap_or_default();
    is_own_proc && matches!(yama.trim(), "" | "0" | "1")
}

/// A container can forbid these calls, and an outer sandbox can hold the only listener. A filter stays with the thread
/// that installs it, so a short-lived thread finds out.
fn can_listen_to_calls() -> bool {
    let trial = || {
        let allow_all = sock_filter {
            code: (libc::BPF_RET | libc::BPF_K) as u16,
            jt: 0,
            jf: 0,
            k: libc::SECCOMP_RET_ALLOW,
        };
        rustix::thread::set_no_new_privs(true).ok()?;
        let listener = kernel::install_with_listener(&vec![allow_all]).ok()?;
        let own = pidfd_open(getpid(), PidfdFlags::empty()).ok()?;
        pidfd_getfd(own, listener.as_raw_fd(), PidfdGetfdFlags::empty())
            .ok()
            .map(drop)
    };
    std::thread::Builder::new()
        .spawn(trial)
        .is_ok_and(|thread| matches!(thread.join(), Ok(Some(()))))
}
