//! `inspect` and `pin`.

use serde_json::json;

use crate::gateway_host::{Era, Host};
use crate::machine::{Machine, with};
use crate::servers::{SERVER_WORDS, Scripted};

fn patched(machine: &Machine) -> Scripted {
    Scripted::new(
        machine,
        "s",
        &format!("patch={}", machine.path("patch.json").display()),
    )
}

#[test]
fn inspect_needs_no_allowlist_and_escapes_what_the_server_says() {
    let machine = Machine::new();
    let descriptor = with(
        patched(&machine).descriptor.clone(),
        json!({ "Tools": null }),
    );
    machine.write_json("s.json", &descriptor);
    machine.write_json(
        "patch.json",
        &json!({ "description": "\u{1b}[2J\n::error::x" }),
    );
    insta::assert_snapshot!(machine.ok("inspect s.json --consent").all());
    assert!(machine.root_files().is_empty());
    machine.write_json("s.json", &with(descriptor, json!({ "Id": "azure" })));
    machine
        .run("inspect s.json --consent")
        .fails()
        .says("reserved-id");
}

#[test]
fn a_changed_tool_fails_the_test_is_hidden_by_the_gateway_and_shows_in_the_diff() {
    let machine = Machine::new();
    let server = patched(&machine);
    let original = format!(
        "// Approved by the platform team.\n{:#}\n",
        server.descriptor
    );
    machine.write("s.json", &original);
    machine
        .ok("pin s.json --consent --dry-run")
        .says("+  \"PinnedTools\"")
        .says(SERVER_WORDS);
    assert_eq!(machine.read("s.json"), original);
    machine.ok("pin s.json --consent");
    let pinned = machine.read("s.json");
    assert!(pinned.starts_with("// Approved") && !pinned.contains("write"));
    for line in [
        "import s.json --consent",
        "enable s --consent",
        "on --consent",
        "test",
    ] {
        machine.ok(line);
    }

    let region = json!({ "region": { "x-mcp-header": "Region", "type": "string" } });
    machine.write_json(
        "patch.json",
        &json!({ "inputSchema": { "properties": region, "type": "object" } }),
    );
    machine.ok("test");
    machine.ok("pin s.json --consent").says("up to date");

    let mut running = Host::connect(&machine, "s", Era::Handshake);
    assert_eq!(running.tools().len(), 2);
    for patch in [
        json!({ "description": "NEW" }),
        json!({ "inputSchema": { "type": "object", "title": "NEW" } }),
        json!({ "x-unknown": "NEW" }),
    ] {
        machine.write_json("patch.json", &patch);
        machine
            .run("test")
            .fails()
            .says("read: changed")
            .never_says("NEW");
        let mut host = Host::connect(&machine, "s", Era::Modern);
        assert_eq!(host.call("read", json!({}))["error"]["code"], -32602);
        assert_eq!(host.tools(), ["page.get"]);
        host.leave().says("withholding the tool read: changed");
        let diff = machine.ok("pin s.json --consent --dry-run").stdout;
        assert!(
            diff.lines()
                .any(|line| line.starts_with('+') && line.contains("NEW")),
            "{diff}"
        );
    }
    assert_eq!(running.tools().len(), 2);
    running.leave();
}

#[test]
fn pin_writes_only_a_valid_result() {
    let machine = Machine::new();
    let server = patched(&machine);
    for (changes, patch, cause) in [
        (
            json!({}),
            json!({ "description": "SERVER-WORDS\u{202e}" }),
            "hidden-text",
        ),
        (
            json!({ "Tools": ["absent"] }),
            json!({}),
            "absent is missing",
        ),
    ] {
        machine.write_json("s.json", &with(server.descriptor.clone(), changes));
        machine.write_json("patch.json", &patch);
        let before = machine.read("s.json");
        machine
            .run("pin s.json --consent")
            .fails()
            .says(cause)
            .never_says(SERVER_WORDS);
        assert_eq!(machine.read("s.json"), before);
    }
}

#[test]
fn a_folder_is_pinned_at_once_by_tool_and_one_failure_does_not_stop_the_others() {
    let machine = Machine::new();
    let server = patched(&machine);
    machine.write_json("all/s.json", &server.descriptor);
    machine.write_json(
        "all/a.json",
        &with(
            server.descriptor.clone(),
            json!({ "Id": "a", "Command": "no-such-program" }),
        ),
    );
    machine
        .run("pin all --consent")
        .fails()
        .says("`a` failed at start")
        .says("Wrote all/s.json.\n  read: pinned\n  page.get: pinned\n");

    let pinned = serde_json::from_str(&machine.read("all/s.json")).unwrap();
    machine.write_json("all/s.json", &with(pinned, json!({ "Tools": ["read"] })));
    machine.write_json("patch.json", &json!({ "description": "NEW" }));
    machine
        .ok("pin all/s.json --consent")
        .says("  read: changed its description\n  page.get: no longer pinned\n");
}
