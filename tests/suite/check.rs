//! The walk, waivers, formats and limits of `check`.

use serde_json::{Value, json};

use crate::machine::{Machine, local, rules_of, with};

const UNPINNED: &str = r#"{"mcpServers": {"db": {"command": "npx", "args": ["p"]}}}"#;

fn paths(report: &Value) -> Vec<&str> {
    report["files"]
        .as_array()
        .unwrap()
        .iter()
        .map(|file| file["path"].as_str().unwrap())
        .collect()
}

#[test]
fn a_walk_finds_descriptors_by_content_even_with_mistakes() {
    let machine = Machine::new();
    machine.write("a/broken.json", r#"{"Id": "a", "Transport": "stdio" "#);
    machine.write(
        "b/misspelt.json",
        r#"{"id": "b", "transprot": "stdio", "command": "n", "tools": ["t"]}"#,
    );
    machine.write("c/package.json", local("c").to_string());
    machine.write("c/link.json", r#"{"Id": 1, "Url": "https://a.test"}"#);
    machine.write("c/server.json", r#"{"port": 80}"#);
    machine.write("c/template.json", "{{ not json }}");
    #[cfg(windows)]
    machine.write("c/.mcp.json", "{");
    #[cfg(unix)]
    std::os::unix::fs::symlink("nowhere", machine.path("c/.mcp.json")).unwrap();
    #[cfg(unix)]
    std::os::unix::fs::symlink("..", machine.path("c/.cursor")).unwrap();
    assert_eq!(
        paths(&machine.run("check --format json").fails().json()),
        ["a/broken.json", "b/misspelt.json", "c/.mcp.json"]
    );
    assert_eq!(
        machine.findings("c/server.json missing.json"),
        ["unknown-format", "syntax"]
    );
    assert_eq!(Machine::new().findings(""), ["unknown-format?"]);
}

#[test]
fn ignored_host_files_are_named() {
    let machine = Machine::new();
    machine.write(".gitignore", ".vscode/\nnode_modules\n.mcp.json\n");
    machine.write("app/.gitignore", "!.mcp.json\n");
    for path in [
        ".mcp.json",
        "app/.mcp.json",
        "app/.vscode/mcp.json",
        "node_modules/x/.mcp.json",
    ] {
        machine.write(path, UNPINNED);
    }
    let report = machine.run("check --format json").json();
    assert_eq!(
        (paths(&report), &report["ignored"]),
        (
            vec!["app/.mcp.json"],
            &json!([".mcp.json", "app/.vscode/mcp.json"])
        )
    );
    assert_eq!(
        paths(&machine.run("check --format json --no-ignore").json()).len(),
        4
    );
    machine.write(".git/HEAD", "");
    machine
        .run("check app")
        .says("Skipped app/.vscode/mcp.json");
}

#[test]
fn a_file_is_checked_once_however_it_is_named() {
    let machine = Machine::new();
    machine.write_json("set/a.json", &local("a"));
    machine
        .ok("check set ./set/a.json set/a.json")
        .says("1 file");
}

#[test]
fn standard_input_and_the_users_own_files_are_read() {
    let machine = Machine::new();
    machine
        .run_with_input("check -", UNPINNED)
        .fails()
        .says("unpinned-package");
    machine
        .run_with_input(
            "check -",
            "[mcp_servers.s]\ncommand = \"npx\"\nargs = [\"p\"]",
        )
        .fails()
        .says("unpinned-package");
    machine.write("home/.cursor/mcp.json", UNPINNED);
    machine.write("project/.mcp.json", "{}");
    assert_eq!(
        (
            machine.findings("project").len(),
            machine.findings("project --user")
        ),
        (0, vec!["unpinned-package".to_owned()])
    );
}

#[test]
fn waivers_are_counted_and_never_cover_a_profiles_error() {
    let machine = Machine::new();
    for path in ["a/.mcp.json", "b/.mcp.json", "samples/.mcp.json"] {
        machine.write(path, UNPINNED);
    }
    machine.write_json(
        "a/notes.json",
        &with(local("notes"), json!({ "Args": ["p"] })),
    );
    let waiver = |path: &str, server: &str| {
        format!(
            "[[waive]]\nrule = \"unpinned-package\"\npath = \"{path}\"\nserver = \"{server}\"\nreason = \"r\"\n"
        )
    };
    machine.write(
        "mcpermit.toml",
        format!(
            "exclude = [\"samples\"]\n{}{}{}",
            waiver("a/**", "db"),
            waiver("a/**", "notes"),
            waiver("b/.mcp.json", "other")
        ),
    );
    let report = machine.run("check --format json").json();
    assert_eq!(
        rules_of(&report),
        [
            "unpinned-package",
            "unpinned-package",
            "stale-waiver?",
            "stale-waiver?"
        ]
    );
    assert_eq!(
        json!([report["waived"], report["excluded"]]),
        json!([1, ["samples"]])
    );
    machine.ok("check --strict a/.mcp.json").says("1 waived");
    machine.run("check samples/.mcp.json").fails();
    assert_eq!(machine.findings("--no-config").len(), 4);
    machine.write(
        "mcpermit.toml",
        waiver("a/**", "db").replace("reason", "reasons"),
    );
    assert_eq!(
        machine.findings("a/.mcp.json"),
        ["unpinned-package", "schema", "schema"]
    );
}

#[test]
fn sarif_counts_columns_in_characters_and_keeps_its_fingerprints() {
    let machine = Machine::new();
    let text = r#"{"mcpServers": {"é😀": {"command": "npx", "args": ["p"]}}}"#;
    let result = |text: &str| {
        machine.write("my app/.mcp.json", text);
        machine.run("check --format sarif").fails().json()["runs"][0]["results"][0].clone()
    };
    let (first, moved) = (result(text), result(&format!("\n\n{text}")));
    let region = json!({ "startLine": 1, "startColumn": 51, "endLine": 1, "endColumn": 54 });
    assert_eq!(
        first["locations"][0]["physicalLocation"],
        json!({ "artifactLocation": { "uri": "my%20app/.mcp.json" }, "region": region })
    );
    assert!(
        first["partialFingerprints"].is_object()
            && first["partialFingerprints"] == moved["partialFingerprints"]
    );
    insta::assert_snapshot!(machine.run("check --format github").stdout);
}

#[test]
#[cfg(unix)]
fn a_files_text_cannot_act_as_an_escape_or_a_workflow_command() {
    let machine = Machine::new();
    let hostile = "\u{1b}[2J\u{9b}\u{202e}\n::add-mask::x ##[group]%0A::stop";
    machine.write_json(
        "::warning::x\n/.mcp.json",
        &json!({ "mcpServers": { hostile: { "command": "npx", "args": [hostile] } } }),
    );
    for format in ["text", "json", "sarif", "github"] {
        let output = machine
            .run(&format!("check --format {format}"))
            .fails()
            .all();
        assert!(
            !output.contains(['\u{1b}', '\u{9b}', '\u{202e}']) && !output.contains("##["),
            "{output}"
        );
        let mut commands = output
            .lines()
            .map(str::trim_start)
            .filter(|line| line.starts_with("::"));
        assert!(
            commands.all(|line| format == "github"
                && line.starts_with("::error file=")
                && !line.contains("%0A")),
            "{output}"
        );
    }
}

#[test]
fn a_file_past_a_limit_is_refused_by_name() {
    let aliases: String = (1..30)
        .map(|level| format!("a{level}: &a{level} [*a{0}, *a{0}, *a{0}]\n", level - 1))
        .collect();
    let deep = |open: &str, close: &str| format!("{}{}", open.repeat(10_000), close.repeat(10_000));
    for (path, text, limit) in [
        (".mcp.json", " ".repeat((16 << 20) + 1), "16 MiB"),
        (".mcp.json", deep("[", "]"), "128 levels"),
        (
            ".codex/config.toml",
            format!("a = {}", deep("[", "]")),
            "80 levels",
        ),
        (
            ".codex/config.toml",
            format!("{}a = 1", "a.".repeat(10_000)),
            "80 levels",
        ),
        (
            "a.agent.md",
            format!("---\na: {}\n---\n", deep("[", "]")),
            "128 levels",
        ),
        (
            "a.agent.md",
            format!("---\n{}a\n---\n", "- ".repeat(10_000)),
            "128 levels",
        ),
        (
            "a.agent.md",
            format!("---\na0: &a0 x\n{aliases}---\n"),
            "aliases",
        ),
    ] {
        let machine = Machine::new();
        machine.write(path, text);
        machine
            .run("check")
            .fails()
            .says("error[limit]")
            .says(limit);
    }
}
