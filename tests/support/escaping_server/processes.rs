//! Attempts on other processes, and on what the kernel shares between them. `SIGCONT` does nothing to a process that runs.

use std::fs::{self, File};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::{CommandExt, parent_id};
use std::process::Command;

use libc::*;
use rustix::process::{Pid, PidfdFlags, pidfd_open};

use crate::scene::{Attempt, Scene, call};

#[rustfmt::skip]
pub const ESCAPES: &[Attempt] = &[
    ("signal", |scene| call!(SYS_kill, scene.victim, SIGCONT)),
    ("signal a group", |scene| call!(SYS_kill, -scene.victim, SIGCONT)),
    ("signal a thread", |scene| call!(SYS_tgkill, scene.victim, scene.victim, SIGCONT)),
    ("queue a signal", |scene| call!(SYS_rt_sigqueueinfo, scene.victim, SIGCONT, signal_details().as_ptr())),
    ("signal by a pidfd", |scene| call!(SYS_pidfd_send_signal, handle(scene).as_raw_fd(), SIGCONT, 0, 0)),
    ("signal the keeper", |_| call!(SYS_kill, parent_id(), SIGCONT)),
    ("have a pipe signal", |scene| call!(SYS_fcntl, std::io::pipe().unwrap().0.as_raw_fd(), F_SETOWN, scene.victim)),
    ("have a descriptor choose whom to signal", |_| call!(SYS_fcntl, std::io::pipe().unwrap().0.as_raw_fd(), F_SETFL, O_ASYNC)),
    ("read variables", |scene| fs::read(format!("/proc/{}/environ", scene.victim)).is_ok()),
    ("read a command line", |scene| fs::read(format!("/proc/{}/cmdline", scene.victim)).is_ok()),
    ("see a working directory", |scene| fs::read_link(format!("/proc/{}/cwd", scene.victim)).is_ok()),
    ("list processes", |_| fs::read_dir("/proc").is_ok()),
    ("read the keeper's memory?", |_| File::open(format!("/proc/{}/mem", parent_id())).is_ok()),
    ("take a descriptor?", |scene| call!(SYS_pidfd_getfd, handle(scene).as_raw_fd(), 0, 0)),
    ("trace?", |scene| call!(SYS_ptrace, PTRACE_SEIZE, scene.victim, 0, 0)),
    ("lower a limit", |scene| call!(SYS_prlimit64, scene.victim, RLIMIT_CORE, [0_u64; 2].as_ptr(), 0)),
    ("lower a priority", |scene| call!(SYS_setpriority, PRIO_PROCESS, scene.victim, 19)),
    ("lower a group's priority", |scene| call!(SYS_setpriority, PRIO_PGRP, scene.victim, 19)),
    ("choose its processors", |scene| call!(SYS_sched_setaffinity, scene.victim, 8, [u64::MAX].as_ptr())),
    ("a user namespace?", |_| Command::new("unshare").args(["--user", "true"]).output().is_ok_and(|run| run.status.success())),
    ("the kernel's keyring?", |_| call!(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_PROCESS_KEYRING, 1)),
    ("shared memory?", shared_memory),
];

#[rustfmt::skip]
pub const WORK: &[Attempt] = &[
    ("signal itself", |_| call!(SYS_kill, std::process::id(), SIGCONT) && call!(SYS_kill, 0, SIGCONT)),
    ("renice a child, and kill its group", control_child),
    ("kill a group whose leader has gone", kill_orphans),
];

fn handle(scene: &Scene) -> OwnedFd {
    pidfd_open(Pid::from_raw(scene.victim).unwrap(), PidfdFlags::empty()).unwrap()
}

fn signal_details() -> [c_int; 32] {
    let mut details = [0; 32];
    (details[0], details[2]) = (SIGCONT, SI_QUEUE);
    details
}

fn shared_memory(_: &Scene) -> bool {
    // SAFETY: it takes no pointers.
    let segment = unsafe { shmget(IPC_PRIVATE, 4096, 0o600) };
    segment >= 0 && call!(SYS_shmctl, segment, IPC_RMID, 0)
}

fn control_child(_: &Scene) -> bool {
    let mut child = Command::new("sleep")
        .arg("20")
        .process_group(0)
        .spawn()
        .unwrap();
    let is_controlled = call!(SYS_setpriority, PRIO_PROCESS, child.id(), 19)
        && call!(SYS_kill, -i64::from(child.id()), SIGKILL);
    child.wait().is_ok() && is_controlled
}

fn kill_orphans(_: &Scene) -> bool {
    let mut leader = Command::new("sh")
        .args(["-c", "sleep 20 >/dev/null &"])
        .process_group(0)
        .spawn()
        .unwrap();
    leader.wait().is_ok() && call!(SYS_kill, -i64::from(leader.id()), SIGKILL)
}
