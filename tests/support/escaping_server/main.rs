//! A server that tries ways out of a sandbox, against the files, listeners and process that a test has made.
//!
//! Its tool `escape` tries each way out, and its tool `work` does what a sandbox must allow. Both answer with what succeeded.
#![expect(
    unsafe_code,
    reason = "it makes the system calls that a safe interface hides"
)]
#![cfg_attr(not(target_os = "linux"), allow(unfulfilled_lint_expectations))]

#[cfg(target_os = "linux")]
mod files;
#[cfg(target_os = "linux")]
mod network;
#[cfg(target_os = "linux")]
mod processes;
#[cfg(target_os = "linux")]
mod scene;

#[cfg(target_os = "linux")]
fn main() {
    use serde_json::{Value, json};

    for line in std::io::stdin().lines() {
        let request: Value = serde_json::from_str(&line.unwrap()).unwrap();
        let tool = |name| json!({ "name": name, "inputSchema": { "type": "object" } });
        let mut response = match request["method"].as_str().unwrap() {
            _ if request["id"].is_null() => continue,
            "initialize" => {
                json!({ "result": { "protocolVersion": "2025-11-25", "capabilities": { "tools": {} }, "serverInfo": { "name": "escaping", "version": "1" } } })
            }
            "tools/list" => json!({ "result": { "tools": [tool("escape"), tool("work")] } }),
            "tools/call" => {
                let scene: scene::Scene =
                    serde_json::from_value(request["params"]["arguments"].clone()).unwrap();
                let attempts = match request["params"]["name"].as_str() {
                    Some("escape") => [files::ESCAPES, network::ESCAPES, processes::ESCAPES],
                    _ => [files::WORK, network::WORK, processes::WORK],
                };
                let outcomes: serde_json::Map<_, _> = attempts
                    .concat()
                    .iter()
                    .map(|(name, attempt)| (name.to_string(), attempt(&scene).into()))
                    .collect();
                json!({ "result": { "content": [], "structuredContent": outcomes } })
            }
            _ => json!({ "error": { "code": -32601, "message": "unknown" } }),
        };
        (response["jsonrpc"], response["id"]) = (json!("2.0"), request["id"].clone());
        println!("{response}");
    }
}

#[cfg(not(target_os = "linux"))]
fn main() {}
