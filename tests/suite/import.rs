//! Importing, the switches, and saving.

use std::time::Duration;

use serde_json::json;

use crate::machine::{Machine, Run, assert_mode, local, set_mode, with};

#[test]
fn an_enabled_descriptor_is_imported_off_and_saved_for_its_owner() {
    let machine = Machine::new();
    machine.write_json(
        "a.json",
        &with(local("a"), json!({ "Enabled": true, "IsBuiltIn": true })),
    );
    insta::assert_snapshot!(machine.ok("import a.json --consent").all());
    assert_eq!(
        machine.saved("a"),
        with(local("a"), json!({ "Enabled": false }))
    );
    assert_eq!(machine.settings()["Enabled"], false);
    assert_mode(machine.path("root"), 0o700);
    assert_mode(machine.path("root/mcp-servers.json"), 0o600);
}

#[test]
fn reading_dry_runs_and_missing_consent_write_nothing() {
    let machine = Machine::new();
    machine.write_json("a.json", &local("a"));
    let old = json!({ "Servers": [with(local("b"), json!({ "Tools": ["*"] }))] });
    for has_settings in [false, true] {
        if has_settings {
            machine.write_json("root/mcp-servers.json", &old);
        }
        let before = machine.root_files();
        for line in [
            "import a.json",
            "on",
            "enable azure",
            "test --from a.json",
            "pin a.json",
            "inspect a.json",
        ] {
            machine.run(line).fails().says("--consent");
        }
        for line in [
            "import a.json --dry-run",
            "import a.json --dry-run --consent",
            "migrate --dry-run",
            "show azure",
            "emit",
            "check a.json",
        ] {
            machine.ok(line);
        }
        for line in ["list", "status"] {
            assert_eq!(machine.run(line).code, Some(i32::from(has_settings)));
        }
        assert_eq!(machine.root_files(), before);
    }
}

#[test]
fn an_identical_import_changes_nothing_and_a_changed_one_goes_off() {
    let machine = Machine::new();
    machine.approve(&local("a"));
    let before = machine.root_files();
    machine.write("a.json", machine.ok("show A --descriptor").stdout);
    machine.ok("import a.json --consent").says("unchanged");
    assert_eq!(machine.root_files(), before);
    machine.write_json(
        "a.json",
        &with(local("a"), json!({ "Args": ["-y", "notes-mcp@2.0.0"] })),
    );
    machine
        .ok("import a.json --consent")
        .says("-    \"notes-mcp@1.4.2\"")
        .says("+    \"notes-mcp@2.0.0\"");
    assert!(machine.mapped().is_empty());
}

#[test]
fn a_folder_is_imported_whole_or_not_at_all() {
    let machine = Machine::new();
    machine.approve(&local("old"));
    machine.write_json("set/a.json", &local("a"));
    machine.write_json("set/more/b.json", &local("b"));
    machine.write_json("set/tsconfig.json", &json!({ "files": [] }));
    let before = machine.root_files();
    for (content, cause) in [
        ("{\"I", "syntax"),
        ("", "empty"),
        (&local("A").to_string(), "duplicate-id"),
    ] {
        machine.write("set/c.json", content);
        machine
            .run("import set --prune --consent")
            .fails()
            .says(cause);
        machine.run("check set").fails().says(cause);
    }
    machine.write("set/c.json", r#"[{"Id": "old", "Type": "http"}]"#);
    machine
        .run("import set --prune --consent")
        .fails()
        .says("nothing was pruned");
    assert_eq!(machine.root_files(), before);
    std::fs::remove_file(machine.path("set/c.json")).unwrap();
    machine
        .ok("import set --prune --consent")
        .says("Removed old");
    assert_eq!(
        ["a", "b", "azure", "old"].map(|id| machine.saved(id).is_object()),
        [true, true, true, false]
    );
}

#[test]
fn check_and_import_agree_on_a_folder() {
    let broken = with(local("b"), json!({ "Tools": ["*"] })).to_string();
    let twin = local("A").to_string();
    for (path, content, passes) in [
        ("set/two/twin.json", twin.as_str(), false),
        ("set/two/cut.json", "{\"I", false),
        ("set/ignored/b.json", &broken, false),
        ("set/opencode.json", &broken, false),
        ("elsewhere/b.json", &broken, cfg!(windows)),
        ("set/.old/twin.json", &twin, true),
        ("set/node_modules/p/twin.json", &twin, true),
        ("set/two/tsconfig.json", "{}", true),
    ] {
        let machine = Machine::new();
        machine.write_json("set/one/a.json", &local("a"));
        machine.write("set/.gitignore", "ignored/");
        machine.write("elsewhere/.keep", "");
        #[cfg(unix)]
        std::os::unix::fs::symlink("../elsewhere", machine.path("set/linked")).unwrap();
        #[cfg(unix)]
        std::os::unix::fs::symlink("one/a.json", machine.path("set/alias.json")).unwrap();
        machine.write(path, content);
        for line in ["check set", "import set --dry-run"] {
            let run = machine.run(line);
            assert_eq!(
                run.code == Some(0),
                passes,
                "{line} with {path}:\n{}",
                run.all()
            );
        }
    }
}

#[test]
fn importing_over_two_entries_of_one_id_keeps_a_backup() {
    let machine = Machine::new();
    machine.write_json(
        "root/mcp-servers.json",
        &json!({ "SchemaVersion": 2, "Servers": [local("a"), local("A")] }),
    );
    let old = machine.read("root/mcp-servers.json");
    machine.approve(&local("a"));
    assert_eq!(
        (
            machine.mapped(),
            machine.read("root/mcp-servers.json.1.bak")
        ),
        (vec!["a".to_owned()], old)
    );
}

#[test]
fn a_newcomer_whose_tool_clashes_is_refused() {
    let machine = Machine::new();
    machine.approve(&with(local("a-b"), json!({ "Tools": ["c"] })));
    machine.write_json("a.json", &with(local("a"), json!({ "Tools": ["b.c"] })));
    machine
        .run("import a.json --consent")
        .fails()
        .says("tool-name-clash");
    assert_eq!(machine.mapped(), ["a-b"]);
}

#[test]
fn bad_input_names_its_cause_and_leaves_the_settings() {
    let machine = Machine::new();
    machine.approve(&local("a"));
    let before = machine.root_files();
    let cases: [(&[u8], &str); 7] = [
        (b"{\"Id\": ", "not valid JSON"),
        (b"[1]", "must be an object"),
        (b"{\"Id\": 3, \"Transport\": \"http\"}", "`Id` is a number"),
        (b"", "empty"),
        (b"\x89PNG\0\xff", "binary"),
        (b"{\"Id\": \"caf\xe9\"}", "encoding"),
        (b"{\"mcpServers\": {}}", "mcpermit draft"),
    ];
    for (content, cause) in cases {
        machine.write("bad.json", content);
        machine.run("import bad.json --consent").fails().says(cause);
    }
    machine.write("empty/notes.txt", "");
    machine
        .run("import empty --prune --consent")
        .fails()
        .says("holds no descriptor");
    machine
        .run("import missing.json --consent")
        .fails()
        .says("(os error 2)");
    machine.run("import --frobnicate").fails_at_usage();
    machine
        .run("enable a nobody --consent")
        .fails()
        .says("no profile `nobody`");
    machine.run("remove azure").fails().says("reset azure");
    machine.run("reset a").fails().says("remove a");
    // On Windows only a file can be read-only.
    let guarded = machine.path(if cfg!(windows) {
        "root/mcp-servers.json"
    } else {
        "root"
    });
    set_mode(&guarded, 0o500);
    machine.run("off").fails().says("read-only");
    set_mode(&guarded, 0o700);
    assert_eq!(machine.root_files(), before);
}

#[test]
#[cfg(unix)]
fn a_world_writable_root_or_file_enables_nothing() {
    let machine = Machine::new();
    machine.approve(&local("a"));
    for (path, open, private) in [
        ("root", 0o777, 0o700),
        ("root/mcp-servers.json", 0o666, 0o600),
    ] {
        set_mode(machine.path(path), open);
        assert!(machine.mapped().is_empty());
        machine.run("status").fails().says("chmod o-w");
        set_mode(machine.path(path), private);
        assert_eq!(machine.mapped(), ["a"]);
    }
}

#[test]
fn show_gives_variables_by_name_only() {
    let machine = Machine::new();
    machine.approve(&with(
        local("a"),
        json!({ "Environment": { "REGION": "westeurope" } }),
    ));
    for line in ["show a", "show a --format json"] {
        machine
            .ok(line)
            .says("REGION")
            .says("notes-mcp@1.4.2")
            .never_says("westeurope");
    }
    // Elsewhere there is a keyring, which changes one line.
    #[cfg(target_os = "linux")]
    insta::assert_snapshot!(machine.ok("list").all());
}

#[test]
fn twenty_imports_at_once_all_land() {
    let machine = Machine::new();
    let start = |number| {
        machine.write_json(&format!("{number}.json"), &local(&format!("p{number}")));
        machine
            .command(&format!("import {number}.json --consent"))
            .spawn()
            .unwrap()
    };
    for child in (0..20).map(start).collect::<Vec<_>>() {
        Run::from(child.wait_with_output().unwrap()).passes();
    }
    assert_eq!(
        machine.settings()["Servers"].as_array().unwrap().len(),
        3 + 20
    );
}

#[test]
fn a_killed_writer_leaves_the_old_file_or_the_new_one() {
    let machine = Machine::new();
    let [old, new] = ["a", "b"].map(|letter| {
        machine.write_json(
            "a.json",
            &with(
                local("a"),
                json!({ "Description": format!("{letter} ").repeat(5_000) }),
            ),
        );
        machine.ok("import a.json --consent");
        machine.read("root/mcp-servers.json")
    });
    // Each kill comes a little later, until the writer is past its save several times running.
    let (mut delay, mut finished) = (Duration::ZERO, 0);
    while finished < 5 {
        machine.write("root/mcp-servers.json", &old);
        let mut child = machine.command("import a.json --consent").spawn().unwrap();
        std::thread::sleep(delay);
        child.kill().unwrap();
        child.wait().unwrap();
        let found = machine.read("root/mcp-servers.json");
        assert!(found == old || found == new);
        finished = if found == new { finished + 1 } else { 0 };
        delay += delay / 20 + Duration::from_micros(200);
    }
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::from(
        Machine::new()
            .command("explain")
            .stdout(writer)
            .output()
            .unwrap(),
    )
    .passes();
    assert_eq!(run.stderr, "");
}
