//! The keeper: a small process between mcpermit and a server, which adopts the server's orphans.
//!
//! A process group misses a descendant that calls `setsid`. Under a subreaper, every descendant
//! stays below the keeper whatever it does, and the keeper exits when the last one has, so its exit
//! confirms the closing. It is forked and not executed, so it needs no separate program.
//!
//! Everything here runs between `fork` and `exec`: system calls only, and no allocation.
#![expect(unsafe_code, reason = "no safe interface forks or adopts orphans")]

use std::io;
use std::mem::zeroed;
use std::os::fd::RawFd;
use std::ptr::{null, null_mut};

use libc::{c_int, pid_t};
use tokio::process::Command;

/// Makes `command` start under a keeper, which writes the server's status to `exit_notice` when the server itself exits.
pub fn interpose(command: &mut Command, exit_notice: RawFd) {
    let mcpermit_pid = std::process::id().cast_signed();
    // SAFETY: the closure makes only async-signal-safe calls, on values of its own stack.
    unsafe {
        command.pre_exec(move || {
            let (mut all_signals, mut previous_mask) = (zeroed(), zeroed());
            libc::sigfillset(&raw mut all_signals);
            libc::sigprocmask(
                libc::SIG_SETMASK,
                &raw const all_signals,
                &raw mut previous_mask,
            );
            libc::signal(libc::SIGCHLD, libc::SIG_DFL);
            // A session of its own also keeps the server away from the user's terminal.
            if libc::setsid() == -1 || libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) == -1 {
                return Err(io::Error::last_os_error());
            }
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    libc::sigprocmask(libc::SIG_SETMASK, &raw const previous_mask, null_mut());
                    Ok(())
                }
                server => keep(server, mcpermit_pid, exit_notice),
            }
        });
    }
}

/// A negative `process` is a group.
pub fn send_signal(process: pid_t, signal: c_int) {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(process, signal) };
}

/// The keeper's whole life: it reaps children until none is left.
fn keep(server: pid_t, mcpermit_pid: pid_t, exit_notice: RawFd) -> ! {
    // SAFETY: every pointer is to a live local or a literal, and this process uses no other
    // descriptor again.
    unsafe {
        // Only the notice stays open, as descriptor 0. A copy of the server's pipes would keep
        // their readers from seeing the end.
        libc::dup2(exit_notice, 0);
        if libc::syscall(libc::SYS_close_range, 1, u32::MAX, 0) == -1 {
            let limit = libc::sysconf(libc::_SC_OPEN_MAX).clamp(1024, 1 << 20) as c_int;
            for file in 1..limit {
                libc::close(file);
            }
        }
        libc::prctl(libc::PR_SET_NAME, c"mcpermit-keeper".as_ptr());
        libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGHUP);
        let mut wake_signals = zeroed();
        libc::sigemptyset(&raw mut wake_signals);
        libc::sigaddset(&raw mut wake_signals, libc::SIGCHLD);
        libc::sigaddset(&raw mut wake_signals, libc::SIGHUP);
        let kill_interval = libc::timespec {
            tv_sec: 0,
            tv_nsec: 20_000_000,
        };
        loop {
            let mut status: c_int = 0;
            match libc::waitpid(-1, &raw mut status, libc::WNOHANG | libc::__WALL) {
                // No child is left.
                -1 => libc::_exit(0),
                // Nothing has exited, and mcpermit is alive.
                0 if libc::getppid() == mcpermit_pid => {
                    _ = libc::sigtimedwait(&raw const wake_signals, null_mut(), null())
                }
                // mcpermit was killed, and nobody else will close this server.
                0 => {
                    kill_children();
                    libc::sigtimedwait(
                        &raw const wake_signals,
                        null_mut(),
                        &raw const kill_interval,
                    );
                }
                ended if ended == server => {
                    libc::write(0, (&raw const status).cast(), size_of::<c_int>());
                    libc::close(0);
                }
                _ => {}
            }
        }
    }
}

/// Kills the keeper's children. It then adopts theirs, and kills those in the next round.
fn kill_children() {
    let mut list = [0_u8; 4096];
    // SAFETY: the path is a literal, and the length is the buffer's.
    let length = unsafe {
        let file = libc::open(c"/proc/thread-self/children".as_ptr(), libc::O_RDONLY);
        let length = libc::read(file, list.as_mut_ptr().cast(), list.len());
        libc::close(file);
        length
    };
    // A kernel without that list leaves only our own process group, the target 0, which ends the keeper too.
    let Ok(length) = usize::try_from(length) else {
        return send_signal(0, libc::SIGKILL);
    };
    // Each number ends with a space, so one that the buffer cut short is passed over.
    for word in list[..length].split_inclusive(|byte| *byte == b' ') {
        if let Some(digits) = word.strip_suffix(b" ")
            && let Ok(digits) = str::from_utf8(digits)
            && let Ok(child) = digits.parse()
        {
            send_signal(child, libc::SIGKILL);
        }
    }
}
