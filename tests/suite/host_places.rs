//! Where hosts keep the user's files, and the forms that they give them.

use serde_json::{Value, json};

use crate::machine::{Machine, Run, local, rules_of, with};

const APPLICATIONS: &str = if cfg!(windows) {
    "home/AppData/Roaming"
} else if cfg!(target_os = "macos") {
    "home/Library/Application Support"
} else {
    "home/.config"
};

fn floating() -> Value {
    json!({ "s": { "command": "npx", "args": ["notes-mcp"] } })
}

fn with_approved() -> Machine {
    let machine = Machine::new();
    machine.write_json("approved/a.json", &local("a"));
    machine
}

#[test]
fn a_check_of_the_user_finds_each_build_profile_remote_server_and_host() {
    for (path, key) in [
        ("APP/VSCodium/User/mcp.json", "servers"),
        ("APP/Code - Insiders/User/profiles/-1a/mcp.json", "servers"),
        ("home/.vscode-server/data/User/mcp.json", "servers"),
        (
            "APP/Cursor/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
            "mcpServers",
        ),
        (
            "home/.vscode-server-insiders/data/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
            "mcpServers",
        ),
        ("home/.kiro/agents/mine.json", "mcpServers"),
        ("home/.gemini/antigravity/mcp_config.json", "mcpServers"),
        ("home/.gemini/config/mcp_config.json", "mcpServers"),
        ("home/.config/github-copilot/intellij/mcp.json", "servers"),
        ("home/.codeium/windsurf-next/mcp_config.json", "mcpServers"),
        ("home/AppData/Roaming/devin/mcp_config.json", "mcpServers"),
        ("home/.config/amp/settings.json", "amp.mcpServers"),
    ] {
        let machine = with_approved();
        machine.write_json(
            &path.replace("APP", APPLICATIONS),
            &json!({ key: floating() }),
        );
        assert_eq!(
            machine.findings("--user approved"),
            ["unpinned-package"],
            "{path}"
        );
    }
}

#[test]
fn only_the_plugins_that_are_installed_are_read() {
    let machine = with_approved();
    let cache = "home/.claude/plugins/cache";
    machine.write_json(&format!("{cache}/a/1/.mcp.json"), &floating());
    machine.write_json(&format!("{cache}/a/2/.mcp.json"), &floating());
    machine.write_json(
        &format!("{cache}/b/.claude-plugin/plugin.json"),
        &json!({ "name": "b", "mcpServers": floating() }),
    );
    machine.write_json(
        &format!("{cache}/c/.claude-plugin/plugin.json"),
        &json!({ "name": "c", "mcpServers": "./servers.json" }),
    );
    machine.write_json(
        &format!("{cache}/c/servers.json"),
        &json!({ "mcpServers": floating() }),
    );
    let installed = |folder: &str| json!([{ "scope": "user", "installPath": machine.path(&format!("{cache}/{folder}")) }]);
    machine.write_json("home/.claude/plugins/installed_plugins.json", &json!({ "version": 2, "plugins": { "a@m": installed("a/2"), "b@m": installed("b"), "c@m": installed("c") } }));
    assert_eq!(machine.findings("--user approved"), ["unpinned-package"; 3]);

    let plugins = machine.files_in("home/.claude");
    machine.ok("sync approved --consent --enable");
    assert_eq!(machine.files_in("home/.claude"), plugins);
}

#[test]
fn sync_writes_where_each_host_reads() {
    for (sign, written, variable) in [
        ("home/.config/devin/mcp_config.json", "", None),
        (
            "home/.gemini/config/other",
            "home/.gemini/config/mcp_config.json",
            None,
        ),
        ("home/.config/github-copilot/intellij/mcp.json", "", None),
        (
            "home/.continue/config.yaml",
            "home/.continue/mcpServers/mcpermit.json",
            None,
        ),
        (
            "APP/Code - Insiders/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
            "",
            None,
        ),
        (
            "x/data/settings/cline_mcp_settings.json",
            "",
            Some(("CLINE_DIR", "x")),
        ),
        (
            "x/settings/cline_mcp_settings.json",
            "",
            Some(("CLINE_DATA_DIR", "x")),
        ),
        (
            "x/mine.json",
            "",
            Some(("CLINE_MCP_SETTINGS_PATH", "x/mine.json")),
        ),
    ] {
        let (machine, sign) = (with_approved(), sign.replace("APP", APPLICATIONS));
        machine.write(&sign, "{}");
        let run = |line: &str| {
            Run::from(
                machine
                    .command(line)
                    .envs(variable.map(|(name, path)| (name, machine.path(path))))
                    .output()
                    .unwrap(),
            )
            .passes()
        };
        run("sync approved --consent --enable");
        assert!(
            machine
                .read(if written.is_empty() { &sign } else { written })
                .contains("serve"),
            "{sign}"
        );
        run("check --user --strict approved");
        run("sync approved --check");
    }
}

#[test]
fn an_entry_that_its_host_has_nested_is_still_ours() {
    let (machine, path) = (
        with_approved(),
        "home/.cline/data/settings/cline_mcp_settings.json",
    );
    machine.write(path, "{}");
    let read = || serde_json::from_str::<Value>(&machine.read(path)).unwrap()["mcpServers"].take();
    let nest = || {
        machine.write_json(path, &json!({ "mcpServers": { "a": { "transport": read()["a"], "autoApprove": [], "timeout": 90 } } }))
    };
    machine.ok("sync approved --consent --enable");
    nest();
    machine.ok("sync approved --check");
    machine
        .ok("sync approved --consent --locked")
        .says("a updated");
    assert_eq!(
        (&read()["a"]["args"][2], &read()["a"]["timeout"]),
        (&json!("--expect"), &json!(90))
    );

    nest();
    std::fs::remove_file(machine.path("approved/a.json")).unwrap();
    machine.ok("sync approved --consent --prune --allow-empty");
    assert_eq!(read(), json!({}));
}

#[test]
#[cfg(unix)]
fn an_entry_names_the_package_managers_link_and_not_its_versioned_folder() {
    let machine = with_approved();
    machine.approve(&local("a"));
    let link = machine.path("mcpermit");
    std::os::unix::fs::symlink(crate::machine::MCPERMIT, &link).unwrap();
    for (program, path) in [
        (&*link, "/usr/bin".into()),
        (crate::machine::MCPERMIT.as_ref(), machine.path("")),
    ] {
        let run = Run::from(
            machine
                .program(program)
                .env("PATH", path)
                .args(["emit", "--for", "claude-code"])
                .output()
                .unwrap(),
        );
        assert_eq!(run.json()["mcpServers"]["a"]["command"], json!(link));
    }
}

#[test]
fn bundles_agentic_workflows_and_code_are_read_or_named_by_a_walk() {
    let walk = |path: &str, content: String| {
        let machine = Machine::new();
        machine.write(path, content);
        machine.run("check --format json").json()
    };
    let launch = json!({ "command": "node", "args": ["${__dirname}/a.js"], "env": { "API_KEY": "${user_config.key}" }, "platform_overrides": { "win32": { "command": "npx", "args": ["a"] } } });
    let bundle = walk("manifest.json", json!({ "manifest_version": "0.3", "name": "a", "server": { "type": "node", "mcp_config": launch } }).to_string());
    assert_eq!(
        (rules_of(&bundle), &bundle["files"][0]["servers"][1]["name"]),
        (vec!["unpinned-package".to_owned()], &json!("a#win32"))
    );

    let workflow = "---\non: push\nmcp-servers:\n  a:\n    container: mcp/a\n    version: latest\n    env:\n      TOKEN: ${{ secrets.T }}\n    allowed: [read]\n---\nText\n";
    assert_eq!(
        rules_of(&walk(".github/workflows/shared/a.md", workflow.into())),
        ["unpinned-image"]
    );
    let code = walk(
        "smithery.yaml",
        "startCommand:\n  type: stdio\n  commandFunction: |\n    () => ({command: 'node'})\n"
            .into(),
    );
    assert_eq!(rules_of(&code), ["unknown-format?"]);
    assert!(!code.to_string().contains("--as"));
}

#[test]
fn mistakes_that_people_make_in_hosts_files_are_found_and_honest_forms_are_not() {
    let server =
        |more: Value| json!({ "s": with(json!({ "command": "s", "includeTools": ["a"] }), more) });
    let gemini = |more: Value| {
        (
            ".gemini/settings.json",
            json!({ "mcpServers": server(more) }),
        )
    };
    let mount = |source: &str| {
        gemini(
            json!({ "command": "docker", "args": ["run", "-i", "-v", format!("{source}:/h"), format!("s@sha256:{}", "1".repeat(64))] }),
        )
    };
    for ((path, content), expected) in [
        (
            (
                ".zed/settings.json",
                json!({ "context_servers": { "s": { "command": "s", "args": [], "env": null } } }),
            ),
            "",
        ),
        (
            gemini(json!({ "args": ["--mode all"] })),
            "invalid-transport?",
        ),
        (
            gemini(json!({ "args": ["--flags", "--mode all", "--name=a b"] })),
            "",
        ),
        (
            gemini(json!({ "env": { "KEY": "${process.env.KEY}" } })),
            "host-variable",
        ),
        (
            (
                ".gemini/settings.json",
                json!({ "tools": { "autoAccept": true } }),
            ),
            "auto-approve?",
        ),
        (
            (
                ".amp/settings.json",
                json!({ "amp.dangerouslyAllowAll": true }),
            ),
            "auto-approve?",
        ),
        (
            (
                ".kiro/agents/a.json",
                json!({ "allowedTools": ["@git", "@builtin", "@a/read", "fs_read"] }),
            ),
            "auto-approve?",
        ),
        (mount("/home/me"), "risky-launch?"),
        (mount("${HOME}"), "risky-launch?"),
        (mount(r"C:\Users\me\"), "risky-launch?"),
        (mount("/home/me/notes"), ""),
    ] {
        let machine = Machine::new();
        machine.write_json(path, &content);
        assert_eq!(machine.findings(path).concat(), expected, "{content}");
    }

    let machine = Machine::new();
    machine.write_json(".mcp.json", &json!({ "mcpServers": { "s": { "command": "bash", "args": ["-c", r#"[ -f "$HOME/.n" ] && exec notes || exit 0"#] } } }));
    machine.ok("inventory").says("program notes").says("1 item");
    machine
        .run("lsp --clientProcessId=1")
        .never_echoes("--help");
}
