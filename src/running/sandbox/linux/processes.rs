//! Calls that change or signal another process, which must be in the same sandbox.

use libc::pid_t;
use rustix::io::{Errno, Result};

use super::request::{Reply, Request, status_field};
use super::system_calls::{ON_PROCESS, SIGNALS};

/// The target is an argument's own value, which nothing can change while the call waits.
pub fn judge(request: &Request, keeper: pid_t) -> Result<Reply> {
    let target = match (request.number(), request.integer(0)) {
        (libc::SYS_setpriority, _) => request.integer(1),
        (libc::SYS_kill, -1) => return Err(Errno::PERM),
        // A group has its leader's number. The sandbox shares no session with outsiders, and so no group.
        (libc::SYS_kill, process_or_group) => process_or_group.saturating_abs(),
        (call, process) if ON_PROCESS.contains(&call) || SIGNALS.contains(&call) => process,
        _ => return Err(Errno::NOSYS),
    };

    // The keeper adopts every orphan, so each process of the sandbox stays below it.
    let mut above = status_field(target, "PPid").ok_or(Errno::SRCH)?;
    while above != keeper {
        above = status_field(above, "PPid").ok_or(Errno::PERM)?;
    }
    Ok(Reply::GoOn)
}
