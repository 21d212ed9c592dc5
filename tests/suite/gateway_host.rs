//! A host in front of `serve`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use serde_json::{Value, json};

use crate::machine::{Machine, Run};
use crate::servers::Scripted;

#[derive(Clone, Copy, PartialEq)]
pub enum Era {
    Modern,
    Handshake,
}

pub struct Host {
    pub child: Child,
    lines: Receiver<String>,
    era: Era,
}

impl Host {
    pub fn connect(machine: &Machine, arguments: &str, era: Era) -> Self {
        Self::start(machine.command(&format!("serve {arguments}")), era)
    }

    pub fn start(mut serve: std::process::Command, era: Era) -> Self {
        let mut child = serve.stdin(Stdio::piped()).spawn().unwrap();
        let (sender, lines) = mpsc::channel();
        let stdout = BufReader::new(child.stdout.take().unwrap());
        std::thread::spawn(move || {
            stdout
                .lines()
                .try_for_each(|line| sender.send(line.unwrap()))
        });
        let mut host = Self { child, lines, era };
        let opening = match era {
            Era::Modern => host.ask("server/discover", json!({})),
            Era::Handshake => host.ask(
                "initialize",
                json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "older-host" } }),
            ),
        };
        let result = &opening["result"];
        assert_eq!(
            (&result["capabilities"], result.get("instructions")),
            (&json!({ "tools": {} }), None)
        );
        assert!(
            result["protocolVersion"] == "2025-06-18"
                || result["supportedVersions"] == json!(["2026-07-28"])
        );
        host
    }

    pub fn write(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    pub fn send(&mut self, id: Value, method: &str, mut params: Value) {
        if self.era == Era::Modern {
            params["_meta"]["io.modelcontextprotocol/protocolVersion"] = json!("2026-07-28");
            params["_meta"]["io.modelcontextprotocol/clientInfo"] =
                json!({ "name": "modern-host" });
        }
        self.write(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
    }

    pub fn next(&self) -> Value {
        let message: Value =
            serde_json::from_str(&self.lines.recv_timeout(Duration::from_secs(60)).unwrap())
                .unwrap();
        assert_eq!(message["jsonrpc"], "2.0");
        message
    }

    pub fn ask(&mut self, method: &str, params: Value) -> Value {
        self.send(json!("asked"), method, params);
        let answer = self.next();
        assert_eq!(answer["id"], "asked");
        answer
    }

    pub fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask(
            "tools/call",
            json!({ "name": name, "arguments": arguments }),
        )
    }

    /// A call that outlasts the test.
    pub fn start_slow_call(&mut self, id: impl Into<Value>) {
        let params = json!({ "name": "read", "arguments": { "sleep": 100_000 } });
        self.send(id.into(), "tools/call", params);
    }

    pub fn tools(&mut self) -> Vec<String> {
        let listed = self.ask("tools/list", json!({}));
        listed["result"]["tools"]
            .as_array()
            .unwrap()
            .iter()
            .map(|tool| tool["name"].as_str().unwrap().to_owned())
            .collect()
    }

    pub fn leave(self) -> Run {
        let run = Run::from(self.child.wait_with_output().unwrap());
        assert_eq!(self.lines.iter().collect::<Vec<_>>(), [""; 0]);
        run
    }
}

pub fn text(answer: &Value) -> &str {
    answer["result"]["content"][0]["text"]
        .as_str()
        .unwrap_or_else(|| panic!("{answer}"))
}

pub fn serving(behaviours: &str, era: Era) -> (Host, Scripted, Machine) {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", behaviours);
    machine.approve(&server.descriptor);
    (Host::connect(&machine, "s", era), server, machine)
}

#[track_caller]
pub fn error(answer: &Value) -> &str {
    answer["error"]["message"]
        .as_str()
        .unwrap_or_else(|| panic!("{answer}"))
}
