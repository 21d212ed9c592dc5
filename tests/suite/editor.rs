//! `lsp`, as an editor sees it.

use serde_json::{Value, json};

use crate::sandbox::{Sandbox, classic_token, token_body};

fn about(sandbox: &Sandbox, path: &str, mut params: Value) -> Value {
    params["textDocument"]["uri"] = json!(
        url::Url::from_file_path(sandbox.path(path))
            .unwrap()
            .as_str()
    );
    params
}

fn open(sandbox: &Sandbox, path: &str, text: &str) -> (&'static str, Value) {
    (
        "didOpen",
        about(
            sandbox,
            path,
            json!({ "textDocument": { "version": 1, "text": text } }),
        ),
    )
}

/// All that the server says to these messages about documents. Each is followed by a request, which it must wait for.
fn converse(sandbox: &Sandbox, messages: &[(&str, Value)]) -> Vec<Value> {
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
    let frame = |message: &Value| {
        format!(
            "Content-Length: {}\r\n\r\n{message}",
            message.to_string().len()
        )
    };
    let run = sandbox
        .run_with_input("lsp", &all.iter().map(frame).collect::<String>())
        .passes();
    let bodies = run
        .stdout
        .split("Content-Length: ")
        .filter_map(|frame| frame.split_once("\r\n\r\n"));
    let said = bodies.map(|(_, body)| serde_json::from_str::<Value>(body).unwrap());
    said.filter(|message| message["id"] != 0).collect()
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
    let sandbox = Sandbox::new();
    sandbox.write(".mcp.json", "{}");
    let text = "\u{feff}{\"mcpServers\": {\"s\": {\"env\": {\"A\": \"😀é😀\"}, \"command\": \"npx\", \"args\": [\"a\"]}}}";
    let column = text[..text.find("\"a\"").unwrap()].encode_utf16().count();
    let hover = |character| {
        (
            "hover",
            about(
                &sandbox,
                ".mcp.json",
                json!({ "position": { "line": 0, "character": character } }),
            ),
        )
    };
    let change = |text: String| {
        (
            "didChange",
            about(
                &sandbox,
                ".mcp.json",
                json!({ "contentChanges": [{ "text": text }] }),
            ),
        )
    };
    let said = converse(
        &sandbox,
        &[
            open(&sandbox, ".mcp.json", text),
            hover(column + 1),
            hover(3),
            change(
                text.replace("\"a\"", "\"a@1.0.0\"")
                    .replace("😀é😀", &classic_token()),
            ),
            ("didClose", about(&sandbox, ".mcp.json", json!({}))),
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
    let sandbox = Sandbox::new();
    let text = r#"{"mcpServers": {"s": {"command": "npx", "args": ["a"]}}}"#;
    sandbox.write("mcpermit.toml", "exclude = ['vendor']\n[[waive]]\nrule = 'unpinned-package'\npath = 'old/.mcp.json'\nreason = 'Soon.'\n");
    sandbox.write("old/.mcp.json", "");
    sandbox.write("vendor/.mcp.json", "");
    let said = converse(
        &sandbox,
        &[
            open(&sandbox, "package.json", "{ broken"),
            open(&sandbox, "notes.md", text),
            open(&sandbox, "vendor/.mcp.json", text),
            (
                "didOpen",
                json!({ "textDocument": { "uri": "untitled:1", "text": text } }),
            ),
            ("didOpen", json!(5)),
            open(&sandbox, "old/.mcp.json", text),
        ],
    );
    assert!(said.len() == 1 && codes(&said[0]).is_empty(), "{said:?}");
}

#[test]
fn a_quick_fix_changes_only_its_own_line() {
    let sandbox = Sandbox::new();
    let text = "{\"mcpServers\": {\r\n\"a\": {\"url\": \"https://a.test\"},\r\n\"b\": {\"url\": \"https://b.test\"}\r\n}}";
    let range =
        json!({ "start": { "line": 2, "character": 0 }, "end": { "line": 2, "character": 30 } });
    let actions = |only: Value| {
        (
            "codeAction",
            about(
                &sandbox,
                ".mcp.json",
                json!({ "range": range, "context": { "only": only } }),
            ),
        )
    };
    let said = converse(
        &sandbox,
        &[
            open(&sandbox, ".mcp.json", text),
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
