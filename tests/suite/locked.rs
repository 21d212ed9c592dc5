//! Locked gateway entries, and the policies that admit only those.

use mcpermit::Descriptors;
use serde_json::{Value, json};

use crate::gateway_host::{Era, Host};
use crate::machine::{Machine, Run, local, with};
use crate::servers::Scripted;

fn digest_of(descriptor: &Value) -> String {
    let machine = Machine::new();
    let descriptors = Descriptors::read(&[machine.write_json("d.json", descriptor)]).unwrap();
    descriptors.profiles().next().unwrap().digest()
}

fn words(entry: &Value) -> Value {
    [&entry["command"]]
        .into_iter()
        .chain(entry["args"].as_array().unwrap())
        .cloned()
        .collect()
}

#[test]
fn a_digest_covers_what_grants_or_launches_and_never_changes() {
    let base = with(
        local("notes"),
        json!({ "Environment": { "A": "{home}", "B": "{workspace}" }, "Tools": ["a", "b"] }),
    );
    // Policies that are installed hold this value.
    assert_eq!(
        digest_of(&base),
        "sha256:d35a00357218f128c0bd1be8b575ea377472fb2819f62a401d9a8d3322a0bfbb"
    );
    for same in [
        json!({ "Id": "Notes", "DisplayName": "N", "Description": "D", "DeclaredCapabilities": ["c"], "Enabled": true }),
        json!({ "Tools": ["b", "a"], "Environment": { "B": "{workspace}", "A": "{home}" }, "Transport": "local" }),
    ] {
        assert_eq!(digest_of(&with(base.clone(), same)), digest_of(&base));
    }
    for other in [
        json!({ "Id": "other" }),
        json!({ "Tools": ["a", "b", "c"] }),
        json!({ "Command": "bunx" }),
        json!({ "Args": ["notes-mcp@1.4.2", "-y"] }),
        json!({ "Environment": { "A": "{home}", "B": "/" } }),
        json!({ "WorkingDirectory": "/" }),
        json!({ "DependenciesAsOf": "2026-01-01T00:00:00Z" }),
        json!({ "PinnedTools": [{ "name": "a" }] }),
    ] {
        assert_ne!(
            digest_of(&with(base.clone(), other.clone())),
            digest_of(&base),
            "{other}"
        );
    }
}

#[test]
fn a_generated_policy_admits_the_profile_only_through_its_locked_entry() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "");
    machine.approve(&server.descriptor);
    let policy = machine.ok("policy generate s.json").json();
    let [listed, _managed] = &policy["allowedMcpServers"].as_array().unwrap()[..] else {
        panic!("{policy}")
    };
    machine.write_json("policy.json", &policy);
    let expect = format!("--expect {}", digest_of(&server.descriptor));

    let emitted = machine.ok("emit --policy policy.json").json();
    for entry in [
        &emitted["sessionConfig"]["mcpServers"]["s"],
        &machine
            .ok("emit --for claude-code --policy policy.json")
            .json()["mcpServers"]["s"],
    ] {
        assert_eq!(words(entry), listed["serverCommand"]);
        assert_eq!(
            entry["env"]["MCPERMIT_POLICY"],
            json!(machine.path("policy.json"))
        );
    }
    assert_eq!(
        words(&machine.ok("emit --for cursor --locked").json()["mcpServers"]["s"]),
        listed["serverCommand"]
    );
    machine
        .run("emit --for gemini --direct --policy policy.json")
        .fails()
        .says("only through the gateway");
    machine
        .run("emit --for gemini --gateway-command /a/mcpermit --policy policy.json")
        .fails()
        .says("another program");
    machine.ok("check s.json --policy policy.json");
    assert_eq!(
        Host::connect(
            &machine,
            &format!("s {expect} --policy policy.json"),
            Era::Modern
        )
        .tools()
        .len(),
        2
    );

    let launch: Vec<&Value> = [&server.descriptor["Command"]]
        .into_iter()
        .chain(server.descriptor["Args"].as_array().unwrap())
        .collect();
    machine.write_json(
        "denying.json",
        &with(
            policy,
            json!({ "deniedMcpServers": [{ "serverCommand": launch }] }),
        ),
    );
    let mut serve = machine.command(&format!("serve s {expect}"));
    Run::from(
        serve
            .env("MCPERMIT_POLICY", "denying.json")
            .output()
            .unwrap(),
    )
    .fails()
    .says("deniedMcpServers");

    let starts = server.entries("pid").len();
    machine.approve(&with(
        server.descriptor.clone(),
        json!({ "Tools": ["read", "page.get", "erase"] }),
    ));
    machine
        .run(&format!("serve s {expect}"))
        .fails()
        .says("not the profile that this entry is locked to");
    machine
        .run("serve s --policy policy.json")
        .fails()
        .says("policy does not admit");
    assert_eq!(server.entries("pid").len(), starts);
}

#[test]
fn one_policy_fits_every_root_and_an_entry_keeps_its_lock() {
    let machine = Machine::new();
    let sync = |options: &str| {
        machine.run(&format!(
            "sync approved --consent --enable --hosts claude-code {options}"
        ))
    };
    let entry = || {
        serde_json::from_str::<Value>(&machine.read("home/.claude.json")).unwrap()["mcpServers"]["notes"].take()
    };
    for tool in ["a", "b"] {
        machine.write_json(
            "approved/notes.json",
            &with(local("notes"), json!({ "Tools": [tool] })),
        );
        if tool == "b" {
            sync("--policy policy.json")
                .fails()
                .says("policy does not admit `notes`");
        }
        let mut generate = machine.command("policy generate approved --gateway-command mcpermit");
        let policy = Run::from(generate.env_remove("MCPERMIT_ROOT").output().unwrap()).json();
        machine.write_json("policy.json", &policy);
        sync("--policy policy.json").passes();
        assert_eq!(
            words(&entry()),
            policy["allowedMcpServers"][0]["serverCommand"]
        );
        assert_eq!(entry()["env"]["MCPERMIT_ROOT"], json!(machine.path("root")));
    }
    sync("").fails().says("such as a policy or a lock");
    sync("--replace").passes();
    assert_eq!(
        (
            entry()["args"][2].as_str(),
            entry()["env"].get("MCPERMIT_POLICY")
        ),
        (Some("--root"), None)
    );
}

#[test]
fn a_policy_cannot_make_an_entry_start_another_program() {
    let machine = Machine::new();
    machine.approve(&local("notes"));
    machine.write(
        "policy.json",
        machine
            .ok("policy generate notes.json --gateway-command /other/mcpermit")
            .stdout,
    );
    machine
        .run("emit --for cursor --policy policy.json")
        .fails()
        .never_says("/other/mcpermit");
}
