//! A migration ends in a repair.

use serde_json::json;

use crate::machine::{Machine, Run, classic_token, local, token_body, with};

const DRAFTED_DESCRIPTION: &str =
    "Mine. Each person signs in with `mcpermit credential notes --variable A_TOKEN --consent`.";

fn old_settings() -> serde_json::Value {
    let broken = json!({ "Description": "Mine.", "Args": ["notes-mcp"], "Environment": { "A_TOKEN": classic_token(), "MODE": "a" }, "Tools": ["*"], "Enabled": true });
    json!({ "Servers": [with(local("notes"), broken), local("wiki")] })
}

/// Runs the `draft` command that `run` advises.
#[track_caller]
fn follow(machine: &Machine, run: &Run) -> Run {
    let text = run.all();
    let advice = text
        .split('`')
        .find_map(|quoted| quoted.strip_prefix("mcpermit draft "))
        .unwrap_or_else(|| panic!("{text}"));
    let output = machine
        .command("draft --tools search")
        .args(shlex::split(advice).unwrap())
        .output();
    Run::from(output.unwrap()).never_says(&token_body())
}

#[test]
fn each_message_about_a_dropped_entry_gives_a_command_that_recovers_it() {
    let machine = Machine::new();
    machine.write_json("root/mcp-servers.json", &old_settings());
    let expected = with(
        local("notes"),
        json!({ "Args": ["notes-mcp"], "Environment": { "MODE": "a" }, "Description": DRAFTED_DESCRIPTION }),
    );
    for command in [
        "migrate --dry-run",
        "migrate",
        "status",
        "list",
        "show notes",
        "enable notes --consent",
        "test notes",
        "serve notes",
        "emit",
    ] {
        let draft = follow(&machine, &machine.run(command))
            .fails()
            .says("unpinned-package")
            .says("`A_TOKEN` was dropped");
        assert_eq!(draft.json(), expected, "{command}");
    }
    machine
        .ok("show notes --descriptor")
        .says("mcp-servers.json.1.bak")
        .says("Mine.")
        .never_says(&token_body());
    machine
        .run("draft root/mcp-servers.json")
        .fails()
        .says("choose one with --server: wiki, notes");
    assert_eq!(
        machine
            .run("draft root/mcp-servers.json --server notes --tools search")
            .json(),
        expected
    );
    machine
        .run("draft --server other")
        .fails()
        .says("nor in a backup");

    machine.write_json(
        "notes.json",
        &with(expected, json!({ "Args": ["notes-mcp@1.0.0"] })),
    );
    machine.ok("import notes.json --consent");
    machine.ok("status");
}

#[test]
fn a_file_outside_the_root_is_recovered_too_and_update_does_not_call_it_current() {
    let machine = Machine::new();
    machine.write_json("old files/mcp-servers.json", &old_settings());
    let run = |command: &str| {
        Run::from(
            machine
                .command(command)
                .arg("old files/mcp-servers.json")
                .output()
                .unwrap(),
        )
    };
    run("update")
        .fails()
        .says("makes a descriptor")
        .never_says("up to date");
    run("draft --out out").says("notes.json").says("wiki.json");
    for command in ["migrate --dry-run", "migrate"] {
        assert_eq!(
            follow(&machine, &run(command)).json()["Description"],
            DRAFTED_DESCRIPTION
        );
    }
    assert_eq!(
        run("draft --server notes").json()["Description"],
        DRAFTED_DESCRIPTION
    );
    assert_eq!(
        machine
            .files_in("old files")
            .keys()
            .filter(|path| path.extension() == Some("bak".as_ref()))
            .count(),
        0
    );
}
