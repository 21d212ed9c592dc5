//! The `Sandbox` key: what is refused, what is disclosed, and what happens on a system that cannot enforce it.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host};
use crate::machine::{Machine, Run, local, remote, with};
use crate::servers::{Scripted, example};

/// Whether this system can enforce one. Where it cannot, the tests of the refusal still run.
pub fn has_sandbox() -> bool {
    let machine = Machine::new();
    machine.approve(&boxed(json!({ "Optional": true })));
    !machine.ok("status").all().contains("Unconfined")
}

fn boxed(sandbox: Value) -> Value {
    with(local("notes"), json!({ "Sandbox": sandbox }))
}

fn findings(descriptor: &Value) -> Vec<String> {
    let machine = Machine::new();
    machine.write_json("a.json", descriptor);
    machine.findings("a.json")
}

#[test]
fn only_what_is_understood_is_granted() {
    let places = [
        "{home}",
        "{home}/",
        "{home}/./.config",
        "/",
        "/home",
        "docs",
        "~/docs",
        "{workspace}/..",
        "{workspace}/**",
        "{workspace}x",
        "/a/{home}",
        "/a/$HOME",
    ];
    for place in places {
        for key in ["Read", "Write"] {
            assert_eq!(
                findings(&boxed(json!({ key: [place] }))),
                ["sandbox"],
                "{place}"
            );
        }
    }
    assert_eq!(
        findings(&boxed(json!({ "Network": ["https://a.test"] }))),
        ["sandbox"]
    );
    for malformed in [
        json!(true),
        json!(""),
        json!([]),
        json!({ "Reads": ["/a"] }),
    ] {
        assert_eq!(findings(&boxed(malformed)), ["schema"]);
    }
    let granted = json!({ "read": ["{workspace}", "/srv/a b"], "Write": ["{repository}/docs", "{data}"], "Network": ["*", "[::1]:80"] });
    assert_eq!(findings(&boxed(granted)), [""; 0]);
}

#[test]
fn a_launch_must_be_one_that_can_be_confined() {
    let image = format!("docker run -i --rm notes@sha256:{}", "a".repeat(64));
    for (line, is_taken) in [
        (
            "npx -y --ignore-scripts --registry=https://registry.npmjs.org -p a@1.2.3 -p b@1.2.3 a --port 1",
            true,
        ),
        (
            "uvx --python 3.12 --with b==1.2.3 --from a[x]==1.2.3 a",
            true,
        ),
        ("node /srv/server.js", true),
        (&image, false),
        ("ssh host server", false),
        ("pnpm dlx a@1.2.3", false),
        ("{workspace}/bin/npx -y a@1.2.3", false),
        ("npx -y -p {workspace}/a -p b@1.2.3 b", false),
        ("uvx --with b==1.2.3 --from {workspace} a", false),
        ("uvx --python {workspace}/.venv/bin/python a==1.2.3", false),
        ("uvx --no-binary a==1.2.3", false),
    ] {
        let words: Vec<&str> = line.split(' ').collect();
        let found = findings(&with(
            boxed(json!({})),
            json!({ "Command": words[0], "Args": words[1..] }),
        ));
        assert_eq!(
            !found.contains(&"sandbox".to_owned()),
            is_taken,
            "{line}: {found:?}"
        );
    }
    assert_eq!(
        findings(&with(
            remote("web", "https://a.test/mcp"),
            json!({ "Sandbox": {} })
        )),
        ["invalid-transport"]
    );
}

#[test]
fn a_requirement_takes_neither_none_nor_an_optional_one() {
    let machine = Machine::new();
    machine.write("mcpermit.toml", "require = [\"sandbox\"]\n");
    for (descriptor, expected) in [
        (local("notes"), &["sandbox"][..]),
        (boxed(json!({ "Optional": true })), &["sandbox"]),
        (boxed(json!({})), &[]),
        (remote("web", "https://a.test/mcp"), &[]),
    ] {
        machine.write_json("a.json", &descriptor);
        assert_eq!(machine.findings("a.json"), expected);
    }
}

#[test]
fn an_empty_sandbox_is_saved_changes_the_digest_and_needs_the_gateway() {
    let machine = Machine::new();
    let locked_entry = |descriptor| {
        machine.approve(&descriptor);
        machine.ok("emit --for cursor --locked").stdout
    };
    let entries = [
        local("notes"),
        boxed(json!({ "Network": ["a.test"] })),
        boxed(json!({})),
    ]
    .map(locked_entry);
    assert!(entries[0] != entries[1] && entries[1] != entries[2] && entries[0] != entries[2]);
    assert_eq!(machine.saved("notes")["Sandbox"], json!({}));
    machine
        .run("emit --for codex --direct")
        .fails()
        .says("has `Sandbox`, which only the gateway enforces");
}

#[test]
fn the_disclosure_says_it_in_plain_words_and_warns_of_what_others_run() {
    let machine = Machine::new();
    machine.write("home/project/.git/HEAD", "");
    let sandbox = json!({
    "Read": ["/srv/docs"], "Write": ["{workspace}", "{home}/project", "{home}/notes"],
    "Network": ["api.example.com", "*.example.com:8443", "*"], "Optional": true,
    });
    machine.write_json("a.json", &boxed(sandbox));
    insta::assert_snapshot!(machine.run("import a.json").all());
}

#[cfg(unix)]
#[test]
fn a_grant_is_judged_by_where_it_leads_on_this_machine() {
    let machine = Machine::new();
    machine.write("home/.ssh/key", "");
    machine.write("project/a", "");
    for (link, target) in [
        ("project/docs", "home/.ssh"),
        ("project/here", "project"),
        ("all", "home"),
        ("by-way-of", "project/docs"),
    ] {
        std::os::unix::fs::symlink(machine.path(target), machine.path(link)).unwrap();
    }
    for (key, place, cause) in [
        (
            "Read",
            json!(machine.path("all")),
            "reach the home folder or mcpermit's settings",
        ),
        (
            "Read",
            json!(machine.path("root/log")),
            "reach the home folder or mcpermit's settings",
        ),
        ("Read", json!("{workspace}/docs"), "through a link"),
        ("Write", json!("{workspace}/here/"), "through a link"),
        ("Write", json!("{home}/.npm/_npx"), "change a package cache"),
    ] {
        machine.write_json("a.json", &boxed(json!({ key: [place] })));
        machine
            .run("test --from a.json --consent --workspace project")
            .fails()
            .says(cause);
    }

    // The server could have made the second of these links.
    machine.write_json(
        "a.json",
        &boxed(json!({ "Write": [machine.path("project")], "Read": [machine.path("by-way-of")] })),
    );
    machine
        .run("test --from a.json --consent")
        .fails()
        .says("through a link");
}

#[test]
fn an_old_kernel_is_refused_unless_the_sandbox_is_optional_and_then_that_is_said() {
    for (version, cause) in [("0", "has no Landlock"), ("3", "version 3 of Landlock")] {
        let cause = if has_sandbox() { cause } else { "" };
        let machine = Machine::new().with_keyring();
        let server = Scripted::new(&machine, "s", "");
        let command = |line: &str| {
            let mut command = machine.command(line);
            command.env("TEST_LANDLOCK", version);
            command
        };
        let run = |line: &str| Run::from(command(line).output().unwrap());

        machine.approve(&with(server.descriptor.clone(), json!({ "Sandbox": {} })));
        for line in [
            "status",
            "serve s",
            "test",
            "inspect s.json --consent",
            "pin s.json --consent",
        ] {
            run(line).fails().says("cannot be enforced").says(cause);
        }
        assert_eq!(server.entries("env"), [""; 0]);

        machine.approve(&with(
            server.descriptor.clone(),
            json!({ "Sandbox": { "Optional": true } }),
        ));
        run("status").passes().says("Unconfined:").says(cause);
        run("test").passes().says("it runs unconfined");
        let mut host = Host::start(command("serve s"), Era::Modern);
        host.call("read", json!({}));
        host.leave().says("it runs unconfined");
        machine.ok("log").says("(unconfined)");
    }
}

#[test]
fn every_command_that_starts_a_server_confines_it() {
    if !has_sandbox() {
        return;
    }
    let machine = Machine::new();
    machine.write("outside/secret", "");
    // It serves only if it cannot read the file.
    let script = format!(
        "#!/bin/sh\ngetent hosts leak.example.test\ncat {} || exec \"$1\"\n",
        machine.path("outside/secret").display()
    );
    crate::machine::set_mode(machine.write("tools/server", script), 0o700);
    let descriptor = json!({
    "Id": "s", "Transport": "stdio", "Command": machine.path("tools/server"), "Args": [example("escaping-server")], "Tools": ["work"],
    "Sandbox": { "Read": [example("escaping-server"), machine.path("missing")] },
    });
    machine.approve(&descriptor);
    machine
        .ok("test")
        .says("its sandbox refused leak.example.test")
        .says("missing, which does not exist");
    for line in ["test --from s.json", "inspect s.json", "pin s.json"] {
        machine.ok(&format!("{line} --consent"));
    }
}

#[test]
fn a_draft_carries_over_the_sandbox_of_vs_code() {
    let machine = Machine::new();
    let own = json!({ "filesystem": { "allowWrite": ["${workspaceFolder}/docs"] }, "network": { "allowedDomains": ["*.example.com"] } });
    let server = json!({ "command": "npx", "args": ["notes@1.0.0"], "sandboxEnabled": true, "sandbox": own });
    let mut file = json!({ "servers": { "notes": server } });
    machine.write_json(".vscode/mcp.json", &file);
    let drafted = machine
        .ok("draft .vscode/mcp.json --tools search")
        .says("add to `Read`")
        .json();
    assert_eq!(
        drafted["Sandbox"],
        json!({ "Write": ["{workspace}/docs"], "Network": ["*.example.com"] })
    );

    file["sandbox"] = json!({ "filesystem": { "denyRead": ["~/.ssh"] } });
    machine.write_json(".vscode/mcp.json", &file);
    machine
        .run("draft .vscode/mcp.json --tools search")
        .fails()
        .says("`denyRead` was dropped");
}
