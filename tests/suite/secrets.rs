//! A secret planted anywhere is found, and no output shows it.

use proptest::prelude::*;
use serde_json::{Value, json};

use crate::machine::{Machine, rules_of, seeded};

/// Each place for a credential. `SHAPED` has a known shape, and `PLAIN` is given away only by its name.
fn plantings() -> Vec<Value> {
    let args = |words: &[&str]| json!({ "command": "npx", "args": words });
    vec![
        json!({ "command": "npx", "args": ["p"], "env": { "ANY": "SHAPED" } }),
        json!({ "command": "npx", "args": ["p"], "env": { "DB_PASSWORD": "PLAIN" } }),
        json!({ "command": "npx", "args": ["p"], "env": { "API_KEY": "${API_KEY:-PLAIN}" } }),
        json!({ "command": "npx", "args": ["p"], "env": { "DB": "postgres://app:PLAIN@db.test/a" } }),
        json!({ "command": "npx", "args": ["p"], "env": { "SHAPED x": "1" } }),
        json!({ "command": "npx", "args": ["p"], "env": { "API_KEY": ["PLAIN"] } }),
        json!({ "command": "npx", "args": ["p"], "env": ["API_KEY=PLAIN"] }),
        json!({ "command": "npx", "args": ["p"], "cwd": "/SHAPED" }),
        json!({ "command": "npx p --api-key PLAIN" }),
        json!({ "command": "npx", "args": "p --api-key PLAIN" }),
        args(&["SHAPED"]),
        args(&["p", "--token", "PLAIN"]),
        args(&["p", "--token", "-PLAIN"]),
        args(&["p", "--client-secret=PLAIN"]),
        args(&["--no-warn", "--no-x-api-key=1", "--password", "PLAIN"]),
        args(&["git+https://app:PLAIN@git.test/a.git"]),
        args(&[
            "mcp-remote",
            "http://a.test",
            "--header",
            "Authorization: Bearer PLAIN",
        ]),
        json!({ "command": "docker", "args": ["run", "-e", "API_TOKEN=PLAIN", "image"] }),
        json!({ "command": "docker", "args": ["run", "--rm", "--", "--token", "PLAIN"] }),
        json!({ "command": "sh", "args": ["-c", "API_KEY='PLAIN' npx p && echo"] }),
        json!({ "url": "http://a.test/mcp?api_key=PLAIN" }),
        json!({ "url": "a.test/mcp/SHAPED" }),
        json!({ "url": "http://a.test", "headers": { "Authorization": "Bearer PLAIN" } }),
        json!({ "url": "http://a.test", "oauth": { "clientSecret": "PLAIN" } }),
        json!({ "url": "http://a.test", "type": "SHAPED" }),
    ]
}

fn toml(value: &Value) -> String {
    match value {
        Value::Object(members) => format!(
            "{{ {} }}",
            members
                .iter()
                .map(|(key, value)| format!("{key:?} = {}", toml(value)))
                .collect::<Vec<_>>()
                .join(", ")
        ),
        other => other.to_string(),
    }
}

/// The server in each syntax, with that syntax's comment.
fn files(server: &Value) -> Vec<(&'static str, String, &'static str)> {
    let respelled = server
        .to_string()
        .replace("\"env\"", "\"Environment\"")
        .replace("\"cwd\"", "\"WorkingDirectory\"");
    let descriptor = format!(
        r#"{{"Id": "s", "Transport": "stdio", "Tools": ["*"], {}"#,
        &respelled[1..]
    );
    let block: String = server
        .as_object()
        .unwrap()
        .iter()
        .map(|(key, value)| format!("    {key}: {value}\n"))
        .collect();
    vec![
        (
            ".mcp.json",
            json!({ "mcpServers": { "s": server } }).to_string(),
            "//",
        ),
        (
            ".vscode/mcp.json",
            format!("{:#}", json!({ "servers": { "s": server } })),
            "//",
        ),
        (
            ".codex/config.toml",
            format!("[mcp_servers]\ns = {}", toml(server)),
            "#",
        ),
        (
            "a.agent.md",
            format!("---\nmcp-servers:\n  s:\n{block}---\n"),
            "#",
        ),
        (
            "root/mcp-servers.json",
            format!(r#"{{"Servers": [{descriptor}]}}"#),
            "//",
        ),
        ("d.json", descriptor, "//"),
    ]
}

proptest! {
    #![proptest_config(seeded(2))]

    #[test]
    fn no_format_prints_a_planted_secret(word in "([A-W][1-9][a-w]){12}", cut in 1..12_usize) {
        let plant = |text: &str| text.replace("SHAPED", "ghp_PLAIN").replace("PLAIN", &word);
        let machine = Machine::new();
        let mut planted = Vec::new();
        for (number, server) in plantings().iter().enumerate() {
            for (path, text, comment) in files(server) {
                let text = plant(&text);
                let end = text.find(&word).unwrap() + word.len();
                let line_end = text[end..].find('\n').map_or(text.len(), |at| end + at);
                let variants = [
                    ("whole", text.clone()),
                    ("comment", format!("{} {comment} was {word} ghp_{word}{}", &text[..line_end], &text[line_end..])),
                    ("cut", text[..(end + cut).min(text.len() - 2)].to_owned()),
                    ("unquoted", text.replacen('"', "", 1)),
                ];
                for (variant, text) in variants {
                    let path = format!("{number}/{variant}/{path}");
                    machine.write(&path, text);
                    planted.push(path);
                }
            }
        }
        let all = planted.join(" ");
        for format in ["text", "json", "sarif", "github"] {
            machine.run(&format!("check --format {format} {all}")).fails().says("inline-secret").never_says(&word[..12]).never_says(&word[24..]);
        }
        let report = machine.run(&format!("check --format json {all}")).json();
        for path in planted.iter().filter(|path| path.contains("whole") || path.contains("comment")) {
            let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["path"] == *path && finding["rule"] == "inline-secret");
            prop_assert!(found.count() > usize::from(path.contains("comment")), "{}", path);
        }
        for number in 0..plantings().len() {
            for line in ["migrate --dry-run --root @/root", "status --root @/root", "import @/d.json", "draft @/.mcp.json", "draft @/a.agent.md"] {
                machine.run(&line.replace('@', &format!("{number}/comment"))).never_says(&word[..12]);
            }
        }
    }
}

#[test]
fn a_word_that_only_looks_random_is_not_shown() {
    let machine = Machine::new();
    let body = crate::machine::token_body();
    let servers = json!({ "a": { "command": "npx", "args": ["p", "-k", body] }, "b": { "command": "docker", "args": ["run", "-e", "KEY", body, "i"] } });
    machine.write(".mcp.json", json!({ "mcpServers": servers }).to_string());
    machine
        .run("check")
        .fails()
        .says("unpinned-package")
        .says("•••")
        .never_says(&body[..12]);
}

#[test]
fn both_values_of_a_repeated_key_are_checked() {
    let machine = Machine::new();
    machine.write(
        ".mcp.json",
        r#"{"mcpServers": {"s": {"command": "n", "env": {"API_KEY": "tangerine", "API_KEY": "${KEY}"}}}}"#,
    );
    assert_eq!(
        rules_of(&machine.run("check --format json").json()),
        ["inline-secret", "duplicate-key"]
    );
    machine.run("check").never_says("tangerine");
}

#[test]
fn a_value_that_is_not_recognised_as_a_secret_is_still_not_shown_beside_a_finding() {
    let machine = Machine::new();
    machine.write(".mcp.json", r#"{"mcpServers": {"s": {"env": {"X": "tangerine"}, "command": "npx", "args": ["p"], "y": "kettle"}}} // marmalade"#);
    machine
        .run("check")
        .says(r#""args": ["p"]"#)
        .never_says("tangerine")
        .never_says("kettle")
        .never_says("marmalade");
}
