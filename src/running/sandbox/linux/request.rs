//! One system call that waits for the supervisor: reading what its caller gave, and answering it.

use std::ffi::{CStr, CString};
use std::fs::{self, File};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use libc::{c_int, c_long};
use rustix::fs::{Mode, OFlags};
use rustix::io::{Errno, Result};
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::kernel;

const MAX_PATH: usize = libc::PATH_MAX as usize;

pub struct Request {
    listener: Arc<OwnedFd>,
    call: libc::seccomp_notif,
}

pub enum Reply {
    /// The supervisor has made the call, with this result.
    Returned(i64),
    /// The kernel may make the call. This is safe only if nothing but its arguments' own values was judged.
    GoOn,
    /// The call returns a copy of this, which has these flags.
    Descriptor(OwnedFd, OFlags),
}

impl Request {
    pub fn receive(listener: &Arc<OwnedFd>) -> Result<Self> {
        Ok(Self {
            call: kernel::receive(listener.as_fd())?,
            listener: listener.clone(),
        })
    }

    pub fn number(&self) -> c_long {
        self.call.data.nr.into()
    }

    pub fn pointer(&self, argument: usize) -> u64 {
        self.call.data.args[argument]
    }

    pub fn integer(&self, argument: usize) -> c_int {
        self.call.data.args[argument] as c_int
    }

    /// Up to `length` bytes of the caller's memory.
    pub fn memory(&self, address: u64, length: usize) -> Result<Vec<u8>> {
        let memory = File::open(self.in_proc("mem")).map_err(|_| Errno::PERM)?;
        let mut bytes = vec![0; length];
        let read = memory
            .read_at(&mut bytes, address)
            .map_err(|_| Errno::FAULT)?;
        bytes.truncate(read);
        self.of_caller(bytes)
    }

    pub fn path(&self, argument: usize) -> Result<CString> {
        let bytes = self.memory(self.pointer(argument), MAX_PATH)?;
        Ok(CStr::from_bytes_until_nul(&bytes)
            .map_err(|_| Errno::NAMETOOLONG)?
            .to_owned())
    }

    /// A copy of one of the caller's descriptors, or its working directory for `AT_FDCWD`.
    pub fn descriptor(&self, number: c_int) -> Result<OwnedFd> {
        let copy = if number == libc::AT_FDCWD {
            rustix::fs::open(
                self.in_proc("cwd"),
                OFlags::PATH | OFlags::CLOEXEC,
                Mode::empty(),
            )?
        } else {
            // Before Linux 6.9, only a process has a pidfd, and its threads do not.
            let process = status_field(self.call.pid.cast_signed(), "Tgid")
                .and_then(Pid::from_raw)
                .ok_or(Errno::PERM)?;
            pidfd_getfd(
                pidfd_open(process, PidfdFlags::empty())?,
                number,
                PidfdGetfdFlags::empty(),
            )?
        };
        self.of_caller(copy)
    }

    /// A caller that has been killed hears no answer, which is no fault.
    pub fn answer(self, reply: Result<Reply>) {
        let (listener, id) = (self.listener.as_fd(), self.call.id);
        let (val, error, flags) = match reply {
            Ok(Reply::Returned(value)) => (value, 0, 0),
            Ok(Reply::GoOn) => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Ok(Reply::Descriptor(own, flags)) => {
                let addition = libc::seccomp_notif_addfd {
                    id,
                    flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
                    srcfd: own.as_raw_fd().cast_unsigned(),
                    newfd: 0,
                    newfd_flags: flags.bits(),
                };
                match kernel::add_descriptor(listener, addition) {
                    Ok(()) => return,
                    Err(error) => (0, -error.raw_os_error(), 0),
                }
            }
            Err(error) => (0, -error.raw_os_error(), 0),
        };
        let _ = kernel::respond(
            listener,
            libc::seccomp_notif_resp {
                id,
                val,
                error,
                flags,
            },
        );
    }

    fn in_proc(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.call.pid)
    }

    /// What was read by the caller's number is the caller's only if that still waits.
    fn of_caller<T>(&self, read: T) -> Result<T> {
        kernel::confirm_waiting(self.listener.as_fd(), self.call.id).map(|()| read)
    }
}

/// A number from the status of a process or a thread. The kernel escapes a line break in the name that comes first there.
pub fn status_field(thread: libc::pid_t, name: &str) -> Option<libc::pid_t> {
    let status = fs::read(format!("/proc/{thread}/status")).ok()?;
    let status = String::from_utf8_lossy(&status);
    status.lines().find_map(|line| {
        line.strip_prefix(name)?
            .strip_prefix(':')?
            .split_whitespace()
            .next()?
            .parse()
            .ok()
    })
}
