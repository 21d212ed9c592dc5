//! What the SDK and the hosts are given.

use std::path::PathBuf;

use mcpermit::{Permission, ServerMap, Store};
use serde_json::{Value, json};

use crate::machine::{MCPERMIT, Machine, Run, local, remote, set_mode, shown, with};
use crate::servers::{Scripted, example};

const TARGETS: [&str; 9] = [
    "vscode",
    "claude-code",
    "claude-desktop",
    "cursor",
    "copilot-cli",
    "codex",
    "gemini",
    "copilot-cloud",
    "copilot-agent",
];

pub fn two_profiles() -> Machine {
    let machine = Machine::new();
    machine.approve(&with(
        local("notes"),
        json!({ "Environment": { "MODE": "a \"b\"" } }),
    ));
    machine.approve(&with(
        remote("wiki", "https://wiki.example.com/mcp"),
        json!({ "Headers": { "X-Team": "docs" } }),
    ));
    machine
}

fn portable(machine: &Machine, text: &str) -> String {
    // JSON and TOML write a backslash twice.
    text.replace(r"\\", "/")
        .replace(&shown(machine.path("root")), "ROOT")
        .replace(&shown(dunce::canonicalize(MCPERMIT).unwrap()), "MCPERMIT")
}

#[test]
fn the_sdk_gets_the_map_and_every_closing_option() {
    let machine = two_profiles();
    insta::assert_snapshot!(portable(&machine, &machine.ok("emit").stdout));
    machine.write("prompt.txt", "\u{feff}Be brief.");
    machine.ok("off");
    let closed = &machine.ok("emit --system-message prompt.txt").json()["sessionConfig"];
    assert_eq!(
        json!([
            closed["mcpServers"],
            closed["availableTools"],
            closed["systemMessage"]["content"]
        ]),
        json!([{}, [], "Be brief."])
    );
}

#[test]
fn pins_need_the_gateway() {
    let machine = Machine::new();
    machine.approve(&with(
        local("a"),
        json!({ "PinnedTools": [{ "name": "search" }] }),
    ));
    assert_eq!(
        machine.ok("emit").json()["sessionConfig"]["mcpServers"]["a"]["args"],
        json!(["serve", "a", "--root", machine.path("root")])
    );
    for arguments in ["codex --direct", "copilot-cloud", "copilot-agent"] {
        machine
            .run(&format!("emit --for {arguments}"))
            .fails()
            .says("`PinnedTools`");
    }
    machine
        .run("emit --for vscode --direct")
        .fails()
        .says("cannot hide tools");
    let map = ServerMap::new(Store::new(machine.path("root")).select_available().unwrap()).unwrap();
    assert!(map.session_config("x").is_err());
}

#[test]
fn only_an_allowlisted_tool_of_its_own_server_is_permitted() {
    let machine = two_profiles();
    let map = ServerMap::new(Store::new(machine.path("root")).select_available().unwrap()).unwrap();
    let approves = |changes: Value| {
        let request = with(
            json!({ "kind": "mcp", "serverName": "wiki", "toolName": "wiki-page-get", "args": {} }),
            changes,
        );
        map.decide(&serde_json::from_value(request).unwrap()) == Permission::ApproveOnce
    };
    assert!(approves(json!({})) && approves(json!({ "managedApprovalRequired": false })));
    for (key, value) in [
        ("kind", json!("shell")),
        ("serverName", json!("notes")),
        ("toolName", json!("wiki-write")),
        ("toolName", json!("page.get")),
    ] {
        assert!(!approves(json!({ key: value })), "{key}");
    }
    assert!(
        [json!(true), json!(null), json!("false")]
            .into_iter()
            .all(|value| !approves(json!({ "managedApprovalRequired": value })))
    );
}

#[test]
fn the_library_example_runs() {
    let machine = Machine::new();
    machine.approve(&Scripted::new(&machine, "s", "").descriptor);
    let run = Run::from(
        machine
            .program(example("session"))
            .arg("root")
            .output()
            .unwrap(),
    );
    run.passes()
        .says(r#"["mcp:s-read","mcp:s-page-get"]"#)
        .says("probe passed: true")
        .says(r#""kind":"reject""#);
}

#[test]
fn every_targets_output_passes_a_strict_check_as_that_host() {
    let machine = two_profiles();
    let direct = ["copilot-cli --direct", "codex --direct", "gemini --direct"];
    let mut all = String::new();
    for arguments in TARGETS.into_iter().chain(direct) {
        let file = machine.ok(&format!("emit --for {arguments}")).stdout;
        let host = arguments.split(' ').next().unwrap();
        machine
            .run_with_input(&format!("check --strict --as {host} -"), &file)
            .passes()
            .says("2 servers: no findings");
        let squeezed = file
            .lines()
            .filter(|line| !line.starts_with("env_vars"))
            .flat_map(str::split_whitespace)
            .collect::<Vec<_>>()
            .join(" ");
        all += &format!("{arguments}: {}\n\n", portable(&machine, &squeezed));
    }
    insta::assert_snapshot!(all);
}

#[test]
fn the_default_root_is_not_named() {
    let machine = Machine::new();
    let run = |line: &str| {
        Run::from(
            machine
                .command(line)
                .env_remove("MCPERMIT_ROOT")
                .output()
                .unwrap(),
        )
        .passes()
    };
    run("enable azure --consent");
    run("on --consent");
    let entry = &run("emit --for cursor --gateway-command mcpermit").json()["mcpServers"]["azure"];
    assert_eq!(
        *entry,
        json!({ "type": "stdio", "command": "mcpermit", "args": ["serve", "azure"] })
    );
}

#[test]
fn hand_written_settings_never_start_a_server_inside_a_project() {
    let machine = Machine::new();
    machine.write_json(
        "root/mcp-servers.json",
        &json!({ "Enabled": true, "Servers": [with(local("a"), json!({ "Enabled": true }))] }),
    );
    let entry = || machine.ok("emit").json()["sessionConfig"]["mcpServers"]["a"].clone();
    machine.write("package.json", "{}");
    assert_eq!(entry()["args"][0], "serve");
    machine.ok("on --consent");
    assert_eq!(entry()["cwd"], json!(machine.path("root/work")));
}

#[test]
#[cfg(unix)]
fn the_sdk_is_never_given_a_folder_that_could_start_something() {
    let machine = two_profiles();
    let folder = || {
        let run = machine.run("emit");
        PathBuf::from(
            run.json()["sessionConfig"]["configDirectory"]
                .as_str()
                .unwrap(),
        )
    };
    let is_fresh = |folder: PathBuf| {
        crate::machine::mode(&folder) == 0o700 && folder.read_dir().unwrap().next().is_none()
    };
    machine.write("root/copilot-session/session-state/1/events.jsonl", "");
    assert_eq!(folder(), machine.path("root/copilot-session"));
    let planted = machine.write("root/copilot-session/hooks/a.json", "{}");
    assert!(is_fresh(folder()));
    std::fs::remove_file(planted).unwrap();
    set_mode(machine.path("root"), 0o777);
    assert!(is_fresh(folder()));
    let closed = ServerMap::default().session_config("x").unwrap();
    std::fs::remove_dir(closed["configDirectory"].as_str().unwrap()).unwrap();
}
