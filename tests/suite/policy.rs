//! Policies in `check`, and in the commands that obey them.

use mcpermit::{Consent, Descriptors, Dialect, Enforcement};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::machine::{Machine, local, remote, seeded, with};
use crate::servers::Scripted;

#[test]
fn a_finding_names_the_deciding_entry() {
    let machine = Machine::new();
    machine.write(
        "policy.json",
        "{\"deniedMcpServers\": [\n  {\"serverName\": \"x\"},\n  {\"serverUrl\": \"https://a.test/*\"}\n]}",
    );
    machine.write_json("a.json", &remote("a", "https://a.test/mcp"));
    for dialect in ["copilot", "claude-code"] {
        let finding = &machine
            .run(&format!(
                "check a.json --policy policy.json --policy-dialect {dialect} --format json"
            ))
            .fails()
            .json()["findings"][0];
        assert_eq!(
            finding["related"],
            json!({ "path": "policy.json", "line": 3, "column": 3, "endLine": 3, "endColumn": 36 })
        );
    }
}

#[test]
fn a_policy_file_is_linted_in_its_dialect() {
    let machine = Machine::new();
    let allowed = json!([{ "serverName": "org/db" }, { "serverCommand": ["npx -y p"] }, { "serverUrl": "https://a.test/*", "serverName": "a" }]);
    machine.write_json(
        "managed-settings.json",
        &json!({ "allowedMcpServers": allowed, "deniedMcpServers": "x", "deniedMCPServers": [] }),
    );
    assert_eq!(
        machine.findings(""),
        [
            "policy-format?",
            "policy-format?",
            "policy-format",
            "policy-format",
            "policy-format"
        ]
    );
    machine.run("check").says("Copilot blocks every server");
    machine
        .run("check --policy-dialect claude-code")
        .says("ignores it and denies nothing")
        .says("use letters, digits, _ and -");
}

/// Every command that enables, emits or starts the profile `s` refuses.
#[track_caller]
fn assert_refused(machine: &Machine, policy: &str) {
    for command in [
        "enable s --consent",
        "test",
        "test --from s.json --consent",
        "inspect s.json --consent",
        "pin s.json --consent",
        "serve s",
    ] {
        machine
            .run(&format!("{command} {policy}"))
            .fails()
            .says("policy does not admit `s`");
    }
    assert_eq!(
        machine.run(&format!("emit {policy}")).fails().json()["sessionConfig"]["mcpServers"],
        json!({})
    );
    assert_eq!(
        machine
            .run(&format!("emit --for cursor {policy}"))
            .fails()
            .json()["mcpServers"],
        json!({})
    );
}

#[test]
fn a_denied_profile_does_not_run_though_it_was_enabled_or_is_wrapped() {
    let machine = Machine::new();
    let server = Scripted::new(&machine, "s", "");
    let words = json!([server.descriptor["Command"], server.descriptor["Args"][0]]);
    machine.write_json(
        "policy.json",
        &json!({ "deniedMcpServers": [{ "serverCommand": words }, { "serverUrl": "http://127.0.0.1:1/*" }] }),
    );
    let wrapped =
        |command: &str, args: Value| with(local("s"), json!({ "Command": command, "Args": args }));
    for descriptor in [
        server.descriptor.clone(),
        wrapped("cmd", json!(["/c", words[0], words[1]])),
        wrapped("env", json!(["A=b", words[0], words[1]])),
        wrapped("mcp-remote", json!(["http://127.0.0.1:1/mcp"])),
        wrapped("any-bridge", json!(["--to=http:127.0.0.1:1/mcp"])),
    ] {
        machine.approve(&descriptor);
        assert_refused(&machine, "--policy policy.json");
        assert_refused(
            &machine,
            "--policy policy.json --policy-dialect claude-code",
        );
    }
    assert!(server.entries("pid").is_empty());
}

#[test]
fn a_policy_in_doubt_admits_nothing() {
    let machine = Machine::new();
    machine.approve(&remote("s", "http://127.0.0.1:1/mcp?a=b"));
    assert_refused(&machine, "--policy missing.json");
    let unsettled = r#"{"allowedMcpServers": [{"serverUrl": "http://127.0.0.1:1/mcp"}]}"#;
    for content in [
        "{",
        "",
        "[]",
        r#"{"deniedMcpServers": "x"}"#,
        r#"{"deniedMcpServers": [{"url": "x"}]}"#,
        r#"{"deniedMcpServer": []}"#,
        r#"{"allowedMcpServers": [{"serverName": "s"}, {"serverUrl": "https://a.test/*", "note": ""}]}"#,
        r#"{"allowManagedMcpServersOnly": "true"}"#,
        r#"{"deniedMcpServers": [{"serverUrl": "127.0.0.1:1/*"}]}"#,
        unsettled,
    ] {
        machine.write("policy.json", content);
        assert_refused(
            &machine,
            "--policy policy.json --policy-dialect claude-code",
        );
        machine
            .run("check s.json --strict --policy policy.json --policy-dialect claude-code")
            .fails();
    }
}

#[test]
fn policy_binds_the_built_in_profiles() {
    let machine = Machine::new();
    machine.write("none.json", r#"{"allowedMcpServers": []}"#);
    machine
        .run("enable azure --consent --policy none.json")
        .fails()
        .says("policy");
    machine.write(
        "azure.json",
        machine.ok("policy generate --built-in azure").stdout,
    );
    machine.ok("enable azure --consent --policy azure.json");
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn a_generated_allowlist_admits_its_profiles_and_no_changed_one(
        package in "[a-z]{3,8}",
        version in 0..50_u8,
        word in "(\\{home\\}/)?[a-zA-Z é]{1,8}",
        host in "[a-zA-Z]{2,8}\\.test(:8443|:443)?",
        path in "(/[a-zA-Z]{1,5}){0,2}/?(\\?q=1)?",
    ) {
        let machine = Machine::new();
        let launch = |version: u8, word: &str| with(local("a"), json!({ "Args": [format!("{package}-mcp@1.{version}.0"), word] }));
        let address = |host: &str| remote("b", &format!("https://{host}{path}"));
        machine.approve(&launch(version, &word));
        machine.approve(&address(&host));
        let policy = machine.write("policy.json", machine.ok("policy generate a.json b.json --direct --policy policy.json").stdout);
        machine.write(".cursor/mcp.json", machine.ok("emit --for cursor --policy policy.json").stdout);
        machine.write(".gemini/settings.json", machine.ok("emit --for gemini --direct").stdout);
        for (name, dialect) in [("copilot", Dialect::Copilot), ("claude-code", Dialect::ClaudeCode)] {
            machine.ok(&format!("check --strict --policy policy.json --policy-dialect {name}")).says("11 servers");
            for changed in [launch(version + 1, &word), launch(version, &format!("{word}x")), address(&format!("x{host}")), address(&host.replace(".test", ".test.x.test"))] {
                let descriptors = Descriptors::read(&[machine.write_json("changed/d.txt", &changed)]).unwrap();
                let enforcement = Enforcement::machine().with_files(dialect, vec![policy.clone()]);
                prop_assert!(descriptors.server_map(&enforcement, Consent::given()).is_err(), "{}", changed);
                prop_assert_eq!(machine.findings(&format!("changed/d.txt --policy policy.json --policy-dialect {name}")), ["policy-denied"]);
            }
        }
    }
}
