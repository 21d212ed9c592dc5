//! A generated waiver covers what was seen, and no more.

use serde_json::json;

use crate::machine::{Machine, classic_token, local, token_body};
use crate::update::host_file;

const WAIVE: &str = "check --waive-existing old";

#[test]
fn a_waived_secret_hides_no_other_in_its_file_or_server() {
    let machine = Machine::new();
    let token = classic_token();
    let file = |comment: &str, env: &str| {
        let text = format!(
            "{{\n// {token}\n{comment}\n\"servers\": {{ \"a\": {{ \"command\": \"a\", \"env\": {{ {env} \"A_TOKEN\": \"{token}\" }} }} }} }}"
        );
        machine.write(".vscode/mcp.json", text);
    };
    file("", "");
    machine
        .ok(WAIVE)
        .says("Added 2 waivers")
        .never_says(&token_body());
    let waivers = machine.read("mcpermit.toml");
    assert!(
        waivers.contains("subject = \"servers.a.env.A_TOKEN\"") && !waivers.contains(&token_body()),
        "{waivers}"
    );
    file("\n\n// Moved down.", "\"MODE\": \"a\",");
    machine.ok("check --strict");
    for (comment, env) in [
        (format!("// {token}"), String::new()),
        (String::new(), format!("\"B_TOKEN\": \"{token}\",")),
    ] {
        file(&comment, &env);
        assert_eq!(machine.findings(""), ["inline-secret"]);
    }
}

#[test]
fn a_waiver_names_its_package_or_its_fault() {
    let machine = Machine::new();
    machine.write_json("approved/a.json", &local("a"));
    for (options, seen, same, other) in [
        ("", "npx|notes@latest", "npx|-y|notes", "npx|other@latest"),
        (
            "",
            "docker|run|-i|acme/a",
            "docker|run|--rm|-i|acme/a:latest",
            "docker|run|-i|acme/b",
        ),
        ("", "sh|-c|a; b", "sh|-c|a; b", "sh|-c|a; c"),
        (
            "--approved approved",
            "node|/a.js",
            "node|/a.js|--quiet",
            "node|/b.js",
        ),
    ] {
        machine.write("mcpermit.toml", "");
        let run = |launch: &str, command: &str| {
            machine.write_json(".mcp.json", &host_file(&[launch]));
            machine.run(&format!("{command} {options}"))
        };
        run(seen, WAIVE).passes().says("Added 1 waiver");
        run(same, "check --strict").passes();
        run(other, "check --strict")
            .fails()
            .says("waives nothing")
            .says("server s0");
    }
}

#[test]
fn a_file_that_was_not_read_is_never_waived() {
    let machine = Machine::new();
    machine.write(
        ".mcp.json",
        r#"{ "mcpServers": { "a": { "command": "npx", "args": ["a"] "#,
    );
    machine.write(".codex/config.toml", "[mcp_servers.a");
    machine.write(".cursor/mcp.json", [0, 159, 146, 150]);
    machine
        .run(WAIVE)
        .fails()
        .says("Added 0 waivers")
        .says("syntax");
    assert!(!machine.path("mcpermit.toml").exists());
}

#[test]
fn a_waiver_without_a_subject_still_covers_its_whole_server() {
    let machine = Machine::new();
    machine.write_json(".mcp.json", &host_file(&["npx|-p|a|-p|b|a", "npx|c"]));
    let waiver = |more: &str| {
        format!(
            "[[waive]]\nrule = \"unpinned-package\"\npath = \".mcp.json\"\nreason = \"old\"\n{more}\n"
        )
    };
    machine.write(
        "mcpermit.toml",
        waiver("server = \"s0\"") + &waiver("subject = \"c\""),
    );
    assert_eq!(
        machine.ok("check --strict --format json").json()["waived"],
        json!(3)
    );
}
