//! The system calls of the sandbox that no library wraps safely.
#![expect(
    unsafe_code,
    reason = "seccomp's notifications and code between fork and exec have no safe interface"
)]

use std::io;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};

use libc::{c_long, seccomp_notif, seccomp_notif_addfd, seccomp_notif_resp};
use rustix::io::{Errno, Result};
use seccompiler::BpfProgram;
use tokio::process::Command;

fn checked(returned: c_long) -> Result<c_long> {
    match returned {
        -1 => Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)),
        value => Ok(value),
    }
}

/// The version of Landlock's interface. It is 0 for a kernel without Landlock.
pub fn landlock_version() -> u32 {
    const ASK_FOR_VERSION: c_long = 1;
    // SAFETY: with this flag, the call reads no memory.
    let version = unsafe {
        libc::syscall(
            libc::SYS_landlock_create_ruleset,
            0 as c_long,
            0 as c_long,
            ASK_FOR_VERSION,
        )
    };
    version.try_into().unwrap_or(0)
}

/// Has `command` call `step` in the new process, just before its program starts.
///
/// Another thread may have held a lock at the fork, so `step` makes system calls only, and allocates nothing.
pub fn before_exec(
    command: &mut Command,
    step: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) {
    // SAFETY: both callers are in `confinement.rs`, and keep to the rule above.
    unsafe { command.pre_exec(step) };
}

/// Whatever mcpermit inherited from its host, the program starts with its three standard streams only.
pub fn close_others_on_exec() -> Result<()> {
    // SAFETY: the call takes no pointers, and closes nothing before the exec.
    checked(unsafe {
        libc::syscall(
            libc::SYS_close_range,
            3,
            u32::MAX,
            libc::CLOSE_RANGE_CLOEXEC,
        )
    })
    .map(drop)
}

/// Puts this thread under `filter`, and returns the descriptor on which its notifications arrive.
pub fn install_with_listener(filter: &BpfProgram) -> Result<OwnedFd> {
    let program = libc::sock_fprog {
        len: filter.len().try_into().map_err(|_| Errno::TOOBIG)?,
        filter: filter.as_ptr().cast_mut().cast(),
    };
    // Without the second flag, any signal could restart a call that the supervisor is making. With it, only one that
    // meets the answer can, on an older kernel. The call is then judged again.
    let flags =
        libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    // SAFETY: `program` points to that many instructions in the kernel's layout, and the result is a new descriptor.
    unsafe {
        let listener = checked(libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            flags,
            &raw const program,
        ))?;
        Ok(OwnedFd::from_raw_fd(listener as i32))
    }
}

/// The next call that waits for an answer.
pub fn receive(listener: BorrowedFd<'_>) -> Result<seccomp_notif> {
    // SAFETY: the structure is plain numbers, the kernel wants it zeroed, and the request's number holds its size.
    unsafe {
        let mut call: seccomp_notif = std::mem::zeroed();
        checked(
            libc::ioctl(
                listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_RECV,
                &raw mut call,
            )
            .into(),
        )?;
        Ok(call)
    }
}

/// Fails once the call `id` no longer waits, so that its thread's number may be another's.
pub fn confirm_waiting(listener: BorrowedFd<'_>, id: u64) -> Result<()> {
    // SAFETY: the request reads one `u64`.
    checked(
        unsafe {
            libc::ioctl(
                listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_ID_VALID,
                &raw const id,
            )
        }
        .into(),
    )
    .map(drop)
}

pub fn respond(listener: BorrowedFd<'_>, response: seccomp_notif_resp) -> Result<()> {
    // SAFETY: the request reads one such structure.
    checked(
        unsafe {
            libc::ioctl(
                listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_SEND,
                &raw const response,
            )
        }
        .into(),
    )
    .map(drop)
}

/// Gives the caller a copy of a descriptor.
pub fn add_descriptor(listener: BorrowedFd<'_>, addition: seccomp_notif_addfd) -> Result<()> {
    // SAFETY: the request reads one such structure.
    checked(
        unsafe {
            libc::ioctl(
                listener.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_ADDFD,
                &raw const addition,
            )
        }
        .into(),
    )
    .map(drop)
}
