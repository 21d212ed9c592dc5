//! Gemini CLI, which allows comments but no trailing commas.

use super::fields::Shape;
use super::{Host, Purpose, USUAL, USUAL_CONVENTIONS, USUAL_TYPES};
use crate::entry::Conventions;
use crate::finding::Severity;
use crate::reference::Style;

pub static HOST: Host = Host {
    id: "gemini",
    conventions: Conventions {
        title: "Gemini CLI",
        references: &[Style::Braced, Style::Bare],
        allowlist_key: Some("includeTools"),
        approval_keys: "trust",
        ..USUAL_CONVENTIONS
    },
    files: &[
        ".gemini/settings.json",
        "gemini-cli/settings.json",
        "GeminiCli/settings.json",
    ],
    user_files: &["~/.gemini/settings.json"],
    trailing_commas: Some(Severity::Error),
    purpose: Purpose::GeneralSettings,
    types: USUAL_TYPES,
    url_keys: &["httpUrl", "url"],
    fields: &[
        ("timeout", Shape::Milliseconds),
        ("trust", Shape::Switch),
        ("excludeTools", Shape::Words),
    ],
    ..USUAL
};
