//! `lsp`, as an editor sees it.

use serde_json::{Value, json};

use crate::machine::{Machine, classic_token, token_body};

fn about(machine: &Machine, path: &str, mut params: Value) -> Value {
    params["textDocument"]["uri"] = json!(
        url::Url::from_file_path(machine.path(path))
            .unwrap()
            .as_str()
    );
    params
}

fn open(machine: &Machine, path: &str, text: &str) -> (&'static str, Value) {
    (
        "didOpen",
        about(
            machine,
            path,
            json!({ "textDocument": { "version": 1, "text": text } }),
        ),
    )
}

/// All that the server says to these messages about documents. Each is followed by a request, which it must wait for.
fn converse(machine: &Machine, messages: &[(&str, Value)]) -> Vec<Value> {
    let mut all =
        vec![json!({ "id": 0, "method": "initialize", "params": { "capabilities": {} } })];
    for (method, params) in messages {
        let mut message = json!({ "method": format!("textDocument/{method}"), "params": params });
        if !method.starts_with("did") {
            message["id"] = json!(1);
        }
        all.extend([message, json!({ "id": 0, "method": "unknown" })]);
    }
    all.extend([
        json!({ "id": 0, "method": "shutdown" }),
        json!({ "method": "exit" }),
    ]);
    let input: String = all
        .iter()
        .map(|message| frame(&message.to_string()))
        .collect();
    let mut said = answers(machine, &input);
    said.retain(|message| message["id"] != 0);
    said
}

fn frame(body: &str) -> String {
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

fn answers(machine: &Machine, input: &str) -> Vec<Value> {
    let run = machine.run_with_input("lsp", input).passes();
    run.stdout
        .split("Content-Length: ")
        .filter_map(|frame| frame.split_once("\r\n\r\n"))
        .map(|(_, body)| serde_json::from_str(body).unwrap())
        .collect()
}

fn codes(published: &Value) -> Vec<&Value> {
    published["params"]["diagnostics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| &found["code"])
        .collect()
}

#[test]
fn findings_follow_the_unsaved_text_in_utf_16_columns() {
    let machine = Machine::new();
    machine.write(".mcp.json", "{}");
    let text = "\u{feff}{\"mcpServers\": {\"s\": {\"env\": {\"A\": \"😀é😀\"}, \"command\": \"npx\", \"args\": [\"a\"]}}}";
    let column = text[..text.find("\"a\"").unwrap()].encode_utf16().count();
    let hover = |character| {
        (
            "hover",
            about(
                &machine,
                ".mcp.json",
                json!({ "position": { "line": 0, "character": character } }),
            ),
        )
    };
    let change = |text: String| {
        (
            "didChange",
            about(
                &machine,
                ".mcp.json",
                json!({ "contentChanges": [{ "text": text }] }),
            ),
        )
    };
    let said = converse(
        &machine,
        &[
            open(&machine, ".mcp.json", text),
            hover(column + 1),
            hover(3),
            change(
                text.replace("\"a\"", "\"a@1.0.0\"")
                    .replace("😀é😀", &classic_token()),
            ),
            ("didClose", about(&machine, ".mcp.json", json!({}))),
        ],
    );
    assert_eq!(codes(&said[0]), ["unpinned-package"]);
    let range = json!({ "start": { "line": 0, "character": column }, "end": { "line": 0, "character": column + 3 } });
    assert_eq!(said[0]["params"]["diagnostics"][0]["range"], range);
    assert!(
        said[1]["result"]["contents"]["value"]
            .as_str()
            .unwrap()
            .contains("unpinned-package")
    );
    assert_eq!(said[2].get("result"), Some(&Value::Null));
    assert_eq!(codes(&said[3]), ["inline-secret"]);
    assert!(codes(&said[4]).is_empty() && !json!(said).to_string().contains(&token_body()));
}

#[test]
fn waivers_apply_and_other_files_get_silence() {
    let machine = Machine::new();
    let text = r#"{"mcpServers": {"s": {"command": "npx", "args": ["a"]}}}"#;
    machine.write("mcpermit.toml", "exclude = ['vendor']\n[[waive]]\nrule = 'unpinned-package'\npath = 'old/.mcp.json'\nreason = 'Soon.'\n");
    // Neither folder exists yet.
    let said = converse(
        &machine,
        &[
            open(&machine, "package.json", "{ broken"),
            open(&machine, "notes.md", text),
            open(&machine, "vendor/.mcp.json", text),
            (
                "didOpen",
                json!({ "textDocument": { "uri": "untitled:1", "text": text } }),
            ),
            ("didOpen", json!(5)),
            open(&machine, "old/.mcp.json", text),
        ],
    );
    assert!(said.len() == 1 && codes(&said[0]).is_empty(), "{said:?}");
}

#[test]
fn a_quick_fix_changes_only_its_own_line() {
    let machine = Machine::new();
    let text = "{\"mcpServers\": {\r\n\"a\": {\"url\": \"https://a.test\"},\r\n\"b\": {\"url\": \"https://b.test\"}\r\n}}";
    let range =
        json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 2, "character": 30 } });
    let actions = |only: Value| {
        (
            "codeAction",
            about(
                &machine,
                ".mcp.json",
                json!({ "range": range, "context": { "only": only } }),
            ),
        )
    };
    let said = converse(
        &machine,
        &[
            open(&machine, ".mcp.json", text),
            actions(Value::Null),
            actions(json!(["source.fixAll"])),
        ],
    );
    for (answer, first_line, count) in [(&said[1], 2, 1), (&said[2], 1, 2)] {
        let edit = &answer["result"][0]["edit"]["changes"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .unwrap()[0];
        assert_eq!(
            edit["range"],
            json!({ "start": { "line": first_line, "character": 0 }, "end": { "line": 3, "character": 0 } })
        );
        assert_eq!(
            edit["newText"]
                .as_str()
                .unwrap()
                .matches("\"http\"")
                .count(),
            count
        );
    }
}

#[test]
fn a_bad_message_costs_only_itself() {
    let bodies = [
        r#"{"id": 1, "method": "shutdown"}"#,
        r#"{"id": 2, "method": "initialize"}"#,
        r#"{"method": "textDocument/didOpen", "params": "\ud83d"}"#,
        "not JSON",
        r#"{"id": 3, "method": "textDocument/hover", "params": 5}"#,
        r#"{"id": 4, "method": "shutdown"}"#,
        r#"{"id": 5, "method": "shutdown"}"#,
    ];
    let said = answers(&Machine::new(), &bodies.map(frame).concat());
    let errors: Vec<_> = said
        .iter()
        .map(|answer| answer["error"]["code"].as_i64())
        .collect();
    assert_eq!(
        errors,
        [Some(-32002), None, Some(-32602), None, Some(-32600)]
    );
}

#[test]
fn a_length_that_a_header_only_claims_is_not_allocated() {
    let run = Machine::new().run_with_input("lsp", "Content-Length: 99999999999\r\n\r\n{}");
    run.fails().says("passes the limit of 64 MiB");
}

#[test]
fn a_file_does_not_look_approved_when_the_setup_is_broken() {
    let text = r#"{"mcpServers": {"s": {"command": "npx", "args": ["a@1.0.0"]}}}"#;
    for (config, cause) in [
        ("approved = 'set'\nexclud = []", "mcpermit.toml:2:1"),
        ("approved = 'absent'", "absent"),
        ("approved = 'set'", "broken.json"),
    ] {
        let machine = Machine::new();
        machine.write("mcpermit.toml", config);
        machine.write("set/broken.json", "{");
        let said = converse(&machine, &[open(&machine, ".mcp.json", text)]);
        let message = said[0]["params"]["diagnostics"][0]["message"].to_string();
        assert!(
            message.contains("incomplete") && message.contains(cause),
            "{message}"
        );
    }
}

#[test]
fn the_configuration_is_checked_too() {
    let machine = Machine::new();
    let said = converse(&machine, &[open(&machine, "mcpermit.toml", "exclud = []")]);
    assert_eq!(codes(&said[0]), ["schema"]);
}

#[test]
fn a_hover_explains_each_rule_under_the_cursor() {
    let machine = Machine::new();
    let text = r#"{"mcpServers": {"s": {"command": "npx -y a"}}}"#;
    let position = json!({ "position": { "line": 0, "character": text.find("npx") } });
    let hover = ("hover", about(&machine, ".mcp.json", position));
    let said = converse(&machine, &[open(&machine, ".mcp.json", text), hover]);
    let shown = said[1]["result"]["contents"]["value"].to_string();
    assert!(shown.contains("**invalid-transport**") && shown.contains("**unpinned-package**"));
}

#[test]
#[cfg(unix)]
fn a_waiver_names_a_file_as_the_report_does_whatever_links_lead_to_it() {
    let machine = Machine::new();
    let text = r#"{"mcpServers": {"s": {"command": "npx", "args": ["a"]}}}"#;
    machine.write("common/mcp.json", text);
    machine.write(
        "project/mcpermit.toml",
        "[[waive]]\nrule = 'unpinned-package'\npath = '**/.cursor/mcp.json'\nreason = 'Soon.'\n",
    );
    machine.write("project/part/.cursor/mcp.json", text);
    for (target, link) in [("common", "project/.cursor"), ("project/part", "shortcut")] {
        std::os::unix::fs::symlink(machine.path(target), machine.path(link)).unwrap();
    }
    let run = machine.run("check --strict project").passes();
    assert!(run.stdout.contains("2 waived"), "{}", run.stdout);
    for path in ["project/.cursor/mcp.json", "shortcut/.cursor/mcp.json"] {
        let said = converse(&machine, &[open(&machine, path, text)]);
        assert!(codes(&said[0]).is_empty(), "{path}");
    }
}
