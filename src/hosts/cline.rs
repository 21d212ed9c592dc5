//! Cline, which takes an address without a type for the deprecated SSE transport.

use super::fields::{SECONDS, Shape};
use super::{Host, USUAL, USUAL_CONVENTIONS};
use crate::entry::{Conventions, Evidence, Transport};
use crate::reference::Style;

pub static HOST: Host = Host {
    id: "cline",
    conventions: Conventions {
        title: "Cline",
        references: &[Style::Env],
        reference_evidence: Evidence::Unconfirmed,
        approval_keys: "autoApprove alwaysAllow",
        ..USUAL_CONVENTIONS
    },
    files: &["cline_mcp_settings.json"],
    user_files: &[
        "Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
    ],
    types: &[
        ("stdio", Transport::Stdio),
        ("streamableHttp", Transport::Http),
        ("sse", Transport::Sse),
    ],
    fields: &[
        ("timeout", SECONDS),
        ("disabled", Shape::Switch),
        ("autoApprove", Shape::Words),
    ],
    server_quirks: |member, entry, _| {
        if entry.url.is_some() && member.node.get("type").is_none() {
            entry.transport = Transport::Sse;
        }
    },
    ..USUAL
};
