//! Kiro.

use super::fields::Shape;
use super::{Host, USUAL, USUAL_CONVENTIONS};
use crate::entry::Conventions;
use crate::reference::Style;

pub static HOST: Host = Host {
    id: "kiro",
    conventions: Conventions {
        title: "Kiro",
        references: &[Style::Braced],
        approval_keys: "autoApprove",
        ..USUAL_CONVENTIONS
    },
    files: &[".kiro/settings/mcp.json"],
    user_files: &["~/.kiro/settings/mcp.json"],
    maps: &[&["mcpServers"], &["powers", "mcpServers"]],
    fields: &[
        ("disabled", Shape::Switch),
        ("autoApprove", Shape::Words),
        ("disabledTools", Shape::Words),
    ],
    ..USUAL
};
