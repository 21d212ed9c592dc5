//! Policies in `check`, and in the commands that obey them.

use mcpermit::{Consent, Descriptors, Dialect, Enforcement};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::sandbox::{Sandbox, local, remote, seeded, with};
use crate::servers::Scripted;

#[test]
fn a_finding_names_the_deciding_entry() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "policy.json",
        "{\"deniedMcpServers\": [\n  {\"serverName\": \"x\"},\n  {\"serverUrl\": \"https://a.test/*\"}\n]}",
    );
    sandbox.write_json("a.json", &remote("a", "https://a.test/mcp"));
    for dialect in ["copilot", "claude-code"] {
        let finding = &sandbox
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
    let sandbox = Sandbox::new();
    let allowed = json!([{ "serverName": "org/db" }, { "serverCommand": ["npx -y p"] }, { "serverUrl": "https://a.test/*", "serverName": "a" }]);
    sandbox.write_json(
        "managed-settings.json",
        &json!({ "allowedMcpServers": allowed, "deniedMcpServers": "x", "deniedMCPServers": [] }),
    );
    assert_eq!(
        sandbox.findings(""),
        [
            "policy-format?",
            "policy-format?",
            "policy-format",
            "policy-format",
            "policy-format"
        ]
    );
    sandbox.run("check").says("Copilot blocks every server");
    sandbox
        .run("check --policy-dialect claude-code")
        .says("ignores it and denies nothing")
        .says("use letters, digits, _ and -");
}

/// Every command that enables, emits or starts the profile `s` refuses.
#[track_caller]
fn assert_refused(sandbox: &Sandbox, policy: &str) {
    for command in [
        "enable s --consent",
        "test",
        "test --from s.json --consent",
        "inspect s.json --consent",
        "pin s.json --consent",
        "serve s",
    ] {
        sandbox
            .run(&format!("{command} {policy}"))
            .fails()
            .says("policy does not admit `s`");
    }
    assert_eq!(
        sandbox.run(&format!("emit {policy}")).fails().json()["sessionConfig"]["mcpServers"],
        json!({})
    );
    assert_eq!(
        sandbox
            .run(&format!("emit --for cursor {policy}"))
            .fails()
            .json()["mcpServers"],
        json!({})
    );
}

#[test]
fn a_denied_profile_does_not_run_though_it_was_enabled_or_is_wrapped() {
    let sandbox = Sandbox::new();
    let server = Scripted::new(&sandbox, "s", "");
    let words = json!([server.descriptor["Command"], server.descriptor["Args"][0]]);
    sandbox.write_json(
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
        sandbox.approve(&descriptor);
        assert_refused(&sandbox, "--policy policy.json");
        assert_refused(
            &sandbox,
            "--policy policy.json --policy-dialect claude-code",
        );
    }
    assert!(server.entries("pid").is_empty());
}

#[test]
fn a_policy_in_doubt_admits_nothing() {
    let sandbox = Sandbox::new();
    sandbox.approve(&remote("s", "http://127.0.0.1:1/mcp?a=b"));
    assert_refused(&sandbox, "--policy missing.json");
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
        sandbox.write("policy.json", content);
        assert_refused(
            &sandbox,
            "--policy policy.json --policy-dialect claude-code",
        );
        sandbox
            .run("check s.json --strict --policy policy.json --policy-dialect claude-code")
            .fails();
    }
}

#[test]
fn policy_binds_the_built_in_profiles() {
    let sandbox = Sandbox::new();
    sandbox.write("none.json", r#"{"allowedMcpServers": []}"#);
    sandbox
        .run("enable azure --consent --policy none.json")
        .fails()
        .says("policy");
    sandbox.write(
        "azure.json",
        sandbox.ok("policy generate --built-in azure").stdout,
    );
    sandbox.ok("enable azure --consent --policy azure.json");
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
        let sandbox = Sandbox::new();
        let launch = |version: u8, word: &str| with(local("a"), json!({ "Args": [format!("{package}-mcp@1.{version}.0"), word] }));
        let address = |host: &str| remote("b", &format!("https://{host}{path}"));
        sandbox.approve(&launch(version, &word));
        sandbox.approve(&address(&host));
        let policy = sandbox.write("policy.json", sandbox.ok("policy generate a.json b.json --direct --policy policy.json").stdout);
        sandbox.write(".cursor/mcp.json", sandbox.ok("emit --for cursor --policy policy.json").stdout);
        sandbox.write(".gemini/settings.json", sandbox.ok("emit --for gemini --direct").stdout);
        for (name, dialect) in [("copilot", Dialect::Copilot), ("claude-code", Dialect::ClaudeCode)] {
            sandbox.ok(&format!("check --strict --policy policy.json --policy-dialect {name}")).says("11 servers");
            for changed in [launch(version + 1, &word), launch(version, &format!("{word}x")), address(&format!("x{host}")), address(&host.replace(".test", ".test.x.test"))] {
                let descriptors = Descriptors::read(&[sandbox.write_json("changed/d.txt", &changed)]).unwrap();
                let enforcement = Enforcement::machine().with_files(dialect, vec![policy.clone()]);
                prop_assert!(descriptors.server_map(&enforcement, Consent::given()).is_err(), "{}", changed);
                prop_assert_eq!(sandbox.findings(&format!("changed/d.txt --policy policy.json --policy-dialect {name}")), ["policy-denied"]);
            }
        }
    }
}
