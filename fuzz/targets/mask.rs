//! Any file is checked without a panic, and a token put in the place of `~` is never printed.
#![no_main]

use mcpermit::Dialect;
use mcpermit::internals::{Colour, Examiner, diagnostics, hidden_characters};

const PATHS: [&str; 9] = [
    "d.json",
    ".mcp.json",
    ".vscode/mcp.json",
    ".codex/config.toml",
    "a.agent.md",
    "mcp-servers.json",
    "managed-settings.json",
    "server.json",
    "mcpermit.toml",
];

libfuzzer_sys::fuzz_target!(|text: &str| {
    let body = "q7Zk2Lp9Vx4T".repeat(3);
    let text = text.replace('~', &format!(" ghp_{body}"));
    let examiner = Examiner::new(None, Dialect::Copilot);
    for path in PATHS {
        let file = examiner.examine(path.as_ref(), Ok(text.clone().into_bytes()), None);
        let output = format!(
            "{}{:?}{:?}",
            diagnostics(&file.diagnostics, Colour::Off),
            file.summary,
            file.diagnostics
        );
        assert!(
            !output.to_lowercase().contains(&body[..12].to_lowercase()),
            "{output}"
        );
        assert!(
            hidden_characters(&output)
                .all(|(_, character)| character == '\n' || !character.is_control()),
            "{output}"
        );
    }
});
