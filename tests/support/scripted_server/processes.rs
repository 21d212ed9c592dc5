//! Ways to be hard to close.
#![cfg_attr(
    unix,
    expect(unsafe_code, reason = "signals and sessions have no safe interface")
)]
#![expect(
    clippy::zombie_processes,
    reason = "leaving processes behind is the point"
)]

use std::process::Command;

use crate::{has, value};

pub fn set_up() {
    // SAFETY: none of these calls takes a pointer.
    #[cfg(unix)]
    unsafe {
        if has("ignore-term") {
            libc::signal(libc::SIGTERM, libc::SIG_IGN);
        }
        if has("setsid") {
            libc::setsid();
        }
        if has("kill-keeper") {
            libc::kill(libc::getppid(), libc::SIGKILL);
        }
    }
    // Each holds the server's pipes, ignores SIGTERM, and carries no variable to be recognised by.
    let again = |behaviours: &[&str]| {
        let mut command = Command::new(std::env::current_exe().unwrap());
        command
            .args(behaviours)
            .args(value("journal").map(|path| format!("journal={path}")))
            .env_clear()
            .envs(std::env::vars().filter(|(name, _)| cfg!(windows) && name.starts_with("WINE")));
        command
    };
    if has("children") {
        again(&["linger", "ignore-term"]).spawn().unwrap();
        let mut daemon = again(&["daemonise"]);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut daemon, 0);
        daemon.status().unwrap();
        let path = value("journal").unwrap();
        while std::fs::read_to_string(&path).map_or(0, |text| text.matches("\"pid\"").count()) < 2 {
            crate::sleep(5);
        }
    }
    if has("daemonise") {
        again(&["linger", "ignore-term", "setsid"]).spawn().unwrap();
        std::process::exit(0);
    }
}
