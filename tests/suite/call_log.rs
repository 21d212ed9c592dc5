//! The gateway's record, and `log`.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host, serving, text};
use crate::machine::{Machine, classic_token, token_body};

const FILE: &str = "root/log/calls.jsonl";

fn column(machine: &Machine, arguments: &str, key: &str) -> Vec<Value> {
    let log = machine.ok(&format!("log --format json {arguments}")).json();
    log["calls"]
        .as_array()
        .unwrap()
        .iter()
        .map(|call| call[key].clone())
        .collect()
}

#[test]
fn every_call_is_recorded_without_its_arguments_or_result() {
    let (mut host, _server, machine) = serving("", Era::Handshake);
    host.call("read", json!({ "note": "ARGUMENT", "sleep": 20 }));
    host.call("read", json!({ "then": "fail" }));
    host.call("read", json!({ "then": "report" }));
    for name in ["write", "say ARGUMENT", &classic_token()] {
        host.call(name, json!({}));
    }
    host.start_slow_call(1);
    host.write(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1,"reason":"ARGUMENT"}}"#);
    host.leave().passes();
    Host::connect(&machine, "s", Era::Modern).call("read", json!({}));

    assert_eq!(
        column(&machine, "", "outcome"),
        [
            "ok",
            "error",
            "error",
            "refused",
            "refused",
            "refused",
            "cancelled",
            "ok"
        ]
    );
    assert_eq!(
        column(&machine, "S --since 1h", "host")[6..],
        ["older-host", "modern-host"]
    );
    assert!(column(&machine, "", "milliseconds")[0].as_u64() >= Some(20));
    assert_eq!(column(&machine, "--since 2999-01-01", "tool"), [""; 0]);
    let written = machine.read(FILE);
    assert!(
        !written.contains("ARGUMENT")
            && !written.contains("it failed")
            && !written.contains(&token_body())
    );
    #[cfg(unix)]
    assert_eq!(
        [FILE, "root/log"].map(|path| crate::machine::mode(machine.path(path))),
        [0o600, 0o700]
    );

    let summary = machine.ok("log --summary --format json").json();
    let read = summary["tools"]
        .as_array()
        .unwrap()
        .iter()
        .find(|count| count["tool"] == "read")
        .unwrap();
    assert_eq!((&read["calls"], &read["ok"]), (&json!(5), &json!(2)));
    machine
        .ok("log --summary")
        .says("Never used in s: page.get");
    machine.run("log typo").fails().says("no profile");
}

#[test]
fn gateways_that_write_at_once_lose_no_line_when_the_file_is_turned_over() {
    let (_, _server, machine) = serving("", Era::Handshake);
    machine.write(
        FILE,
        " ".repeat((24 << 20) - 20_000) + "{\"time\":\"cut off by a full di",
    );
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut host = Host::connect(&machine, "s", Era::Handshake);
                (0..100).for_each(|_| drop(host.call("read", json!({}))));
            });
        }
    });
    assert_eq!(column(&machine, "", "outcome"), ["ok"; 400]);
    assert!(machine.read(FILE).len() < 1 << 20);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_fails_no_call() {
    let (mut host, _server, machine) = serving("", Era::Handshake);
    std::fs::create_dir(machine.path("root/log")).unwrap();
    std::os::unix::fs::symlink("/dev/full", machine.path(FILE)).unwrap();
    for _ in 0..2 {
        assert_eq!(text(&host.call("read", json!({}))), "{}");
    }
    assert_eq!(
        host.leave().passes().stderr.matches("not logged").count(),
        1
    );
}
