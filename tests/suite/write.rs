//! `emit --write` loses nothing that a person or another program wrote.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use crate::emit::two_profiles;
use crate::machine::{
    MCPERMIT, Machine, Run, assert_mode, classic_token, local, set_mode, token_body,
};

#[test]
fn writing_keeps_comments_other_entries_and_permissions() {
    let token = classic_token();
    let json = format!(
        "{{\r\n  // Ours.\r\n  \"servers\": {{\r\n    \"other\": {{ \"command\": \"x\", \"env\": {{ \"T\": \"{token}\" }} }}, // Kept.\r\n  }},\r\n}}\r\n"
    );
    let toml = format!(
        "# Ours.\nmodel = \"m\"\n\n[mcp_servers.other] # Kept.\ncommand = \"x\"\nenv = {{ T = \"{token}\" }}\n"
    );
    for (target, file, original) in [
        ("vscode", ".vscode/mcp.json", json),
        ("codex", ".codex/config.toml", toml),
    ] {
        let machine = two_profiles();
        set_mode(machine.write(file, &original), 0o640);
        let write = format!("emit --for {target} --write {file}");
        machine
            .ok(&format!("{write} --dry-run"))
            .says("serve")
            .never_says(&token_body());
        assert_eq!(machine.read(file), original);
        machine.ok(&write).never_says(&token_body());
        let written = machine.read(file);
        assert!(
            original
                .split_inclusive('\n')
                .all(|line| written.contains(line)),
            "{written}"
        );
        assert_mode(machine.path(file), 0o640);
        machine.ok(&write).says("up to date");
        assert_eq!(machine.read(file), written);
        machine.run(&format!("check {file}")).says("3 servers");
        for line in ["remove notes", "remove wiki", &format!("{write} --prune")] {
            machine.ok(line);
        }
        assert_eq!(machine.read(file), original);
    }
}

#[test]
fn removing_an_entry_keeps_the_comments_above_it_and_backs_up_what_the_user_added() {
    for (target, file, entry, comment, added) in [
        (
            "vscode",
            "h.json",
            "    \"wiki\": {\n",
            "    // Ask the docs team.\n",
            "      \"sandboxEnabled\": true,\n",
        ),
        (
            "codex",
            "h.toml",
            "[mcp_servers.wiki]\n",
            "# Ask the docs team.\n",
            "required = true\n",
        ),
    ] {
        let machine = two_profiles();
        let write = format!("emit --for {target} --write {file}");
        machine.ok(&write);
        let edited = machine
            .read(file)
            .replace(entry, &format!("{comment}{entry}{added}"));
        machine.write(file, &edited);
        machine.ok("disable wiki");
        machine.ok(&format!("{write} --prune"));
        assert!(machine.read(file).contains(comment));
        machine
            .ok(&format!("check --strict {file}"))
            .says("1 server");
        assert!(machine.backups().contains(&edited));
    }
}

#[test]
fn a_direct_entry_with_a_stale_variable_is_not_up_to_date() {
    let machine = two_profiles();
    machine.ok("emit --for codex --direct --write h.toml");
    machine.approve(&local("notes"));
    machine
        .run("emit --for codex --direct --write h.toml")
        .fails()
        .says("--replace");
    machine.ok("emit --for codex --direct --write h.toml --replace");
    assert!(!machine.read("h.toml").contains("MODE"));
}

#[test]
fn a_file_of_another_kind_is_never_written() {
    let machine = two_profiles();
    for file in ["root/mcp-servers.json", "notes.json", ".vscode/mcp.json"] {
        machine
            .run(&format!("emit --for cursor --write {file}"))
            .fails()
            .says("not Cursor's");
    }
}

#[test]
fn someone_elses_entry_needs_replace_and_gets_a_backup() {
    let machine = two_profiles();
    let foreign = json!({ "mcpServers": {
        "notes": { "command": "npx", "env": { "A": "b" } },
        "elsewhere": { "command": "mcpermit", "args": ["serve", "elsewhere", "--root", "/other"] },
    } });
    machine.write_json(".mcp.json", &foreign);
    let original = machine.read(".mcp.json");
    machine
        .run("emit --for claude-code --write .mcp.json")
        .fails()
        .says("--replace");
    assert_eq!(machine.read(".mcp.json"), original);
    machine.ok("emit --for claude-code --write .mcp.json --replace");
    assert_eq!(machine.backups(), [original]);
    let servers = &serde_json::from_str::<Value>(&machine.read(".mcp.json")).unwrap()["mcpServers"];
    assert_eq!(
        (servers["notes"].get("env"), &servers["elsewhere"]),
        (None, &foreign["mcpServers"]["elsewhere"])
    );
}

#[test]
fn a_file_that_is_not_understood_is_never_written() {
    let machine = two_profiles();
    for content in [
        "{",
        "[]",
        r#"{"mcpServers": 3}"#,
        r#"{"mcpServers": {}, "mcpServers": {}}"#,
    ] {
        machine.write("host.json", content);
        machine
            .run("emit --for cursor --write host.json")
            .fails()
            .says("left as it is");
        assert_eq!(machine.read("host.json"), content);
    }
    machine.ok("emit --for cursor --write new/mcp.json");
    let written = machine.read("new/mcp.json");
    machine.write("root/mcp-servers.json", "{");
    machine
        .run("emit --for cursor --write new/mcp.json")
        .fails();
    assert_eq!(machine.read("new/mcp.json"), written);
}

fn read_json(machine: &Machine, file: &str) -> Value {
    serde_json::from_str(&machine.read(file)).unwrap()
}

#[test]
fn a_restriction_that_a_person_added_is_not_lost_without_a_refusal_or_a_backup() {
    let machine = two_profiles();
    let write = "emit --for gemini --write h.json";
    machine.ok(write);
    let mut file = read_json(&machine, "h.json");
    file["mcpServers"]["wiki"]["includeTools"] = json!(["read"]);
    machine.write_json("h.json", &file);
    machine
        .ok(write)
        .says("`includeTools` of `wiki` allows more")
        .says("root/backups/h.json.");
    assert_eq!(machine.backups(), [format!("{file:#}\n")]);

    file["mcpServers"]["notes"]["args"]
        .as_array_mut()
        .unwrap()
        .extend([json!("--policy"), json!("/p.json")]);
    machine.write_json("h.json", &file);
    for route in ["", "--direct"] {
        machine
            .run(&format!("{write} {route}"))
            .fails()
            .says("--replace");
        assert_eq!(read_json(&machine, "h.json"), file);
    }
    machine.ok(&format!("{write} --replace"));
    assert_eq!(machine.backups()[1..], [format!("{file:#}\n")]);
}

#[test]
fn a_persons_own_timeout_and_variables_stay() {
    let machine = two_profiles();
    machine.ok("emit --for codex --write h.toml");
    let edited = machine
        .read("h.toml")
        .replace("= 120", "= 30")
        .replace("[\"PATH\",", "[\"OWN\", \"PATH\",");
    machine.write("h.toml", &edited);
    machine
        .ok("emit --for codex --write h.toml")
        .says("up to date");
}

#[test]
fn entries_go_only_with_prune() {
    let machine = two_profiles();
    machine.ok("emit --for cursor --write h.json");
    let team = machine.read("h.json");
    fs::remove_file(machine.path("root/mcp-servers.json")).unwrap();
    machine
        .ok("emit --for cursor --write h.json")
        .says("stay without --prune: notes, wiki");
    assert_eq!(machine.read("h.json"), team);
    machine.ok("emit --for cursor --write h.json --prune");
    assert_eq!(
        (read_json(&machine, "h.json"), machine.backups()),
        (json!({ "mcpServers": {} }), vec![team])
    );
}

#[test]
fn a_file_from_which_the_host_would_not_load_the_entries_is_not_written() {
    let machine = two_profiles();
    for (arguments, file) in [
        ("claude-code", ".claude/settings.json"),
        ("cursor", "managed-settings.json"),
        ("gemini --direct", "claude_desktop_config.json"),
    ] {
        machine
            .run(&format!("emit --for {arguments} --write {file}"))
            .fails()
            .says("left as it is");
        assert!(!machine.path(file).exists());
    }
}

#[test]
fn the_encoding_stays() {
    let machine = two_profiles();
    let utf16 = |text: &str| {
        text.encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<u8>>()
    };
    machine.write("h.json", utf16("\u{feff}{\"é\": 1}"));
    machine.ok("emit --for cursor --write h.json");
    assert!(
        fs::read(machine.path("h.json"))
            .unwrap()
            .starts_with(&utf16("\u{feff}{\"é\": 1, \"mcpServers\""))
    );
}

#[test]
#[cfg(unix)]
fn a_save_by_another_program_is_never_overwritten() {
    let machine = two_profiles();
    let history = vec!["an earlier prompt"; 5_000];
    for _ in 0..3 {
        machine.write_json(".claude.json", &json!({ "history": history, "saves": 0 }));
        let mut child = machine
            .command("emit --for claude-code --write .claude.json")
            .spawn()
            .unwrap();
        // The other program adds one to what it finds, so a save that is overwritten shows in the sum.
        let mut saves = 0;
        while child.try_wait().unwrap().is_none() && saves < 40 {
            let mut state = read_json(&machine, ".claude.json");
            state["saves"] = json!(state["saves"].as_u64().unwrap() + 1);
            fs::rename(
                machine.write_json("next.json", &state),
                machine.path(".claude.json"),
            )
            .unwrap();
            saves += 1;
        }
        let run = Run::from(child.wait_with_output().unwrap());
        assert!(
            run.code == Some(0) || run.all().contains("another program changed"),
            "{}",
            run.all()
        );
        assert_eq!(read_json(&machine, ".claude.json")["saves"], saves);
    }
}

#[test]
fn roots_that_write_one_file_at_once_all_land() {
    let machine = Machine::new();
    let roots = ["a", "b", "c", "d", "e", "f"];
    for id in roots {
        let enabled = crate::machine::with(local(id), json!({ "Enabled": true }));
        machine.write_json(
            &format!("{id}/mcp-servers.json"),
            &json!({ "Enabled": true, "Servers": [enabled] }),
        );
    }
    let start = |id| {
        machine
            .command(&format!("emit --root {id} --for cursor --write h.json"))
            .spawn()
            .unwrap()
    };
    for child in roots.map(start) {
        Run::from(child.wait_with_output().unwrap()).passes();
    }
    assert_eq!(
        read_json(&machine, "h.json")["mcpServers"]
            .as_object()
            .unwrap()
            .len(),
        roots.len()
    );
}

#[test]
#[cfg(unix)]
fn roots_that_share_a_linked_settings_file_share_its_lock() {
    let machine = Machine::new();
    machine.approve(&local("first"));
    fs::create_dir(machine.path("other")).unwrap();
    symlink(
        machine.path("root/mcp-servers.json"),
        machine.path("other/mcp-servers.json"),
    )
    .unwrap();
    let start = |number: usize| {
        machine.write_json(&format!("{number}.json"), &local(&format!("p{number}")));
        let root = ["root", "other"][number % 2];
        machine
            .command(&format!("import {number}.json --consent --root {root}"))
            .spawn()
            .unwrap()
    };
    for child in (0..30).map(start).collect::<Vec<_>>() {
        Run::from(child.wait_with_output().unwrap()).passes();
    }
    assert_eq!(
        machine.settings()["Servers"].as_array().unwrap().len(),
        3 + 1 + 30
    );
}

#[test]
#[cfg(unix)]
fn a_link_into_a_world_writable_folder_enables_nothing() {
    let machine = two_profiles();
    let moved = machine.write("open/settings.json", machine.read("root/mcp-servers.json"));
    fs::remove_file(machine.path("root/mcp-servers.json")).unwrap();
    symlink(moved, machine.path("root/mcp-servers.json")).unwrap();
    assert_eq!(machine.mapped().len(), 2);
    set_mode(machine.path("open"), 0o777);
    machine.run("status").fails().says("chmod o-w");
    assert!(machine.mapped().is_empty());
}

#[test]
#[cfg(unix)]
fn a_write_that_runs_out_of_room_leaves_nothing_behind() {
    let machine = Machine::new();
    // Without the comment the new file fits under the limit, so it is the backup that fails.
    machine.write(
        "root/mcp-servers.json",
        format!("// {}\n{{}}", "x".repeat(20_000)),
    );
    machine.write("root/mcp-servers.json.lock", "");
    machine.write("root/work/package.json", "{}");
    let before = machine.root_files();
    let limited = "trap '' XFSZ; ulimit -f 16; exec \"$0\" migrate";
    Run::from(
        machine
            .program("/bin/sh")
            .args(["-c", limited, MCPERMIT])
            .output()
            .unwrap(),
    )
    .fails()
    .says("backup");
    assert_eq!(machine.root_files(), before);
}

#[test]
#[cfg(unix)]
fn a_pipe_in_the_place_of_a_file_is_refused_and_not_waited_for() {
    let machine = two_profiles();
    machine.write("other/.keep", "");
    let pipes = ["mcpermit.toml", "h.json", "other/mcp-servers.json"];
    assert!(
        machine
            .program("mkfifo")
            .args(pipes)
            .status()
            .unwrap()
            .success()
    );
    for line in [
        "check",
        "emit --for cursor --write h.json",
        "status --root other",
    ] {
        machine.run(line).fails().says("not a regular file");
    }
}
