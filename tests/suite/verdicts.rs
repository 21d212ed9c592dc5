//! Mistakes that people make in hosts' files, and forms that only look like mistakes.

use crate::hosts::messages;
use crate::machine::{Machine, local, rules_of};

#[rustfmt::skip]
const CASES: &[(&str, &str, &[&str])] = &[
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "docker", "args": ["run", "-it", "IMAGE"]}}}"#, &["container-stdio?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "docker", "args": ["run", "--rm", "IMAGE"]}}}"#, &["container-stdio?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "podman", "args": ["run", "-di", "IMAGE"]}}}"#, &["container-stdio?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "docker", "args": ["run", "-i", "--tty=false", "IMAGE"]}}}"#, &[]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "docker", "args": ["exec", "-i", "db", "srv"]}}}"#, &[]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "~/x", "args": ["--root=~/y"]}}}"#, &["unexpanded-tilde", "unexpanded-tilde?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "sh", "args": ["-c", "~/x"]}}}"#, &[]),
    (".vscode/mcp.json", r#"{"servers": {"s": {"command": "~/x", "args": ["~/y"]}}}"#, &[]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "docker", "args": ["exec", "-it", "db", "srv"]}}}"#, &["container-stdio?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "ssh", "args": ["-i", "~/.ssh/k", "h", "~/x"]}}}"#, &[]),
    (".claude/mcp.json", r#"{"mcpServers": {"s": {"command": "n"}}}"#, &["host-format?"]),
    (".mcp.json", r#"{"s": {"command": "n"}}"#, &["host-format?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"type": "http", "url": ""}}}"#, &["host-format?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "n", "url": "https://a.test"}}}"#, &["invalid-transport?"]),
    (".gemini/settings.json", r#"{"s": {"command": "n", "includeTools": [], "timeout": 1e10}}"#, &["host-format", "host-format?"]),
    (".gemini/settings.json", "\u{feff}{}", &["host-format"]),
    (".mcp.json", "\u{feff}{}", &[]),
    (".claude/settings.json", r#"{"statusLine": {"type": "command", "command": "n"}}"#, &[]),
    (".vscode/settings.json", r#"{"chat.tools.global.autoApprove": true}"#, &["auto-approve?"]),
    (".claude/settings.json", r#"{"permissions": {"defaultMode": "bypassPermissions"}}"#, &["auto-approve?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "npx", "args": ["@modelcontextprotocol/server-filesystem@1.0.0", "/"]}}}"#, &["risky-launch?"]),
    ("gemini-extension.json", r#"{"mcpServers": {"s": {"command": "n", "args": ["${extensionPath}${/}a"], "excludeTools": ["a"]}}}"#, &[]),
    ("mcp.json", r#"{"mcpServers": {"s": {"command": "n", "excludeTools": ["a"], "description": "Needs COPILOT_MCP_KEY"}}}"#, &[]),
    (".crush.json", r#"{"mcp": {"s": {"type": "stdio", "command": "s"}}}"#, &[]),
    ("ci.yml", "permissions:\n  id-token: write\n", &["unknown-format"]),
    (".vscode/mcp.json", r#"{"servers": {"s": {"command": "n", "env": {"K_API_KEY": "$input:K_API_KEY"}}}}"#, &["host-variable"]),
    ("a.agent.md", "---\ndescription: d\nmcp-servers:\n  s: {type: local, command: n, args: [], tools: [t], env: {X_KEY: COPILOT_MCP_X_KEY}}\n---\n", &["copilot-secret-prefix?"]),
    ("a.agent.md", "---\ndescription: d\nmcp-servers:\n  s: {type: local, command: n, args: []}\n---\n", &["host-format"]),
    (".codex/config.toml", "[mcp_servers.s]\ncommand = \"n\"\nenabled_tools = []\ntool_timeout_sec = 10000", &["host-format?"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "cd /x && ./run"}}}"#, &["invalid-transport"]),
    (".mcp.json", r#"{"mcpServers": {"s": {"command": "sh", "args": ["-c", "TOKEN=$(gh auth token) npx p"]}}}"#, &["opaque-launch?", "unpinned-package"]),
    (".claude.json", r#"{"history": ["\ud83d", "\\ud83d", "\ud83d\ude00"], "mcpServers": {"s": {"command": "npx", "args": ["p"]}}}"#, &["unpinned-package"]),
    (".copilot/mcp-config.json", r#"{"mcpServers": {/* a */ "s": {"url": "https://a.test", "tools": [],}}}"#, &[]),
    (".copilot/mcp-config.json", r#"{"s": {"command": "n", "tools": []}}"#, &["host-format"]),
    (".github/mcp.json", r#"{"mcpServers": {/* a */}}"#, &["host-format"]),
];

#[test]
fn each_file_gets_its_hosts_verdict() {
    let mut transcript = String::new();
    for (path, text, expected) in CASES {
        let machine = Machine::new();
        machine.write(
            path,
            text.replace("IMAGE", &format!("i@sha256:{}", "ab".repeat(32))),
        );
        let report = machine.run(&format!("check --format json {path}")).json();
        assert_eq!(rules_of(&report), *expected, "{path}: {text}");
        transcript += &messages(&format!("{path}: {text}"), &report);
    }
    assert!(!transcript.contains('•'), "{transcript}");
    insta::assert_snapshot!(transcript);
}

#[test]
fn a_plugins_file_may_be_a_bare_map() {
    let machine = Machine::new();
    machine.write(".mcp.json", r#"{"s": {"command": "n"}}"#);
    machine.write(".claude-plugin/plugin.json", "{}");
    machine.ok("check --strict").says("1 server");
}

#[test]
fn a_script_in_the_place_of_a_command_is_not_drafted() {
    let machine = Machine::new();
    machine.write(
        ".mcp.json",
        r#"{"mcpServers": {"s": {"command": "cd /x && nix-shell"}}}"#,
    );
    assert_eq!(
        machine
            .run("draft .mcp.json --tools t")
            .fails()
            .says("is a shell script")
            .stdout,
        ""
    );
}

#[test]
fn half_a_character_survives_in_a_hosts_file_and_is_refused_in_mcpermits_own() {
    let machine = Machine::new();
    machine.approve(&local("notes"));
    machine.write(".claude.json", r#"{"history": "a\ud83d"}"#);
    machine.ok("emit --for claude-code --write .claude.json");
    assert!(
        machine
            .read(".claude.json")
            .starts_with(r#"{"history": "a\ud83d""#)
    );
    machine.write(
        "d.json",
        local("d")
            .to_string()
            .replacen('{', r#"{"Description": "\ud83d", "#, 1),
    );
    machine
        .run("import d.json --consent")
        .fails()
        .says("half of a character");
    let settings = r#"{"SchemaVersion": 2, "ReviewRequired": [{"Id": "a", "Reason": "\ud83d"}]}"#;
    machine.write("root/mcp-servers.json", settings);
    machine
        .run("on --consent")
        .fails()
        .says("half of a character");
    assert_eq!(machine.read("root/mcp-servers.json"), settings);
}
