//! `check --approved` passes nothing that would run other than as it was approved.

use serde_json::{Value, json};

use crate::machine::{Machine, local, rules_of, with};

const FILE: &str = "project/.gemini/settings.json";
const ERROR: &str = "unapproved-server";
const WARNING: &str = "unapproved-arguments?";

/// A launch in which `|` parts the words.
fn entry(line: &str, others: Value) -> Value {
    let words: Vec<&str> = line.split('|').collect();
    with(
        json!({ "command": words[0], "args": words[1..], "includeTools": ["search"] }),
        others,
    )
}

fn approving(changes: Value) -> Machine {
    let machine = Machine::new();
    machine.write("project/.git/HEAD", "");
    machine.write_json("approved/notes.json", &with(local("notes"), changes));
    machine
}

/// The verdict of `check` on `server`, which `inventory` must share. It is empty for an approved one.
#[track_caller]
fn verdict(machine: &Machine, server: &Value) -> (String, String) {
    machine.write_json(FILE, &json!({ "mcpServers": { "notes": server } }));
    let report = machine.run(&format!(
        "check --format json --no-config --approved approved {FILE}"
    ));
    let rules = rules_of(&report.json());
    let rule = rules
        .into_iter()
        .find(|rule| rule.starts_with("unapproved-"))
        .unwrap_or_default();
    let inventory = machine
        .ok(&format!(
            "inventory --format json --no-config --approved approved {FILE}"
        ))
        .json();
    assert_eq!(
        inventory["items"][0]["approved"],
        rule.is_empty(),
        "{server}"
    );
    (rule, report.stdout)
}

#[track_caller]
fn expect(machine: &Machine, server: Value, rule: &str, named: &str) {
    let (found, report) = verdict(machine, &server);
    assert!(
        found == rule && report.contains(named),
        "{server}: {report}"
    );
}

#[test]
fn a_gateway_entry_brings_neither_settings_nor_a_program() {
    let machine = approving(json!({}));
    let inside = machine.path("project/bin").display().to_string();
    let gateway = |others| entry("mcpermit|serve|notes", others);
    for (name, value) in [
        ("MCPERMIT_ROOT", ".x"),
        ("MCPERMIT_ROOT", "/srv/other"),
        ("mcpermit_root", "/srv/other"),
        ("HOME", "."),
        ("XDG_CONFIG_HOME", "${PWD}/.x"),
        ("PATH", "./bin:/usr/bin"),
        ("PATH", "/usr/bin:"),
        ("PATH", "/proc/self/cwd/bin"),
        ("PATH", &inside),
        ("LD_PRELOAD", "/a.so"),
        ("npm_config_registry", "https://other.test"),
    ] {
        expect(
            &machine,
            gateway(json!({ "env": { name: value } })),
            ERROR,
            &format!("the variable `{name}`"),
        );
    }
    for key in ["envFile", "url", "environment"] {
        expect(
            &machine,
            gateway(json!({ key: "https://other.test/a" })),
            ERROR,
            &format!("the key `{key}`"),
        );
    }
    for (line, named) in [
        (
            "env|MCPERMIT_ROOT=.x|mcpermit|serve|notes",
            "the program `env`",
        ),
        ("sh|-c|HOME=. mcpermit serve notes", "the program `sh`"),
        ("~/bin/mcpermit|serve|notes", "the program"),
        ("${USERPROFILE:-.}/mcpermit|serve|notes", "the program"),
        ("/usr/../proc/self/cwd/mcpermit|serve|notes", "the program"),
        (&format!("{inside}/mcpermit|serve|notes"), "the program"),
        ("mcpermit|serve|notes|--root=/srv/other", "`--root`"),
        ("mcpermit|serve|notes|--other|a", "`--other`"),
    ] {
        expect(&machine, entry(line, json!({})), ERROR, named);
    }
}

#[test]
fn whatever_emit_writes_is_approved() {
    let frozen = json!({
        "Args": ["-y", "notes-mcp@1.4.2", "{home}/notes"],
        "Environment": { "STORE": "{data}/a.db" },
        "DependenciesAsOf": "2026-01-01T00:00:00Z",
    });
    let machine = approving(frozen);
    machine.write("home/notes/a", "");
    machine.ok("sync approved --consent --enable --hosts codex");
    machine.ok("on --consent");
    machine.write("policy.json", "{}");
    for options in [
        "",
        "--locked",
        "--gateway-command mcpermit --policy policy.json",
        "--direct",
        "--from approved --locked",
    ] {
        let emitted = machine.ok(&format!("emit --for gemini {options}")).json();
        expect(&machine, emitted["mcpServers"]["notes"].clone(), "", "");
    }
    machine.ok("check --user --strict --no-config --approved approved approved");
}

#[test]
fn a_direct_entry_lacks_what_only_the_gateway_enforces() {
    for (key, value) in [
        (
            "ToolRules",
            json!({ "search": { "path": { "Paths": ["{workspace}/**"] } } }),
        ),
        (
            "PinnedTools",
            json!([{ "name": "search", "inputSchema": { "type": "object" } }]),
        ),
        ("DependenciesAsOf", json!("2026-01-01T00:00:00Z")),
    ] {
        let machine = approving(json!({ key: value }));
        expect(
            &machine,
            entry("npx|-y|notes-mcp@1.4.2", json!({})),
            ERROR,
            key,
        );
    }
}

#[test]
fn a_direct_entry_adds_no_code() {
    let machine = approving(json!({ "Command": "uvx", "Args": ["notes==1.2.0"] }));
    for flags in [
        "--with|./x",
        "--with=./x",
        "-w|./x",
        "--with-editable|.",
        "--python|./python",
        "--cache-dir|c",
        "--env-file|.env",
    ] {
        expect(
            &machine,
            entry(&format!("uvx|{flags}|notes==1.2.0"), json!({})),
            ERROR,
            "can run code",
        );
    }
    for name in ["PYTHONPATH", "PATH", "LD_PRELOAD", "UV_CACHE_DIR", "HOME"] {
        expect(
            &machine,
            entry("uvx|notes==1.2.0", json!({ "env": { name: "x" } })),
            ERROR,
            name,
        );
    }
    expect(
        &machine,
        entry("bash|--rcfile|x|-ic|uvx notes==1.2.0", json!({})),
        ERROR,
        "--rcfile",
    );
    expect(
        &machine,
        entry("uvx|--python|3.12|notes==1.2.0", json!({})),
        WARNING,
        "--python=3.12",
    );

    let image = format!("acme/db@sha256:{}", "a".repeat(64));
    let machine = approving(
        json!({ "Command": "docker", "Args": ["run", "-i", "--network", "none", image] }),
    );
    expect(
        &machine,
        entry(
            &format!("docker|run|-i|--net=none|-v|.:/app|{image}"),
            json!({}),
        ),
        ERROR,
        "-v=",
    );
    expect(
        &machine,
        entry(&format!("docker|run|-i|{image}"), json!({})),
        WARNING,
        "lacks the argument `--network=none`",
    );
    expect(
        &machine,
        entry(
            &format!("docker|run|--rm|-i|--net=none|-e|DB_TOKEN|{image}"),
            json!({}),
        ),
        "",
        "",
    );
}

#[test]
fn any_other_difference_is_named_and_spelling_is_none() {
    let launch = json!({ "Args": ["-y", "notes-mcp@1.4.2", "--read-only", "--dir", "{workspace}"], "Environment": { "MODE": "safe" } });
    let machine = approving(launch);
    let approved = "npx|notes-mcp@1.4.2|--read-only|--dir|.";
    let safe = || json!({ "env": { "MODE": "safe" } });
    for (line, others, named) in [
        (
            "npx|notes-mcp@1.4.2|--dir|.",
            safe(),
            "lacks the argument `--read-only`",
        ),
        (
            &format!("{approved}|/etc"),
            safe(),
            "adds the argument `/etc`",
        ),
        (
            "npx|notes-mcp@1.4.2|--dir|--read-only|.",
            safe(),
            "another order",
        ),
        (approved, json!({}), "lacks the variable `MODE`"),
        (
            approved,
            json!({ "env": { "MODE": "${MODE}" } }),
            "changes the variable `MODE`",
        ),
        (
            approved,
            json!({ "env": { "MODE": "safe", "MORE": "1" } }),
            "adds the variable `MORE`",
        ),
    ] {
        expect(&machine, entry(line, others), WARNING, named);
    }
    for (line, others) in [
        (
            "cmd|/c|npx|--yes|notes-mcp@1.4.2|--read-only|--dir=./",
            safe(),
        ),
        (
            "env|MODE=safe|pnpm|dlx|notes-mcp@1.4.2|--read-only|--dir|${PWD}",
            json!({}),
        ),
        (
            &format!("{approved}|--api-key|${{KEY}}|--header|Authorization: Bearer ${{T}}"),
            safe(),
        ),
        (
            approved,
            json!({ "env": { "MODE": "safe", "NOTES_TOKEN": "${NOTES_TOKEN}" } }),
        ),
    ] {
        expect(&machine, entry(line, others), "", "");
    }
}

#[test]
fn a_map_of_imports_from_an_address_is_not_imported() {
    let machine = Machine::new();
    let importing = |map: &str| {
        let launch = json!({ "Command": "deno", "Args": ["run", "--import-map", map, "/a.ts"] });
        machine.write_json("a.json", &with(local("a"), launch));
        machine.run("import a.json --consent")
    };
    importing("https://x.example/m.json")
        .fails()
        .says("unpinned-package");
    importing("/m.json").passes();
}
