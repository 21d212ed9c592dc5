//! Each host's quirks.

use serde_json::Value;

use crate::machine::{Machine, rules_of};

#[test]
fn each_host_is_held_to_its_own_conventions() {
    let digest = format!("sha256:{}", "ab".repeat(32));
    let github = format!(
        r#"{{"command": "docker", "args": ["run", "-i", "-e", "GITHUB_TOOLSETS=repos,copilot_spaces", "ghcr.io/github/github-mcp-server@{digest}"]}}"#
    );
    let cases: &[(&str, &str, &[&str])] = &[
        (
            "claude-code",
            r#"{"command": "node tools/notes.js --quiet"}"#,
            &["invalid-transport"],
        ),
        (
            "claude-code",
            r#"{"command": "C:\\Program Files\\Notes\\notes.exe"}"#,
            &[],
        ),
        (
            "claude-code",
            r#"{"command": "cmd", "args": ["/c", "npx", "-y", "p"]}"#,
            &["unpinned-package"],
        ),
        (
            "claude-code",
            r#"{"command": "n", "command": "npx"}"#,
            &["duplicate-key"],
        ),
        (
            "claude-code",
            r#"{"command": "n", "env": {"PAGE_SIZE": 25}}"#,
            &["host-format"],
        ),
        (
            "vscode",
            r#"{"command": "n", "env": {"PAGE_SIZE": 25, "GONE": null}}"#,
            &[],
        ),
        (
            "claude-code",
            r#"{"url": "https://a.test/mcp"}"#,
            &["host-format"],
        ),
        ("cursor", r#"{"url": "https://a.test/mcp"}"#, &[]),
        (
            "claude-code",
            r#"/* note */ {"command": "npx", "args": ["p"]}"#,
            &["host-format", "unpinned-package"],
        ),
        ("vscode", r#"/* note */ {"command": "n",}"#, &[]),
        (
            "gemini",
            r#"/* note */ {"command": "n", "includeTools": [],}"#,
            &["host-format"],
        ),
        (
            "claude-code",
            r#"{"command": "n", "timeout": 30}"#,
            &["host-format?"],
        ),
        (
            "roo",
            r#"{"command": "n", "timeout": 60000}"#,
            &["host-format"],
        ),
        (
            "claude-code",
            r#"{"command": "n", "arg": ["a"]}"#,
            &["host-format?"],
        ),
        ("claude-code", r#"{"args": ["a"]}"#, &["invalid-transport"]),
        (
            "claude-desktop",
            r#"{"url": "https://a.test/mcp"}"#,
            &["host-format"],
        ),
        (
            "vscode",
            r#"{"command": "n", "tools": ["read"]}"#,
            &["host-format?"],
        ),
        (
            "vscode",
            r#"{"command": "n", "env": {"A": "${A}", "B": "${input:b}", "C": "${env:C}"}}"#,
            &["host-variable", "host-variable"],
        ),
        ("vscode", r#"{"url": "unix:///a.sock#/mcp"}"#, &[]),
        (
            "cursor",
            r#"{"url": "http://${env:HOST}:${env:PORT}/mcp"}"#,
            &[],
        ),
        (
            "cursor",
            r#"{"url": "http://a.test:${env:PORT}/mcp"}"#,
            &["insecure-url"],
        ),
        (
            "claude-desktop",
            r#"{"command": "npx", "args": ["mcp-remote@1.0.0", "https://a.test", "--header", "Authorization:${AUTH}"]}"#,
            &[],
        ),
        (
            "claude-desktop",
            r#"{"command": "npx", "args": ["mcp-remote@1.0.0", "http://a.test"]}"#,
            &["insecure-url"],
        ),
        (
            "claude-desktop",
            r#"{"command": "sh", "args": ["-c", "exec n $HOME"]}"#,
            &[],
        ),
        (
            "claude-code",
            r#"{"command": "docker", "args": ["run", "-i", "i:1.2.3"]}"#,
            &["unpinned-image?"],
        ),
        ("claude-code", &github, &["github-toolset"]),
        (
            "cursor",
            r#"{"url": "https://api.githubcopilot.com/mcp/x/repos,issues"}"#,
            &["github-toolset"],
        ),
        (
            "cursor",
            r#"{"url": "https://api.githubcopilot.com/mcp/x/repos/readonly"}"#,
            &[],
        ),
        (
            "claude-code",
            r#"{"command": "n", "env": {"DB": "mysql://root:root@127.0.0.1/a"}}"#,
            &["inline-secret?"],
        ),
        (
            "claude-code",
            r#"{"command": "n", "env": {"DB": "mysql://root:root@db.test/a"}}"#,
            &["inline-secret"],
        ),
        (
            "copilot-cloud",
            r#"{"type": "local", "command": "n", "args": ["--key=$K"], "env": {"K": "$COPILOT_MCP_K"}, "tools": []}"#,
            &[],
        ),
        (
            "copilot-cloud",
            r#"{"type": "http", "url": "https://a.test", "headers": {"A": "${{ secrets.COPILOT_MCP_K }}"}, "tools": ["*"]}"#,
            &["copilot-secret-prefix", "wildcard-tool?"],
        ),
        ("cline", r#"{"command": "n", "autoApprove": []}"#, &[]),
        (
            "kiro",
            r#"{"command": "n", "autoApprove": ["a"]}"#,
            &["auto-approve?"],
        ),
    ];
    let (machine, mut transcript) = (Machine::new(), String::new());
    for (host, server, expected) in cases {
        let key = if *host == "vscode" {
            "servers"
        } else {
            "mcpServers"
        };
        machine.write("file", format!(r#"{{"{key}": {{"s": {server}}}}}"#));
        let report = machine
            .run(&format!("check --format json --as {host} file"))
            .json();
        assert_eq!(rules_of(&report), *expected, "{host}: {server}");
        transcript += &messages(&format!("{host}: {server}"), &report);
    }
    insta::assert_snapshot!(transcript);
}

/// What a person reads of a report, under the input that caused it.
pub fn messages(input: &str, report: &Value) -> String {
    let line = |finding: &Value| {
        let [severity, message, help] =
            ["severity", "message", "help"].map(|key| finding[key].as_str().unwrap());
        format!(
            "    {}:{} {severity}: {message}; {help}\n",
            finding["line"], finding["column"]
        )
    };
    let lines: String = report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(line)
        .collect();
    if lines.is_empty() {
        lines
    } else {
        format!(
            "{}\n{lines}",
            input.replace('\n', "⏎").replace('\u{feff}', "BOM")
        )
    }
}

#[test]
fn whole_files_are_judged_as_their_host_reads_them() {
    let cases: &[(&str, &str, &[&str])] = &[
        (
            ".cursor/mcp.json",
            r#"{"servers": {"s": {"command": "npx", "args": ["p"]}}}"#,
            &["host-format", "unpinned-package"],
        ),
        (
            ".cursor/mcp.json",
            r#"{"s": {"command": "npx", "args": ["p"]}}"#,
            &["host-format", "unpinned-package"],
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": [{"name": "s", "command": "npx", "args": ["p"]}]}"#,
            &["host-format", "unpinned-package"],
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"command": "npx", "args": ["p"]}}, "mcpServers": {}}"#,
            &["unpinned-package", "duplicate-key"],
        ),
        (
            ".mcp.json",
            "# a note\n{\"mcpServers\": {\"s\": {\"command\": \"npx\" \"args\": [\"p\"]}}}",
            &["syntax", "unpinned-package"],
        ),
        (".mcp.json", "{}", &[]),
        (
            ".mcp.json",
            r#"{"a": {"b": {"mcpServers": {"s": {"command": "npx", "args": ["p"]}}}}}"#,
            &["host-format", "unpinned-package"],
        ),
        (
            ".mcp.json",
            r#"{"mcpServers": {"s": {"command": "npx", "args": ["p"]}}"#,
            &["syntax", "unpinned-package"],
        ),
        (
            "a.code-workspace",
            r#"{"settings": {"mcpServers": {"s": {"command": "n"}}, "db": {"servers": {"a": {"url": "x"}}}}}"#,
            &["host-format"],
        ),
        (
            "a.agent.md",
            "```chatagent\n---\nmcp-servers:\n  s: {type: local, command: npx, args: [p], tools: []}\n---\n",
            &["syntax", "unpinned-package"],
        ),
        (".mcp.json", "", &["syntax"]),
        (".vscode/mcp.json", "", &[]),
        (
            "claude_desktop_config.json",
            "\u{feff}{}",
            &["host-format?"],
        ),
        (
            ".claude/settings.json",
            r#"{"enableAllProjectMcpServers": true, "deniedMcpServers": 1}"#,
            &["auto-approve?", "policy-format"],
        ),
        (
            ".zed/settings.json",
            r#"{"context_servers": {"s": {"settings": {}}}}"#,
            &[],
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.s]\nurl = \"https://a.test\"\nargs = []\nenabled_tools = []",
            &["host-format"],
        ),
        (
            ".codex/config.toml",
            "[mcpServers.s]\ncommand = \"n\"\nenabled_tools = []",
            &["host-format"],
        ),
        (".codex/config.toml", "a = 1\na = 2", &["duplicate-key"]),
        (".github/agents/a.md", "Only a prompt.", &[]),
        (".github/agents/a.md", "---\ndescription: d", &["syntax"]),
        (
            ".github/agents/a.md",
            "---\ndescription: d\ntools: [s/t]\nx: &x {type: local, command: npx, args: [p]}\nmcp-servers:\n  s: {<<: *x, tools: ['*']}\n---\n",
            &["unpinned-package"],
        ),
    ];
    let mut transcript = String::new();
    for (path, text, expected) in cases {
        let machine = Machine::new();
        machine.write(path, text);
        let report = machine.run("check --format json").json();
        assert_eq!(rules_of(&report), *expected, "{path}: {text}");
        transcript += &messages(&format!("{path}: {text}"), &report);
    }
    insta::assert_snapshot!(transcript);
}
