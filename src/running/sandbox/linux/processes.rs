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
        // The sandbox shares no session with outsiders, and so no group. One member shows whose it is.
        (libc::SYS_kill, group) if group < 0 => {
            member_of(group.saturating_abs()).ok_or(Errno::SRCH)?
        }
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

/// A group can outlive its leader.
fn member_of(group: pid_t) -> Option<pid_t> {
    let all = std::fs::read_dir("/proc")
        .ok()?
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    let is_member = |process: &pid_t| status_field(*process, "NSpgid") == Some(group);
    [group].into_iter().chain(all).find(is_member)
}
