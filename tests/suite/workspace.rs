//! `{workspace}`, and a team's file from a folder of descriptors.

use serde_json::{Value, json};

use crate::machine::{Machine, Run, local, with};
use crate::servers::Scripted;

/// The scripted server, with its journal in the workspace.
fn in_workspace(machine: &Machine) -> Value {
    with(
        Scripted::new(machine, "s", "").descriptor.clone(),
        json!({ "Args": ["journal={workspace}/started"] }),
    )
}

#[test]
fn the_workspace_is_the_flags_or_the_variables_or_the_current_folder() {
    let machine = Machine::new();
    machine.approve(&in_workspace(&machine));
    for (line, variable, expected) in [
        ("test --workspace ../a", "../b", "a"),
        ("test", "../b", "b"),
        ("test", "", "c"),
    ] {
        for folder in ["a", "b", "c"] {
            std::fs::create_dir_all(machine.path(folder)).unwrap();
        }
        let mut command = machine.command(line);
        command
            .current_dir(machine.path("c"))
            .env("MCPERMIT_WORKSPACE", variable);
        assert!(!machine.path(expected).join("started").exists());
        Run::from(command.output().unwrap()).passes();
        assert!(machine.path(expected).join("started").exists());
    }
}

#[test]
fn the_home_folder_and_the_root_are_no_workspace_and_still_do_not_stop_a_sync() {
    let machine = Machine::new();
    machine.write_json("home/approved/s.json", &in_workspace(&machine));
    #[cfg(unix)]
    std::os::unix::fs::symlink(machine.path("home"), machine.path("link")).unwrap();
    let at_home = |line: &str| {
        Run::from(
            machine
                .command(line)
                .current_dir(machine.path("home"))
                .output()
                .unwrap(),
        )
    };
    for line in [
        "sync approved --consent --enable --hosts cursor",
        "on --consent",
        "status",
    ] {
        at_home(line).passes();
    }
    for line in [
        "serve s",
        "test",
        "serve s --workspace /",
        "serve s --workspace ..",
        #[cfg(unix)]
        "serve s --workspace ../link",
        "pin approved --consent",
    ] {
        at_home(line)
            .fails()
            .says("not the home folder or a drive's root");
    }
    at_home("serve s --workspace ${workspaceFolder}")
        .fails()
        .says("is not a folder");
    assert!(!machine.path("home/started").exists());
    assert!(
        machine
            .read("home/.cursor/mcp.json")
            .contains(r#""MCPERMIT_WORKSPACE": "${workspaceFolder}""#)
    );
}

#[test]
fn a_folders_name_cannot_change_the_launch() {
    let machine = Machine::new();
    let image = format!("a@sha256:{}", "0".repeat(64));
    let cases = [
        (json!(["sh", "-c", "server {workspace}"]), "a;b", false),
        (json!(["sh", "-c", "server {workspace}"]), "a-b", true),
        (
            json!([
                "docker",
                "run",
                "-i",
                "--mount",
                "src={workspace},dst=/a",
                image
            ]),
            "a,src=b",
            false,
        ),
        (json!(["server", "{workspace}"]), "R&D,it's{home}", true),
        (json!(["server", "{workspace}"]), "$GH_TOKEN", false),
    ];
    for (words, folder, is_safe) in cases {
        let words = words.as_array().unwrap();
        machine.approve(&with(
            local("s"),
            json!({ "Command": words[0], "Args": words[1..] }),
        ));
        machine.write(&format!("{folder}/file"), "");
        let run = machine.run(&format!("emit --for gemini --direct --workspace {folder}"));
        if is_safe {
            run.passes()
                .says(json!(machine.path(folder)).to_string().trim_matches('"'));
        } else {
            run.fails().says("misread");
        }
    }
}

#[test]
fn an_entry_gets_the_workspace_only_by_the_gateway_or_by_name() {
    let machine = Machine::new();
    machine.approve(&in_workspace(&machine));
    let sdk = |line: &str| machine.ok(line).json()["sessionConfig"]["mcpServers"]["s"].take();
    assert_eq!(sdk("emit")["args"][0], "serve");
    assert_eq!(
        sdk("emit --workspace root")["args"][0],
        format!("journal={}/started", machine.path("root").display())
    );
    assert_eq!(
        sdk("emit --workspace root --gateway")["env"]["MCPERMIT_WORKSPACE"],
        json!(machine.path("root"))
    );
    for line in [
        "emit --for codex --direct",
        "policy generate s.json --direct",
    ] {
        machine.run(line).fails().says("--workspace DIR");
    }
    machine
        .run("emit --for copilot-cloud")
        .fails()
        .says("names a folder of this machine");
}

#[test]
fn a_draft_puts_relative_paths_below_the_workspace() {
    let draft = |server: Value| {
        let file = json!({ "servers": { "s": server } }).to_string();
        let draft = Machine::new()
            .run_with_input("draft - --as vscode --tools a", &file)
            .passes()
            .never_says("relative-path")
            .json();
        json!([
            draft["Command"],
            draft["Args"],
            draft["Environment"],
            draft["WorkingDirectory"]
        ])
    };
    assert_eq!(
        draft(
            json!({ "command": "./bin/s", "args": [".", "--in=../a", "${workspaceFolder}/b", "c.js", ".hidden"], "env": { "D": "./d" } })
        ),
        json!(["{workspace}/bin/s", ["{workspace}", "--in={workspace}/../a", "{workspace}/b", "{workspace}/c.js", ".hidden"], { "D": "{workspace}/d" }, null])
    );
    assert_eq!(
        draft(json!({ "command": "uv", "args": ["--directory", "./a", "run", "s.py"] }))[1],
        json!(["--directory", "{workspace}/a", "run", "s.py"])
    );
    assert_eq!(
        draft(json!({ "command": "node", "args": ["s.js"], "cwd": "a" })),
        json!(["node", ["s.js"], null, "{workspace}/a"])
    );
    let image = format!("a@sha256:{}", "0".repeat(64));
    assert_eq!(
        draft(json!({ "command": "docker", "args": ["run", "-i", "-v", ".:/a", image, "./b"] }))[1],
        json!(["run", "-i", "-v", "{workspace}:/a", image, "./b"])
    );
}

#[test]
fn a_teams_file_holds_nothing_of_the_person_who_wrote_it() {
    let machine = Machine::new();
    machine.write_json("approved/notes.json", &local("notes"));
    machine.write_json(
        "approved/files.json",
        &with(
            local("files"),
            json!({ "Args": ["files@1.0.0", "{workspace}"] }),
        ),
    );
    assert_eq!(
        machine.ok("emit --from approved --for vscode").json()["servers"],
        json!({
            "files": { "type": "stdio", "command": "mcpermit", "args": ["serve", "files"], "env": { "MCPERMIT_WORKSPACE": "${workspaceFolder}" } },
            "notes": { "type": "stdio", "command": "mcpermit", "args": ["serve", "notes"] },
        })
    );
    assert_eq!(
        machine
            .ok("emit --from approved --only Notes --for gemini --direct")
            .json()["mcpServers"],
        json!({ "notes": { "type": "stdio", "command": "npx", "args": ["-y", "notes-mcp@1.4.2"], "includeTools": ["search"] } })
    );
    machine
        .run("emit --from approved --only typo --for gemini")
        .fails()
        .says("no descriptor there has the ID `typo`");
    assert!(machine.root_files().is_empty());
}
