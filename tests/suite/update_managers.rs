//! `update`: what a package manager is asked, and what keeps it from being asked.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::machine::{Machine, Run, local, with};
use crate::package_registry::{PackageRegistry, days_ago};
use crate::update::host_file;

/// The run, and each question to a manager.
fn logged(machine: &Machine, line: &str) -> (Run, String) {
    let mut command = PackageRegistry::new().command(machine, line);
    machine.write("home/log", "");
    (
        command
            .env("MANAGER_LOG", machine.path("home/log"))
            .output()
            .unwrap()
            .into(),
        machine.read("home/log"),
    )
}

#[test]
fn what_the_project_or_the_user_provides_is_never_pointed_at_a_registry() {
    let (program, registry) = ("the project's own copy", "names a registry that is not");
    let cases = [
        (
            "npx|-y|notes",
            "p/package.json",
            r#"{"bin": {"notes": "a.js"}}"#,
            program,
        ),
        (
            "npx|notes",
            "p/package.json",
            r#"{"name": "@us/notes", "bin": "a.js"}"#,
            program,
        ),
        (
            "npx|notes@^1",
            "p/package.json",
            "\u{feff}{\"devDependencies\": {\"notes\": \"file:../n\"}}",
            program,
        ),
        ("npx|notes", "node_modules/.bin/notes", "", program),
        (
            "npx|notes@1.0.0",
            "p/node_modules/notes/package.json",
            r#"{"version": "1.0.0"}"#,
            program,
        ),
        (
            "npx|notes",
            if cfg!(windows) {
                "home/prefix/notes"
            } else {
                "home/prefix/bin/notes"
            },
            "",
            program,
        ),
        ("uvx|notes", "home/tools/notes/uv-receipt.toml", "", program),
        (
            "npx|@a_b/notes",
            "p/.npmrc",
            "; Ours.\r\n@a_b:registry = \"https://other.example\"\r\n",
            registry,
        ),
        (
            "npx|notes@1.0.0",
            ".npmrc",
            "registry=https://other.example",
            registry,
        ),
        (
            "yarn|dlx|notes",
            "p/.yarnrc.yml",
            "npmRegistryServer: https://other.example",
            registry,
        ),
        (
            "bunx|notes",
            "home/.bunfig.toml",
            "[install]\nregistry = 'https://other.example'",
            registry,
        ),
        (
            "uv|run|--with|notes|a.py",
            "p/.python-version",
            "3.10",
            "`.python-version` gives its launcher settings",
        ),
        (
            "uv|run|--with|notes|a.py",
            "p/pyproject.toml",
            "[[tool.uv.index]]\nurl = 'https://other.example'",
            registry,
        ),
    ];
    for (line, path, text, cause) in cases {
        let machine = Machine::new();
        machine.write_json("p/.cursor/mcp.json", &host_file(&[line]));
        machine.write(path, text);
        let (run, questions) = logged(&machine, "update p/.cursor/mcp.json");
        run.fails().says(cause);
        let is_users_copy = path.contains("prefix") || path.contains("tools");
        assert!(
            is_users_copy || !questions.contains("notes"),
            "{line}: {questions}"
        );
        std::fs::remove_file(machine.path(path)).unwrap();
        let _ = std::fs::remove_dir(machine.path("home/tools/notes"));
        logged(&machine, "update p/.cursor/mcp.json")
            .0
            .passes()
            .says("Updated 1 file");
    }
}

#[test]
fn a_project_that_names_the_users_own_registry_or_another_scopes_is_updated() {
    let machine = Machine::new();
    machine.write(
        ".npmrc",
        "registry=https://npm.example\n@other:registry=https://other.example\n",
    );
    machine.write("package.json", r#"{"dependencies": {"b": "1"}}"#);
    machine.write_json(".mcp.json", &host_file(&["npx|@us/a", "npx|b@latest"]));
    logged(&machine, "update").0.passes();
    assert_eq!(machine.read(".mcp.json").matches("@2.0.0").count(), 2);
}

#[test]
fn a_manager_runs_outside_the_project_with_only_the_settings_that_choose_a_release() {
    let machine = Machine::new();
    machine.write("p/.npmrc", "tag=stable\ngit=./evil\n");
    let lines = [
        "npx|--node-options=--require=evil|--engine-strict|a",
        "env|UV_PRERELEASE=allow|uvx|-p|3.12|--cache-dir|evil|a",
    ];
    machine.write_json("p/.mcp.json", &host_file(&lines));
    let (run, questions) = logged(&machine, "update p");
    run.passes();
    assert!(
        !questions.contains("evil") && !questions.contains("/p\""),
        "{questions}"
    );
    let all_have = |opening: &str, words: &[&str]| {
        let lines: Vec<&str> = questions
            .lines()
            .filter(|line| line.starts_with(opening))
            .collect();
        assert!(
            !lines.is_empty()
                && lines
                    .iter()
                    .all(|line| words.iter().all(|word| line.contains(word))),
            "{questions}"
        );
    };
    all_have(
        "npm install",
        &[
            "--tag=stable",
            "--engine-strict",
            "--ignore-scripts",
            "--package-lock-only",
        ],
    );
    all_have("uv lock", &["--prerelease=allow"]);
    all_have("uv python", &[" 3.12 "]);
    assert!(
        questions
            .lines()
            .filter(|line| line.contains("dependencies = "))
            .all(|line| line.contains("--no-build"))
    );
}

#[test]
fn npm_is_started_a_few_times_for_any_number_of_packages() {
    let machine = Machine::new();
    let lines: Vec<String> = (0..50).map(|number| format!("npx|a{number}")).collect();
    machine.write_json(
        ".mcp.json",
        &host_file(&lines.iter().map(String::as_str).collect::<Vec<_>>()),
    );
    let (run, questions) = logged(&machine, "update");
    run.passes();
    assert_eq!(machine.read(".mcp.json").matches("@2.0.0").count(), 50);
    // It takes five, and a busy machine may split a batch.
    assert!(questions.lines().count() < 25, "{questions}");
}

#[test]
fn a_local_image_is_left() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    let never = format!("docker|run|-i|--pull|never|{}/mine:dev", registry.host());
    machine.write_json(
        ".mcp.json",
        &host_file(&[&never, "podman|run|-i|localhost/mine"]),
    );
    let run = registry.run(&machine, "update").fails();
    assert_eq!(run.stderr.matches("an image of this machine").count(), 2);
    if cfg!(unix) {
        let docker = machine.write(
            "bin/docker",
            "#!/bin/sh\ncase $* in *mine*) echo 0 ;; *) echo 1 ;; esac\n",
        );
        crate::machine::set_mode(docker, 0o755);
        let lines =
            ["mine", "pulled"].map(|name| format!("docker|run|-i|{}/{name}", registry.host()));
        machine.write_json(".mcp.json", &host_file(&[&lines[0], &lines[1]]));
        registry
            .run(&machine, "update")
            .fails()
            .says("an image of this machine")
            .says("Updated 1 file, with 1 unresolved");
    }
    assert!(
        registry
            .requests()
            .iter()
            .all(|(target, _)| !target.contains("mine"))
    );
}

#[test]
fn a_date_is_never_later_than_the_users_own_cool_down() {
    let (machine, registry) = (Machine::new(), PackageRegistry::new());
    let run = |line: &str| {
        Run::from(
            registry
                .command(&machine, line)
                .env("MANAGER_COOL_DOWN", "30")
                .output()
                .unwrap(),
        )
        .passes()
    };
    let is_a_month_ago = |date: &Value| {
        (days_ago(31)..days_ago(29)).contains(&date.as_str().unwrap().parse::<Timestamp>().unwrap())
    };
    machine.write_json("a.json", &with(local("a"), json!({ "Args": ["a@2.0.0"] })));
    assert!(is_a_month_ago(
        &run("update a.json --format json").json()["files"][0]["dependenciesAsOf"]
    ));

    machine.approve(&with(local("a"), json!({ "Args": ["a@2.0.0"], "DependenciesAsOf": days_ago(1).round(jiff::Unit::Second).unwrap() })));
    assert!(is_a_month_ago(
        &run("emit").json()["sessionConfig"]["mcpServers"]["a"]["env"]["npm_config_before"]
    ));
}
