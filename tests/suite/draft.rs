//! `draft`.

use serde_json::{Value, json};

use crate::machine::{Machine, Run, classic_token, token_body, with};

fn draft_entry(server: Value) -> Run {
    let machine = Machine::new();
    machine.write_json(
        ".vscode/mcp.json",
        &json!({ "servers": { "team/notes": server, "other": { "command": "x" } } }),
    );
    machine
        .run("draft .vscode/mcp.json")
        .fails()
        .says("--server: team/notes, other");
    machine.run("draft .vscode/mcp.json --server team/notes --tools a,b")
}

pub fn record(launch: Value) -> Value {
    with(
        json!({ "name": "com.example/notes", "description": "Notes", "version": "1.0.0" }),
        launch,
    )
}

fn draft_record(launch: Value) -> Run {
    Machine::new().run_with_input("draft - --tools a", &record(launch).to_string())
}

#[test]
fn a_clean_entry_becomes_a_descriptor() {
    let server = json!({ "command": "npx", "args": ["notes@1.0.0", "${userHome}/n"], "env": { "PAGE_SIZE": 25 }, "sandboxEnabled": true });
    let expected = json!({
        "Id": "team-notes", "Transport": "stdio", "Command": "npx", "Args": ["notes@1.0.0", "{home}/n"],
        "Environment": { "PAGE_SIZE": "25" }, "Sandbox": {}, "Tools": ["a", "b"],
    });
    assert_eq!(
        draft_entry(server).passes().says("add to `Read`").json(),
        expected
    );
}

#[test]
fn secrets_are_dropped_and_nothing_is_guessed() {
    let server = json!({ "command": "npx", "args": ["notes", "--token", "tangerine", "--quiet"], "env": { "PAT": classic_token(), "API_KEY": "${input:key}" } });
    let run = draft_entry(server)
        .fails()
        .says("unpinned-package")
        .says("`--token` was dropped")
        .says("`PAT` was dropped")
        .says("`API_KEY` was dropped");
    let draft = run.never_says("tangerine").never_says(&token_body()).json();
    assert_eq!(
        (&draft["Args"], draft.get("Environment")),
        (&json!(["notes", "--quiet"]), None)
    );

    let remote = json!({ "url": "https://me:tangerine@a.test/mcp?team=docs&api_key=kettle", "oauth": { "clientId": "a" } });
    assert_eq!(
        draft_entry(remote)
            .fails()
            .says("`oauth` was dropped")
            .json()["Url"],
        "https://a.test/mcp?team=docs"
    );
}

#[test]
fn a_package_or_a_path_that_sounds_like_a_credential_is_kept() {
    let args = json!([
        "--from",
        "server-1password==1.0.0",
        "server",
        "--credentials",
        "/etc/account.json"
    ]);
    assert_eq!(
        draft_entry(json!({ "command": "uvx", "args": args }))
            .passes()
            .json()["Args"],
        args
    );
}

#[test]
fn each_kind_of_registry_record_becomes_a_descriptor() {
    let package = |kind: &str, id: &str, more: Value| json!({ "packages": [with(json!({ "registryType": kind, "identifier": id, "transport": { "type": "stdio" } }), more)] });
    let version = || json!({ "version": "1.2.3" });
    let launch = |run: Run| {
        let draft = run.passes().json();
        assert_eq!(draft["Id"], "notes");
        json!([draft["Command"], draft["Args"], draft["Url"]])
    };
    let arguments = json!({ "packageArguments": [{ "type": "named", "name": "--mode", "default": "read" }, { "type": "positional", "valueHint": "optional" }] });
    assert_eq!(
        launch(draft_record(package(
            "npm",
            "@e/notes",
            with(version(), arguments)
        ))),
        json!(["npx", ["-y", "@e/notes@1.2.3", "--mode", "read"], null])
    );
    assert_eq!(
        launch(draft_record(package("pypi", "notes", version()))),
        json!(["uvx", ["notes==1.2.3"], null])
    );
    let image = format!("example/notes@sha256:{}", "ab".repeat(32));
    let variables = json!({ "environmentVariables": [{ "name": "MODE", "default": "read" }] });
    assert_eq!(
        launch(draft_record(package("oci", &image, variables))),
        json!(["docker", ["run", "-i", "--rm", "-e", "MODE", image], null])
    );
    let remote = json!({ "remotes": [{ "type": "streamable-http", "url": "https://{region}.a.test/mcp", "variables": { "region": { "default": "eu" } } }] });
    assert_eq!(
        launch(draft_record(remote)),
        json!([null, null, "https://eu.a.test/mcp"])
    );

    draft_record(package("oci", "example/notes:1.2.3", json!({})))
        .fails()
        .says("sha256:DIGEST");
    let secret = json!({ "version": "1.2.3", "environmentVariables": [{ "name": "SESSION_ID", "isSecret": true, "isRequired": true }] });
    draft_record(package("npm", "notes", secret))
        .fails()
        .says("SESSION_ID")
        .says("secret");
    draft_record(package("mcpb", "https://a.test/n.mcpb", json!({})))
        .fails()
        .says("no command or address");
}
