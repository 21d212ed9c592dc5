//! `sync`, and what `check --user` says of the result.

use std::fs;

use serde_json::{Value, json};

use crate::machine::{Machine, Run, local, remote, rules_of, set_mode, shown, with};

/// Two approved servers, and a home in which Claude Code and Codex are installed.
fn laptop() -> Machine {
    let machine = Machine::new();
    machine.write_json("approved/notes.json", &local("notes"));
    machine.write_json(
        "approved/wiki.json",
        &remote("wiki", "https://wiki.test/mcp"),
    );
    machine.write("home/.claude.json", "{\n  \"numStartups\": 4\n}\n");
    machine.write("home/.codex/config.toml", "# Mine.\nmodel = 'a'\n");
    machine
}

fn entries(machine: &Machine, path: &str) -> Value {
    serde_json::from_str::<Value>(&machine.read(path)).unwrap()["mcpServers"].take()
}

fn claude_has(machine: &Machine) -> Vec<String> {
    let entries = entries(machine, "home/.claude.json");
    entries
        .as_object()
        .into_iter()
        .flatten()
        .map(|(name, _)| name.clone())
        .collect()
}

#[test]
fn the_plan_comes_first_and_then_two_commands_onboard() {
    let machine = laptop();
    let plan = machine
        .run("sync approved --enable --hosts claude-code,codex")
        .fails();
    insta::assert_snapshot!(plan.all().replace(&shown(machine.path("")), ""));
    assert!(machine.root_files().is_empty() && claude_has(&machine).is_empty());

    machine
        .ok("sync approved --consent --enable")
        .says("Next: mcpermit on --consent");
    assert_eq!(machine.settings()["Enabled"], false);
    assert_eq!(claude_has(&machine), ["notes", "wiki"]);
    assert!(
        machine
            .read("home/.codex/config.toml")
            .starts_with("# Mine.\nmodel = 'a'\n")
    );
    assert!(
        machine
            .read("home/.codex/config.toml")
            .contains("[mcp_servers.wiki]")
    );
    assert!(!machine.path("home/.cursor").exists());
    machine.ok("sync approved --enable --prune --check");
    machine.ok("sync approved").says("no change");
    machine.ok("check --user --strict home/.claude.json");
}

#[test]
fn enable_turns_on_what_arrived_and_never_what_the_person_turned_off() {
    let machine = laptop();
    let switches = |line: &str| {
        let report = machine
            .ok(&format!("sync approved --consent --format json {line}"))
            .json();
        [0, 1].map(|index| {
            report["profiles"][index]["switch"]
                .as_str()
                .unwrap()
                .to_owned()
        })
    };
    let change_both = |tool: &str| {
        machine.write_json(
            "approved/notes.json",
            &with(local("notes"), json!({ "Tools": [tool] })),
        );
        machine.write_json(
            "approved/wiki.json",
            &with(
                remote("wiki", "https://wiki.test/mcp"),
                json!({ "Tools": [tool] }),
            ),
        );
    };
    assert_eq!(switches(""), ["awaits-consent", "awaits-consent"]);
    assert!(claude_has(&machine).is_empty());
    machine.ok("disable wiki");
    assert_eq!(switches("--enable"), ["turned-on", "off"]);
    change_both("a");
    assert_eq!(switches("--enable"), ["turned-on", "off"]);
    assert_eq!(claude_has(&machine), ["notes"]);
    change_both("b");
    assert_eq!(switches(""), ["awaits-consent", "off"]);
    assert_eq!(claude_has(&machine), ["notes"]);
    assert_eq!(switches("--enable"), ["turned-on", "off"]);
    assert_eq!(switches("--enable"), ["on", "off"]);
    assert_eq!(machine.settings().get("AwaitingConsent"), None);
}

#[test]
fn one_command_revokes_and_only_this_roots_entries_go() {
    let machine = laptop();
    let others = json!({
        "mine": { "command": "mine" },
        "theirs": { "command": "mcpermit", "args": ["serve", "theirs", "--root", "/elsewhere"] },
    });
    machine.write_json("home/.claude.json", &json!({ "mcpServers": others }));
    machine.ok("sync approved --consent --enable");
    fs::remove_file(machine.path("approved/wiki.json")).unwrap();
    machine
        .run("sync approved --prune --check")
        .fails()
        .says("wiki removed");
    assert_eq!(claude_has(&machine), ["mine", "theirs", "notes", "wiki"]);
    machine
        .ok("sync approved --consent --prune")
        .says("Removed wiki.");
    assert_eq!(claude_has(&machine), ["mine", "theirs", "notes"]);
    assert!(!machine.read("home/.codex/config.toml").contains("wiki"));

    machine.ok("remove notes");
    assert_eq!(
        machine.findings("--user home/.claude.json"),
        ["dead-gateway?", "dead-gateway?"]
    );
}

#[test]
fn a_broken_file_or_a_taken_name_stops_nothing_else() {
    let machine = laptop();
    machine.write("home/.codex/config.toml", "[mcp_servers");
    let own = json!({ "command": "my-notes" });
    machine.write_json(
        "home/.claude.json",
        &json!({ "mcpServers": { "notes": own } }),
    );
    let report = machine
        .run("sync approved --consent --enable --format json")
        .fails()
        .says("--replace replaces it")
        .json();
    assert_eq!(
        report["hosts"][0]["entries"],
        json!([{ "name": "wiki", "change": "added" }])
    );
    assert_eq!(rules_of(&report), ["bypassed-profile?"]);
    assert_eq!(entries(&machine, "home/.claude.json")["notes"], own);
    assert_eq!(machine.read("home/.codex/config.toml"), "[mcp_servers");

    machine
        .ok("sync approved --consent --replace --hosts claude-code")
        .says("The old file is kept");
    assert_eq!(
        entries(&machine, "home/.claude.json")["notes"]["args"][0],
        "serve"
    );
}

#[test]
fn a_projects_entry_that_shadows_or_bypasses_a_profile_is_drift() {
    let machine = laptop();
    let servers = json!({
        "notes": { "command": "other" },
        "older": { "command": "cmd", "args": ["/c", "npx", "notes-mcp@1.0.0"] },
        "bridged": { "command": "npx", "args": ["mcp-remote@1.0.0", "https://WIKI.test/mcp/"] },
        "unrelated": { "command": "npx", "args": ["other-mcp@1.4.2"] },
    });
    machine.write_json(
        "home/.claude.json",
        &json!({ "projects": { "/a": { "mcpServers": servers } } }),
    );
    let synced = machine
        .ok("sync approved --consent --enable")
        .says("shadows the profile `notes`");
    assert_eq!(synced.all().matches("bypasses the profile").count(), 2);
    machine.run("sync approved --check").fails();
    assert_eq!(
        machine.findings("--user home/.claude.json"),
        ["bypassed-profile?"; 3]
    );
}

#[test]
#[cfg(unix)]
fn a_desktop_hosts_entry_finds_its_launcher_under_a_short_path() {
    let machine = laptop();
    let server = crate::servers::example("scripted-server");
    set_mode(
        machine.write("home/tools/npx", "#!/usr/bin/env node\n"),
        0o755,
    );
    set_mode(
        machine.write(
            "home/node/bin/node",
            format!("#!/bin/sh\nexec {}\n", server.display()),
        ),
        0o755,
    );
    machine.write_json(
        "approved/notes.json",
        &with(local("notes"), json!({ "Tools": ["read"] })),
    );
    let file = "home/.config/Claude/claude_desktop_config.json";
    machine.write(file, "{}");
    let sync = |line: &str, more: &str| {
        let path = format!(
            "{more}{0}/tools:{0}/node/bin:/usr/bin:/bin",
            machine.path("home").display()
        );
        Run::from(machine.command(line).env("PATH", path).output().unwrap()).passes()
    };
    sync("sync approved --consent --enable", "");
    sync("sync approved --check", "/a/venv/bin:");
    machine.ok("on --consent");
    assert_eq!(
        entries(&machine, "home/.claude.json")["notes"].get("env"),
        None
    );

    let path = entries(&machine, file)["notes"]["env"]["PATH"].take();
    machine.run("test notes").fails();
    Run::from(
        machine
            .command("test notes")
            .env("PATH", path.as_str().unwrap())
            .output()
            .unwrap(),
    )
    .passes();
}

#[test]
fn an_update_in_two_steps_keeps_the_persons_keys_and_a_renamed_dead_entry_goes() {
    let machine = laptop();
    machine.ok("sync approved --consent --enable");
    let mut servers = entries(&machine, "home/.claude.json");
    servers["notes"]["env"] = json!({ "HTTPS_PROXY": "http://proxy.test" });
    servers["alias"] = servers["wiki"].clone();
    machine.write_json("home/.claude.json", &json!({ "mcpServers": servers }));
    machine.write_json(
        "approved/notes.json",
        &with(local("notes"), json!({ "Tools": ["other"] })),
    );
    fs::remove_file(machine.path("approved/wiki.json")).unwrap();
    machine
        .ok("sync approved --consent")
        .says("not in the folder: wiki");
    assert_eq!(claude_has(&machine), ["notes", "wiki", "alias"]);
    machine.ok("sync approved --consent --enable --prune");
    assert_eq!(
        entries(&machine, "home/.claude.json"),
        json!({ "notes": servers["notes"] })
    );
}
