//! What the SDK and the hosts are given.

use mcpermit::{Permission, ServerMap, Store};
use serde_json::{Value, json};

use crate::sandbox::{
    MCPERMIT, Run, Sandbox, classic_token, local, mode, remote, set_mode, token_body, with,
};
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

fn two_profiles() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.approve(&with(
        local("notes"),
        json!({ "Environment": { "MODE": "a \"b\"" } }),
    ));
    sandbox.approve(&with(
        remote("wiki", "https://wiki.example.com/mcp"),
        json!({ "Headers": { "X-Team": "docs" } }),
    ));
    sandbox
}

fn portable(sandbox: &Sandbox, text: &str) -> String {
    text.replace(sandbox.path("root").to_str().unwrap(), "ROOT")
        .replace(MCPERMIT, "MCPERMIT")
}

#[test]
fn the_sdk_gets_the_map_and_every_closing_option() {
    let sandbox = two_profiles();
    insta::assert_snapshot!(portable(&sandbox, &sandbox.ok("emit").stdout));
    sandbox.write("prompt.txt", "\u{feff}Be brief.");
    sandbox.ok("off");
    let closed = &sandbox.ok("emit --system-message prompt.txt").json()["sessionConfig"];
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
    let sandbox = Sandbox::new();
    sandbox.approve(&with(
        local("a"),
        json!({ "PinnedTools": [{ "name": "search" }] }),
    ));
    assert_eq!(
        sandbox.ok("emit").json()["sessionConfig"]["mcpServers"]["a"]["args"],
        json!(["serve", "a", "--root", sandbox.path("root")])
    );
    for arguments in ["codex --direct", "copilot-cloud", "copilot-agent"] {
        sandbox
            .run(&format!("emit --for {arguments}"))
            .fails()
            .says("pinned tools");
    }
    sandbox
        .run("emit --for vscode --direct")
        .fails()
        .says("cannot hide tools");
    let map = ServerMap::new(Store::new(sandbox.path("root")).select_available().unwrap()).unwrap();
    assert!(map.session_config("x").is_err());
}

#[test]
fn only_an_allowlisted_tool_of_its_own_server_is_permitted() {
    let sandbox = two_profiles();
    let map = ServerMap::new(Store::new(sandbox.path("root")).select_available().unwrap()).unwrap();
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
    let sandbox = Sandbox::new();
    sandbox.approve(&Scripted::new(&sandbox, "s", "").descriptor);
    let run = Run::from(
        sandbox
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
    let sandbox = two_profiles();
    let direct = ["copilot-cli --direct", "codex --direct", "gemini --direct"];
    let mut all = String::new();
    for arguments in TARGETS.into_iter().chain(direct) {
        let file = sandbox.ok(&format!("emit --for {arguments}")).stdout;
        let host = arguments.split(' ').next().unwrap();
        sandbox
            .run_with_input(&format!("check --strict --as {host} -"), &file)
            .passes()
            .says("2 servers: no findings");
        let squeezed = file
            .lines()
            .filter(|line| !line.starts_with("env_vars"))
            .flat_map(str::split_whitespace)
            .collect::<Vec<_>>()
            .join(" ");
        all += &format!("{arguments}: {}\n\n", portable(&sandbox, &squeezed));
    }
    insta::assert_snapshot!(all);
}

#[test]
fn the_default_root_is_not_named() {
    let sandbox = Sandbox::new();
    let run = |line: &str| {
        Run::from(
            sandbox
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
fn writing_keeps_comments_other_entries_and_permissions() {
    let token = classic_token();
    let json = format!(
        "{{\r\n  // Ours.\r\n  \"servers\": {{\r\n    \"other\": {{ \"command\": \"x\", \"env\": {{ \"T\": \"{token}\" }} }}, // Kept.\r\n  }},\r\n}}\r\n"
    );
    let toml = format!(
        "# Ours.\nmodel = \"m\"\n\n[mcp_servers.other] # Kept.\ncommand = \"x\"\nenv = {{ T = \"{token}\" }}\n"
    );
    for (target, file, original) in [
        ("vscode", ".vscode/mcp.json", json),
        ("codex", ".codex/config.toml", toml),
    ] {
        let sandbox = two_profiles();
        set_mode(sandbox.write(file, &original), 0o640);
        let write = format!("emit --for {target} --write {file}");
        sandbox
            .ok(&format!("{write} --dry-run"))
            .says("serve")
            .never_says(&token_body());
        assert_eq!(sandbox.read(file), original);
        sandbox.ok(&write).never_says(&token_body());
        let written = sandbox.read(file);
        assert!(
            original
                .split_inclusive('\n')
                .all(|line| written.contains(line)),
            "{written}"
        );
        assert_eq!(mode(sandbox.path(file)), 0o640);
        sandbox.ok(&write).says("up to date");
        assert_eq!(sandbox.read(file), written);
        sandbox.run(&format!("check {file}")).says("3 servers");
        for line in ["remove notes", "remove wiki", &write] {
            sandbox.ok(line);
        }
        assert_eq!(sandbox.read(file), original);
    }
}

#[test]
fn removing_an_entry_keeps_the_comments_above_it_and_backs_up_what_the_user_added() {
    for (target, file, entry, comment, added) in [
        (
            "vscode",
            "h.json",
            "    \"wiki\": {\n",
            "    // Ask the docs team.\n",
            "      \"sandboxEnabled\": true,\n",
        ),
        (
            "codex",
            "h.toml",
            "[mcp_servers.wiki]\n",
            "# Ask the docs team.\n",
            "required = true\n",
        ),
    ] {
        let sandbox = two_profiles();
        let write = format!("emit --for {target} --write {file}");
        sandbox.ok(&write);
        let edited = sandbox
            .read(file)
            .replace(entry, &format!("{comment}{entry}{added}"));
        sandbox.write(file, &edited);
        sandbox.ok("disable wiki");
        sandbox.ok(&write);
        assert!(sandbox.read(file).contains(comment));
        sandbox
            .ok(&format!("check --strict {file}"))
            .says("1 server");
        assert_eq!(sandbox.read(&format!("{file}.1.bak")), edited);
    }
}

#[test]
fn a_direct_entry_with_a_stale_variable_is_not_up_to_date() {
    let sandbox = two_profiles();
    sandbox.ok("emit --for codex --direct --write h.toml");
    sandbox.approve(&local("notes"));
    sandbox
        .run("emit --for codex --direct --write h.toml")
        .fails()
        .says("--replace");
    sandbox.ok("emit --for codex --direct --write h.toml --replace");
    assert!(!sandbox.read("h.toml").contains("MODE"));
}

#[test]
fn a_file_of_another_kind_is_never_written() {
    let sandbox = two_profiles();
    for file in ["root/mcp-servers.json", "notes.json", ".vscode/mcp.json"] {
        sandbox
            .run(&format!("emit --for cursor --write {file}"))
            .fails()
            .says("not Cursor's");
    }
}

#[test]
fn hand_written_settings_never_start_a_server_inside_a_project() {
    let sandbox = Sandbox::new();
    sandbox.write_json(
        "root/mcp-servers.json",
        &json!({ "Enabled": true, "Servers": [with(local("a"), json!({ "Enabled": true }))] }),
    );
    let entry = || sandbox.ok("emit").json()["sessionConfig"]["mcpServers"]["a"].clone();
    sandbox.write("package.json", "{}");
    assert_eq!(entry()["args"][0], "serve");
    sandbox.ok("on --consent");
    assert_eq!(entry()["cwd"], json!(sandbox.path("root/work")));
}

#[test]
fn someone_elses_entry_needs_replace_and_gets_a_backup() {
    let sandbox = two_profiles();
    let foreign = json!({ "mcpServers": {
        "notes": { "command": "npx", "env": { "A": "b" } },
        "elsewhere": { "command": "mcpermit", "args": ["serve", "elsewhere", "--root", "/other"] },
    } });
    sandbox.write_json(".mcp.json", &foreign);
    let original = sandbox.read(".mcp.json");
    sandbox
        .run("emit --for claude-code --write .mcp.json")
        .fails()
        .says("--replace");
    assert_eq!(sandbox.read(".mcp.json"), original);
    sandbox.ok("emit --for claude-code --write .mcp.json --replace");
    assert_eq!(sandbox.read(".mcp.json.1.bak"), original);
    let servers = &serde_json::from_str::<Value>(&sandbox.read(".mcp.json")).unwrap()["mcpServers"];
    assert_eq!(
        (servers["notes"].get("env"), &servers["elsewhere"]),
        (None, &foreign["mcpServers"]["elsewhere"])
    );
}

#[test]
fn a_file_that_is_not_understood_is_never_written() {
    let sandbox = two_profiles();
    for content in [
        "{",
        "[]",
        r#"{"mcpServers": 3}"#,
        r#"{"mcpServers": {}, "mcpServers": {}}"#,
    ] {
        sandbox.write("host.json", content);
        sandbox
            .run("emit --for cursor --write host.json")
            .fails()
            .says("left as it is");
        assert_eq!(sandbox.read("host.json"), content);
    }
    sandbox.ok("emit --for cursor --write new/mcp.json");
    let written = sandbox.read("new/mcp.json");
    sandbox.write("root/mcp-servers.json", "{");
    sandbox
        .run("emit --for cursor --write new/mcp.json")
        .fails();
    assert_eq!(sandbox.read("new/mcp.json"), written);
}
