//! Roo Code.

use super::fields::Shape;
use super::{Host, NeedsType, STRICT_JSON, USUAL_CONVENTIONS};
use crate::entry::{Conventions, Evidence, Transport};
use crate::reference::Style;

pub static HOST: Host = Host {
    id: "roo",
    conventions: Conventions {
        title: "Roo Code",
        references: &[Style::Env, Style::Editor],
        reference_evidence: Evidence::Unconfirmed,
        approval_keys: "alwaysAllow autoApprove",
        ..USUAL_CONVENTIONS
    },
    files: &[
        ".roo/mcp.json",
        "rooveterinaryinc.roo-cline/settings/mcp_settings.json",
    ],
    user_files: &["Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json"],
    types: &[
        ("stdio", Transport::Stdio),
        ("streamable-http", Transport::Http),
        ("sse", Transport::Sse),
    ],
    needs_type: NeedsType::WithUrl,
    fields: &[
        ("timeout", Shape::Seconds { most: 3600.0 }),
        ("disabled", Shape::Switch),
        ("alwaysAllow", Shape::Words),
        ("disabledTools", Shape::Words),
    ],
    ..STRICT_JSON
};
