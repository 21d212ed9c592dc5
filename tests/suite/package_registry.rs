//! One loopback server that is an OCI registry and a Git server, and a user who has a scripted npm and uv.

use std::process::Command;
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};

use crate::http::{self, Request};
use crate::machine::{Machine, Run};
use crate::servers::example;

pub struct PackageRegistry {
    pub origin: String,
    requests: Arc<Mutex<Vec<Asked>>>,
}

/// The target and the `Authorization` of a request.
type Asked = (String, Option<String>);

pub fn days_ago(days: i64) -> Timestamp {
    Timestamp::now() - SignedDuration::from_hours(24 * days)
}

pub fn digest() -> String {
    format!("sha256:{}", "ab12".repeat(16))
}

pub fn commit(digit: char) -> String {
    digit.to_string().repeat(40)
}

impl PackageRegistry {
    pub fn new() -> Self {
        Self::with(|_| false)
    }

    /// `special` answers the requests that it wants to, and says whether it did.
    pub fn with(special: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Self {
        let requests = Arc::new(Mutex::new(Vec::new()));
        let seen = requests.clone();
        let origin = http::serve(move |request| {
            let login = request.headers.get("authorization").cloned();
            seen.lock().unwrap().push((request.target.clone(), login));
            if !special(&request) {
                answer(&request);
            }
        });
        Self { origin, requests }
    }

    pub fn host(&self) -> &str {
        self.origin.trim_start_matches("http://")
    }

    pub fn requests(&self) -> Vec<Asked> {
        let mut requests = self.requests.lock().unwrap().clone();
        requests.sort();
        requests
    }

    /// `line` for a user who has no other programs than the scripted package managers, and those in `bin`.
    pub fn command(&self, machine: &Machine, line: &str) -> Command {
        let programs = machine.path("home/managers");
        if std::fs::create_dir_all(machine.path("home"))
            .and(std::fs::create_dir(&programs))
            .is_ok()
        {
            for name in ["npm", "uv"] {
                let program = programs
                    .join(name)
                    .with_extension(std::env::consts::EXE_EXTENSION);
                #[cfg(unix)]
                std::os::unix::fs::symlink(example("scripted-manager"), program).unwrap();
                #[cfg(windows)]
                std::fs::copy(example("scripted-manager"), program).unwrap();
            }
        }
        let mut command = machine.command(line);
        // Windows finds a program by its name only with this list.
        command.env("PATHEXT", ".EXE");
        command.env(
            "PATH",
            std::env::join_paths([programs, machine.path("bin")]).unwrap(),
        );
        command
    }

    pub fn run(&self, machine: &Machine, line: &str) -> Run {
        self.command(machine, line).output().unwrap().into()
    }
}

fn answer(request: &Request) {
    let target = request.target.as_str();
    if target.starts_with("/v2/") {
        request.respond(200, &[&format!("Docker-Content-Digest: {}", digest())], "");
    } else if target.ends_with("/info/refs?service=git-upload-pack") {
        request.respond(200, &[], &references());
    } else {
        request.respond(404, &[], "");
    }
}

fn references() -> String {
    let line = |text: String| format!("{:04x}{text}\n", text.len() + 5);
    let references = [
        ('1', "HEAD\0multi_ack symref=HEAD:refs/heads/main"),
        ('2', "refs/heads/both"),
        ('1', "refs/heads/main"),
        ('3', "refs/tags/both"),
        ('4', "refs/tags/v1"),
        ('5', "refs/tags/v1^{}"),
        ('6', "refs/tags/v1.2.0"),
        ('7', "refs/tags/1.10.0"),
        ('8', "refs/tags/v2.0.0"),
    ];
    let lines = references.map(|(digit, name)| line(format!("{} {name}", commit(digit))));
    format!(
        "{}0000{}0000",
        line("# service=git-upload-pack".into()),
        lines.concat()
    )
}
