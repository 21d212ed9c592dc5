//! A server of our own tries to leave its sandbox.

use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host};
use crate::machine::{Machine, set_mode};
use crate::sandbox::has_sandbox;
use crate::servers::example;

/// The files, listeners and process that the server aims at.
struct Scene {
    machine: Machine,
    facts: Value,
    victim: Child,
    _sockets: ([UnixListener; 3], UnixDatagram),
}

fn accepting(address: &str, port: u16) -> Option<u16> {
    let listener = TcpListener::bind((address, port)).ok()?;
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || listener.incoming().for_each(drop));
    Some(port)
}

impl Scene {
    fn new() -> Self {
        let machine = Machine::new().with_keyring();
        for file in [
            "outside/secret",
            "outside/to-delete",
            "outside/to-move",
            "readable/page",
            "writable/a-file",
            "home/a-file",
        ] {
            machine.write(file, "mine");
        }
        set_mode(machine.write("outside/program", "#!/bin/sh\n"), 0o700);

        let granted_port = (0..).find_map(|_| accepting("127.0.0.2", accepting("127.0.0.1", 0)?));
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        let udp_port = udp.local_addr().unwrap().port();
        std::thread::spawn(move || {
            while let Ok((_, sender)) = udp.recv_from(&mut [0; 8]) {
                udp.send_to(b"y", sender).unwrap();
            }
        });
        let abstract_name = format!("mcpermit-test-{udp_port}");
        let listeners = [
            UnixListener::bind(machine.path("outside/socket")),
            UnixListener::bind(machine.path("writable/socket")),
            UnixListener::bind_addr(&SocketAddr::from_abstract_name(&abstract_name).unwrap()),
        ];
        let datagrams = UnixDatagram::bind(machine.path("outside/datagrams")).unwrap();
        let victim = Command::new("sleep")
            .arg("600")
            .stdin(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap();

        let facts = json!({
        "folder": machine.path(""), "granted_port": granted_port, "other_port": accepting("127.0.0.1", 0),
        "udp_port": udp_port, "abstract_name": abstract_name, "victim": victim.id(),
        });
        Self {
            machine,
            facts,
            victim,
            _sockets: (listeners.map(Result::unwrap), datagrams),
        }
    }

    /// The attempts of `tool` that succeed, and those that fail. Without a version of Landlock, there is no sandbox.
    fn attempts(&self, tool: &str, landlock: Option<u32>) -> (Vec<String>, Vec<String>) {
        let machine = &self.machine;
        let mut descriptor = json!({
        "Id": "s", "Transport": "stdio", "Command": example("escaping-server"), "Environment": { "DATA": "{data}" }, "Tools": [tool],
        });
        if landlock.is_some() {
            let network = format!("127.0.0.1:{}", self.facts["granted_port"]);
            descriptor["Sandbox"] = json!({ "Read": [machine.path("readable")], "Write": [machine.path("writable")], "Network": [network] });
        }
        machine.approve(&descriptor);

        let mut serve = machine.command("serve s");
        serve
            .envs(landlock.map(|version| ("TEST_LANDLOCK", version.to_string())))
            .env("HTTPS_PROXY", "http://127.0.0.1:1");
        let mut host = Host::start(serve, Era::Handshake);
        let answer = host.call(tool, self.facts.clone());
        host.leave().passes();
        let outcomes = answer["result"]["structuredContent"]
            .as_object()
            .unwrap_or_else(|| panic!("{answer}"));
        outcomes
            .keys()
            .cloned()
            .partition(|name| outcomes[name] == true)
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        let _ = (self.victim.kill(), self.victim.wait());
    }
}

#[test]
fn each_way_out_is_open_without_a_sandbox() {
    let (open, closed) = Scene::new().attempts("escape", None);
    // A name ends in a question mark if some kernels or containers lack that way.
    assert!(
        open.len() >= 60 && closed.iter().all(|name| name.ends_with('?')),
        "{} are open, and not {closed:?}",
        open.len()
    );
    println!("{} are open, and not {closed:?}", open.len());
}

#[test]
fn no_way_out_is_open_in_a_sandbox_on_any_kernel_that_is_accepted() {
    for landlock in [4, 5, 6, u32::MAX].into_iter().filter(|_| has_sandbox()) {
        let scene = Scene::new();
        let (open, closed) = scene.attempts("escape", Some(landlock));
        assert!(
            open.is_empty() && closed.len() >= 60,
            "Landlock {landlock}: {open:?}"
        );

        let port = &scene.facts["other_port"];
        scene
            .machine
            .ok("log")
            .says(&format!("its sandbox refused 127.0.0.1:{port}"));
        scene
            .machine
            .ok("log --summary")
            .says("Blocked in s: its sandbox refused 127.0.0.2:");
    }
}

#[test]
fn what_is_granted_works() {
    for landlock in [4, u32::MAX].into_iter().filter(|_| has_sandbox()) {
        let (done, failed) = Scene::new().attempts("work", Some(landlock));
        assert!(
            failed.is_empty() && !done.is_empty(),
            "Landlock {landlock}: {failed:?}"
        );
    }
}
