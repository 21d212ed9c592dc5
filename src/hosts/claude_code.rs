//! Claude Code: project, user and plugin files, and the settings that approve them.

use super::fields::Shape;
use super::{Host, NeedsType, Purpose, Reading, STRICT_JSON, USUAL_CONVENTIONS, copilot};
use crate::document::{Member, Node};
use crate::entry::{Conventions, Entry, Transport};
use crate::finding::Finding;
use crate::reference::Style;
use crate::rules::{auto_approve, host_format};

const CLAUDE_CODE: Host = Host {
    id: "claude-code",
    conventions: Conventions {
        title: "Claude Code",
        references: &[Style::Braced],
        ..USUAL_CONVENTIONS
    },
    purpose: Purpose::GeneralSettings,
    types: &[
        ("stdio", Transport::Stdio),
        ("http", Transport::Http),
        ("streamable-http", Transport::Http),
        ("sse", Transport::Sse),
        ("ws", Transport::Ws),
    ],
    needs_type: NeedsType::WithUrl,
    // Copilot CLI reads `tools` from the same file.
    fields: &[
        ("timeout", Shape::Milliseconds),
        ("alwaysLoad", Shape::Switch),
        ("headersHelper", Shape::Text),
        ("tools", Shape::Any),
    ],
    server_quirks: check_name,
    ..STRICT_JSON
};

pub static HOST: Host = Host {
    files: &[".mcp.json", "managed-mcp.json"],
    purpose: Purpose::Servers,
    variant: copilot::bare_map,
    ..CLAUDE_CODE
};

pub static USER: Host = Host {
    files: &[".claude.json"],
    user_files: &["~/.claude.json"],
    purpose: Purpose::OwnState,
    maps: &[&["mcpServers"], &["projects", "*", "mcpServers"]],
    ..CLAUDE_CODE
};

pub static PLUGIN: Host = Host {
    files: &[".claude-plugin/plugin.json"],
    purpose: Purpose::Manifest,
    ..CLAUDE_CODE
};

pub static SETTINGS: Host = Host {
    files: &[".claude/settings.json", ".claude/settings.local.json"],
    user_files: &["~/.claude/settings.json"],
    maps: &[],
    file_quirks: check_approvals,
    ..CLAUDE_CODE
};

fn check_name(member: &Member, _: &mut Entry<'_>, findings: &mut Vec<Finding>) {
    if [
        "workspace",
        "claude-in-chrome",
        "computer-use",
        "Claude Preview",
        "Claude Browser",
    ]
    .contains(&&*member.key)
    {
        findings.push(host_format::RULE.error(
            member.key.span,
            "Claude Code reserves this name, and skips the server",
            "rename it",
        ));
    }
}

fn check_approvals(root: &Node, reading: &mut Reading<'_>) {
    if let Some(setting) = root
        .member("enableAllProjectMcpServers")
        .filter(|_| root.is_true_at("enableAllProjectMcpServers"))
    {
        let message = "every server that is added to .mcp.json starts without asking";
        reading.findings.push(auto_approve::RULE.warning(
            setting.key.span,
            message,
            "name the approved ones in `enabledMcpjsonServers`",
        ));
    }
    let allowed = root
        .get("permissions")
        .map_or(&[][..], |permissions| permissions.items_at("allow"));
    let is_whole_server = |rule: &str| {
        rule.strip_prefix("mcp__")
            .is_some_and(|rest| rest.ends_with('*') || !rest.contains("__"))
    };
    for rule in allowed
        .iter()
        .filter(|rule| rule.as_str().is_some_and(is_whole_server))
    {
        let help = "name each harmless tool, as mcp__SERVER__TOOL";
        reading.findings.push(auto_approve::RULE.warning(
            rule.span,
            "this lets all of a server's tools run without asking",
            help,
        ));
    }
}
