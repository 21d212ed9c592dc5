//! `update`: which version it chooses, and what it changes in a file.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::machine::{Machine, local, with};
use crate::package_registry::{PackageRegistry, commit, days_ago, digest};
use crate::servers::example;

/// A host's file with one server for each line, whose words are parted by `|`.
pub fn host_file(lines: &[&str]) -> Value {
    let servers = lines.iter().enumerate().map(|(index, line)| {
        let words: Vec<&str> = line.split('|').collect();
        (
            format!("s{index}"),
            json!({ "command": words[0], "args": words[1..] }),
        )
    });
    json!({ "mcpServers": servers.collect::<serde_json::Map<_, _>>() })
}

#[track_caller]
fn assert_updates(registry: &PackageRegistry, options: &str, cases: &[(&str, &str)]) {
    let machine = Machine::new();
    let (before, after): (Vec<&str>, Vec<&str>) = cases.iter().copied().unzip();
    machine.write_json(".mcp.json", &host_file(&before));
    registry
        .run(&machine, &format!("update {options}"))
        .passes();
    assert_eq!(
        machine.read(".mcp.json"),
        format!("{:#}\n", host_file(&after))
    );
    registry
        .run(&machine, &format!("update {options}"))
        .passes()
        .says("Everything is up to date.");
}

#[test]
fn a_floating_package_gets_what_it_runs_or_an_earlier_one_in_line_and_a_pin_rises_in_its_line() {
    let registry = PackageRegistry::new();
    assert_updates(
        &registry,
        "",
        &[
            ("npx|-y|a", "npx|-y|a@2.0.0"),
            ("npx|@s/a@latest", "npx|@s/a@2.0.0"),
            ("npx|a@^1", "npx|a@1.2.0"),
            ("npx|a@<1.1", "npx|a@=1.0.0"),
            ("npx|a@=1.0.0", "npx|a@=1.0.0"),
            ("npx|a@2.1", "npx|a@2.1.0"),
            ("npx|a@next", "npx|a@3.0.0-rc.1"),
            ("npx|a@v1.0.0", "npx|a@1.2.0"),
            ("npx|a@2.2.0", "npx|a@2.2.0"),
            ("npx|b@npm:a@1", "npx|b@npm:a@1.2.0"),
            ("deno|run|npm:a/cli", "deno|run|npm:a@2.0.0/cli"),
            ("deno|x|a", "deno|x|a@2.0.0"),
            ("uvx|A_b", "uvx|A_b==2.0.0"),
            ("uvx|a-b@latest", "uvx|a-b@2.0.0"),
            ("uvx|a-b@1.0", "uvx|a-b@1.2.0"),
            ("uvx|a-b<1.1", "uvx|a-b===1.0.0"),
            (
                "uvx|--with|b<1.1|--with|c==1.0|a",
                "uvx|--with|b==1.0.0|--with|c==1.0|a==2.0.0",
            ),
            ("uvx|a-b==2.0", "uvx|a-b==2.0"),
            (
                "uvx|--from|a-b[x,y]>=1,<2; os_name=='posix'|a",
                "uvx|--from|a-b[x,y]==1.2.0; os_name=='posix'|a",
            ),
        ],
    );
    assert_updates(
        &registry,
        "--major",
        &[
            ("npx|a@1.0.0", "npx|a@2.0.0"),
            ("uvx|a==1.0", "uvx|a==2.0.0"),
            ("npx|a@^1", "npx|a@=1.2.0"),
        ],
    );
    assert_updates(
        &registry,
        "--package c",
        &[("uvx|--with|c==1.0|a", "uvx|--with|c==1.2.0|a")],
    );
    assert_updates(
        &registry,
        "--min-age 1",
        &[("npx|a", "npx|a@2.2.0"), ("uvx|a", "uvx|a==2.2.0")],
    );
    assert_updates(
        &registry,
        "--floating-only",
        &[("npx|a", "npx|a@2.0.0"), ("npx|a@1.0.0", "npx|a@1.0.0")],
    );
    assert_updates(
        &registry,
        "--package A.B",
        &[("npx|a", "npx|a"), ("uvx|a_b", "uvx|a_b==2.0.0")],
    );
}

#[test]
fn only_the_specifier_changes_where_its_letters_also_mean_something_else() {
    assert_updates(
        &PackageRegistry::new(),
        "",
        &[
            ("npx|-p|a|a|a", "npx|-p|a@2.0.0|a|a"),
            ("sh|-c|A=a npx -p a a", "sh|-c|A=a npx -p a@2.0.0 a"),
            ("sh|-c|npx n", "sh|-c|npx n@2.0.0"),
            ("cmd|/c|npx|--package=p|p", "cmd|/c|npx|--package=p@2.0.0|p"),
            (
                "uvx|--with|ab,a|a",
                "uvx|--with|ab==2.0.0,a==2.0.0|a==2.0.0",
            ),
        ],
    );
}

#[test]
fn an_image_keeps_its_tag_and_a_reference_gets_its_commit() {
    let registry = PackageRegistry::new();
    let image = format!("docker|run|-i|{}/team/a", registry.host());
    let repository = format!("git+{}/a.git", registry.origin);
    let cases = [
        (image.clone(), format!("{image}@{}", digest())),
        (format!("{image}:1.2"), format!("{image}:1.2@{}", digest())),
        (
            format!("{image}:1@sha256:{}", "0".repeat(64)),
            format!("{image}:1@{}", digest()),
        ),
        (
            format!("{image}@sha256:{}", "0".repeat(64)),
            format!("{image}@sha256:{}", "0".repeat(64)),
        ),
        (
            format!("npx|{repository}"),
            format!("npx|{repository}#{}", commit('1')),
        ),
        (
            format!("npx|{repository}#v1::path:a"),
            format!("npx|{repository}#{}::path:a", commit('5')),
        ),
        (
            format!("npx|{repository}#{}", commit('9')),
            format!("npx|{repository}#{}", commit('9')),
        ),
        (
            format!("npx|{repository}#semver:^1.0"),
            format!("npx|{repository}#{}", commit('7')),
        ),
        (
            format!("uvx|--from|a @ {repository}@main#subdirectory=a|a"),
            format!(
                "uvx|--from|a @ {repository}@{}#subdirectory=a|a",
                commit('1')
            ),
        ),
    ];
    let cases: Vec<_> = cases.iter().map(|(old, new)| (&**old, &**new)).collect();
    assert_updates(&registry, "", &cases);
}

#[test]
fn every_other_byte_stays_in_each_syntax_and_encoding() {
    let files = [
        (
            ".vscode/mcp.json",
            "\u{feff}{ // a\r\n\t\"servers\": {\"a\": {\"command\": \"npx\", \"args\": [\"a{V}\",],},},\r\n}",
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.a] # a\ncommand = 'npx'\nargs = [ 'a{V}' ]\n",
        ),
        (
            ".github/agents/a.md",
            "---\nmcp-servers:\n  a:\n    command: npx\n    args: &a [a{V}]\n  b:\n    command: npx\n    args: *a\n---\nnpx a\n",
        ),
        (
            "broken/.mcp.json",
            "# Ours.\n{\"mcpServers\": {\"a\": {\"command\": \"npx\", \"args\": [\"a{V}\"]}}}",
        ),
        (
            ".github/workflows/a.yml",
            "jobs:\n  a:\n    steps:\n      - with:\n          mcp_config: |\n            {\"mcpServers\": {\"a\": {\"command\": \"npx\", \"args\": [\"a{V}\"]}}}\n",
        ),
    ];
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    for (path, text) in files {
        machine.write(path, text.replace("{V}", ""));
    }
    machine.write(
        ".mcp.json",
        r#"{"mcpServers": {"a": {"command": "uvx", "args": ["a\u003c2"]}}}"#,
    );
    registry.run(&machine, "update").passes();
    for (path, text) in files {
        assert_eq!(machine.read(path), text.replace("{V}", "@2.0.0"));
    }
    assert!(machine.read(".mcp.json").contains(r#"["a==1.2.0"]"#));
}

#[test]
fn what_cannot_be_resolved_is_left_with_its_cause_and_the_rest_is_updated() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    let repository = format!("git+{}/a", registry.origin);
    let lines = [
        "npx|a@^7",
        "npx|a@nightly",
        "npx|a@${V}",
        "go|run|example.com/a@latest",
        "npx|git+http://example.com/a",
        &format!("npx|{repository}#both"),
        &format!("npx|{repository}#gone"),
        "npx|a",
    ];
    machine.write_json(".mcp.json", &host_file(&lines));
    machine.write(".cursor/mcp.json", "{\"mcpServers\": [[");
    let before = machine.read(".mcp.json");
    let planned = registry.run(&machine, "update --dry-run").fails();
    assert_eq!(machine.read(".mcp.json"), before);
    insta::assert_snapshot!(planned.all().replace(registry.host(), "HOST"));

    let report = registry
        .run(&machine, "update --format json")
        .fails()
        .json();
    assert_eq!(
        machine.read(".mcp.json"),
        before.replace("\"a\"", "\"a@2.0.0\"")
    );
    assert_eq!(report["unresolved"].as_array().unwrap().len(), 8);
    assert_eq!(
        report["files"][0]["packages"],
        json!([{ "server": "s7", "source": "npm", "name": "a", "from": "", "to": "2.0.0" }])
    );
    registry
        .run(&machine, "update --package typo")
        .fails()
        .says("no file has the package `typo`");
}

#[test]
fn the_settings_and_excluded_files_are_never_changed() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    machine.approve(&local("notes"));
    machine.write("mcpermit.toml", "exclude = [\"notes.json\"]");
    let before = (machine.root_files(), machine.read("notes.json"));
    registry
        .run(&machine, "update . root/mcp-servers.json")
        .fails()
        .says("settings change only through an import");
    assert_eq!((machine.root_files(), machine.read("notes.json")), before);
    machine.write("mcpermit.toml", "exclude = \"notes.json");
    registry
        .run(&machine, "update")
        .fails()
        .says("nothing was updated");
}

#[test]
fn a_descriptor_is_frozen_at_the_cut_off_and_never_before_its_release() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    // The date's age in days after an update, and whether that changed the file.
    let age_after = |spec: &str, date: Option<i64>, options: &str| {
        let mut descriptor = with(local("a"), json!({ "Args": [spec] }));
        if let Some(days) = date {
            descriptor["dependenciesAsOf"] = days_ago(days).to_string().into();
        }
        machine.write_json("a.json", &descriptor);
        let line = format!("update a.json {options}");
        registry.run(&machine, &line).passes();
        registry.run(&machine, &line).passes().says("up to date");
        machine.ok("check a.json --strict");
        let updated: Value =
            serde_json::from_str(&machine.read("a.json").replace("\"dep", "\"Dep")).unwrap();
        let date: Timestamp = updated["DependenciesAsOf"].as_str()?.parse().unwrap();
        Some((Timestamp::now().duration_since(date).as_hours() + 1) / 24)
    };
    assert_eq!(age_after("a", None, ""), Some(7));
    assert_eq!(age_after("a@2.0.0", None, ""), Some(7));
    assert_eq!(age_after("a@1.0.0", Some(350), "--min-age 30"), Some(30));
    assert_eq!(age_after("a@2.0.0", Some(90), ""), Some(90));
    assert_eq!(age_after("a@2.0.0", Some(200), ""), Some(7));
    assert_eq!(age_after("a@2.0.0", Some(90), "--dependencies"), Some(7));
    assert_eq!(
        age_after("a@1.0.0", Some(90), "--dependencies --floating-only"),
        Some(7)
    );
    assert!(machine.read("a.json").contains("a@1.0.0"));
    assert_eq!(age_after("a@1.0.0", None, "--floating-only"), None);

    machine.write_json("a.json", &with(local("a"), json!({ "Args": ["a@2.2.0"] })));
    let report = registry
        .run(&machine, "update a.json --format json")
        .passes()
        .json();
    let date: Timestamp = report["files"][0]["dependenciesAsOf"]
        .as_str()
        .unwrap()
        .parse()
        .unwrap();
    assert!((days_ago(3)..days_ago(1)).contains(&date));

    machine.write_json(
        "a.json",
        &with(local("a"), json!({ "Command": "bunx", "Args": ["a"] })),
    );
    registry
        .run(&machine, "update a.json")
        .passes()
        .says("2.0.0")
        .never_says("frozen");
}

#[test]
#[cfg(unix)]
fn with_consent_a_changed_descriptor_is_pinned_again_or_else_left_as_it_is() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    // This npx starts the scripted server, with the behaviour that a file named for the version gives.
    let npx = machine.write(
        "bin/npx",
        format!(
            "#!/bin/sh\nexec {} $(/bin/cat {}/$1)\n",
            example("scripted-server").display(),
            machine.path("bin").display()
        ),
    );
    crate::machine::set_mode(&npx, 0o755);
    let patch = machine.write_json(
        "bin/patch",
        &json!({ "description": "Now it also writes." }),
    );
    machine.write("bin/a@1.0.0", "");
    machine.write("bin/a@1.2.0", "exit");
    machine.write_json(
        "a.json",
        &with(
            local("a"),
            json!({ "Command": npx, "Args": ["a@1.0.0"], "Tools": ["read"] }),
        ),
    );
    machine.ok("pin a.json --consent");
    let pinned = machine.read("a.json");

    registry
        .run(&machine, "update a.json --dry-run")
        .passes()
        .says("run `mcpermit pin a.json --consent`");
    registry
        .run(&machine, "update a.json --consent")
        .fails()
        .says("a.json was left as it is: `a` failed");
    assert_eq!(machine.read("a.json"), pinned);

    machine.write("bin/a@1.2.0", format!("patch={}", patch.display()));
    registry
        .run(&machine, "update a.json --consent")
        .passes()
        .says("- `a`: `a` from `1.0.0` to `1.2.0`\n")
        .says("- tool `read`: changed its `description`\n");
    machine.ok("test --from a.json --consent");
}

#[test]
fn a_launch_that_a_new_version_would_break_is_left_with_its_cause() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    let cases = [
        ("cmd|/c|npx|a@^1.0.0", "make it by hand"),
        ("bash|-c|uvx a>=1.0", "make it by hand"),
        ("bash|-c|npx a@`cat v`", "make it by hand"),
        (
            "npx|a@>2.1",
            "it runs 2.2.0, which is younger than --min-age",
        ),
        ("npx|a@9.0.0", "no release that it names can be installed"),
        (
            "npx|--registry|https://other.example|a",
            "names a registry that is not",
        ),
        (
            "uvx|--index|https://other.example|a",
            "names a registry that is not",
        ),
        (
            "env|UV_INDEX_URL=https://other.example|uvx|a",
            "names a registry that is not",
        ),
        (
            "npx|--userconfig|ours|a",
            "`--userconfig` gives its launcher settings",
        ),
        (
            "uvx|--python|./python|a",
            "`--python` gives its launcher settings",
        ),
        ("uvx|--with|a|--from|./here|b", "whose needs are not known"),
        ("pipx|run|a", "`pipx` is not on the PATH"),
        ("npx|a@${V}", "a variable stands"),
        ("npx|a@${V:-latest}", "a variable stands"),
    ];
    for (line, cause) in cases {
        machine.write_json(".mcp.json", &host_file(&[line]));
        let before = machine.read(".mcp.json");
        registry
            .run(&machine, "update --package a")
            .fails()
            .says(cause)
            .never_says("MANAGER-WORDS");
        assert_eq!(machine.read(".mcp.json"), before);
    }
    let lines = [
        "npx|library@1.0.0",
        "npx|odd",
        "npx|missing",
        "npx|a",
        "npx|b@1.0.0",
        "npx|c@2.1.0",
        "npx|d@next",
    ];
    machine.write_json(".mcp.json", &host_file(&lines));
    insta::assert_snapshot!(registry.run(&machine, "update").fails().all());
    machine.write_json(".mcp.json", &host_file(&["npx|a", "uvx|a"]));
    let run = registry.run(&machine, "update --min-age 200").fails();
    assert_eq!(
        run.stderr
            .matches("no earlier release in that line")
            .count(),
        2
    );
}
