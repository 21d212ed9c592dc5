//! `serve`, as a host sees it.

use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use crate::gateway_host::{Era, Host, error, serving, text};
use crate::machine::{Machine, with};
use crate::servers::{SERVER_WORDS, Scripted, eventually};

fn relays(era: Era, behaviours: &str) {
    let (mut host, server, _machine) = serving(behaviours, era);
    let is_modern_http = behaviours == "http modern-only";
    assert_eq!(host.tools(), ["read", "page.get"]);

    let answer = host.call("read", json!({ "region": "é" }));
    assert_eq!(text(&answer), r#"{"region":"é"}"#);
    assert!(era == Era::Handshake || answer["result"]["resultType"] == "complete");
    assert_eq!(
        server.received("tools/call")[0]["headers"]["mcp-param-region"] == "=?base64?w6k=?=",
        is_modern_http
    );
    assert_eq!(
        host.call("read", json!({ "then": "fail" }))["error"],
        json!({ "code": 7, "message": "it failed", "data": [1] })
    );
    assert_eq!(host.call("write", json!({}))["error"]["code"], -32602);
    assert_eq!(
        host.ask("resources/list", json!({}))["error"]["code"],
        -32601
    );
    assert_eq!(server.received("tools/call").len(), 2);
    assert_eq!(
        text(&host.call("read", json!({ "size": 10_000_000 }))).len(),
        10_000_000
    );

    // The first call outlasts the test, so the second can be answered only if they run side by side.
    host.start_slow_call(1);
    host.send(
        json!(2),
        "tools/call",
        json!({ "name": "read", "arguments": { "progress": 2 }, "_meta": { "progressToken": "p" } }),
    );
    for progress in 0..2 {
        assert_eq!(
            host.next()["params"],
            json!({ "progressToken": "p", "progress": progress })
        );
    }
    assert_eq!(host.next()["id"], 2);

    eventually(|| server.received("tools/call").len() == 5);
    host.write(r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}"#);
    let calls = server.received("tools/call");
    let slow = &calls
        .iter()
        .find(|call| call["message"]["params"]["arguments"]["sleep"].is_number())
        .unwrap()["message"]["id"];
    match is_modern_http {
        true => eventually(|| {
            server
                .entries("hung-up")
                .iter()
                .any(|entry| entry["hung-up"] == *slow)
        }),
        false => eventually(|| {
            server
                .received("notifications/cancelled")
                .iter()
                .any(|entry| entry["message"]["params"]["requestId"] == *slow)
        }),
    }
    host.leave().passes().never_echoes(SERVER_WORDS);
    assert_eq!(server.survivors(), [0; 0]);
}

macro_rules! pairings {
    ($($test:ident: $era:ident, $server:literal,)*) => {$(
        #[test]
        fn $test() {
            relays(Era::$era, $server);
        }
    )*};
}

pairings! {
    modern_host_modern_stdio: Modern, "modern-only",
    modern_host_handshake_stdio: Modern, "handshake-only",
    modern_host_modern_http: Modern, "http modern-only",
    modern_host_handshake_http: Modern, "http handshake-only",
    handshake_host_modern_stdio: Handshake, "modern-only",
    handshake_host_handshake_stdio: Handshake, "handshake-only",
    handshake_host_modern_http: Handshake, "http modern-only",
    handshake_host_handshake_http: Handshake, "http handshake-only",
}

#[test]
fn a_malformed_message_from_either_side_gets_an_error() {
    let (mut host, server, _machine) = serving("", Era::Handshake);
    let long = "x".repeat(17 << 20);
    for (line, code) in [
        ("{", -32700),
        ("[]", -32600),
        (r#"{"id":1,"method":"ping"}"#, -32600),
        (r#"{"jsonrpc":"2.0","id":1,"method":3}"#, -32600),
        (&long, -32600),
    ] {
        host.write(line);
        assert_eq!(host.next()["error"]["code"], code);
    }
    assert_eq!(host.ask("tools/call", json!({}))["error"]["code"], -32602);
    assert_eq!(
        host.ask(
            "ping",
            json!({ "_meta": { "io.modelcontextprotocol/protocolVersion": "2099-01-01" } })
        )["error"]["code"],
        -32022
    );
    for then in ["garble", "ask"] {
        assert_eq!(
            host.call("read", json!({ "then": then }))["error"]["code"],
            -32603
        );
    }
    host.write(
        r#"{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"write","name":"read","Name":"write"}}"#,
    );
    assert_eq!(text(&host.next()), "null");
    assert!(
        !server
            .received("tools/call")
            .pop()
            .unwrap()
            .to_string()
            .contains("write")
    );
    host.leave().passes();
}

#[test]
fn a_host_that_leaves_without_reading_leaves_no_process() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "");
    machine.approve(&server.descriptor);
    let mut child = machine
        .command("serve s")
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    let call = json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": { "name": "read", "arguments": { "size": 100_000 } } });
    child
        .stdin
        .take()
        .unwrap()
        .write_all(format!("{call}\n").repeat(60).as_bytes())
        .unwrap();
    eventually(|| !server.entries("pid").is_empty() && server.survivors().is_empty());
    child.wait().unwrap();
}

#[test]
fn one_odd_tool_does_not_cost_a_host_the_whole_list() {
    let machine = Machine::new();
    machine.approve(
        &Scripted::new(
            &machine,
            "s",
            &format!("patch={}", machine.path("patch.json").display()),
        )
        .descriptor,
    );
    let first_tool = |era| {
        Host::connect(&machine, "s", era).ask("tools/list", json!({}))["result"]["tools"][0].clone()
    };
    machine.write_json(
        "patch.json",
        &json!({ "description": null, "outputSchema": { "type": "array" } }),
    );
    let (modern, older) = (first_tool(Era::Modern), first_tool(Era::Handshake));
    assert_eq!(
        (
            modern["outputSchema"].is_object(),
            older.get("outputSchema"),
            older.get("description")
        ),
        (true, None, None)
    );
    let schema = |property| json!({ "type": "object", "properties": { "a": property } });
    machine.write_json(
        "patch.json",
        &json!({ "annotations": { "readOnlyHint": null }, "inputSchema": schema(json!(true)) }),
    );
    let adapted = first_tool(Era::Handshake);
    assert_eq!(
        (&adapted["annotations"], &adapted["inputSchema"]),
        (&json!({}), &schema(json!({})))
    );
    for unusable in [
        json!({ "title": 5 }),
        json!({ "execution": { "taskSupport": "required" } }),
    ] {
        machine.write_json("patch.json", &unusable);
        assert_eq!(first_tool(Era::Modern)["name"], "page.get");
        machine.run("test").fails().says("unusable");
    }
}

#[test]
fn the_handshake_does_not_wait_for_the_server() {
    let machine = Machine::new();
    machine.approve(&Scripted::new(&machine, "s", "silent").descriptor);
    Host::connect(&machine, "s --timeout 1000", Era::Handshake)
        .leave()
        .passes();
    let mut host = Host::connect(&machine, "s --timeout 0.5", Era::Modern);
    assert!(
        host.ask("tools/list", json!({}))["error"]["message"]
            .as_str()
            .unwrap()
            .contains("deadline")
    );
    host.leave().fails();
}

#[test]
fn a_switch_a_change_or_a_policy_stops_the_next_call() {
    // A local server would be ended for good, if the gateway happened to look while a switch is off.
    let (_, server, machine) = serving("http", Era::Handshake);
    machine.write("policy.json", "{}");
    let mut host = Host::connect(&machine, "s --policy policy.json", Era::Handshake);
    let mut calls = 0;
    let mut expect = |refusal: Option<&str>| {
        let answer = host.call("read", json!({}));
        calls += usize::from(refusal.is_none());
        assert_eq!(
            answer["error"]["message"]
                .as_str()
                .map(|message| message.contains(refusal.unwrap_or("?"))),
            refusal.map(|_| true),
            "{answer}"
        );
        assert_eq!(server.received("tools/call").len(), calls);
    };
    expect(None);
    for (line, refusal) in [
        ("disable s", Some("is off")),
        ("enable s --consent", None),
        ("off", Some("master switch")),
        ("on --consent", None),
    ] {
        machine.ok(line);
        expect(refusal);
    }
    machine.write("policy.json", r#"{"allowedMcpServers": []}"#);
    expect(Some("policy"));
    machine.write("policy.json", "{}");
    machine.approve(&with(
        server.descriptor.clone(),
        json!({ "Tools": ["read", "write"] }),
    ));
    expect(Some("has changed"));
    machine.ok("remove s");
    expect(Some("no profile"));
    assert_eq!(host.tools(), ["read", "page.get"]);
    assert_eq!(machine.run("serve s").fails().stdout, "");
}

#[test]
fn so_does_a_change_to_files_that_have_long_been_the_same() {
    let (_, _server, machine) = serving("", Era::Handshake);
    machine.write("policy.json", r#"{"deniedMcpServers":  []}"#);
    let mut hosts =
        ["s --policy policy.json", "s"].map(|line| Host::connect(&machine, line, Era::Handshake));
    // Younger files are read for every call.
    std::thread::sleep(std::time::Duration::from_millis(3100));
    hosts
        .iter_mut()
        .for_each(|host| assert_eq!(text(&host.call("read", json!({}))), "{}"));
    machine.write("policy.json", r#"{"allowedMcpServers": []}"#);
    assert!(error(&hosts[0].call("read", json!({}))).contains("policy"));
    machine.ok("off");
    assert!(error(&hosts[1].call("read", json!({}))).contains("master switch"));
}

#[test]
#[cfg(target_os = "linux")]
fn when_the_host_leaves_or_signals_no_process_is_left() {
    for number in [None, Some(libc::SIGTERM), Some(libc::SIGINT)] {
        let (mut host, server, _machine) =
            serving("children ignore-eof ignore-term", Era::Handshake);
        assert_eq!((host.tools().len(), server.survivors().len()), (2, 3));
        let _still_open = number.map(|number| {
            (
                host.child.stdin.take(),
                crate::servers::signal(host.child.id(), number),
            )
        });
        host.leave().passes();
        assert_eq!(server.survivors(), [0; 0]);
    }
}

#[test]
#[cfg(windows)]
fn closing_ends_the_whole_job() {
    for behaviours in ["children", "children ignore-eof"] {
        let (mut host, server, _machine) = serving(behaviours, Era::Handshake);
        assert_eq!((host.tools().len(), server.survivors().len()), (2, 3));
        host.leave().passes();
        assert_eq!(server.survivors(), [0; 0]);
    }
}
