//! Each rule's failing and passing fixture.

use std::path::Path;

use serde_json::json;

use crate::audit::{record, write_archive};
use crate::machine::{
    Machine, PROJECT, Run, classic_token, local, remote, rules_of, token_body, with,
};

fn check_fixture(rule: &str, verdict: &str, format: &str) -> Run {
    let folder = Path::new(PROJECT)
        .join("fixtures/rules")
        .join(rule)
        .join(verdict);
    let machine = Machine::new();
    let mut command = if rule.starts_with("known-") || rule == "not-audited" {
        let flaw = with(
            record(
                "GHSA-test-0001",
                "NuGet",
                "Notes.Mcp",
                json!([{ "introduced": "0" }, { "fixed": "1.4.0" }]),
            ),
            json!({ "summary": "It reads any file." }),
        );
        let malware = record(
            "MAL-0000-1",
            "NuGet",
            "Notes.Mcp",
            json!([{ "introduced": "1.4.1" }, { "last_affected": "1.4.1" }]),
        );
        write_archive(&machine, "NuGet", &[flaw, malware]);
        let mut audit =
            machine.command(&format!("audit --no-ignore --format {format} --advisories"));
        audit.arg(machine.path("osv"));
        audit
    } else {
        machine.command(&format!("check --strict --no-ignore --format {format}"))
    };
    command.args(Some("descriptor.json").filter(|file| folder.join(file).exists()));
    if rule.starts_with("policy-") {
        command.args(["--policy", "../../../policy.json"]);
    }
    if rule.starts_with("unapproved-") {
        command.args(["--approved", "../../../approved"]);
    }
    if matches!(rule, "bypassed-profile" | "dead-gateway") {
        let mut import = machine.command("import --consent");
        import
            .env_remove("MCPERMIT_ROOT")
            .arg(Path::new(PROJECT).join("fixtures/approved"));
        Run::from(import.output().unwrap()).passes();
        command.env_remove("MCPERMIT_ROOT").arg("--user");
    }
    command.current_dir(folder).output().unwrap().into()
}

fn fires_on_its_failing_fixture_and_on_nothing_in_its_passing_one(rule: &str) {
    let fired = rules_of(&check_fixture(rule, "fail", "json").fails().json());
    assert!(
        fired
            .iter()
            .all(|fired| fired.trim_end_matches('?') == rule),
        "{fired:?}"
    );
    insta::assert_snapshot!(rule, check_fixture(rule, "fail", "text").stdout);
    check_fixture(rule, "pass", "text")
        .passes()
        .says("no findings")
        .never_says("0 files");
    Machine::new()
        .ok(&format!("explain {rule}"))
        .says("This one passes");
}

/// Makes a test for each rule, and one that no rule is missing here.
macro_rules! a_test_for_each {
    ($($rule:ident,)*) => {
        $(#[test]
        fn $rule() {
            fires_on_its_failing_fixture_and_on_nothing_in_its_passing_one(&stringify!($rule).replace('_', "-"));
        })*

        #[test]
        fn every_rule_has_its_test() {
            let listed = Machine::new().ok("explain").stdout.replace('-', "_");
            let rules: Vec<&str> = listed.lines().filter_map(|line| line.split(' ').next()).collect();
            assert_eq!(rules, [$(stringify!($rule)),*]);
        }
    };
}

a_test_for_each! {
    syntax, unknown_format, limit, duplicate_key, schema, unsupported_version, invalid_id, duplicate_id,
    reserved_id, invalid_transport, container_stdio, unexpanded_tilde, relative_path, insecure_url,
    missing_allowlist, wildcard_tool, invalid_tool, tool_name_clash, inline_secret, secret_reference,
    variable_reference, unpinned_package, unpinned_image, unfrozen_dependencies, unpinned_tool, tool_rule, sandbox, tool_instructions,
    opaque_launch, hidden_text, risky_launch, host_format, host_variable, copilot_secret_prefix, auto_approve,
    github_toolset, unapproved_server, unapproved_tools, unapproved_arguments, bypassed_profile, dead_gateway,
    policy_denied, policy_undetermined, policy_evasion, policy_format,
    known_malware, known_vulnerability, not_audited, stale_waiver,
}

#[test]
fn one_run_reports_every_problem() {
    let machine = Machine::new();
    let descriptor = json!({
        "Id": "azure", "Transport": "stdio", "Command": "npx", "Args": ["notes-mcp", 3], "Url": "http://a.test",
        "Environment": { "GITHUB_PAT": classic_token(), "DIR": "$HOME" }, "Tools": ["*", "a b"], "Descripton": "",
    });
    machine.write_json("bad.json", &descriptor);
    insta::assert_snapshot!(
        machine
            .run("check bad.json")
            .fails()
            .never_says(&token_body())
            .stdout
    );
}

#[test]
fn descriptors_are_judged_field_by_field() {
    let web = || remote("wiki", "https://a.test/mcp");
    let cases = [
        (
            with(
                local("a"),
                json!({ "Command": r"C:\Program Files\Notes\notes.exe", "Args": [] }),
            ),
            vec![],
        ),
        (
            with(
                local("a"),
                json!({ "Command": "{home}/bin/notes", "Args": null, "Url": "", "Headers": {} }),
            ),
            vec![],
        ),
        (
            with(local("a"), json!({ "Command": "bin/notes" })),
            vec!["invalid-transport"],
        ),
        (
            with(local("a"), json!({ "WorkingDirectory": "data" })),
            vec!["invalid-transport"],
        ),
        (
            with(local("a"), json!({ "WorkingDirectory": "." })),
            vec!["risky-launch?"],
        ),
        (
            with(local("a"), json!({ "Environment": { "A B": "c" } })),
            vec!["invalid-transport"],
        ),
        (
            with(
                local("a"),
                json!({ "Environment": { "npm_config_package": "other" } }),
            ),
            vec!["opaque-launch"],
        ),
        (
            with(
                local("a"),
                json!({ "Environment": { "DB": "postgres://postgres:postgres@localhost/a" } }),
            ),
            vec!["inline-secret"],
        ),
        (
            with(
                local("a"),
                json!({ "Args": ["notes@1.0.0", "--price=$5", "pa$word"] }),
            ),
            vec!["variable-reference"],
        ),
        (
            with(
                local("a"),
                json!({ "DisplayName": "Café 笔记 👩‍💻", "Description": "Two\n\tlines" }),
            ),
            vec![],
        ),
        (
            with(local("a"), json!({ "Tools": [] })),
            vec!["missing-allowlist"],
        ),
        (with(local("a"), json!({ "Tools": "read" })), vec!["schema"]),
        (
            with(local("a"), json!({ "Tools": ["a", "a", ""] })),
            vec!["invalid-tool", "invalid-tool"],
        ),
        (
            with(
                local("a"),
                json!({ "Tools": ["t".repeat(62), "u".repeat(63)] }),
            ),
            vec!["tool-name-clash"],
        ),
        (
            with(
                local("microsoft"),
                json!({ "Tools": ["learn-microsoft_docs_fetch"] }),
            ),
            vec!["tool-name-clash"],
        ),
        (
            with(local("GitHub-MCP-Server"), json!({ "IsBuiltIn": true })),
            vec!["reserved-id"],
        ),
        (local(&"a".repeat(49)), vec!["invalid-id"]),
        (
            with(
                web(),
                json!({ "Transport": "Streamable-HTTP", "HeaderSecretRefs": {} }),
            ),
            vec![],
        ),
        (
            with(web(), json!({ "Transport": "sse" })),
            vec!["invalid-transport"],
        ),
        (
            with(web(), json!({ "Url": "http://[::1]:3000/mcp" })),
            vec![],
        ),
        (
            with(web(), json!({ "Url": "http://localhost.a.test/mcp" })),
            vec!["insecure-url"],
        ),
        (
            with(web(), json!({ "Url": "http://0.0.0.1/mcp" })),
            vec!["insecure-url"],
        ),
        (
            with(web(), json!({ "Url": r"https://a.test\@b.test/" })),
            vec!["invalid-transport"],
        ),
        (
            with(web(), json!({ "Headers": { "X-A": "1", "x-a": "2" } })),
            vec!["duplicate-key"],
        ),
        (
            with(web(), json!({ "Headers": { "X-A": "1\r\nX-B: 2" } })),
            vec!["hidden-text"],
        ),
        (
            with(
                web(),
                json!({ "Tools": ["read"], "PinnedTools": [{ "name": "read", "description": "a\u{e0041}" }] }),
            ),
            vec!["hidden-text"],
        ),
    ];
    let machine = Machine::new();
    for (descriptor, expected) in cases {
        machine.write_json("d.json", &descriptor);
        assert_eq!(machine.findings("d.json"), expected, "{descriptor}");
    }
}
