//! Codex, which reads TOML and expands nothing.

use super::fields::{SECONDS, Shape};
use super::{Host, Purpose, USUAL, USUAL_CONVENTIONS};
use crate::document::{Member, Syntax};
use crate::entry::{Conventions, Entry};
use crate::finding::Finding;
use crate::names::{is_id_character, suggested_id};
use crate::rules::host_format::RULE;
use crate::secrets::redact;
use crate::text::listed;

pub static HOST: Host = Host {
    id: "codex",
    conventions: Conventions {
        title: "Codex",
        allowlist_key: Some("enabled_tools"),
        approval_keys: "default_tools_approval_mode approval_mode",
        ..USUAL_CONVENTIONS
    },
    files: &[".codex/config.toml"],
    user_files: &["~/.codex/config.toml"],
    syntax: Syntax::Toml,
    purpose: Purpose::GeneralSettings,
    maps: &[&["mcp_servers"]],
    headers_key: "http_headers",
    fields: &[
        ("enabled", Shape::Switch),
        ("required", Shape::Switch),
        ("env_vars", Shape::Any),
        ("env_http_headers", Shape::TextMap),
        ("bearer_token_env_var", Shape::Text),
        ("disabled_tools", Shape::Words),
        ("startup_timeout_sec", SECONDS),
        ("startup_timeout_ms", Shape::Milliseconds),
        ("tool_timeout_sec", SECONDS),
    ],
    server_quirks: check_load_errors,
    ..USUAL
};

fn check_load_errors(
    Member { key: name, node }: &Member,
    entry: &mut Entry<'_>,
    findings: &mut Vec<Finding>,
) {
    let (kind, foreign) = match entry.command {
        Some(_) => (
            "a local",
            "bearer_token_env_var http_headers env_http_headers http_headers_helper oauth oauth_resource",
        ),
        None => ("a remote", "args env env_vars cwd"),
    };
    for Member { key, node } in node.members() {
        if key.value == "bearer_token" {
            findings.push(RULE.error(
                key.span,
                "Codex refuses `bearer_token`",
                "name a variable in `bearer_token_env_var`",
            ));
        } else if listed(foreign, key) && (entry.command.is_some() || entry.url.is_some()) {
            findings.push(RULE.error(
                key.span,
                format!("Codex refuses `{}` on {kind} server", key.value),
                "remove it",
            ));
        } else if key.value == "tools" && !node.is_object() {
            findings.push(RULE.error(
                key.span,
                "Codex needs `tools` to be a table",
                "list the allowed tools in `enabled_tools`",
            ));
        }
    }
    if !name.chars().all(is_id_character) {
        let help = format!(
            "use letters, digits, _ and -, such as `{}`",
            suggested_id(&redact(name))
        );
        findings.push(RULE.warning(name.span, "some versions of Codex refuse this name", help));
    }
}
