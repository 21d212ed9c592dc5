//! Gemini CLI, which allows comments but no trailing commas.

use crate::hosts::host::{Host, Purpose, Shape, Writer};
use crate::model::Conventions;
use crate::text::Style;

pub static FILES: &[&Host] = &[&HOST];

static HOST: Host = Host {
    id: "gemini",
    conventions: Conventions {
        title: "Gemini CLI",
        references: &[Style::Braced, Style::Bare],
        allowlist_key: Some("includeTools"),
        approval_keys: &["trust"],
        ..Host::USUAL_CONVENTIONS
    },
    files: &[
        ".gemini/settings.json",
        "gemini-cli/settings.json",
        "GeminiCli/settings.json",
    ],
    user_files: &["~/.gemini/settings.json"],
    allows_trailing_commas: false,
    allows_empty: true,
    writer: Some(Writer::USUAL),

    purpose: Purpose::GeneralSettings,
    types: Host::USUAL_TYPES,
    url_keys: &["httpUrl", "url"],
    fields: &[
        ("timeout", Shape::Milliseconds),
        ("trust", Shape::Switch),
        ("excludeTools", Shape::TextList),
    ],
    ..Host::USUAL
};
