//! Servers are found wherever hosts keep them, and nowhere else.

use serde_json::{Value, json};

use crate::machine::{Machine, Run, local, rules_of, token_body};

const JSON_MAP: &str = r#"{"mcpServers": {"s": {"command": "npx", "args": ["café"]}}}"#;

/// A file of each kind, holding one unpinned server named `s`.
#[rustfmt::skip]
fn files() -> Vec<(&'static str, &'static str, String)> {
    let step = |text: &str| format!("on: push\npermissions:\n  id-token: write\njobs:\n  a:\n    steps:\n      - {text}\n");
    let script = |line: &str| step(&format!("run: |\n          # é\n          {line}"));
    vec![
        ("claude-code", ".claude/agents/team/a.md", "---\ndescription: Use it: often\nmcpServers:\n  - github\n  - s:\n      command: npx\n      args: [café]\n---\nA prompt.\n".into()),
        ("claude-code", ".claude-plugin/marketplace.json", format!(r#"{{"plugins": [{{"mcpServers": "./a.json"}}, {JSON_MAP}]}}"#)),
        ("gemini", ".gemini/agents/a.md", "---\nname: a\nmcp_servers:\n  s:\n    command: npx\n    args: ['café']\n---\n".into()),
        ("gemini", "gemini-extension.json", JSON_MAP.into()),
        ("qwen", ".qwen/settings.json", JSON_MAP.replace("]}", r#"], "includeTools": []}"#)),
        ("crush", ".crush.json", r#"{"lsp": {"go": {"command": "gopls"}}, "mcp": {"s": {"type": "stdio", "command": "npx", "args": ["café"]}}}"#.into()),
        ("continue", ".continue/mcpServers/a.yaml", "name: a\nmcpServers:\n  - uses: a/b\n  - name: s\n    command: npx\n    args:\n      - café\n".into()),
        ("continue", ".continue/mcpServers/b.json", r#"{"name": "s", "command": "npx", "args": ["café"]}"#.into()),
        ("goose", ".config/goose/config.yaml", "extensions:\n  s:\n    type: stdio\n    cmd: npx\n    args:\n    - café\n    envs: {}\n    timeout: null\n".into()),
        ("goose", "recipes/a.yaml", "title: a\nextensions:\n  - {type: stdio, name: s, cmd: npx, args: [café]}\n".into()),
        ("devin", ".devin/config.json", JSON_MAP.into()),
        ("cline", "cline_mcp_settings.json", r#"{"mcpServers": {"s": {"transport": {"type": "stdio", "command": "npx", "args": ["café"]}}}}"#.into()),
        ("github-workflow", ".github/workflows/input.yml", step(&format!("with:\n          mcp_config: '{JSON_MAP}'"))),
        ("github-workflow", ".github/workflows/escaped.yml", step(&format!("with:\n          settings: {}", json!(JSON_MAP)))),
        ("github-workflow", ".github/workflows/folded.yml", step(&format!("with:\n          claude_args: >-\n            --max-turns 3\n            --mcp-config '{JSON_MAP}'"))),
        ("github-workflow", ".github/workflows/here.yaml", script(&format!("cat > a.json <<EOF\n          {}\n          EOF", JSON_MAP.replace("]}", r#"], "port": $PORT, "env": {"A_TOKEN": "${{ secrets["A"] }}", "N": ${{ vars.N }}}}"#)))),
        ("github-workflow", ".github/workflows/echo.yml", script(&format!("echo {} > a.json", json!(JSON_MAP)))),
        ("github-workflow", ".github/workflows/spliced.yml", script(&format!("echo '{}'", JSON_MAP.replace("]}", r#"], "env": {"A_TOKEN": "'"$A_TOKEN"'"}}"#)))),
        ("github-workflow", ".github/workflows/pwsh.yml", script(&format!("echo \"{}\"", JSON_MAP.replace('"', "`\"")))),
        ("github-workflow", ".github/workflows/jq.yml", script(r#"jq '.mcpServers = {"s": {"command": "npx", "args": ["café"]}}' # not {"mcpServers": {NAME: {…}}}"#)),
        ("github-workflow", ".github/workflows/opencode.yml", script(r#"echo "{\"mcp\": {\"s\": {\"command\": [\"npx\", \"café\", \"\\\"\", \
            \"$(cat "$F")\"]}}}""#)),
        ("goose", "recipes/template.yaml", "prompt: {{ a }} b\nextensions:\n  - {type: stdio, name: s, cmd: npx, args: [café]}\n".into()),
        ("generic", "appsettings.json", r#"{"McpServers": {"s": {"Command": "npx", "Args": ["café"]}}}"#.into()),
        ("generic", "application.yml", "spring.ai.mcp:\n  client:\n    stdio:\n      connections:\n        s: {command: npx, args: [café]}\n".into()),
        ("generic", "config.json", r#"{"servers": {"s": {"type": "stdio", "command": "npx", "args": ["café"]}}}"#.into()),
        ("generic", ".newhost/agents/a.json", format!(r#"{{"profile": {JSON_MAP}}}"#)),
        ("generic", ".newhost/config.toml", "[[mcp_servers]]\nname = \"s\"\ncommand = \"npx\"\nargs = [\"café\"]\n".into()),
        ("generic", "app.config.yaml", "a: 1\n---\nmcp:\n  servers:\n    s:\n      command: [npx, café]\n".into()),
    ]
}

fn of_path<'a>(report: &'a Value, list: &str, path: &str) -> Vec<&'a Value> {
    report[list]
        .as_array()
        .unwrap()
        .iter()
        .filter(|item| item["path"] == path)
        .collect()
}

#[test]
fn a_walk_and_a_hook_read_each_place_and_point_at_the_word() {
    for line_end in ["\n", "\r\n"] {
        let machine = Machine::new();
        for (_, path, text) in files() {
            machine.write(path, text.replace('\n', line_end));
        }
        let report = machine.run("check --format json").fails().json();
        for (kind, path, text) in files() {
            let expected = json!({ "path": path, "kind": kind, "servers": [{ "name": "s", "transport": "stdio" }] });
            let [file] = of_path(&report, "files", path)[..] else {
                panic!("{path} was not read")
            };
            let mut file = file.clone();
            // A reference to a server that is defined elsewhere has no launch.
            file["servers"]
                .as_array_mut()
                .unwrap()
                .retain(|server| server["transport"] != "external");
            assert_eq!(file, expected);
            let [finding] = of_path(&report, "findings", path)[..] else {
                panic!("{path}: {report:#}")
            };
            let [line, column] =
                ["line", "column"].map(|key| finding[key].as_u64().unwrap() as usize - 1);
            let at: String = text
                .lines()
                .nth(line)
                .unwrap()
                .chars()
                .skip(column)
                .collect();
            assert!(
                finding["rule"] == "unpinned-package"
                    && at.trim_start_matches(['"', '\'']).starts_with("café"),
                "{path}: {at}"
            );
        }
        let paths: Vec<&str> = files().iter().map(|(_, path, _)| *path).collect();
        assert_eq!(
            machine
                .run(&format!(
                    "check --format json --skip-others {}",
                    paths.join(" ")
                ))
                .json(),
            report
        );
    }
}

#[test]
fn lock_files_schemas_data_and_other_programs_files_are_passed_over() {
    let machine = Machine::new();
    for (path, text) in [
        (".tool/skills-lock.json", JSON_MAP),
        (
            ".gitlab-ci.yml",
            "mcp: {environment: {name: a, url: 'http://stage.test'}}",
        ),
        (
            "config/values.yaml",
            "mcp: {redis: {image: 'redis:7', command: [a], args: [b]}}",
        ),
        (
            "locales/settings.json",
            r#"{"mcp": {"placeholder": {"command": "npx -y my-server"}}}"#,
        ),
        (
            "mcp-openapi.yaml",
            "example: {mcpServers: {s: {command: npx, args: [p]}}}",
        ),
        (".tool/mcp.schema.json", JSON_MAP),
        ("data/catalogue.json", JSON_MAP),
        (
            ".tool/types.json",
            r#"{"properties": {"mcpServers": {"properties": {"command": {"type": "string"}}}}}"#,
        ),
        (
            ".tool/de.json",
            r#"{"mcp": {"form": {"url": "Adresse"}, "title": "Server"}}"#,
        ),
        (
            "config/deploy.yaml",
            "servers:\n  db: {command: npx pkg, url: 'http://db.test'}\n# mcp\n",
        ),
        (
            "config/chart.yaml",
            "{{- if .Values.mcp }}\nmcpServers: {{ .Values.command }}\n{{- end }}\n: :",
        ),
        (
            ".github/workflows/ci.yml",
            "on: push\njobs: {a: {steps: [{run: npx pkg}]}}\n",
        ),
        (
            ".claude/agents/a.md",
            "---\ndescription: Use it: often\n---\nNo servers.\n",
        ),
    ] {
        machine.write(path, text);
    }
    let report = machine.run("check --format json").passes().json();
    assert_eq!(
        (&report["files"], rules_of(&report)),
        (&json!([]), vec!["unknown-format?".to_owned()])
    );
}

#[test]
fn an_unknown_host_is_held_only_to_the_host_neutral_rules() {
    let machine = Machine::new();
    let servers = json!({
        "odd": { "kind": "x", "command": "node a.js", "args": "--a", "env": { "N": 1, "B": "{env:B}" }, "trust": true },
        "line": { "target": "uvx pkg" },
        "image": { "container": "example/i:latest" },
        "leak": { "url": "http://a.test", "headers": { "Authorization": token_body() } },
    });
    machine.write(
        ".newhost/a.json",
        format!("// a note\n{}", json!({ "amp.mcpServers": servers })),
    );
    assert_eq!(
        machine.findings(""),
        [
            "unpinned-package",
            "unpinned-image",
            "insecure-url",
            "inline-secret"
        ]
    );
}

#[test]
fn json_in_a_workflow_is_masked_and_one_that_does_not_parse_is_not_silent() {
    let machine = Machine::new();
    let server = json!({ "command": "npx", "args": ["p", "--password", "tangerine"], "env": { "REGION": "kettle" } });
    let config = json!({ "mcpServers": { "s": server } }).to_string();
    machine.write(
        ".github/workflows/a.yml",
        format!("a: echo marmalade '{config}'\nb: {}\n", json!(config)),
    );
    let run = machine
        .run("check")
        .fails()
        .says("`--password` holds a password")
        .says("`p` is not pinned");
    run.never_says("tangerine")
        .never_says("kettle")
        .never_says("marmalade");
    assert_eq!(machine.findings("").len(), 4);
    machine.write(
        ".github/workflows/a.yml",
        "a: |\n  {\"mcpServers\": {\"s\": {\"command\": \"npx\"\n",
    );
    assert_eq!(machine.findings(""), ["syntax?"]);
    for (text, expected) in [
        (
            r#"args: mysql -ptangerine '{"mcpServers": {"s": {"args": ["--password", "tangerine"]}'"#,
            &["syntax?"][..],
        ),
        (
            r#"run: echo '{"mcpServers":{"s":{"command":"npx","args":["p","--password","${{ secrets.A || 'tangerine' }}"]}}}'"#,
            &["unpinned-package", "inline-secret"],
        ),
        (r#"run: grep -q '"mcpServers":{' README.md"#, &[]),
        (
            r#"body: Add {"mcpServers":{"s":{"command":"npx","args":["p"]}}}"#,
            &[],
        ),
    ] {
        machine.write(".github/workflows/a.yml", text.replacen(": ", ": |\n  ", 1));
        assert_eq!(machine.findings(""), expected, "{text}");
        machine.run("check").never_says("tangerine");
    }
}

#[test]
fn a_broken_file_of_an_unknown_host_is_reported() {
    let machine = Machine::new();
    machine.write(
        ".newhost/config.toml",
        "[mcp_servers.s]\ncommand = \"npx\"\nx =",
    );
    assert_eq!(machine.findings(""), ["syntax"]);
}

#[test]
fn the_users_files_are_found_where_each_hosts_variable_moves_them() {
    let agent = "---\nmcpServers:\n  - s: {command: npx, args: [p]}\n---\n";
    let toml = "[mcp_servers.s]\ncommand = \"npx\"\nargs = [\"p\"]\n";
    for (variable, path, text) in [
        ("CLAUDE_CONFIG_DIR", ".claude.json", JSON_MAP),
        ("CLAUDE_CONFIG_DIR", "agents/team/a.md", agent),
        ("CODEX_HOME", "work.config.toml", toml),
        ("GEMINI_CLI_HOME", ".gemini/settings.json", JSON_MAP),
        (
            "GEMINI_CLI_HOME",
            ".gemini/extensions/a/gemini-extension.json",
            JSON_MAP,
        ),
        ("XDG_CONFIG_HOME", "devin/mcp_config.json", JSON_MAP),
        (
            "XDG_CONFIG_HOME",
            "opencode/config.json",
            r#"{"mcp": {"s": {"type": "local", "command": ["npx", "p"]}}}"#,
        ),
        (
            if cfg!(windows) { "USERPROFILE" } else { "HOME" },
            ".cline/data/settings/cline_mcp_settings.json",
            JSON_MAP,
        ),
    ] {
        let (machine, elsewhere) = (Machine::new(), Machine::new());
        let file = elsewhere.write(path, text);
        let output = machine
            .command("check --user --format json")
            .env(variable, elsewhere.path(""))
            .output();
        let report = Run::from(output.unwrap()).fails().json();
        assert_eq!(
            report["files"][0]["path"],
            crate::machine::shown(file),
            "{variable} {path}"
        );
        assert!(rules_of(&report).contains(&"unpinned-package".to_owned()));
    }
}

#[test]
fn a_folder_or_a_hosts_file_in_the_wrong_place_names_the_right_command() {
    let machine = Machine::new();
    machine.approve(&local("notes"));
    machine.write("folder/.mcp.json", JSON_MAP);
    for (line, advice) in [
        (
            "migrate folder",
            "is a folder, and this needs a file; for the settings in a folder, use `mcpermit migrate --root DIR`",
        ),
        ("draft folder", "--out DIR"),
        ("inspect folder --consent", "`mcpermit test --from DIR`"),
        (
            "emit --for cursor --write folder",
            "such as .cursor/mcp.json",
        ),
        (
            "check --policy folder",
            "it is a folder, and a file is needed",
        ),
        ("migrate folder/.mcp.json", "not mcpermit's settings"),
        (
            "migrate folder/.mcp.json",
            "`mcpermit draft` makes a descriptor from it",
        ),
    ] {
        machine.run(line).fails().says(advice);
    }
    assert_eq!(machine.read("folder/.mcp.json"), JSON_MAP);
}

#[test]
fn each_further_host_gets_a_gateway_entry_that_can_be_updated_and_pruned() {
    for (host, path, map) in [
        ("opencode", "opencode.json", "mcp"),
        ("zed", ".zed/settings.json", "context_servers"),
        ("windsurf", "windsurf/mcp_config.json", "mcpServers"),
        ("kiro", ".kiro/settings/mcp.json", "mcpServers"),
        ("cline", "cline_mcp_settings.json", "mcpServers"),
        ("roo", ".roo/mcp.json", "mcpServers"),
    ] {
        let machine = Machine::new();
        machine.approve(&local("notes"));
        let emit = format!("emit --for {host} --write {path}");
        machine.ok(&emit).says("Wrote");
        machine.ok(&emit).says("up to date");
        machine
            .ok(&format!("{emit} --gateway-command mcpermit"))
            .says("Wrote")
            .never_says("allows more");
        machine
            .ok(&format!("check --strict {path}"))
            .says("1 server");
        let entry =
            || serde_json::from_str::<Value>(&machine.read(path)).unwrap()[map]["notes"].clone();
        let program = if host == "opencode" {
            entry()["command"][0].clone()
        } else {
            entry()["command"].clone()
        };
        assert_eq!(program, "mcpermit", "{host}");
        machine
            .run(&format!("emit --for {host} --direct"))
            .fails()
            .says("cannot hide tools");
        machine.ok("off");
        machine.ok(&format!("{emit} --prune"));
        assert_eq!(entry(), Value::Null);
    }
}
