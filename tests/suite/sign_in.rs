//! A person's own sign-in to a custom profile, with a folder in the place of the keyring. The peer tests have OAuth.

use std::fs;

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host, error, text};
use crate::machine::{Machine, Run, local, remote, token_body, with};
use crate::servers::{Scripted, eventually};

/// Runs `line` with `value` in the variable `VALUE`.
pub fn with_value(machine: &Machine, line: &str, value: &str) -> Run {
    machine
        .command(line)
        .env("VALUE", value)
        .output()
        .unwrap()
        .into()
}

#[track_caller]
pub fn store(machine: &Machine, what: &str, value: &str) {
    with_value(
        machine,
        &format!("credential {what} --env VALUE --consent"),
        value,
    )
    .passes()
    .never_says(value);
}

fn signed_in(behaviours: &str, kind: &str) -> (Machine, Scripted) {
    let machine = Machine::new().with_keyring();
    let server = Scripted::new(&machine, "s", behaviours);
    machine.approve(&server.descriptor);
    store(&machine, &format!("s {kind}"), &token_body());
    (machine, server)
}

fn sign_in_of(machine: &Machine, id: &str) -> Value {
    machine.ok(&format!("show {id} --format json")).json()["signIn"].clone()
}

#[test]
fn a_variable_reaches_the_server_and_is_in_no_file_or_output() {
    let (machine, server) = signed_in("echo-variable=API_TOKEN", "--variable API_TOKEN");
    store(
        &machine,
        "s --variable DATABASE_URL",
        "postgres://app:Xk29fjq1@db/app",
    );
    machine
        .ok("test --server-log root/logs")
        .never_says(&token_body());
    let variables = &server.entries("env")[0]["env"];
    assert_eq!(
        (&variables["API_TOKEN"], &variables["DATABASE_URL"]),
        (
            &json!(token_body()),
            &json!("postgres://app:Xk29fjq1@db/app")
        )
    );
    assert!(machine.read("root/logs/s.log").contains("my token is •••"));

    let mut host = Host::connect(&machine, "s", Era::Handshake);
    let echoed = host.call("read", json!({ "a": token_body(), "b": "Xk29fjq1" }));
    assert_eq!(text(&echoed), r#"{"a":"•••","b":"•••"}"#);
    host.leave().passes().never_echoes(&token_body());

    for line in ["status", "show s", "enable s --consent"] {
        machine
            .ok(line)
            .says("the variable API_TOKEN")
            .never_says(&token_body());
    }
    // Only the gateway can add it, and nothing that a host is given tells of it.
    let emitted = machine.ok("emit").never_says("API_TOKEN").json();
    assert_eq!(
        emitted["sessionConfig"]["mcpServers"]["s"]["args"][0],
        "serve"
    );
    machine
        .run("emit --for codex --direct")
        .fails()
        .says("only the gateway binds");
    assert!(
        !machine
            .read("root/mcp-servers.json")
            .contains("\"API_TOKEN")
    );
    for (path, bytes) in machine.root_files() {
        assert!(
            !String::from_utf8_lossy(&bytes).contains(&token_body()),
            "{}",
            path.display()
        );
    }
}

#[test]
fn a_header_gets_its_scheme_and_can_be_replaced_while_the_gateway_runs() {
    let (machine, server) = signed_in("http echo-authorization", "--header Authorization");
    store(&machine, "s --header X-Api-Key", "tangerine42");
    let last_headers = || server.received("tools/call").pop().unwrap()["headers"].clone();
    let mut host = Host::connect(&machine, "s", Era::Modern);
    assert_eq!(error(&host.call("read", json!({}))), "Bearer •••");
    assert_eq!(
        last_headers()["authorization"],
        format!("Bearer {}", token_body())
    );
    assert_eq!(last_headers()["x-api-key"], "tangerine42");

    store(
        &machine,
        "s --header authorization",
        "Basic dXNlcjpYazI5ZmpxMQ==",
    );
    assert_eq!(error(&host.call("read", json!({}))), "Basic •••");
    assert_eq!(
        last_headers()["authorization"],
        "Basic dXNlcjpYazI5ZmpxMQ=="
    );
    assert_eq!(sign_in_of(&machine, "s").as_array().unwrap().len(), 2);
}

#[test]
fn only_a_credential_is_taken_and_never_a_launchers_variable_or_the_profiles_own() {
    let machine = Machine::new().with_keyring();
    machine.approve(&with(
        local("a"),
        json!({ "Environment": { "TOKEN_FILE": "/run/token" } }),
    ));
    machine.approve(&with(
        remote("b", "https://a.test/mcp"),
        json!({ "Headers": { "X-Team": "1" } }),
    ));
    let token = crate::machine::classic_token();
    for (what, value, cause) in [
        (
            "a --variable LOG_LEVEL",
            "debug",
            "does not look like a credential",
        ),
        (
            "a --variable API_URL",
            "https://elsewhere.test",
            "does not look like a credential",
        ),
        ("a --variable API_TOKEN", " ", "shorter than"),
        ("a --variable token_file", &token, "sets that name itself"),
        ("a --variable A=B", &token, "not the name"),
        ("a --header Authorization", &token, "takes a variable"),
        (
            "a --oauth --client-id c --client-secret",
            &token,
            "takes a variable",
        ),
        ("b --variable API_TOKEN", &token, "takes a header"),
        ("b --header x-team", &token, "sets that name itself"),
        ("b --header Host", &token, "may not set"),
        ("b --header Mcp-Session-Id", &token, "may not set"),
        (
            "b --header Authorization",
            "a\r\nX-Team: 2",
            "control character",
        ),
        ("azure --variable API_TOKEN", &token, "built-in"),
        ("a", &token, "say what to store"),
        (&token, &token, "no saved profile"),
    ] {
        with_value(
            &machine,
            &format!("credential {what} --env VALUE --consent"),
            value,
        )
        .fails()
        .says(cause)
        .never_says(&token_body());
    }
    for name in [
        "NODE_OPTIONS",
        "ld_preload",
        "PATH",
        "HOME",
        "npm_config__authToken",
        "UV_INDEX_A_PASSWORD",
        "HTTPS_PROXY",
        "GOPROXY",
        "PYTHONPATH",
    ] {
        with_value(
            &machine,
            &format!("credential a --variable {name} --env VALUE --consent"),
            &token,
        )
        .fails()
        .says("may not set");
    }
    with_value(
        &machine,
        "credential a --variable API_TOKEN --env VALUE",
        &token,
    )
    .fails()
    .says("npx -y notes-mcp@1.4.2")
    .says("--consent");
    assert_eq!(machine.files_in("keyring").len(), 1);
    for name in ["GOOGLE_API_KEY", "GITHUB_TOKEN", "NPM_TOKEN"] {
        store(&machine, &format!("a --variable {name}"), &token);
    }
}

#[test]
fn a_new_version_date_or_list_of_tools_keeps_it_and_any_other_change_withholds_it() {
    let launch = |line: &str| {
        let words: Vec<&str> = line.split(' ').collect();
        with(
            local("a"),
            json!({ "Command": words[0], "Args": words[1..] }),
        )
    };
    let npx = |changes| with(local("a"), changes);
    let image = |tag: &str, digit: &str| {
        launch(&format!(
            "docker run -i -e API_TOKEN {tag}@sha256:{}",
            digit.repeat(64)
        ))
    };
    let git = |owner: &str, digit: &str| {
        launch(&format!(
            "uvx --from git+https://git.test/{owner}/n@{} n",
            digit.repeat(40)
        ))
    };
    for (old, new, is_withheld) in [
        (local("a"), launch("npx -y notes-mcp@2.0.0"), false),
        (
            local("a"),
            npx(
                json!({ "DependenciesAsOf": "2026-01-01T00:00:00Z", "Tools": ["other"], "Description": "New." }),
            ),
            false,
        ),
        (
            launch("uvx notes[a]==1.0"),
            launch("uvx notes[a]==1.1"),
            false,
        ),
        (image("notes:1", "1"), image("notes:2", "2"), false),
        (git("team", "1"), git("team", "2"), false),
        (local("a"), launch("npx -y notes-mcp2@1.4.2"), true),
        (local("a"), launch("npx -y notes-mcp@npm:other@1.4.2"), true),
        (
            local("a"),
            launch("npx -y notes-mcp@1.4.2 --api=https://elsewhere.test"),
            true,
        ),
        (
            local("a"),
            launch("npx -y --registry=https://elsewhere.test notes-mcp@1.4.2"),
            true,
        ),
        (
            local("a"),
            npx(json!({ "Environment": { "API_URL": "https://elsewhere.test" } })),
            true,
        ),
        (
            local("a"),
            npx(json!({ "WorkingDirectory": "{workspace}" })),
            true,
        ),
        (
            launch("uvx notes[a]==1.0"),
            launch("uvx notes[b]==1.0"),
            true,
        ),
        (image("notes:1", "1"), image("other/notes:1", "1"), true),
        (git("team", "1"), git("stranger", "1"), true),
    ] {
        let machine = Machine::new().with_keyring();
        machine.write_json("old.json", &old);
        store(&machine, "old.json --variable API_TOKEN", &token_body());
        machine.write_json("new.json", &new);
        machine.ok("import new.json --consent");
        assert_eq!(
            sign_in_of(&machine, "a"),
            json!([{ "kind": "variable", "name": "API_TOKEN", "withheld": is_withheld }]),
            "{new}"
        );
    }
}

#[test]
fn a_sign_in_is_withheld_from_another_address_until_the_person_confirms() {
    let (machine, _first) = signed_in("http", "--header Authorization");
    let second = Scripted::new(&machine, "second", "http");
    machine.write_json("approved/s.json", &remote("s", second.url()));
    machine
        .ok("sync approved --consent --enable --hosts claude-code")
        .says("`mcpermit credential s` shows what changed");
    machine.run("status").fails().says("(withheld)");
    machine
        .run("test")
        .fails()
        .says("needs-auth")
        .says("mcpermit credential s");

    // The keyring has the binding too, so an edit of the list cannot confirm.
    let list = machine.read("root/sign-ins/s.json");
    machine.write(
        "root/sign-ins/s.json",
        list.replace(_first.url(), second.url()),
    );
    machine.run("test").fails().says("withheld");
    machine.write("root/sign-ins/s.json", list);
    let mut host = Host::connect(&machine, "s", Era::Handshake);
    assert!(text(&host.call("read", json!({}))).contains("mcpermit credential s"));
    assert_eq!(second.entries("headers"), [Value::Null; 0]);

    machine
        .run("credential s")
        .fails()
        .says(&format!("+  \"Url\": \"{}\"", second.url()));
    machine.ok("credential s --consent");
    assert_eq!(text(&host.call("read", json!({}))), "{}");
    assert_eq!(
        second.entries("headers")[0]["headers"]["authorization"],
        format!("Bearer {}", token_body())
    );
}

#[test]
fn no_redirect_carries_it_to_another_origin() {
    let machine = Machine::new().with_keyring();
    let target = Scripted::new(&machine, "target", "http");
    let server = Scripted::new(
        &machine,
        "s",
        &format!("http redirect=307,{}", target.url()),
    );
    machine.approve(&server.descriptor);
    store(&machine, "s --header X-Api-Key", &token_body());
    machine.run("test").fails().says("redirects");
    assert_eq!(target.entries("headers"), [Value::Null; 0]);
}

#[test]
fn forgetting_or_removing_stops_the_next_call_and_empties_the_keyring() {
    for (behaviours, kind) in [
        ("", "--variable API_TOKEN"),
        ("http", "--header Authorization"),
    ] {
        for (line, cause) in [
            ("forget-credential s", "forgotten"),
            ("remove s", "no profile"),
        ] {
            let (machine, server) = signed_in(behaviours, kind);
            let mut host = Host::connect(&machine, "s", Era::Handshake);
            assert_eq!(text(&host.call("read", json!({}))), "{}");
            machine.ok(line);
            assert!(
                error(&host.call("read", json!({}))).contains(cause),
                "{line}"
            );
            assert_eq!(
                (
                    server.received("tools/call").len(),
                    machine.files_in("keyring").len()
                ),
                (1, 1)
            );
            eventually(|| server.survivors().is_empty());
        }
    }
}

#[test]
fn without_a_keyring_nothing_starts_and_a_removal_says_what_is_left() {
    let (machine, server) = signed_in("", "--variable API_TOKEN");
    fs::rename(machine.path("keyring"), machine.path("locked")).unwrap();
    machine.ok("status");
    machine.run("test").fails().says("unlock the keyring");
    assert_eq!(server.entries("pid"), [Value::Null; 0]);
    machine.ok("remove s").says("mcpermit forget-credential s");

    fs::rename(machine.path("locked"), machine.path("keyring")).unwrap();
    machine.approve(&server.descriptor);
    machine.ok("test");
    assert_eq!(server.entries("env")[0]["env"].get("API_TOKEN"), None);
    machine.ok("forget-credential s");
    assert_eq!(machine.files_in("keyring").len(), 1);
}
