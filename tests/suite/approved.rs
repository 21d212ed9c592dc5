//! `check --approved`, `inventory`, and drafting a whole tree.

use serde_json::{Value, json};

use crate::machine::{Machine, local, remote, token_body, with};
use crate::update::host_file;

fn image(digit: &str) -> String {
    format!("acme/db:1@sha256:{}", digit.repeat(64))
}

fn repository() -> Machine {
    let machine = Machine::new();
    let approve = |id: &str, words: &[&str]| {
        machine.write_json(
            &format!("approved/{id}.json"),
            &with(
                local(id),
                json!({ "Command": words[0], "Args": words[1..] }),
            ),
        );
    };
    approve("notes", &["npx", "-y", "notes-mcp@1.4.2"]);
    approve("time", &["uvx", "time_mcp==1.0"]);
    approve("db", &["docker", "run", "-i", &image("a")]);
    approve("script", &["node", "{home}/server.js", "--quiet"]);
    approve("tool", &["tool", "--stdio"]);
    machine.write_json(
        "approved/wiki.json",
        &remote("wiki", "https://wiki.test/mcp?team=a"),
    );
    machine.write("mcpermit.toml", "approved = \"approved\"\n");
    machine
}

fn is_approved(machine: &Machine, server: &Value) -> bool {
    machine.write_json(".mcp.json", server);
    !machine
        .findings(".mcp.json")
        .contains(&"unapproved-server".to_owned())
}

#[test]
fn spelling_and_a_credential_do_not_matter_and_all_else_that_runs_does() {
    let machine = repository();
    let approved = [
        "npx|notes-mcp@1.4.2|--token|${TOKEN}",
        "cmd|/c|npx.cmd|--yes|notes-mcp@v1.4.2",
        "sh|-c|exec pnpm dlx notes-mcp@1.4.2",
        "uvx|--from|Time.MCP@1.0.0|time-mcp",
        &format!(
            "podman|run|--rm|-i|-e|TOKEN|docker.io/acme/db@sha256:{}",
            "a".repeat(64)
        ),
        "node|${HOME}/server.js",
        "tool.exe",
        "mcpermit|serve|NOTES",
        "cmd|/c|/usr/bin/mcpermit|serve|wiki",
    ];
    let unapproved = [
        "npx|notes-mcp@1.4.3",
        "npx|notes-mcp",
        "npx|notes-mcp@npm:other@1.4.2",
        "npx|--registry=https://other.test|notes-mcp@1.4.2",
        "npx|-p|notes-mcp@1.4.2|other",
        "./npx|notes-mcp@1.4.2",
        "node|other.js|npx|notes-mcp@1.4.2",
        "sh|-c|other; npx notes-mcp@1.4.2",
        "uvx|--with|other==1|time-mcp==1.0",
        "uvx|notes-mcp==1.4.2",
        &format!("docker|run|-i|{}", image("b")),
        "node|${HOME}/other.js",
        "node|-e|other|${HOME}/server.js",
        "./tool",
        "mcpermit|serve|other",
        "mcpermit|--root|/a|serve|wiki",
        "./mcpermit|serve|notes",
        "mcpermit-other|serve|notes",
        "sh|-c|other && mcpermit serve notes",
        "mcpermit|serve|notes|--expect|sha256:0",
    ];
    let wrong = |lines: &[&str], expected| -> Vec<String> {
        let wrong = lines
            .iter()
            .filter(|line| is_approved(&machine, &host_file(&[line])) != expected);
        wrong.map(|line| line.to_string()).collect()
    };
    assert_eq!(
        (wrong(&approved, true), wrong(&unapproved, false)),
        (vec![], vec![])
    );

    let at = |url: &str| {
        is_approved(
            &machine,
            &json!({ "mcpServers": { "s": { "type": "http", "url": url } } }),
        )
    };
    assert!(at("https://WIKI.test:443/mcp?team=a&key=${KEY}"));
    assert!(
        !at("https://wiki.test/mcp?team=b")
            && !at("https://wiki.test/mcp?team=a&project=${P}")
            && !at("https://wiki.test/other?team=a")
            && !at("https://wiki.test@other.test/mcp?team=a")
    );
}

#[test]
fn a_local_program_is_its_script_in_its_folder() {
    let cases = [
        (
            "node -r dotenv/config /opt/a.js",
            "node -r dotenv/config /opt/a.js --quiet",
            true,
        ),
        (
            "node -r dotenv/config /opt/a.js",
            "node -r dotenv/config /opt/b.js",
            false,
        ),
        ("java -cp /opt/a.jar a.A", "java -cp /opt/a.jar a.B", false),
        ("python3 -m a", "python3 -u -m a --port 1", true),
        (
            "uv run /opt/a.py",
            "uv run /opt/a.py --token ${TOKEN} --quiet",
            true,
        ),
        ("uv run a", "uv run a --token ${TOKEN}", true),
        ("deno run -A /opt/a.ts", "deno run -A /opt/b.ts", false),
        ("node a.js in /opt", "node /opt/a.js", true),
        ("node a.js in /opt", "node a.js in /opt/", true),
        ("node a.js in /opt", "node a.js", false),
        ("npm start in /opt", "npm start in /srv", false),
        ("tool", "mcpermit serve s --root .mcpermit", false),
    ];
    let launch = |line: &'static str| {
        let (words, folder) = line.split_once(" in ").unwrap_or((line, ""));
        (
            words.split(' ').collect::<Vec<_>>(),
            Some(folder).filter(|folder| !folder.is_empty()),
        )
    };
    for (approved, entry, expected) in cases {
        let machine = Machine::new();
        let (words, folder) = launch(approved);
        machine.write_json(
            "approved/s.json",
            &with(
                local("s"),
                json!({ "Command": words[0], "Args": words[1..], "WorkingDirectory": folder }),
            ),
        );
        let (words, folder) = launch(entry);
        let server =
            json!({ "command": words[0], "args": words[1..], "cwd": folder.unwrap_or(".") });
        machine.write_json(
            ".gemini/settings.json",
            &json!({ "mcpServers": { "s": server } }),
        );
        let findings = machine.findings("--approved approved .gemini/settings.json");
        assert_eq!(
            !findings.contains(&"unapproved-server".to_owned()),
            expected,
            "{entry}"
        );
    }
}

#[test]
fn a_later_draft_keeps_a_source_anchors_paths_and_takes_a_free_name() {
    let machine = Machine::new();
    let private = format!(
        "uvx|--from|git+https://{}@git.test/a/b|b|--db-path|data/a|c.db|acme/repo",
        crate::machine::classic_token()
    );
    for launch in ["npx|first@1.0.0", &private, &private] {
        let mut file = host_file(&[launch]);
        file["mcpServers"] =
            json!({ "s": file["mcpServers"].as_object().unwrap().values().next() });
        machine.write_json(".mcp.json", &file);
        machine.run("draft .mcp.json --out out --tools a");
    }
    let second: Value = serde_json::from_str(&machine.read("out/s-2.json")).unwrap();
    assert_eq!(
        second["Args"],
        json!([
            "--from",
            "git+https://git.test/a/b",
            "b",
            "--db-path",
            "{workspace}/data/a",
            "{workspace}/c.db",
            "acme/repo"
        ])
    );
    assert!(!machine.path("out/s-3.json").exists());
}

#[test]
fn fix_sets_the_approved_version_and_lock() {
    let machine = repository();
    let locked = machine
        .ok("emit --from approved --only notes --for cursor --locked")
        .json()["mcpServers"]["notes"]["args"][3]
        .take();
    let before = [
        "sh|-c|npx notes-mcp@latest",
        "uvx|time-mcp",
        "docker|run|-i|acme/db:2",
        "mcpermit|serve|notes|--expect|sha256:0",
    ];
    machine.write_json(".mcp.json", &host_file(&before));
    machine
        .ok("check --fix")
        .says("offers more tools than were approved");
    let after = [
        "sh|-c|npx notes-mcp@1.4.2",
        "uvx|time-mcp==1.0",
        &format!("docker|run|-i|{}", image("a")),
        &format!("mcpermit|serve|notes|--expect|{}", locked.as_str().unwrap()),
    ];
    assert_eq!(
        machine.read(".mcp.json"),
        format!("{:#}\n", host_file(&after))
    );

    // Of two approved versions, neither is certain.
    machine.write_json(
        "approved/newer.json",
        &with(local("newer"), json!({ "Args": ["notes-mcp@2.0.0"] })),
    );
    machine.write_json(".mcp.json", &host_file(&["npx|notes-mcp@1.0.0"]));
    machine.run("check --fix").fails().never_says("Fixed");
}

#[test]
fn a_direct_launch_is_clean_only_with_no_more_than_the_approved_tools() {
    let machine = repository();
    for (tools, expected) in [
        (json!(["search"]), vec![]),
        (json!(["search", "erase"]), vec!["unapproved-tools?"]),
    ] {
        let server =
            json!({ "command": "npx", "args": ["notes-mcp@1.4.2"], "includeTools": tools });
        machine.write_json(
            ".gemini/settings.json",
            &json!({ "mcpServers": { "s": server } }),
        );
        assert_eq!(machine.findings(""), expected);
    }
}

#[test]
fn an_approved_folder_that_cannot_be_used_fails_the_check() {
    let machine = repository();
    machine.write_json("project/.mcp.json", &host_file(&["other"]));
    machine.write("empty/README.md", "");
    for (folder, cause) in [("missing", "missing"), ("empty", "unapproved-server")] {
        machine
            .run(&format!("check project --approved {folder}"))
            .fails()
            .says(cause);
    }
    machine.write("approved/notes.json", "{");
    machine.run("check project").fails().says("notes.json");
    machine
        .run("inventory project")
        .fails()
        .says("no inventory was made");
}

#[test]
fn an_inventory_names_each_thing_once_with_its_places() {
    let machine = repository();
    let git = format!(
        "npx|git+https://me:{}@github.com/Acme/a.git#{}",
        token_body(),
        "1".repeat(40)
    );
    let db = format!("docker|run|-i|{}", image("a"));
    machine.write_json(
        "project/.mcp.json",
        &host_file(&[
            "npx|notes-mcp@1.4.2",
            "npx|@acme/a@^1",
            &git,
            &db,
            "node|a.js",
            "mcpermit|serve|gone",
        ]),
    );
    let wiki = json!({ "url": format!("https://wiki.test/mcp?team=a&api_key={}", token_body()) });
    machine.write_json("project/.cursor/mcp.json", &json!({ "mcpServers": { "notes": { "command": "mcpermit", "args": ["serve", "notes"] }, "wiki": wiki } }));
    insta::assert_snapshot!(
        machine
            .ok("inventory project")
            .never_says(&token_body())
            .all()
    );
    let items = machine
        .ok("inventory project --format json")
        .never_says(&token_body())
        .json()["items"]
        .take();
    let notes = items
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["name"] == "notes-mcp")
        .unwrap();
    assert_eq!(
        json!([
            notes["kind"],
            notes["version"],
            notes["pinned"],
            notes["approved"],
            notes["uses"][0]["gateway"]
        ]),
        json!(["npm", "1.4.2", true, true, true])
    );

    let bill = machine
        .ok("inventory project --format cyclonedx")
        .never_says(&token_body())
        .json();
    let purls: Vec<&str> = bill["components"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(|component| component["purl"].as_str())
        .collect();
    assert_eq!(
        purls,
        [
            "pkg:npm/%40acme/a",
            "pkg:npm/notes-mcp@1.4.2",
            &format!("pkg:github/acme/a@{}", "1".repeat(40)),
            &format!(
                "pkg:oci/db@sha256:{}?repository_url=docker.io%2Facme%2Fdb&tag=1",
                "a".repeat(64)
            ),
        ]
    );
    machine.write("project/.vscode/mcp.json", "{\"servers\": [[");
    machine
        .run("inventory project")
        .fails()
        .says("mcp.json is not in the inventory");

    machine.ok("sync approved --consent --enable --hosts codex");
    machine
        .ok("inventory --user --no-config home")
        .says("pypi time-mcp 1.0 (pinned)")
        .says("time, through the gateway");
}

#[test]
fn a_tree_is_drafted_once_for_each_distinct_server_and_nothing_is_overwritten() {
    let machine = Machine::new();
    machine.write_json(
        "tree/a/.mcp.json",
        &host_file(&["npx|-y|a@1.0.0|.", "mcpermit|serve|s1", "uvx|b==1"]),
    );
    machine.write_json(
        "tree/b/.mcp.json",
        &host_file(&["npx|a@2.0.0", "cmd|/c|npx|a@1.0.0|."]),
    );
    machine.write("out/s2.json", "mine");
    machine
        .ok("draft tree --out out --tools search")
        .says("out/s2.json exists, and was left as it is.");
    let args = |id: &str| {
        serde_json::from_str::<Value>(&machine.read(&format!("out/{id}.json"))).unwrap()["Args"]
            .take()
    };
    assert_eq!(
        (args("s0"), args("s0-2")),
        (json!(["-y", "a@1.0.0", "{workspace}"]), json!(["a@2.0.0"]))
    );
    machine.ok("draft tree --out out").never_says("Wrote");
    assert_eq!(
        (
            machine.path("out").read_dir().unwrap().count(),
            machine.read("out/s2.json")
        ),
        (3, "mine".into())
    );
    machine
        .run("draft tree --out other")
        .fails()
        .says("missing-allowlist");
}

#[test]
fn an_inventory_names_a_go_packages_module_and_escapes_an_endpoints_brackets() {
    let machine = Machine::new();
    let packages = [
        "github.com/a/b/tools/x@v1.0.0",
        "github.com/a/b/v2/cmd/x@v2.0.0",
        "go.example/b/cmd/x@v1.0.0",
        "go.example/c@v1.0.0",
    ];
    let lines = packages.map(|package| format!("go|run|{package}"));
    let mut file = host_file(&lines.each_ref().map(String::as_str));
    file["mcpServers"]["web"] =
        json!({ "type": "http", "url": "https://[2001:db8::1]/a[1]?b[]=2" });
    machine.write_json(".mcp.json", &file);
    let run = machine
        .ok("inventory --format cyclonedx")
        .says("\"https://[2001:db8::1]/a%5B1%5D?b%5B%5D=2\"");
    for purl in [
        "github.com/a/b@v1.0.0#tools/x",
        "github.com/a/b/v2@v2.0.0#cmd/x",
        "go.example/b@v1.0.0#cmd/x",
        "go.example/c@v1.0.0",
    ] {
        assert!(
            run.stdout.contains(&format!("\"pkg:golang/{purl}\"")),
            "{purl}"
        );
    }
}

#[test]
fn an_inventory_counts_the_approved_descriptors_themselves_as_approved() {
    let machine = Machine::new();
    let ruled = with(
        local("notes"),
        json!({ "ToolRules": { "search": { "in": { "Values": ["docs"] } } } }),
    );
    machine.write_json("approved/notes.json", &ruled);
    let is_approved = || {
        machine
            .ok("inventory --approved approved --format json")
            .json()["items"][0]["approved"]
            .clone()
    };
    assert_eq!(is_approved(), true);
    machine.write_json("proposed/notes.json", &local("notes"));
    assert_eq!(is_approved(), false);
}
