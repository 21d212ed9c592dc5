//! Cursor.

use super::fields::Shape;
use super::{Host, USUAL, USUAL_CONVENTIONS};
use crate::entry::Conventions;
use crate::reference::Style;

pub static HOST: Host = Host {
    id: "cursor",
    conventions: Conventions {
        title: "Cursor",
        references: &[Style::Env, Style::Editor],
        ..USUAL_CONVENTIONS
    },
    files: &[".cursor/mcp.json"],
    user_files: &["~/.cursor/mcp.json"],
    fields: &[("envFile", Shape::Text)],
    ..USUAL
};
