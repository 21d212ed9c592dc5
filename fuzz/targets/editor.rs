//! Any text, in any kind of file, gets findings and fixes whose places are inside it.
#![no_main]

use mcpermit::internals::Editor;
use serde_json::{Value, json};

const FILES: [&str; 7] = [
    ".mcp.json",
    "a.json",
    ".vscode/mcp.json",
    ".codex/config.toml",
    ".github/agents/a.agent.md",
    ".continue/config.yaml",
    "mcpermit.toml",
];

fn assert_inside(value: &Value, widths: &[usize]) {
    if let (Some(line), Some(character)) = (value["line"].as_u64(), value["character"].as_u64()) {
        assert!(character as usize <= widths[line as usize]);
    }
    let members = value
        .as_object()
        .into_iter()
        .flat_map(|object| object.values());
    members
        .chain(value.as_array().into_iter().flatten())
        .for_each(|inner| assert_inside(inner, widths));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let widths: Vec<usize> = text
        .replace("\r\n", "\n")
        .split(['\n', '\r'])
        .map(|line| line.encode_utf16().count())
        .collect();
    let uri = format!("file:///absent/{}", FILES[text.len() % FILES.len()]);
    let everywhere = json!({ "start": { "line": 0, "character": 0 }, "end": { "line": widths.len(), "character": 0 } });
    let params = json!({
        "textDocument": { "uri": uri, "text": text },
        "position": { "line": 0, "character": 1 },
        "range": everywhere,
        "context": { "only": ["quickfix", "source"] },
    });
    let mut editor = Editor::default();
    for mut message in [
        json!({ "id": 0, "method": "initialize" }),
        json!({ "method": "textDocument/didOpen" }),
        json!({ "id": 1, "method": "textDocument/hover" }),
        json!({ "id": 2, "method": "textDocument/codeAction" }),
    ] {
        message["params"] = params.clone();
        let response = editor.on_message(serde_json::from_value(message).unwrap());
        assert_inside(&json!([response, editor.news()]), &widths);
    }
});
