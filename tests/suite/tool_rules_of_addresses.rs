//! `Urls`, `Schema`, `Optional` and `Log`, and `{repository}`.

use serde_json::{Value, json};

use crate::gateway_host::{Era, Host};
use crate::machine::{Machine, classic_token, local, shown, token_body, with};
use crate::servers::Scripted;
use crate::tool_rules::Ruled;

const NOT_ALLOWED: &str = "is not among";
const AMBIGUOUS: &str = "reads in the same way";

#[test]
fn an_address_is_judged_by_its_parts_and_refused_if_parsers_could_differ() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Urls": ["https://*.example.com/docs/**", "http://127.0.0.1:*/*.txt", "https://[::1]:8443", "!https://a.example.com/docs/private"] }),
    );
    for (objection, addresses) in [
        (
            "",
            &[
                "https://a.example.com/docs",
                "https://a.example.com/docs/",
                "HTTPS://A.b.Example.com:443/docs/x/y?q=/../@#z",
                "https://a.example.com/d%6Fcs/caf%C3%A9/é",
                "https://a.example.com/docs/privateer",
                "http://127.0.0.1:8080/a.txt",
                "https://[::1]:8443/",
            ][..],
        ),
        (
            NOT_ALLOWED,
            &[
                "https://example.com/docs/a",
                "https://aexample.com/docs/a",
                "https://a.example.com.evil.test/docs/a",
                "http://a.example.com/docs/a",
                "https://a.example.com:444/docs/a",
                "https://a.example.com/docsx",
                "https://a.example.com/Docs/a",
                "https://evil.test/?https://a.example.com/docs/a",
                "http://127.0.0.1/a/b.txt",
                "https://[::1]:8443/a",
            ],
        ),
        (
            "denied",
            &[
                "https://a.example.com/docs/private",
                "https://a.example.com/docs/PRIVATE/a",
                "https://a.example.com/docs/%70rivate/",
            ],
        ),
        (
            AMBIGUOUS,
            &[
                "https://a.example.com@evil.test/docs/a",
                "https://u@a.example.com/docs/a",
                r"https://evil.test\.a.example.com/docs/a",
                "https://a.example.com#@evil.test",
                "https://a.example.com/docs/../admin",
                "https://a.example.com/docs/%2e%2E/admin",
                "https://a.example.com/docs/%252e%252e/admin",
                "https://a.example.com/docs/..%2fadmin",
                "https://a.example.com/docs/private;x",
                "https://a.example.com/docs//private",
                "https://a.example.com./docs/a",
                "https://a.example。com/docs/a",
                "https://%61.example.com/docs/a",
                "https:a.example.com/docs/a",
                "https:///a.example.com/docs/a",
                " https://a.example.com/docs/a",
                "https://a.exam\nple.com/docs/a",
                "https://a.example.com:0443/docs/a",
                "http://127.1/a.txt",
                "http://0x7f000001/a.txt",
                "file:///docs/a",
                "a.example.com/docs/a",
                "",
            ],
        ),
    ] {
        addresses
            .iter()
            .for_each(|address| ruled.expect(address, objection));
    }
    ruled.expect(
        ["https://a.example.com/docs/a", "https://evil.test/"],
        NOT_ALLOWED,
    );
}

#[test]
fn a_schema_covers_nested_values_as_any_parser_would_read_them() {
    let machine = Machine::new();
    let item = json!({ "properties": { "max_count": { "$ref": "#/$defs/small" }, "to": { "format": "email" } } });
    let mut ruled = Ruled::new(
        &machine,
        json!({ "Schema": { "type": "array", "items": item, "$defs": { "small": { "type": "integer", "maximum": 50 } } } }),
    );
    for (value, objection) in [
        ("[]", ""),
        (r#"[{"max_count": 50, "to": "a@b.test", "other": 99}]"#, ""),
        (r#"[{"max_count": 51}]"#, "does not fit"),
        (r#"[{"to": "nobody"}]"#, "does not fit"),
        ("null", "does not fit"),
        (r#"[{"max_count": 99, "max_count": 1}]"#, "repeated"),
        (r#"[{"maxCount": 99}]"#, "spelt almost like"),
    ] {
        ruled.expect_of_text(&format!(r#"{{"a":{value}}}"#), objection);
    }
    ruled.expect_of_text("{}", "is missing");
}

#[test]
fn an_optional_argument_may_be_absent_but_not_disguised() {
    let machine = Machine::new();
    let mut ruled = Ruled::new(&machine, json!({ "Values": [1], "Optional": true }));
    for (arguments, objection) in [
        ("{}", ""),
        ("null", ""),
        (r#"{"a":1}"#, ""),
        (r#"{"a":2}"#, NOT_ALLOWED),
        (r#"{"a":null}"#, "wrong type"),
        (r#"{"A":2}"#, "is missing"),
        ("[2]", "is missing"),
        (r#""{\"a\":2}""#, "is missing"),
    ] {
        ruled.expect_of_text(arguments, objection);
    }
}

#[test]
fn check_refuses_a_rule_that_cannot_do_what_it_says() {
    let machine = Machine::new();
    let findings = |rule: Value| {
        machine.write_json(
            "a.json",
            &with(
                local("a"),
                json!({ "ToolRules": { "search": { "q": rule } } }),
            ),
        );
        machine.findings("a.json")
    };
    for rule in [
        json!({ "Schema": {}, "Log": true, "Optional": true }),
        json!({ "Schema": false }),
        json!({ "Urls": ["https://*/**", "!https://*.internal:*"] }),
    ] {
        assert!(findings(rule.clone()).is_empty(), "{rule}");
    }
    assert_eq!(
        findings(json!({ "Schema": { "items": { "maximun": 5 } } })),
        ["tool-rule?"]
    );
    let schemas = [
        json!({ "$ref": "https://a.test/s.json" }),
        json!({ "$defs": { "a": { "$ref": "file:///s.json" } } }),
        json!({ "$ref": "#/none" }),
        json!({ "type": "int" }),
        json!({ "format": "emial" }),
        json!(null),
    ];
    let patterns = [
        "example.com/**",
        "https://a*.test/**",
        "https://a.*/**",
        "https://a.test/?q=*",
        "ftp://a.test/",
        "https://a.test/a/../b",
    ];
    let others = [
        json!({ "Log": true }),
        json!({ "Schema": {}, "Values": [1] }),
    ];
    for rule in schemas
        .map(|schema| json!({ "Schema": schema }))
        .into_iter()
        .chain(patterns.map(|pattern| json!({ "Urls": [pattern] })))
        .chain(others)
    {
        assert_eq!(findings(rule.clone()), ["tool-rule"], "{rule}");
    }
}

#[test]
fn only_an_argument_whose_rule_says_so_is_logged_and_it_is_masked() {
    let machine = Machine::new();
    machine.write("out/file", "");
    let logged = json!({ "Schema": {}, "Log": true, "Optional": true });
    let rules = json!({ "read": { "time": logged, "password": logged, "quiet": { "Schema": {}, "Optional": true } } });
    machine.approve(&with(
        Scripted::new(&machine, "s", "").descriptor.clone(),
        json!({ "ToolRules": rules }),
    ));
    let mut host = Host::connect(&machine, "s --workspace out", Era::Handshake);
    host.call(
        "read",
        json!({ "time": { "time": 5 }, "quiet": "unsaid", "free": "unsaid" }),
    );
    host.call(
        "read",
        json!({ "time": format!("with {}", classic_token()), "password": "Xk29fjq1pw" }),
    );
    host.call("read", json!({ "time": "a ".repeat(5000) }));
    host.call("read", json!({ "time": ["mysql -u a -punsaid", "sshpass -p unsaid ssh a", "ALTER USER a PASSWORD 'unsaid'", "CREATE USER a IDENTIFIED BY 'unsaid'", "mkdir -p said"] }));
    host.leave().passes();

    let log = machine
        .ok("log --format json")
        .never_says("unsaid")
        .never_says(&token_body())
        .json();
    let calls = &log["calls"];
    assert_eq!(calls[0]["arguments"], json!({ "time": { "time": 5 } }));
    assert_eq!(
        calls[1]["arguments"],
        json!({ "time": "with •••", "password": "•••" })
    );
    assert!(calls[2]["arguments"]["time"].as_str().unwrap().len() < 1100);
    assert_eq!(calls[3]["arguments"]["time"][4], "mkdir -p said");
    assert_eq!(calls[0]["workspace"], shown(machine.path("out")));
    machine
        .ok("emit --for cursor --locked")
        .says(calls[0]["digest"].as_str().unwrap());
    assert!(log["user"].is_string() && log["machine"].is_string());
    machine.ok("log").says(r#"time={"time":5}"#);
}

#[test]
fn the_repository_is_the_top_of_the_work_tree_and_never_the_home_folder() {
    let machine = Machine::new();
    for file in [
        "repo/.git/HEAD",
        "repo/a/b/file",
        "repo/a/.git/not-a-repository",
        "repo/linked/.git",
        "repo/linked/c/file",
        "plain/file",
        "home/.git/HEAD",
        "home/project/file",
    ] {
        machine.write(file, "");
    }
    machine.approve(&with(
        local("a"),
        json!({ "Args": ["-y", "notes-mcp@1.4.2", "{repository}"] }),
    ));
    let emit = |workspace: &str| {
        machine.run(&format!(
            "emit --for gemini --direct --workspace {workspace}"
        ))
    };
    for (workspace, top) in [
        ("repo", "repo"),
        ("repo/a/b", "repo"),
        ("repo/linked/c", "repo/linked"),
    ] {
        assert_eq!(
            emit(workspace).passes().json()["mcpServers"]["a"]["args"][2],
            json!(machine.path(top))
        );
    }
    emit("plain").fails().says("inside a Git repository");
    emit("home/project").fails().says("is the home folder");
    machine.ok("emit --for vscode").says("${workspaceFolder}");
}
