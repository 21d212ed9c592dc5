//! Any file is checked without a panic, and a token put in the place of `~` is never printed.
#![no_main]

use mcpermit::internals::hidden_characters;
use mcpermit::{Check, Colour, ConfigSource, Format};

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
    let check = Check {
        config: ConfigSource::None,
        ..Check::default()
    };
    for path in PATHS {
        let report = check.lint_text(path.as_ref(), &text);
        let output = format!("{}{report:?}", report.render(Format::Text, Colour::Off));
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
