//! Each host's files and quirks.

use serde_json::{Value, json};

use crate::machine::{Machine, rules_of};

/// A file of each kind, holding one unpinned server named `s`.
pub fn files() -> Vec<(&'static str, &'static str, String)> {
    let server = json!({ "command": "npx", "args": ["café"] });
    let map = json!({ "s": server });
    let typed =
        json!({ "s": { "type": "local", "command": "npx", "args": ["café"], "tools": ["t"] } });
    let usual = json!({ "mcpServers": map });
    let json: [(_, _, Value); 19] = [
        ("vscode", ".vscode/mcp.json", json!({ "servers": map })),
        (
            "vscode",
            "a.code-workspace",
            json!({ "settings": { "mcp": { "servers": map } } }),
        ),
        (
            "vscode",
            ".vscode/settings.json",
            json!({ "mcp": { "servers": map } }),
        ),
        (
            "vscode",
            ".devcontainer/devcontainer.json",
            json!({ "customizations": { "vscode": { "mcp": { "servers": map } } } }),
        ),
        ("claude-code", ".mcp.json", usual.clone()),
        (
            "claude-code",
            ".claude.json",
            json!({ "projects": { "/a": usual } }),
        ),
        ("claude-code", ".claude-plugin/plugin.json", usual.clone()),
        (
            "claude-desktop",
            "claude_desktop_config.json",
            usual.clone(),
        ),
        ("cursor", ".cursor/mcp.json", usual.clone()),
        (
            "copilot-cli",
            ".copilot/mcp-config.json",
            json!({ "mcpServers": typed }),
        ),
        ("copilot-cli", ".github/mcp.json", map.clone()),
        (
            "gemini",
            ".gemini/settings.json",
            json!({ "mcpServers": { "s": { "command": "npx", "args": ["café"], "includeTools": [] } } }),
        ),
        (
            "windsurf",
            ".codeium/windsurf/mcp_config.json",
            usual.clone(),
        ),
        ("cline", "cline_mcp_settings.json", usual.clone()),
        ("roo", ".roo/mcp.json", usual.clone()),
        (
            "zed",
            ".zed/settings.json",
            json!({ "context_servers": { "s": { "command": { "path": "npx", "args": ["café"] } } } }),
        ),
        (
            "opencode",
            "opencode.json",
            json!({ "mcp": { "s": { "type": "local", "command": ["npx", "café"] } } }),
        ),
        ("kiro", ".kiro/settings/mcp.json", usual.clone()),
        (
            "registry",
            "server.json",
            json!({ "name": "s", "description": "d", "version": "1", "packages": [{ "registryType": "npm", "identifier": "café" }] }),
        ),
    ];
    let toml = "[mcp_servers.s]\ncommand = \"npx\"\nargs = [\"café\"]\nenabled_tools = []\n";
    let agent = "---\ndescription: é\nmcp-servers:\n  s:\n    type: local\n    command: npx\n    args: [\n      café\n    ]\n    tools: [t]\n---\nA prompt.\n";
    let others = [
        ("codex", ".codex/config.toml", toml.to_owned()),
        ("copilot-agent", ".github/agents/a.md", agent.to_owned()),
    ];
    json.into_iter()
        .map(|(kind, path, value)| (kind, path, format!("{value:#}\n")))
        .chain(others)
        .collect()
}

#[test]
fn a_walk_finds_and_reads_every_hosts_file() {
    let machine = Machine::new();
    files()
        .iter()
        .for_each(|(_, path, text)| drop(machine.write(path, text)));
    let report = machine.run("check --format json").fails().json();
    assert_eq!(rules_of(&report), vec!["unpinned-package"; files().len()]);
    for (kind, path, text) in files() {
        let of = |list: &str| {
            report[list]
                .as_array()
                .unwrap()
                .iter()
                .find(|item| item["path"] == path)
                .unwrap()
                .clone()
        };
        assert_eq!(
            of("files"),
            json!({ "path": path, "kind": kind, "servers": [{ "name": "s", "transport": "stdio" }] })
        );
        let finding = of("findings");
        let line = text
            .lines()
            .nth(finding["line"].as_u64().unwrap() as usize - 1)
            .unwrap();
        assert!(
            line.chars()
                .skip(finding["column"].as_u64().unwrap() as usize - 1)
                .collect::<String>()
                .trim_start_matches('"')
                .starts_with("café"),
            "{path}"
        );
    }
}

#[test]
fn ordinary_ways_of_saving_give_the_same_findings() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(bytes)
            .collect::<Vec<_>>()
    };
    let descriptor = json!({ "id": "s", "TRANSPORT": "Local", "command": "npx", "args": ["café"], "url": null, "Headers": {}, "tools": ["t"] });
    let own = [
        ("descriptor", "d.json", format!("{descriptor:#}")),
        (
            "settings",
            "mcp-servers.json",
            format!("{:#}", json!({ "servers": [descriptor] })),
        ),
    ];
    for (kind, path, text) in files().into_iter().chain(own) {
        let machine = Machine::new();
        let mut variants = vec![
            text.replace('\n', "\r\n").into_bytes(),
            format!("\u{feff}{text}").into(),
            utf16(&text, u16::to_le_bytes),
            utf16(&text, u16::to_be_bytes),
        ];
        if text.starts_with('{') {
            variants.extend([
                text.replace('\n', "").into(),
                text.replace("  ", "\t").into(),
                text.replace('é', "\\u00e9").into(),
            ]);
        }
        for bytes in variants {
            let has_bom = bytes[0] > 127;
            machine.write(path, bytes);
            let mut found = machine.findings("");
            found.retain(|rule| {
                !(has_bom
                    && rule.starts_with("host-format")
                    && !matches!(kind, "descriptor" | "settings"))
            });
            assert_eq!(found, ["unpinned-package"], "{path}");
        }
    }
}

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
