//! Claude Code: project, user and plugin files, and the settings that approve them.

use super::copilot;
use crate::document::Node;
use crate::hosts::host::{Host, HostReading, NeedsType, Observer, Purpose, Shape, Writer};
use crate::hosts::observation::Seen;
use crate::model::{Conventions, Entry, Transport};
use crate::text::Style;

pub static FILES: &[&Host] = &[&HOST, &USER, &PLUGIN, &SETTINGS];

const CLAUDE_CODE: Host = Host {
    id: "claude-code",
    conventions: Conventions {
        title: "Claude Code",
        references: &[Style::Braced],
        ..Host::USUAL_CONVENTIONS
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
    holds_policy: true,
    server_quirks: observe_reserved_name,
    writer: Some(Writer::USUAL),

    ..Host::STRICT_JSON
};

static HOST: Host = Host {
    files: &[".mcp.json", "managed-mcp.json"],
    purpose: Purpose::Servers,
    variant: copilot::bare_map,
    ..CLAUDE_CODE
};

static USER: Host = Host {
    files: &[".claude.json"],
    user_files: &["~/.claude.json"],
    purpose: Purpose::OwnState,
    maps: &[&["mcpServers"], &["projects", "*", "mcpServers"]],
    ..CLAUDE_CODE
};

static PLUGIN: Host = Host {
    files: &[".claude-plugin/plugin.json"],
    purpose: Purpose::Manifest,
    ..CLAUDE_CODE
};

static SETTINGS: Host = Host {
    files: &[".claude/settings.json", ".claude/settings.local.json"],
    user_files: &["~/.claude/settings.json"],
    maps: &[],
    allows_empty: true,
    file_quirks: observe_approvals,
    ..CLAUDE_CODE
};

const RESERVED_NAMES: &[&str] = &[
    "workspace",
    "claude-in-chrome",
    "computer-use",
    "Claude Preview",
    "Claude Browser",
];

fn observe_reserved_name(entry: &mut Entry<'_>, observer: &mut Observer) {
    if RESERVED_NAMES.contains(&&*entry.name) {
        observer.saw(entry.name.span, Seen::ReservedName);
    }
}

fn observe_approvals(root: &Node, reading: &mut HostReading<'_>) {
    if let Some(setting) = root.member("enableAllProjectMcpServers")
        && root.is_true_at(&setting.key)
    {
        reading
            .observer
            .saw(setting.key.span, Seen::ApprovesEveryServer);
    }
    let Some(permissions) = root.get("permissions") else {
        return;
    };
    for rule in permissions.texts_at("allow") {
        // A rule is `mcp__SERVER__TOOL`. Without the tool, or with a `*`, it covers them all.
        if rule
            .strip_prefix("mcp__")
            .is_some_and(|rest| rest.ends_with('*') || !rest.contains("__"))
        {
            reading.observer.saw(rule.span, Seen::ApprovesEveryTool);
        }
    }
}
