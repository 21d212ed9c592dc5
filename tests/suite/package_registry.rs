//! One loopback server that is an npm registry, a Python index, an OCI registry and a Git server.

use std::process::Command;
use std::sync::{Arc, Mutex};

use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};

use crate::http::{self, Request};
use crate::sandbox::{Run, Sandbox};

/// Every package has these: the version, its age in days, and whether it is deprecated or yanked.
const RELEASES: [(&str, i64, bool); 6] = [
    ("1.0.0", 400, false),
    ("1.2.0", 300, false),
    ("2.0.0", 100, false),
    ("2.1.0", 50, true),
    ("3.0.0-rc.1", 40, false),
    ("2.2.0", 2, false),
];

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

    /// `line` for a user whose variables name this registry.
    pub fn command(&self, sandbox: &Sandbox, line: &str) -> Command {
        let mut command = sandbox.command(line);
        command
            .env("npm_config_registry", format!("{}/npm", self.origin))
            .env("UV_DEFAULT_INDEX", format!("{}/simple", self.origin));
        command
    }

    pub fn run(&self, sandbox: &Sandbox, line: &str) -> Run {
        self.command(sandbox, line).output().unwrap().into()
    }
}

fn answer(request: &Request) {
    let target = request.target.as_str();
    if target.starts_with("/npm/") {
        request.respond(200, &[], &packument().to_string());
    } else if target.starts_with("/simple/") {
        request.respond(
            200,
            &["Content-Type: application/vnd.pypi.simple.v1+json"],
            &project().to_string(),
        );
    } else if target.starts_with("/v2/") {
        request.respond(200, &[&format!("Docker-Content-Digest: {}", digest())], "");
    } else if target.ends_with("/info/refs?service=git-upload-pack") {
        request.respond(200, &[], &references());
    } else {
        request.respond(404, &[], "");
    }
}

pub fn packument() -> Value {
    let (mut versions, mut times) = (Map::new(), Map::new());
    for (version, age, is_deprecated) in RELEASES {
        versions.insert(
            version.into(),
            json!({ "deprecated": if is_deprecated { "old" } else { "" } }),
        );
        times.insert(version.into(), days_ago(age).to_string().into());
    }
    json!({ "versions": versions, "time": times, "dist-tags": { "latest": "2.2.0", "next": "3.0.0-rc.1" } })
}

fn project() -> Value {
    let files = RELEASES.map(|(version, age, is_yanked)| {
        json!({
            "filename": format!("a-b-{}.tar.gz", version.replace("-rc.", "rc")),
            "upload-time": days_ago(age).to_string(),
            "yanked": is_yanked,
        })
    });
    json!({ "files": files })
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
    ];
    let lines = references.map(|(digit, name)| line(format!("{} {name}", commit(digit))));
    format!(
        "{}0000{}0000",
        line("# service=git-upload-pack".into()),
        lines.concat()
    )
}
