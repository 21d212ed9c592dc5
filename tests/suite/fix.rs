//! `check --fix` and `check --waive-existing`.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use crate::sandbox::{Sandbox, classic_token, local, seeded, set_mode, token_body, with};

/// A file before and after. Everything that differs between the two is the fix.
#[rustfmt::skip]
const FIXES: &[(&str, &str, &str)] = &[
    (".mcp.json", r#"{"mcpServers": {"s": {"url": "https://a.test/sse"}}}"#, r#"{"mcpServers": {"s": {"url": "https://a.test/sse", "type": "sse"}}}"#),
    (".mcp.json", r#"{"mcpServers": {"s": {"type": "local", "command": "n", "env": {"V": 1.10}}}}"#, r#"{"mcpServers": {"s": {"type": "stdio", "command": "n", "env": {"V": "1.10"}}}}"#),
    (".mcp.json", r#"{"servers": {"s": {"command": "node 'a b.js'", "environment": {"A": "x${env:A}y"}}}}"#, r#"{"mcpServers": {"s": {"command": "node", "env": {"A": "x${A}y"}, "args": ["a b.js"]}}}"#),
    (".vscode/mcp.json", "{\n\t// Ours.\n\t\"mcpServers\": {\"s\": {\"command\": \"node a.js\", \"args\": [\n\t\t\"${A}\", // why\n\t]}}\n}", "{\n\t// Ours.\n\t\"servers\": {\"s\": {\"command\": \"node\", \"args\": [\n\t\t\"a.js\",\n\t\t\"${env:A}\", // why\n\t]}}\n}"),
    (".gemini/settings.json", r#"{"mcpServers": {"s": {"command": "n ", "tools": ["a"]}}}"#, r#"{"mcpServers": {"s": {"command": "n", "includeTools": ["a"]}}}"#),
    (".codex/config.toml", "[mcp_servers.s] # ours\ncommand = 'node a.js'\nargs = [ 8 ]\nincludeTools = ['a']\n", "[mcp_servers.s] # ours\ncommand = \"node\"\nargs = [ \"a.js\", \"8\" ]\nenabled_tools = ['a']\n"),
    (".claude/agents/a.md", "---\nmcpServers:\n  - s:\n      command: node a.js # ours\n      args:\n        - b\n---\nA prompt.\n", "---\nmcpServers:\n  - s:\n      command: \"node\" # ours\n      args:\n        - \"a.js\"\n        - b\n---\nA prompt.\n"),
    ("d.json", r#"{"id": "s", "transport": "stdio", "command": "npx -y p@1.2.3", "args": [8], "tools": ["t"]}"#, r#"{"id": "s", "transport": "stdio", "command": "npx", "args": ["-y", "p@1.2.3", "8"], "tools": ["t"]}"#),
];

#[test]
fn each_fix_changes_only_its_own_bytes_and_leaves_no_finding() {
    for (path, before, after) in FIXES {
        let sandbox = Sandbox::new();
        sandbox.write(path, before);
        sandbox
            .run("check --strict")
            .fails()
            .says("(fixable)")
            .says("can be fixed with --fix");
        sandbox
            .run("check --strict --fix --dry-run")
            .fails()
            .says("Would fix")
            .says("\n+");
        assert_eq!(sandbox.read(path), *before);
        sandbox
            .ok("check --strict --fix")
            .says("Fixed")
            .says("no findings");
        assert_eq!(sandbox.read(path), *after);
    }
}

#[test]
fn what_is_not_certain_is_left_and_not_called_fixable() {
    let settings =
        json!({ "SchemaVersion": 2, "Servers": [with(local("s"), json!({ "Args": [8] }))] })
            .to_string();
    for (path, text) in [
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"command": "npx", "args": ["p"]}}}"#,
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"command": "/My Apps/n --quiet"}}}"#,
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"command": "n *.txt"}}}"#,
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"command": "n", "type": "pipe"}}}"#,
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {}, "servers": {"s": {"command": "n"}}}"#,
        ),
        (
            ".mcp.json",
            r#"{"disabledServers": {"s": {"command": "n"}}}"#,
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"url": "https://a.test" "env": {"A": 1}}}}"#,
        ),
        (
            ".cursor/mcp.json",
            r#"{"mcpServers": {"s": {"command": "n", "args": ["${A:-b}", "a-$B"]}}}"#,
        ),
        (
            "a.agent.md",
            "---\ndescription: d\nmcp-servers:\n  s: {type: local, command: n, args: []}\n---\n",
        ),
        (
            ".claude/agents/a.md",
            "---\nx: &x {command: n, args: [8]}\nmcpServers: {a: *x, b: *x}\n---\n",
        ),
        ("mcp-servers.json", &settings),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(path, text);
        let report = sandbox
            .run("check --fix --strict --format json")
            .fails()
            .json();
        assert!(
            report["findings"]
                .as_array()
                .unwrap()
                .iter()
                .all(|finding| finding["fixable"] == false),
            "{text}"
        );
        assert_eq!(sandbox.read(path), text);
    }
}

#[test]
fn a_fix_that_would_uncover_a_finding_or_is_waived_is_not_applied() {
    let sandbox = Sandbox::new();
    let uncovers =
        r#"{"mcpServers": {"s": {"command": "n", "environment": {"LD_PRELOAD": "/a.so"}}}}"#;
    let waived = r#"{"mcpServers": {"s": {"url": "https://a.test"}}}"#;
    sandbox.write("a/.mcp.json", uncovers);
    sandbox.write("b/.mcp.json", waived);
    sandbox.write(
        "mcpermit.toml",
        "[[waive]]\nrule = 'host-format'\npath = 'b'\nreason = 'For another host.'\n",
    );
    sandbox.run("check --fix").fails().never_says("Fixed");
    assert_eq!(
        [sandbox.read("a/.mcp.json"), sandbox.read("b/.mcp.json")],
        [uncovers, waived]
    );
}

#[test]
fn the_diff_is_masked_and_one_unwritable_file_does_not_stop_the_others() {
    let sandbox = Sandbox::new();
    let text = json!({ "mcpServers": { "s": { "command": format!("n --token {}", classic_token()), "env": { "A": "marmalade" } } } }).to_string();
    set_mode(sandbox.write("a/.mcp.json", &text), 0o444);
    sandbox.write("b/.mcp.json", &text);
    for format in ["text", "json", "sarif"] {
        sandbox
            .run(&format!("check --fix --dry-run --format {format}"))
            .fails()
            .says("Would fix")
            .never_says(&token_body())
            .never_says("marmalade");
    }
    let sarif = sandbox.run("check --fix --dry-run --format sarif").json();
    assert!(
        sarif["runs"][0]["results"]
            .as_array()
            .unwrap()
            .iter()
            .any(|result| result["properties"]["fixable"] == true)
    );
    sandbox
        .run("check --fix")
        .fails()
        .says("Fixed b/.mcp.json")
        .says("a/.mcp.json: ");
    assert_eq!(sandbox.read("a/.mcp.json"), text);
    assert!(sandbox.read("b/.mcp.json").contains(&classic_token()));
    sandbox
        .run_with_input("check --fix -", "{}")
        .fails()
        .says("standard input");
}

/// Servers before and after their fix.
const SERVERS: [(&str, &str); 6] = [
    (
        r#""a": {"command": "npx -y p"}"#,
        r#""a": {"command": "npx", "args": ["-y", "p"]}"#,
    ),
    (
        r#""b": {"command": "n", "env": {"N": 25, "é": true}}"#,
        r#""b": {"command": "n", "env": {"N": 25, "é": "true"}}"#,
    ),
    (
        r#""c": {"command": "n",  "args": ["\u00e9 ${A}"]}"#,
        r#""c": {"command": "n",  "args": ["\u00e9 ${env:A}"]}"#,
    ),
    (
        r#""d": {"type": "streamable-http", "url": "http://a.test"}"#,
        r#""d": {"type": "http", "url": "http://a.test"}"#,
    ),
    (
        r#""e": { "command" : "uvx", "args": [ "p" ], }"#,
        r#""e": { "command" : "uvx", "args": [ "p" ], }"#,
    ),
    (
        r#""f": {"serverUrl": /* ours */ "https://a.test"}"#,
        r#""f": {"url": /* ours */ "https://a.test"}"#,
    ),
];

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn fixing_converges_in_one_run_adds_no_finding_and_keeps_every_other_byte(
        servers in subsequence(SERVERS.to_vec(), 1..=6).prop_shuffle(),
        key in select(vec!["servers", "mcpServers"]),
        gap in select(vec![" ", "\n  ", "\r\n\t", " // a, note\n    ", " /* } */ "]),
        bom in select(vec!["", "\u{feff}"]),
    ) {
        let file = |key: &str, servers: Vec<&str>| format!("{bom}{{{gap}\"{key}\": {{{gap}{}}}}}", servers.join(&format!(",{gap}")));
        let sandbox = Sandbox::new();
        sandbox.write(".vscode/mcp.json", file(key, servers.iter().map(|(before, _)| *before).collect()));
        let mut before = sandbox.findings("");
        for finding in sandbox.findings("--fix") {
            let known = before.iter().position(|known| *known == finding);
            prop_assert!(known.map(|index| before.remove(index)).is_some(), "{} is new", finding);
        }
        prop_assert_eq!(sandbox.read(".vscode/mcp.json"), file("servers", servers.iter().map(|(_, after)| *after).collect()));
        sandbox.run("check --fix").never_says("Fixed").never_says("fixable");
    }
}

#[test]
fn existing_findings_are_waived_and_new_ones_still_fail() {
    let sandbox = Sandbox::new();
    let file = |names: &[&str]| {
        let servers = names.iter().map(|name| {
            (
                (*name).to_owned(),
                json!({ "command": "npx", "args": ["p"] }),
            )
        });
        json!({ "mcpServers": serde_json::Map::from_iter(servers) }).to_string()
    };
    sandbox.write("app [old]/.mcp.json", file(&["a \"b\"", "c"]));
    sandbox.write("mcpermit.toml", "# Ours.\r\nexclude = []");
    sandbox
        .run("check --waive-existing Adopted --dry-run")
        .fails()
        .says("Would add 2 waivers");
    sandbox
        .ok("check --strict --waive-existing Adopted")
        .says("Added 2 waivers")
        .says("2 waived");
    let config = sandbox.read("mcpermit.toml");
    assert!(
        config.starts_with(
            "# Ours.\r\nexclude = []\r\n\r\n[[waive]]\r\nrule = \"unpinned-package\"\r\n"
        ),
        "{config}"
    );
    sandbox
        .ok("check --strict --waive-existing Again")
        .says("Added 0 waivers");
    assert_eq!(sandbox.read("mcpermit.toml"), config);
    sandbox.write("app [old]/.mcp.json", file(&["a \"b\"", "c", "new"]));
    assert_eq!(sandbox.findings(""), ["unpinned-package"]);
}

#[test]
fn a_profiles_error_is_not_waived_and_a_broken_configuration_is_not_written() {
    let sandbox = Sandbox::new();
    sandbox.write_json("d.json", &with(local("d"), json!({ "Tools": ["*"] })));
    sandbox
        .run("check --waive-existing Adopted")
        .fails()
        .says("Added 0 waivers")
        .says("wildcard-tool");
    assert!(!sandbox.path("mcpermit.toml").exists());
    sandbox.write("mcpermit.toml", "exclude = 1");
    sandbox
        .run("check --waive-existing Adopted")
        .fails()
        .says("nothing was added");
    sandbox
        .run(&format!("check --waive-existing {}", classic_token()))
        .fails()
        .says("the reason")
        .never_says(&token_body());
    assert_eq!(sandbox.read("mcpermit.toml"), "exclude = 1");
}

#[test]
fn a_number_keeps_its_digits_and_a_doubtful_command_line_stays() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".codex/config.toml",
        "[mcp_servers.a]\ncommand = 'a'\nargs = [3.10, 0o755, 1_000]\n",
    );
    sandbox.run("check --fix");
    assert!(
        sandbox
            .read(".codex/config.toml")
            .contains(r#"["3.10", "0o755", "1_000"]"#)
    );

    let text = r#"{"mcpServers": {"a": {"command": "node /My Documents/a.js"}, "b": {"command": "b -x", "args": ["-x"]}}}"#;
    sandbox.write(".mcp.json", text);
    sandbox.run("check --fix .mcp.json").fails();
    assert_eq!(sandbox.read(".mcp.json"), text);
}
