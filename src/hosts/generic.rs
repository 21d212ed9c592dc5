//! An `mcpServers` file whose host cannot be told. Whatever some host accepts is accepted.

use super::fields::{Shape, URL_KEYS};
use super::{Host, USUAL, USUAL_CONVENTIONS, copilot, vscode};
use crate::document::Node;
use crate::entry::{Conventions, Evidence};
use crate::reference::Style;

pub static HOST: Host = Host {
    id: "generic",
    conventions: Conventions {
        title: "a host",
        references: &[
            Style::Braced,
            Style::Bare,
            Style::Env,
            Style::Input,
            Style::Editor,
            Style::File,
        ],
        reference_evidence: Evidence::Unconfirmed,
        approval_keys: "trust alwaysAllow autoApprove",
        ..USUAL_CONVENTIONS
    },
    files: &[
        "mcp.json",
        "mcp_config.json",
        "mcp_settings.json",
        "gemini-extension.json",
    ],
    format_evidence: Evidence::Unconfirmed,
    url_keys: &URL_KEYS,
    fields: &[("tools", Shape::Any), ("includeTools", Shape::Any)],
    variant,
    ..USUAL
};

pub fn variant(root: &Node) -> Option<&'static Host> {
    let Some(servers) = root.get("mcpServers") else {
        return root
            .get("servers")
            .map(|_| &vscode::HOST)
            .or_else(|| copilot::bare_map(root));
    };
    let mut names_cloud_secret = false;
    servers.walk(&mut |node| {
        names_cloud_secret |= node
            .as_str()
            .is_some_and(|text| text.contains("COPILOT_MCP_"))
    });
    names_cloud_secret.then_some(&copilot::CLOUD)
}
