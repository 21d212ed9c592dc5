//! `check --fix` and `check --waive-existing`.

use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use serde_json::json;

use crate::machine::{Machine, classic_token, local, seeded, set_mode, token_body, with};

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
        let machine = Machine::new();
        machine.write(path, before);
        machine
            .run("check --strict")
            .fails()
            .says("(fixable)")
            .says("can be fixed with --fix");
        machine
            .run("check --strict --fix --dry-run")
            .fails()
            .says("Would fix")
            .says("\n+");
        assert_eq!(machine.read(path), *before);
        machine
            .ok("check --strict --fix")
            .says("Fixed")
            .says("no findings");
        assert_eq!(machine.read(path), *after);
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
        let machine = Machine::new();
        machine.write(path, text);
        let report = machine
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
        assert_eq!(machine.read(path), text);
    }
}

#[test]
fn a_fix_that_would_uncover_a_finding_or_is_waived_is_not_applied() {
    let machine = Machine::new();
    let uncovers =
        r#"{"mcpServers": {"s": {"command": "n", "environment": {"LD_PRELOAD": "/a.so"}}}}"#;
    let waived = r#"{"mcpServers": {"s": {"url": "https://a.test"}}}"#;
    machine.write("a/.mcp.json", uncovers);
    machine.write("b/.mcp.json", waived);
    machine.write(
        "mcpermit.toml",
        "[[waive]]\nrule = 'host-format'\npath = 'b'\nreason = 'For another host.'\n",
    );
    machine.run("check --fix").fails().never_says("Fixed");
    assert_eq!(
        [machine.read("a/.mcp.json"), machine.read("b/.mcp.json")],
        [uncovers, waived]
    );
}

#[test]
fn the_diff_is_masked_and_one_unwritable_file_does_not_stop_the_others() {
    let machine = Machine::new();
    let text = json!({ "mcpServers": { "s": { "command": format!("n --token {}", classic_token()), "env": { "A": "marmalade" } } } }).to_string();
    set_mode(machine.write("a/.mcp.json", &text), 0o444);
    machine.write("b/.mcp.json", &text);
    for format in ["text", "json", "sarif"] {
        machine
            .run(&format!("check --fix --dry-run --format {format}"))
            .fails()
            .says("Would fix")
            .never_says(&token_body())
            .never_says("marmalade");
    }
    let sarif = machine.run("check --fix --dry-run --format sarif").json();
    assert!(
        sarif["runs"][0]["results"]
            .as_array()
            .unwrap()
            .iter()
            .any(|result| result["properties"]["fixable"] == true)
    );
    machine
        .run("check --fix")
        .fails()
        .says("Fixed b/.mcp.json")
        .says("a/.mcp.json: ");
    assert_eq!(machine.read("a/.mcp.json"), text);
    assert!(machine.read("b/.mcp.json").contains(&classic_token()));
    machine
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
        let machine = Machine::new();
        machine.write(".vscode/mcp.json", file(key, servers.iter().map(|(before, _)| *before).collect()));
        let mut before = machine.findings("");
        for finding in machine.findings("--fix") {
            let known = before.iter().position(|known| *known == finding);
            prop_assert!(known.map(|index| before.remove(index)).is_some(), "{} is new", finding);
        }
        prop_assert_eq!(machine.read(".vscode/mcp.json"), file("servers", servers.iter().map(|(_, after)| *after).collect()));
        machine.run("check --fix").never_says("Fixed").never_says("fixable");
    }
}

#[test]
fn existing_findings_are_waived_and_new_ones_still_fail() {
    let machine = Machine::new();
    let file = |names: &[&str]| {
        let servers = names.iter().map(|name| {
            (
                (*name).to_owned(),
                json!({ "command": "npx", "args": ["p"] }),
            )
        });
        json!({ "mcpServers": serde_json::Map::from_iter(servers) }).to_string()
    };
    machine.write("app [old]/.mcp.json", file(&["a \"b\"", "c"]));
    machine.write("mcpermit.toml", "# Ours.\r\nexclude = []");
    machine
        .run("check --waive-existing Adopted --dry-run")
        .fails()
        .says("Would add 2 waivers");
    machine
        .ok("check --strict --waive-existing Adopted")
        .says("Added 2 waivers")
        .says("2 waived");
    let config = machine.read("mcpermit.toml");
    assert!(
        config.starts_with(
            "# Ours.\r\nexclude = []\r\n\r\n[[waive]]\r\nrule = \"unpinned-package\"\r\n"
        ),
        "{config}"
    );
    machine
        .ok("check --strict --waive-existing Again")
        .says("Added 0 waivers");
    assert_eq!(machine.read("mcpermit.toml"), config);
    machine.write("app [old]/.mcp.json", file(&["a \"b\"", "c", "new"]));
    assert_eq!(machine.findings(""), ["unpinned-package"]);
}

#[test]
fn a_profiles_error_is_not_waived_and_a_broken_configuration_is_not_written() {
    let machine = Machine::new();
    machine.write_json("d.json", &with(local("d"), json!({ "Tools": ["*"] })));
    machine
        .run("check --waive-existing Adopted")
        .fails()
        .says("Added 0 waivers")
        .says("wildcard-tool");
    assert!(!machine.path("mcpermit.toml").exists());
    machine.write("mcpermit.toml", "exclude = 1");
    machine
        .run("check --waive-existing Adopted")
        .fails()
        .says("nothing was added");
    machine
        .run(&format!("check --waive-existing {}", classic_token()))
        .fails()
        .says("the reason")
        .never_says(&token_body());
    assert_eq!(machine.read("mcpermit.toml"), "exclude = 1");
}

#[test]
fn a_number_keeps_its_digits_and_a_doubtful_command_line_stays() {
    let machine = Machine::new();
    machine.write(
        ".codex/config.toml",
        "[mcp_servers.a]\ncommand = 'a'\nargs = [3.10, 0o755, 1_000]\n",
    );
    machine.run("check --fix");
    assert!(
        machine
            .read(".codex/config.toml")
            .contains(r#"["3.10", "0o755", "1_000"]"#)
    );

    let text = r#"{"mcpServers": {"a": {"command": "node /My Documents/a.js"}, "b": {"command": "b -x", "args": ["-x"]}}}"#;
    machine.write(".mcp.json", text);
    machine.run("check --fix .mcp.json").fails();
    assert_eq!(machine.read(".mcp.json"), text);
}
