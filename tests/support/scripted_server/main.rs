//! An MCP server that misbehaves on request. Each argument is a behaviour, some with `=VALUE`.
//!
//! With `http` it prints its address and serves until its input closes; otherwise it speaks stdio.
//! `journal=FILE` records its processes, its environment and all that it receives, as JSON lines.

#[path = "../http.rs"]
mod http;
mod over_http;
mod over_stdio;
mod processes;
mod protocol;

use std::io::Write;
use std::time::Duration;

use serde_json::{Value, json};

/// In all of the server's own text, so that a test can show that none of it is printed.
const WORDS: &str = "SERVER-WORDS";

/// `more=FILE` names a file with one more behaviour, which can change without a change to the launch.
fn has(behaviour: &str) -> bool {
    let more = value("more").and_then(|path| std::fs::read_to_string(path).ok());
    std::env::args().chain(more).any(|word| word == behaviour)
}

fn value(behaviour: &str) -> Option<String> {
    std::env::args()
        .find_map(|word| Some(word.strip_prefix(behaviour)?.strip_prefix('=')?.to_owned()))
}

fn record(entry: &Value) {
    if let Some(path) = value("journal") {
        let mut journal = std::fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .unwrap();
        journal.write_all(format!("{entry}\n").as_bytes()).unwrap();
    }
}

fn sleep(milliseconds: u64) {
    std::thread::sleep(Duration::from_millis(milliseconds));
}

/// Long enough to be a hang, and short enough that a failed test leaves nothing for good.
fn hang() -> ! {
    sleep(120_000);
    std::process::exit(0)
}

fn main() {
    processes::set_up();
    // Windows has no signal by which to ask whether a process runs.
    let lock = value("journal")
        .filter(|_| cfg!(windows))
        .map(|journal| format!("{journal}.{}.lock", std::process::id()));
    let _held = lock.as_ref().map(|path| {
        std::fs::File::create(path)
            .and_then(|file| file.lock().map(|()| file))
            .unwrap()
    });
    if let Some(token) = value("echo-variable").and_then(|name| std::env::var(name).ok()) {
        eprintln!("my token is {token}");
    }
    let variables: serde_json::Map<_, _> = std::env::vars()
        .map(|(name, value)| (name, value.into()))
        .collect();
    record(
        &json!({ "pid": std::process::id(), "lock": lock, "env": variables, "cwd": std::env::current_dir().ok() }),
    );
    if has("linger") {
        hang();
    }
    if has("exit") {
        eprintln!("{WORDS}: cannot start");
        std::process::exit(3);
    }
    sleep(value("slow").map_or(0, |milliseconds| milliseconds.parse().unwrap()));
    if has("http") {
        over_http::serve()
    } else {
        over_stdio::serve()
    }
}
