//! On Linux, a process tree is everything below its keeper.

use std::collections::HashMap;
use std::os::fd::AsRawFd;
use std::{fs, io};

use libc::pid_t;
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};

use super::closing::{Closing, StopSignal};
use super::keeper;
use super::pipes::Pipes;
use crate::running::sandbox::Confinement;

/// A server's process and its descendants.
pub struct ProcessTree {
    keeper: Child,
}

/// Tells when the server itself exits, whatever its children do.
pub struct ExitNotice(pipe::Receiver);

impl ExitNotice {
    /// Whether it exited with the status 0.
    pub async fn wait(mut self) -> bool {
        self.0.read_i32().await.is_ok_and(|status| status == 0)
    }
}

impl ProcessTree {
    pub fn spawn(
        mut command: Command,
        confinement: Option<Confinement>,
    ) -> io::Result<(Self, Pipes, ExitNotice)> {
        let (notifier, notice) = pipe::pipe()?;
        keeper::interpose(&mut command, notifier.as_raw_fd());
        if let Some(confinement) = confinement {
            confinement.apply(&mut command);
        }
        let mut tree = Self {
            keeper: command.spawn()?,
        };
        let pipes = Pipes::take(
            &mut tree.keeper.stdin,
            &mut tree.keeper.stdout,
            tree.keeper.stderr.take(),
        )?;
        Ok((tree, pipes, ExitNotice(notice)))
    }

    /// Waits for the first process, and says whether it exited with the status 0.
    pub(super) async fn succeeded(&mut self, exit: ExitNotice) -> bool {
        exit.wait().await
    }

    fn keeper_id(&self) -> Option<pid_t> {
        self.keeper.id().map(u32::cast_signed)
    }

    pub(super) async fn wait(&mut self) -> Closing {
        let group = self.keeper_id();
        if self
            .keeper
            .wait()
            .await
            .is_ok_and(|status| status.success())
        {
            return Closing::Confirmed;
        }
        // Something killed the keeper, so only its process group can still be reached.
        if let Some(group) = group {
            keeper::send_signal(-group, libc::SIGKILL);
        }
        Closing::Unconfirmed
    }

    pub(super) fn signal(&mut self, signal: StopSignal) {
        let Some(root) = self.keeper_id() else { return };
        let signal = match signal {
            StopSignal::Terminate => libc::SIGTERM,
            StopSignal::Kill => libc::SIGKILL,
        };
        match descendants(root) {
            Some(processes) => {
                for process in processes {
                    keeper::send_signal(process, signal);
                }
            }
            None => keeper::send_signal(-root, signal),
        }
    }
}

impl Drop for ProcessTree {
    fn drop(&mut self) {
        self.signal(StopSignal::Kill);
    }
}

/// `None` where `/proc` is missing, or belongs to another namespace and would name other processes.
fn descendants(root: pid_t) -> Option<Vec<pid_t>> {
    let own_id = fs::read_link("/proc/self").ok()?;
    if own_id.as_os_str() != std::process::id().to_string().as_str() {
        return None;
    }
    let mut children: HashMap<pid_t, Vec<pid_t>> = HashMap::new();
    for entry in fs::read_dir("/proc").ok()?.flatten() {
        if let Some(name) = entry.file_name().to_str()
            && let Ok(process) = name.parse()
            && let Some(parent) = parent_of(process)
        {
            children.entry(parent).or_default().push(process);
        }
    }
    let mut found = children.remove(&root).unwrap_or_default();
    let mut visited = 0;
    while let Some(parent) = found.get(visited) {
        found.extend(children.remove(parent).unwrap_or_default());
        visited += 1;
    }
    Some(found)
}

fn parent_of(process: pid_t) -> Option<pid_t> {
    let stat = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The format is `pid (name) state ppid ...`, and the name may itself hold brackets.
    let fields = stat.rsplit(|byte| *byte == b')').next()?;
    str::from_utf8(fields)
        .ok()?
        .split_ascii_whitespace()
        .nth(1)?
        .parse()
        .ok()
}
