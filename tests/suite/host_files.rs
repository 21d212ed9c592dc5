//! Finding and reading each host's files.

use serde_json::{Value, json};

use crate::machine::{Machine, rules_of};

/// A file of each kind, holding one unpinned server named `s`.
fn files() -> Vec<(&'static str, &'static str, String)> {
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
