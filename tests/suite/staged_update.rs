//! An update without a flag day: two versions in one policy, and entries that stay the same.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host, error};
use crate::machine::{Machine, local, rules_of, with};
use crate::servers::{Scripted, eventually};

const GENERATE: &str = "policy generate --gateway-command mcpermit --policy-dialect claude-code";

/// A policy is the same for every user, so it names no root.
fn install_policy(machine: &Machine, folders: &str) {
    let mut command = machine.command(&format!("{GENERATE} {folders}"));
    let output = command.env_remove("MCPERMIT_ROOT").output().unwrap();
    assert!(output.status.success());
    machine.write("managed/managed-settings.json", output.stdout);
}

#[test]
fn a_managed_entry_serves_each_version_that_the_machines_policy_lists_and_no_other() {
    let machine = Machine::new().with_keyring();
    let server = Scripted::new(&machine, "s", "");
    let version = |name: &str| {
        with(
            server.descriptor.clone(),
            json!({ "Environment": { "VERSION": name } }),
        )
    };
    let save = |name: &str| {
        machine.write_json(&format!("{name}/s.json"), &version(name));
        machine.run(&format!("sync {name} --consent --enable"));
    };
    save("new");
    save("old");
    machine.ok("on --consent");
    machine
        .run("serve s --managed")
        .fails()
        .says("is not listed");

    // A file that the user names can only narrow.
    install_policy(&machine, "old");
    std::fs::rename(machine.path("managed"), machine.path("own")).unwrap();
    machine
        .run("serve s --managed --policy own/managed-settings.json --policy-dialect claude-code")
        .fails()
        .says("is not listed");

    install_policy(&machine, "new --also old");
    for name in ["old", "new"] {
        save(name);
        assert!(
            !Host::connect(&machine, "s --managed", Era::Handshake)
                .tools()
                .is_empty()
        );
    }
    save("widened");
    machine.run("serve s --managed").fails();

    save("old");
    let mut host = Host::connect(&machine, "s --managed", Era::Handshake);
    assert!(host.call("read", json!({}))["result"].is_object());
    std::fs::remove_dir_all(machine.path("managed")).unwrap();
    assert!(error(&host.call("read", json!({}))).contains("is not listed"));
    eventually(|| server.survivors().is_empty());
}

#[test]
fn an_earlier_folder_does_not_bring_back_a_revoked_server() {
    let machine = Machine::new();
    machine.write_json(
        "new/a.json",
        &with(local("a"), json!({ "Tools": ["other"] })),
    );
    machine.write_json("old/a.json", &local("a"));
    machine.write_json("old/gone.json", &local("gone"));
    let policy = machine
        .ok(&format!("{GENERATE} new --also old --also new"))
        .says("`gone` is only among the earlier")
        .json();
    let words = |entry: &Value| {
        format!(
            "{} {}",
            entry["serverCommand"][2], entry["serverCommand"][3]
        )
        .replace('"', "")
    };
    assert_eq!(
        Vec::from_iter(
            policy["allowedMcpServers"]
                .as_array()
                .unwrap()
                .iter()
                .map(words)
        ),
        ["a --expect", "a --expect", "a --managed"]
    );
}

#[test]
fn status_and_check_say_when_a_policy_that_arrives_later_refuses_the_entries() {
    let machine = Machine::new().with_keyring();
    machine.write_json("approved/a.json", &local("a"));
    let sync =
        "sync approved --consent --enable --hosts claude-code,codex --gateway-command mcpermit";
    machine.ok(sync);
    machine.ok("status");

    install_policy(&machine, "approved");
    let status = machine
        .run("status --format json")
        .fails()
        .says("keeps Claude Code from starting this entry")
        .json();
    assert_eq!(status["refusedEntries"].as_array().unwrap().len(), 1);
    assert_eq!(
        rules_of(&machine.run("check --user --format json").fails().json()),
        ["policy-denied"]
    );

    for lock in ["", "--managed"] {
        machine.ok(&format!("{sync} {lock}"));
        machine.ok("status");
        machine.ok("check --user --strict");
    }
    assert!(machine.read("home/.claude.json").contains("--managed"));
    std::fs::remove_dir_all(machine.path("managed")).unwrap();
    assert_eq!(machine.findings("--user"), ["dead-gateway?"; 2]);
}

#[test]
fn a_team_takes_some_servers_of_several_folders_and_sees_what_enabling_would_add() {
    let machine = Machine::new();
    for file in ["company/a", "company/b", "team/c"] {
        machine.write_json(&format!("{file}.json"), &local(&file[file.len() - 1..]));
    }
    let sync = "sync company team --hosts claude-code";
    machine
        .run(&format!("{sync} --only a,c"))
        .fails()
        .says("With --enable, also: a added, c added.");
    machine
        .run(&format!("{sync} --only d --consent"))
        .fails()
        .says("no descriptor there has the ID `d`");
    machine.ok(&format!("{sync} --only a,c --consent --enable"));
    assert!(machine.saved("b").is_null());

    // What is still approved is not pruned for being left out.
    machine.ok(&format!("{sync} --only a --prune --check"));
    machine.ok("sync company --only b --consent --prune --hosts claude-code");
    assert_eq!(
        ["a", "b", "c"].map(|id| machine.saved(id).is_object()),
        [true, true, false]
    );
}
