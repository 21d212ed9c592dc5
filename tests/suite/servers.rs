//! Starting the scripted server, and reading its journal.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::machine::{MCPERMIT, Machine, remote};

pub const SERVER_WORDS: &str = "SERVER-WORDS";

pub fn example(name: &str) -> PathBuf {
    let path = Path::new(MCPERMIT)
        .with_file_name("examples")
        .join(name)
        .with_extension(std::env::consts::EXE_EXTENSION);
    assert!(
        path.exists(),
        "build the test programs first: cargo build --examples"
    );
    dunce::canonicalize(path).unwrap()
}

/// A scripted server: a descriptor that starts it, or a running HTTP one that a descriptor calls.
pub struct Scripted {
    pub descriptor: Value,
    journal: PathBuf,
    listener: Option<Child>,
}

impl Scripted {
    pub fn new(machine: &Machine, id: &str, behaviours: &str) -> Self {
        let journal = machine.path(&format!("{id}.journal"));
        let args: Vec<String> = behaviours
            .split_whitespace()
            .map(str::to_owned)
            .chain([format!("journal={}", journal.display())])
            .collect();
        let program = example("scripted-server");
        if !behaviours.starts_with("http") {
            let descriptor = json!({ "Id": id, "Transport": "stdio", "Command": program, "Args": args, "Tools": ["read", "page.get"] });
            return Self {
                descriptor,
                journal,
                listener: None,
            };
        }
        let mut child = machine
            .program(program)
            .args(args)
            .stdin(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let url = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .unwrap()
            .unwrap();
        Self {
            descriptor: remote(id, &url),
            journal,
            listener: Some(child),
        }
    }

    pub fn url(&self) -> &str {
        self.descriptor["Url"].as_str().unwrap()
    }

    /// The journal's entries that have `key`.
    pub fn entries(&self, key: &str) -> Vec<Value> {
        let text = std::fs::read_to_string(&self.journal).unwrap_or_default();
        text.lines()
            .filter_map(|line| serde_json::from_str::<Value>(line).ok())
            .filter(|entry| entry.get(key).is_some())
            .collect()
    }

    pub fn received(&self, method: &str) -> Vec<Value> {
        self.entries("message")
            .into_iter()
            .filter(|entry| entry["message"]["method"] == method)
            .collect()
    }

    /// The processes that mcpermit started and that still run.
    pub fn survivors(&self) -> Vec<i64> {
        let started = self
            .entries("pid")
            .into_iter()
            .filter(|_| self.listener.is_none());
        started
            .filter(is_running)
            .filter_map(|entry| entry["pid"].as_i64())
            .collect()
    }
}

impl Drop for Scripted {
    fn drop(&mut self) {
        if let Some(child) = &mut self.listener {
            let _ = (child.kill(), child.wait());
        }
    }
}

#[cfg(unix)]
fn is_running(entry: &Value) -> bool {
    let pid = entry["pid"].as_i64().unwrap();
    let is_zombie = std::fs::read_to_string(format!("/proc/{pid}/stat"))
        .is_ok_and(|stat| stat.contains(") Z "));
    signal(pid, 0) && !is_zombie
}

/// Each process holds a lock on a file of its own.
#[cfg(windows)]
fn is_running(entry: &Value) -> bool {
    std::fs::File::open(entry["lock"].as_str().unwrap())
        .unwrap()
        .try_lock()
        .is_err()
}

#[cfg(unix)]
#[expect(unsafe_code, reason = "the standard library sends only SIGKILL")]
pub fn signal(pid: impl Into<i64>, signal: i32) -> bool {
    // SAFETY: `kill` takes no pointers.
    unsafe { libc::kill(pid.into().try_into().unwrap(), signal) == 0 }
}

#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !condition() {
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(10));
    }
}
