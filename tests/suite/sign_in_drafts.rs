//! From an entry that signs in to a descriptor that says how to, and back into the host's file.

use serde_json::{Value, json};

use crate::machine::{Machine, Run, classic_token, local, token_body, with};
use crate::servers::Scripted;
use crate::sign_in::store;

fn draft(file: &str, content: &str) -> Value {
    let machine = Machine::new();
    machine.write(file, content);
    machine
        .run(&format!("draft {file} --tools read"))
        .never_says(&token_body())
        .json()
}

#[test]
fn a_draft_says_how_to_sign_in_for_what_it_dropped() {
    let claude = |entry: Value| {
        (
            ".mcp.json",
            json!({ "mcpServers": { "s": entry } }).to_string(),
        )
    };
    let npx =
        |env: Value| claude(json!({ "command": "npx", "args": ["-y", "s@1.0.0"], "env": env }));
    let web = |more: Value| {
        claude(with(
            json!({ "type": "http", "url": "https://a.test/mcp" }),
            more,
        ))
    };
    let codex = |line: &str| {
        (
            ".codex/config.toml",
            format!("[mcp_servers.s]\nurl = \"https://a.test/mcp\"\n{line}"),
        )
    };
    for ((file, content), flags) in [
        (
            npx(json!({ "SLACK_BOT_TOKEN": "${SLACK_BOT_TOKEN}", "TEAM": "T1" })),
            vec!["--variable SLACK_BOT_TOKEN"],
        ),
        (
            npx(json!({ "PAT": classic_token(), "API_KEY": "<your key>" })),
            vec!["--variable PAT", "--variable API_KEY"],
        ),
        (
            web(json!({ "headers": { "Authorization": "Bearer ${T}", "X-Team": "1" } })),
            vec!["--header Authorization"],
        ),
        (
            web(json!({ "oauth": { "clientId": "a" } })),
            vec!["--oauth"],
        ),
        (
            codex("bearer_token_env_var = \"T\""),
            vec!["--header Authorization"],
        ),
        (
            codex("env_http_headers = { X-Api-Key = \"K\" }"),
            vec!["--header X-Api-Key"],
        ),
    ] {
        let commands: Vec<String> = flags
            .iter()
            .map(|flag| format!("`mcpermit credential s {flag} --consent`"))
            .collect();
        let descriptor = draft(file, &content);
        assert_eq!(
            descriptor["Description"],
            format!("Each person signs in with {}.", commands.join(" and "))
        );
        let machine = Machine::new();
        machine.write_json("s.json", &descriptor);
        machine.ok("import s.json --consent").says(&commands[0]);
    }
    for (file, content) in [
        npx(json!({ "NPM_CONFIG__AUTHTOKEN": "${T}" })),
        claude(json!({ "command": "s", "args": ["--token", classic_token()] })),
    ] {
        assert_eq!(draft(file, &content).get("Description"), None);
    }

    let image = format!("s@sha256:{}", "1".repeat(64));
    let (file, content) = claude(
        json!({ "command": "docker", "args": ["run", "-i", "-e", format!("API_TOKEN={}", classic_token()), image] }),
    );
    let descriptor = draft(file, &content);
    assert_eq!(
        descriptor["Args"],
        json!(["run", "-i", "-e", "API_TOKEN", image])
    );
    assert!(
        descriptor["Description"]
            .as_str()
            .unwrap()
            .contains("--variable API_TOKEN")
    );
}

#[test]
fn sync_test_and_a_401_point_to_the_command_until_it_has_been_run() {
    let command = "mcpermit credential s --header X-Api-Key --consent";
    let machine = Machine::new().with_keyring();
    let server = Scripted::new(&machine, "s", "http status=401");
    // Whatever else a description says is never repeated as a command.
    let description = format!(
        "Run `{command}`, mcpermit credential s --header $(x) and mcpermit credential s --variable PATH."
    );
    machine.write_json(
        "approved/s.json",
        &with(
            server.descriptor.clone(),
            json!({ "Description": description }),
        ),
    );
    let sync = "sync approved --consent --enable --hosts claude-code";
    assert_eq!(
        machine
            .ok(sync)
            .stderr
            .matches("asks for a sign-in")
            .count(),
        1
    );
    machine.ok("on --consent");
    machine
        .run("test")
        .fails()
        .says(&format!("sign in with `{command}`\n"));
    machine
        .run("test --from approved --consent")
        .fails()
        .says("mcpermit credential approved/s.json --header X-Api-Key");

    store(&machine, "s --header X-Api-Key", &token_body());
    machine.ok(sync).never_says("asks for a sign-in");
    machine
        .run("test")
        .fails()
        .says(&format!("sign in again with `{command}`"));
}

#[test]
fn an_entry_that_signs_in_is_replaced_only_by_a_profile_that_can() {
    let machine = Machine::new().with_keyring();
    let entry = json!({ "command": "npx", "args": ["-y", "notes-mcp@1.4.2"], "env": { "API_TOKEN": "${API_TOKEN}" } });
    machine.write_json(".mcp.json", &json!({ "mcpServers": { "a": entry } }));
    let replace = "emit --from approved --for claude-code --write .mcp.json --replace";
    for description in [
        "",
        "`mcpermit credential a --variable OTHER_TOKEN --consent`",
    ] {
        machine.write_json(
            "approved/a.json",
            &with(local("a"), json!({ "Description": description })),
        );
        machine.run(replace).fails().says("no such sign-in");
    }
    machine.write(
        "approved/a.json",
        machine.run("draft .mcp.json --tools search").stdout,
    );
    machine
        .run(replace.trim_end_matches("--replace"))
        .fails()
        .says("--replace replaces it");
    machine
        .ok(replace)
        .says("run `mcpermit credential a --variable API_TOKEN --consent`");
    assert!(!machine.read(".mcp.json").contains("API_TOKEN"));
}

#[test]
fn a_credential_in_an_argument_is_not_lost_beside_one_that_can_be_stored() {
    let env = json!({ "A_TOKEN": "${A_TOKEN}" });
    for more in [
        json!(["--api-key", classic_token()]),
        json!(["--header", "Authorization:${A_TOKEN}"]),
    ] {
        let machine = Machine::new().with_keyring();
        let entry = json!({ "command": "npx", "args": ["-y", "notes-mcp@1.4.2", more[0], more[1]], "env": env });
        machine.write_json(".mcp.json", &json!({ "mcpServers": { "a": entry } }));
        machine.write(
            "approved/a.json",
            machine.run("draft .mcp.json --tools search").stdout,
        );
        machine
            .run("emit --from approved --for claude-code --write .mcp.json --replace")
            .fails()
            .says("no such sign-in");
    }
}

#[test]
fn reviewing_a_changed_descriptor_does_not_displace_the_saved_sign_in() {
    let machine = Machine::new().with_keyring();
    machine.approve(&local("a"));
    store(&machine, "a --variable LD_ACCESS_TOKEN", &token_body());
    let keyring = machine.files_in("keyring");
    machine.write_json(
        "proposed.json",
        &with(local("a"), json!({ "Environment": { "MODE": "all" } })),
    );

    let mut command = machine
        .command("credential proposed.json --variable LD_ACCESS_TOKEN --env VALUE --consent");
    Run::from(command.env("VALUE", classic_token()).output().unwrap())
        .fails()
        .says("would displace");
    assert_eq!(machine.files_in("keyring"), keyring);
    machine
        .run(&format!("credential a --variable {}", classic_token()))
        .fails()
        .never_says(&token_body());
}
