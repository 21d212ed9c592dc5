//! `emit --from DIR --write TREE`.

use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, local, remote, token_body, with};

const CONVERT: &str = "emit --from approved --write repo";

fn approve(machine: &Machine) {
    let limited = json!({ "Args": ["-y", "notes-mcp@1.4.2", "{repository}"], "Tools": ["search", "read"], "DependenciesAsOf": "2026-01-01T00:00:00Z", "ToolRules": { "read": { "id": { "Values": [1] } } } });
    machine.write_json("approved/notes.json", &with(local("notes"), limited));
    let signs_in =
        json!({ "Description": "`mcpermit credential wiki --header Authorization --consent`" });
    machine.write_json(
        "approved/wiki.json",
        &with(remote("wiki", "https://wiki.test/mcp"), signs_in),
    );
}

fn notes(more: Value) -> Value {
    with(
        json!({ "command": "npx", "args": ["notes-mcp@latest", "."] }),
        more,
    )
}

#[test]
fn a_monorepo_of_many_hosts_is_converted_without_an_edit_by_hand() {
    let machine = Machine::new();
    approve(&machine);
    let wiki = json!({ "type": "http", "url": "https://wiki.test/mcp", "headers": { "Authorization": format!("Bearer {}", classic_token()) } });
    machine.write_json(
        "repo/.mcp.json",
        &json!({ "mcpServers": { "my notes": notes(json!({})), "docs": wiki } }),
    );
    machine.write("repo/web/.vscode/mcp.json", "{\n  // Ours.\n  \"servers\": { \"n\": { \"command\": \"cmd\", \"args\": [\"/c\", \"npx\", \"-y\", \"notes-mcp@1.0.0\", \"${workspaceFolder}\"] } },\n}\n");
    machine.write_json(
        "repo/web/a.code-workspace",
        &json!({ "settings": { "mcp": { "servers": { "n": notes(json!({})) } } } }),
    );
    machine.write_json(
        "repo/api/.cursor/mcp.json",
        &json!({ "mcpServers": { "w": { "url": "https://wiki.test/mcp/" } } }),
    );
    machine.write_json("repo/api/.gemini/settings.json", &json!({ "theme": "x", "mcpServers": { "n": notes(json!({ "includeTools": ["read", "delete"], "timeout": 5000 })) } }));
    machine.write("repo/api/.codex/config.toml", "model = 'a' # Ours.\n[mcp_servers.w]\nurl = 'https://wiki.test/mcp'\nbearer_token_env_var = 'T'\nenabled = false\n");
    machine.write_json(
        "repo/opencode.json",
        &json!({ "mcp": { "w": { "type": "remote", "url": "https://wiki.test/mcp" } } }),
    );
    let check = "check repo --strict --approved approved";
    machine.run(check).fails();

    let before = machine.files_in("repo");
    machine
        .ok(&format!("{CONVERT} --managed --dry-run"))
        .says("Would convert 8");
    assert_eq!(machine.files_in("repo"), before);
    machine
        .ok(&format!("{CONVERT} --managed"))
        .says("my notes: the gateway of notes")
        .says("Converted 8, with 0 up to date and 0 left.")
        .never_says(&token_body());
    machine.ok(check);
    assert_eq!(machine.backups().len(), 7);

    let gemini: Value =
        serde_json::from_str(&machine.read("repo/api/.gemini/settings.json")).unwrap();
    let expected = json!({ "command": "mcpermit", "args": ["serve", "notes", "--managed"], "includeTools": ["read"], "timeout": 5000, "type": "stdio" });
    assert_eq!(
        gemini,
        json!({ "theme": "x", "mcpServers": { "n": expected } })
    );
    let codex = machine.read("repo/api/.codex/config.toml");
    assert!(
        codex.contains("# Ours.")
            && codex.contains("enabled = false")
            && !codex.contains("bearer")
            && !codex.contains("enabled_tools"),
        "{codex}"
    );
    assert!(
        machine
            .read("repo/web/.vscode/mcp.json")
            .contains("// Ours.")
    );

    let converted = machine.files_in("repo");
    for lock in ["--managed", ""] {
        machine
            .ok(&format!("{CONVERT} {lock}"))
            .says("Converted 0, with 8 up to date");
        assert_eq!(machine.files_in("repo"), converted);
    }
    machine
        .ok(&format!("{CONVERT} --locked"))
        .says("Converted 8");
    machine.ok(check);
}

#[test]
fn what_is_not_surely_an_approved_server_is_listed_and_left() {
    let machine = Machine::new();
    approve(&machine);
    let servers = json!({
    "other": { "command": "npx", "args": ["other-mcp@1.0.0"] },
    "wider": { "command": "npx", "args": ["notes-mcp", "/srv"] },
    "signed": notes(json!({ "env": { "API_TOKEN": "${API_TOKEN}" } })),
    "revoked": { "command": "mcpermit", "args": ["serve", "gone"] },
    "stale": { "command": "mcpermit", "args": ["serve", "wiki", "--expect", "sha256:0"] },
    });
    machine.write_json("repo/.mcp.json", &json!({ "mcpServers": servers }));
    machine.write_json(
        "repo/.claude-plugin/plugin.json",
        &json!({ "mcpServers": { "shipped": notes(json!({})) } }),
    );
    std::fs::create_dir(machine.path("repo/app")).unwrap();
    std::fs::rename(
        machine.path("repo/.mcp.json"),
        machine.path("repo/app/.mcp.json"),
    )
    .unwrap();
    let before = machine.files_in("repo");
    machine
        .ok(CONVERT)
        .says("6 left")
        .says("other: it is not among")
        .says("wider: it differs")
        .says("signed: it signs in")
        .says("revoked: it is the gateway of")
        .says("stale: its lock")
        .says("shipped: mcpermit writes no");
    assert_eq!(machine.files_in("repo"), before);

    // A broken file fails the command, and does not stop the others.
    machine.write("repo/.cursor/mcp.json", "{");
    machine
        .run(&format!("{CONVERT} --replace --prune --locked"))
        .fails()
        .says("is not understood")
        .says("Converted 2")
        .says("revoked: removed")
        .says("3 left");
    machine
        .run("emit --from approved --write repo/app/.mcp.json")
        .fails()
        .says("name the host with --for");
}
