//! No command that writes loses what a person had, or changes what they did not name.

use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, local, token_body, with};
use crate::update::host_file;

fn with_notes() -> Machine {
    let machine = Machine::new();
    machine.approve(&local("notes"));
    machine
}

fn read_json(machine: &Machine, path: &str) -> Value {
    serde_json::from_str(&machine.read(path)).unwrap()
}

#[test]
#[cfg(unix)]
fn no_walk_writes_through_a_link_that_leaves_its_tree() {
    let (machine, registry) = (
        Machine::new(),
        crate::package_registry::PackageRegistry::new(),
    );
    let file = json!({ "mcpServers": { "a": { "command": "npx notes-mcp" } } });
    machine.write_json("outside/a.json", &file);
    machine.write_json("outside/cursor/mcp.json", &file);
    machine.write("outside/config.toml", "");
    machine.write_json("tree/linked.txt", &file);
    machine.write("tree/inner/a", "");
    for (link, target) in [
        (".mcp.json", "../outside/a.json"),
        (".cursor", "../outside/cursor"),
        ("mcpermit.toml", "../outside/config.toml"),
        ("inner/.mcp.json", "../linked.txt"),
    ] {
        std::os::unix::fs::symlink(target, machine.path("tree").join(link)).unwrap();
    }
    let before = machine.files_in("outside");
    machine
        .run("check tree --fix")
        .fails()
        .says("leads out of the folder, to")
        .says("outside/cursor/mcp.json");
    assert_eq!(
        read_json(&machine, "tree/linked.txt")["mcpServers"]["a"]["command"],
        "npx"
    );
    registry
        .run(&machine, "update tree")
        .fails()
        .says("outside/a.json");
    machine
        .run("check tree --waive-existing old")
        .fails()
        .says("outside/config.toml");
    let mut hook = machine.command("check --fix --skip-others .mcp.json");
    crate::machine::Run::from(hook.current_dir(machine.path("tree")).output().unwrap())
        .fails()
        .says("leads out");
    assert_eq!(machine.files_in("outside"), before);
    machine.run("check --fix tree/.mcp.json").says("Fixed");
}

#[test]
fn a_comment_inside_a_changed_list_stays() {
    let machine = with_notes();
    for (path, text, expected) in [
        (
            ".vscode/mcp.json",
            "{\"servers\": {\"a\": {\"command\": \"node s.js\", \"args\": [ // \"--verbose\"\n]}}}",
            "[\"s.js\" // \"--verbose\"\n]",
        ),
        (
            ".codex/config.toml",
            "[mcp_servers.a]\ncommand = \"node s.js\"\nargs = [ # \"--verbose\"\n]\n",
            "[\"s.js\" # \"--verbose\"\n]",
        ),
    ] {
        machine.write(path, text);
        machine.ok(&format!("check --fix {path}"));
        assert!(
            machine.read(path).contains(expected),
            "{}",
            machine.read(path)
        );
    }
    machine.ok("emit --for vscode --write h.json");
    machine.write(
        "h.json",
        machine
            .read("h.json")
            .replacen("\"serve\",", "\"serve\", // Mine.\n", 1),
    );
    for options in ["--locked", "--replace"] {
        machine
            .ok(&format!("emit --for vscode --write h.json {options}"))
            .says("Wrote");
        assert!(machine.read("h.json").contains("// Mine.\n"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn an_access_list_stays_and_the_group_gains_nothing() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const NAME: &str = "system.posix_acl_access";
    let machine = with_notes();
    let path = machine.write("h.json", "{}");
    // The owner and user 0 may read and write, and the group may not. Each entry is a kind, its rights and an ID.
    let entries: [(u16, u16, u32); 5] =
        [(1, 6, !0), (2, 6, 0), (4, 0, !0), (16, 6, !0), (32, 0, !0)];
    let mut list = 2_u32.to_le_bytes().to_vec();
    for (kind, rights, id) in entries {
        list.extend(
            [
                &kind.to_le_bytes()[..],
                &rights.to_le_bytes(),
                &id.to_le_bytes(),
            ]
            .concat(),
        );
    }
    if setxattr(&path, NAME, &list, XattrFlags::empty()).is_err() {
        return eprintln!("this file system has no access lists");
    }
    machine.ok("emit --for cursor --write h.json").says("Wrote");
    let mut found = [0; 256];
    let length = getxattr(&path, NAME, &mut found[..]).unwrap();
    assert_eq!(found[..length], list);
}

#[test]
fn a_backup_is_private_in_the_root_and_is_not_made_twice() {
    let machine = with_notes();
    let other = json!({ "command": "a", "env": { "A_TOKEN": classic_token() } });
    let file = json!({ "mcpServers": { "notes": { "command": "mine" }, "other": other } });
    for _ in 0..2 {
        machine.write_json("tree/.mcp.json", &file);
        machine
            .ok("emit --for claude-code --write tree/.mcp.json --replace")
            .says("root/backups/")
            .says("holds a secret");
    }
    assert_eq!(
        (machine.files_in("tree").len(), machine.backups()),
        (2, vec![format!("{file:#}\n")])
    );
    for (path, _) in machine.files_in("root/backups") {
        crate::machine::assert_mode(&path, if path.is_dir() { 0o700 } else { 0o600 });
    }
    assert!(
        machine
            .read("root/.gitignore")
            .lines()
            .any(|line| line == "*.bak")
    );
}

#[test]
fn an_entry_that_signs_in_is_not_replaced_by_one_that_cannot() {
    let machine = with_notes();
    machine.write_json("approved/notes.json", &local("notes"));
    machine.write_json("approved/wiki.json", &local("wiki"));
    for entry in [
        json!({ "url": "https://a.test/mcp", "headers": { "Authorization": "Bearer ${WIKI}" } }),
        json!({ "url": "https://a.test/mcp?api_key=${K}" }),
        json!({ "url": "https://a.test/mcp", "oauth": {} }),
        json!({ "command": "a", "env": { "A_TOKEN": classic_token() } }),
        json!({ "command": "a", "args": ["--api-key", "${K}"] }),
        json!({ "command": "docker", "args": ["run", "-i", "-e", "A_TOKEN", "a"] }),
    ] {
        let file = json!({ "mcpServers": { "notes": entry } });
        for path in ["h.json", "home/.cursor/mcp.json"] {
            machine.write_json(path, &file);
        }
        machine
            .run("emit --for cursor --write h.json --replace")
            .fails()
            .says("signs in")
            .never_says(&token_body());
        assert_eq!(read_json(&machine, "h.json"), file);
        machine
            .run("sync approved --consent --enable --replace --hosts cursor")
            .fails()
            .says("signs in")
            .says("wiki added");
        assert_eq!(
            read_json(&machine, "home/.cursor/mcp.json")["mcpServers"]["notes"],
            entry
        );
    }
}

#[test]
fn a_profile_that_is_pruned_replaced_or_removed_can_be_recovered() {
    for command in [
        "sync approved --consent --prune --hosts codex",
        "import approved --consent --prune",
        "remove notes",
    ] {
        let machine = with_notes();
        machine.write_json("approved/wiki.json", &local("wiki"));
        machine
            .ok(command)
            .says("mcp-servers.json.1.bak")
            .says("`mcpermit draft --server notes`");
        assert_eq!(machine.ok("draft --server notes").json(), local("notes"));
    }
    let machine = with_notes();
    machine.write_json(
        "notes.json",
        &with(local("notes"), json!({ "Tools": ["other"] })),
    );
    machine
        .ok("import notes.json --consent")
        .says("mcp-servers.json.1.bak");
    assert_eq!(
        machine.ok("draft root/mcp-servers.json.1.bak").json(),
        local("notes")
    );
}

#[test]
fn what_a_person_gave_an_entry_survives_switching_its_profile_off() {
    let machine = Machine::new();
    for id in ["notes", "wiki"] {
        machine.write_json(&format!("approved/{id}.json"), &local(id));
    }
    let (sync, path) = (
        "sync approved --consent --enable --hosts gemini",
        "home/.gemini/settings.json",
    );
    machine.ok(sync);
    let mut file = read_json(&machine, path);
    file["mcpServers"]["notes"]["args"]
        .as_array_mut()
        .unwrap()
        .extend([json!("--policy"), json!("/mine.json")]);
    machine.write_json(path, &file);
    machine.ok("disable notes wiki");
    machine
        .ok(sync)
        .says("wiki removed")
        .says("keeps these entries");
    machine.ok("enable notes wiki --consent");
    machine.run(sync).says("wiki added");
    assert_eq!(read_json(&machine, path), file);
}

#[test]
fn a_later_run_removes_a_killed_ones_temporary_file_even_if_it_has_nothing_to_write() {
    let machine = with_notes();
    machine.ok("emit --for cursor --write tree/.cursor/mcp.json");
    for (folder, command) in [
        (
            "tree/.cursor",
            "emit --for cursor --write tree/.cursor/mcp.json",
        ),
        ("tree/.cursor", "check --fix tree"),
        ("tree/.cursor", "update tree"),
        ("root", "on --consent"),
    ] {
        let mine = machine.write(&format!("{folder}/.mcpermit-config"), "");
        let left = machine.write(&format!("{folder}/.mcpermit-Ab12Cd.tmp"), "");
        // Where a folder cannot be locked, only age shows that no other run is writing it.
        if cfg!(windows) {
            std::fs::File::options()
                .write(true)
                .open(&left)
                .unwrap()
                .set_modified(std::time::UNIX_EPOCH)
                .unwrap();
        }
        machine.ok(command);
        assert!(mine.exists() && !left.exists(), "{command}");
    }
}

#[test]
fn fix_leaves_what_has_two_readings_and_a_file_whose_host_is_guessed() {
    let machine = Machine::new();
    let claude = |server: Value| (".mcp.json", json!({ "mcpServers": { "a": server } }));
    let vscode = |value: &str| {
        (
            ".vscode/mcp.json",
            json!({ "servers": { "a": { "command": "a", "args": ["--template", value] } } }),
        )
    };
    let split = json!({ "mcpServers": { "a": { "command": "node a.js" } } });
    for ((path, file), named) in [
        (
            claude(json!({ "url": "https://a.test/a", "transport": "sse" })),
            "\"type\": \"sse\"",
        ),
        (
            claude(json!({ "type": "remote", "url": "https://a.test/a", "enabled": false })),
            "not known to read `enabled`",
        ),
        (
            claude(json!({ "type": "remote", "url": "https://a.test/sse" })),
            "`remote`",
        ),
        (vscode("${name}.md"), "host-variable"),
        (vscode("${NAME}.md"), "host-variable"),
        (("mcp.json", split.clone()), "whole command line"),
        (("other.json", split), "whole command line"),
        (
            (
                "manifest.json",
                json!({ "name": "a", "author": { "url": "https://a.test" }, "server": { "type": "node" } }),
            ),
            "unknown-format",
        ),
    ] {
        machine.write_json(path, &file);
        machine
            .run(&format!("check --fix {path}"))
            .says(named)
            .never_says("(fixable)");
        assert_eq!(read_json(&machine, path), file);
    }
    machine
        .ok("check --fix --as claude-code other.json")
        .says("Fixed");
}

#[test]
fn drafts_differ_where_their_servers_do_and_only_there() {
    let machine = Machine::new();
    let stdio = |line: &str, env: Value| {
        with(
            host_file(&[line])["mcpServers"]["s0"].take(),
            json!({ "env": env }),
        )
    };
    let remote =
        |headers: Value| json!({ "type": "http", "url": "https://a.test/mcp", "headers": headers });
    let servers = json!({
        "a": stdio("npx|-y|db@1.0.0", json!({})),
        "a-safe": stdio("npx|-y|db@1.0.0", json!({ "READ_ONLY": "1" })),
        "a-again": stdio("env|READ_ONLY=1|npx|db@v1.0.0", json!({ "DB_TOKEN": "${DB_TOKEN}" })),
        "b": remote(json!({})),
        "b-safe": remote(json!({ "X-Readonly": "true" })),
        "b-again": remote(json!({ "x-readonly": "true" })),
    });
    machine.write_json("tree/.mcp.json", &json!({ "mcpServers": servers }));
    let record = json!({
        "name": "com.example/record", "description": "A server.", "version": "1.0.0",
        "packages": [{ "registryType": "npm", "identifier": "record", "version": "1.0.0", "transport": { "type": "stdio" } }],
    });
    machine.write_json("tree/server.json", &record);
    machine
        .run("draft tree --out out --tools t")
        .fails()
        .says("`DB_TOKEN` was dropped");
    let written: Vec<_> = machine
        .files_in("out")
        .into_keys()
        .skip(1)
        .map(|path| path.file_stem().unwrap().to_owned())
        .collect();
    assert_eq!(written, ["a-safe", "a", "b-safe", "b", "record"]);
}

#[test]
fn a_draft_names_a_sign_in_with_defaults_and_an_address_for_sse() {
    let machine = Machine::new();
    let server = json!({ "type": "remote", "url": "https://a.test/sse", "oauth": {} });
    machine.write_json("opencode.json", &json!({ "mcp": { "a": server } }));
    machine
        .run("draft opencode.json --tools t")
        .fails()
        .says("`oauth` was dropped")
        .says("ends in /sse");
}
