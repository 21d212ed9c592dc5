//! What is no longer approved stops running, and a policy fails closed.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host, error, serving, text};
use crate::machine::{Machine, local, with};
use crate::servers::{Scripted, eventually};

#[test]
fn a_server_is_ended_without_a_call_and_its_gateway_says_why() {
    for (command, cause) in [
        ("off", "the master switch is off"),
        ("disable s", "`s` is off"),
        ("remove s", "there is no profile"),
        ("import changed.json --consent", "`s` is off"),
        ("", "policy does not admit"),
    ] {
        let machine = Machine::new();
        let server = Scripted::new(&machine, "s", "");
        machine.approve(&server.descriptor);
        machine.write_json(
            "changed.json",
            &with(server.descriptor.clone(), json!({ "Tools": ["read"] })),
        );
        machine.write("policy.json", "{}");
        let mut host = Host::connect(&machine, "s --policy policy.json", Era::Handshake);
        assert_eq!((host.tools().len(), server.survivors().len()), (2, 1));
        match command {
            "" => drop(machine.write_json(
                "policy.json",
                &json!({ "deniedMcpServers": [{ "serverName": "s" }] }),
            )),
            command => drop(machine.ok(command)),
        }
        eventually(|| server.survivors().is_empty());
        assert!(
            error(&host.call("read", json!({}))).contains(cause),
            "{command}"
        );
        host.leave().passes().says("ending the server");
    }
}

#[test]
fn a_call_in_flight_fails_and_a_local_server_is_not_started_again() {
    let (mut host, server, machine) = serving("", Era::Modern);
    host.start_slow_call(1);
    eventually(|| server.received("tools/call").len() == 1);
    machine.ok("off");
    assert!(error(&host.next()).contains("the server was ended: the master switch is off"));
    eventually(|| server.survivors().is_empty());
    machine.ok("on --consent");
    assert!(error(&host.call("read", json!({}))).contains("restart it in the host"));
    assert_eq!(server.entries("pid").len(), 1);
}

#[test]
fn a_server_that_is_still_starting_is_ended_too() {
    let (mut host, server, machine) = serving("silent", Era::Handshake);
    eventually(|| server.survivors().len() == 1);
    machine.ok("off");
    assert!(error(&host.ask("tools/list", json!({}))).contains("the master switch is off"));
    eventually(|| server.survivors().is_empty());
}

#[test]
fn an_http_session_is_ended_and_a_new_one_opens_once_the_profile_is_on_again() {
    let (mut host, server, machine) = serving("http handshake-only", Era::Handshake);
    host.tools();
    machine.ok("off");
    eventually(|| {
        server
            .entries("verb")
            .iter()
            .any(|entry| entry["verb"] == "DELETE")
    });
    machine.ok("on --consent");
    assert_eq!(text(&host.call("read", json!({}))), "{}");
}

#[test]
fn a_ping_on_the_servers_own_stream_is_answered() {
    let (mut host, server, _machine) = serving("http handshake-only ping", Era::Handshake);
    host.tools();
    let answer = json!({ "jsonrpc": "2.0", "id": "are-you-there", "result": {} });
    eventually(|| {
        server
            .entries("message")
            .iter()
            .any(|entry| entry["message"] == answer)
    });
}

#[test]
fn a_pointer_to_a_resource_is_not_passed_on() {
    let machine = Machine::new();
    let meta = json!({ "ui": { "resourceUri": "ui://a", "visibility": ["app"] }, "ui/resourceUri": "ui://a", "other": 1 });
    let patch = machine.write_json("patch.json", &json!({ "_meta": meta }));
    machine
        .approve(&Scripted::new(&machine, "s", &format!("patch={}", patch.display())).descriptor);
    let listed = Host::connect(&machine, "s", Era::Handshake).ask("tools/list", json!({}));
    assert_eq!(
        listed["result"]["tools"][0]["_meta"],
        json!({ "ui": { "visibility": ["app"] }, "other": 1 })
    );
}

#[test]
fn the_dialects_flag_wins_over_its_variable() {
    let machine = Machine::new();
    machine.approve(&Scripted::new(&machine, "s", "").descriptor);
    let serve = |line| {
        crate::machine::Run::from(
            machine
                .command(line)
                .env("MCPERMIT_POLICY_DIALECT", "other")
                .output()
                .unwrap(),
        )
    };
    serve("serve s --policy-dialect copilot").passes();
    serve("serve s").fails().says("names no dialect");
}

const GENERATE: &str = "policy generate --gateway-command mcpermit --policy-dialect claude-code";

fn closed() -> Value {
    json!({ "allowedMcpServers": [], "allowManagedMcpServersOnly": true })
}

#[test]
fn a_policy_that_cannot_be_made_admits_nothing() {
    let machine = Machine::new();
    machine.write("empty/README.md", "");
    machine.write("broken/a.json", "{");
    for (arguments, cause) in [
        ("empty", "--allow-empty"),
        ("missing", "cannot be read"),
        ("broken", "syntax"),
        ("", "required"),
        ("--typo", "unexpected"),
        ("--built-in a", "no profile"),
    ] {
        let run = machine.run(&format!("{GENERATE} {arguments}")).says(cause);
        assert_eq!((run.code, run.json()), (Some(1), closed()));
    }
    assert_eq!(
        machine
            .ok(&format!("{GENERATE} empty --allow-empty"))
            .json(),
        closed()
    );
    machine
        .run(&format!("{GENERATE} broken --allow-empty"))
        .fails()
        .says("syntax");
}

#[test]
fn a_written_policy_keeps_the_files_other_settings_and_survives_a_failure() {
    let machine = Machine::new();
    let descriptor = machine.write_json("approved/a.json", &local("a"));
    let others = json!({ "permissions": { "deny": ["Bash"] } });
    machine.write_json("managed.json", &others);
    let write = format!("{GENERATE} approved --write managed.json");
    let written = || serde_json::from_str::<Value>(&machine.read("managed.json")).unwrap();
    machine.ok(&write).says("Wrote");
    let admitting = with(
        others.clone(),
        machine.ok(&format!("{GENERATE} approved")).json(),
    );
    assert_eq!(written(), admitting);
    machine.ok(&write).says("up to date");
    std::fs::remove_file(descriptor).unwrap();
    machine.run(&write).fails().says("was left as it is");
    assert_eq!(written(), admitting);
    machine.ok(&format!("{write} --allow-empty"));
    assert_eq!(written(), with(others, closed()));
}
