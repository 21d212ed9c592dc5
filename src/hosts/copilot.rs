//! Copilot CLI, the Copilot cloud agent, and custom agent profiles.

use std::collections::HashMap;

use super::fields::Shape;
use super::{
    Host, NeedsType, Purpose, Reading, STRICT_JSON, USUAL, USUAL_CONVENTIONS, looks_like_server,
};
use crate::document::{Member, Node, Span, Syntax, Text};
use crate::entry::{self, Allowlist, Conventions, Entry, Evidence, Transport};
use crate::finding::Finding;
use crate::reference::Style;
use crate::rules::host_format::RULE;

const CONVENTIONS: Conventions = Conventions {
    title: "Copilot CLI",
    references: &[Style::Braced, Style::Bare],
    allowlist_key: Some("tools"),
    ..USUAL_CONVENTIONS
};

const COPILOT: Host = Host {
    id: "copilot-cli",
    conventions: CONVENTIONS,
    types: &[
        ("local", Transport::Stdio),
        ("http", Transport::Http),
        ("stdio", Transport::Stdio),
        ("sse", Transport::Sse),
    ],
    needs_type: NeedsType::WithUrl,
    fields: &[
        ("timeout", Shape::Milliseconds),
        ("oidc", Shape::Switch),
        ("tools", Shape::Words),
    ],
    ..STRICT_JSON
};

pub static CLI: Host = Host {
    files: &[".github/mcp.json", "mcp-config.json"],
    user_files: &["~/.copilot/mcp-config.json"],
    variant: bare_map,
    ..COPILOT
};

/// Plugins of Claude Code use this form too, and have no list of tools.
static BARE_MAP: Host = Host {
    conventions: Conventions {
        allowlist_key: None,
        reference_evidence: Evidence::Unconfirmed,
        ..CONVENTIONS
    },
    maps: &[&[]],
    ..COPILOT
};

pub static CLOUD: Host = Host {
    id: "copilot-cloud",
    conventions: Conventions {
        title: "the Copilot cloud agent",
        needs_copilot_prefix: true,
        ..CONVENTIONS
    },
    needs_type: NeedsType::Always,
    server_quirks: require_fields,
    ..COPILOT
};

pub static AGENT: Host = Host {
    id: "copilot-agent",
    conventions: Conventions {
        title: "a Copilot agent",
        references: &[Style::Braced, Style::Bare, Style::Actions],
        needs_copilot_prefix: true,
        ..CONVENTIONS
    },
    files: &[".github/agents/*.md", "*.agent.md"],
    syntax: Syntax::FrontMatter,
    purpose: Purpose::GeneralSettings,
    maps: &[&["mcp-servers"]],
    types: COPILOT.types,
    needs_type: NeedsType::Always,
    server_quirks: require_fields,
    file_quirks: apply_agent_tools,
    ..USUAL
};

pub fn bare_map(root: &Node) -> Option<&'static Host> {
    (root.get("mcpServers").is_none() && root.children().any(looks_like_server))
        .then_some(&BARE_MAP)
}

fn require_fields(member: &Member, entry: &mut Entry<'_>, findings: &mut Vec<Finding>) {
    let required = ["tools"]
        .into_iter()
        .chain(entry.command.as_ref().map(|_| "args"));
    for key in required.filter(|key| member.node.get(key).is_none()) {
        findings.push(RULE.error(
            member.key.span,
            format!("Copilot skips this server, because it has no `{key}`"),
            format!("add a `{key}` list"),
        ));
    }
}

/// The agent's own `tools` filter a server's again, and may narrow its wildcard to exact names.
fn apply_agent_tools(root: &Node, reading: &mut Reading<'_>) {
    let description = root.str_at("description").unwrap_or_default();
    if description.is_empty() && !reading.entries.is_empty() && !reading.is_guess {
        reading.findings.push(RULE.error(
            Span::at(root.span.start),
            "an agent profile needs a `description`",
            "add one",
        ));
    }
    let Some(filter) = entry::allowlist(root, "tools") else {
        return;
    };
    let mut by_server: HashMap<&str, Vec<Text>> = HashMap::new();
    for (item, name) in filter
        .tools
        .iter()
        .flat_map(|item| item.split(',').map(move |name| (item, name.trim())))
    {
        let (server, tool) = name.rsplit_once('/').unwrap_or((name, "*"));
        by_server.entry(server).or_default().push(item.with(tool));
    }
    if by_server.contains_key("*") {
        return;
    }
    for entry in &mut reading.entries {
        let tools = by_server.remove(&*entry.name).unwrap_or_default();
        if !tools.iter().any(|tool| tool.contains('*')) {
            entry.allowlist = Some(Allowlist { tools });
        }
    }
}
