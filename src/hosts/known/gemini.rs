//! Gemini CLI, which allows comments but no trailing commas.

use crate::document::Syntax;
use crate::hosts::host::{Host, Purpose, Shape};
use crate::hosts::writer::Writer;
use crate::model::{Conventions, Tilde};
use crate::text::Style;

pub static FILES: &[&Host] = &[&HOST, &EXTENSION, &AGENT];

pub const GEMINI: Host = Host {
    id: "gemini",
    conventions: Conventions {
        title: "Gemini CLI",
        references: &[Style::Braced, Style::Bare],
        allowlist_key: Some("includeTools"),
        approval_keys: &["trust"],
        tilde: Tilde::Literal,
        ..Host::USUAL_CONVENTIONS
    },
    home_variables: &[("GEMINI_CLI_HOME", "~/")],
    allows_trailing_commas: false,
    allows_empty: true,
    purpose: Purpose::GeneralSettings,
    types: Host::USUAL_TYPES,
    url_keys: &["httpUrl", "url"],
    fields: &[
        ("timeout", Shape::Milliseconds),
        ("trust", Shape::Switch),
        ("includeTools", Shape::TextList),
        ("excludeTools", Shape::TextList),
    ],
    ..Host::USUAL
};

static HOST: Host = Host {
    files: &[
        ".gemini/settings.json",
        "gemini-cli/settings.json",
        "GeminiCli/settings.json",
    ],
    user_files: &["~/.gemini/settings.json"],
    writer: Some(Writer::USUAL),
    ..GEMINI
};

/// An extension's author offers the tools. Limiting them is up to its user, so no allowlist is asked for here.
static EXTENSION: Host = Host {
    conventions: Conventions {
        references: &[Style::Braced, Style::Bare, Style::Editor],
        allowlist_key: None,
        ..GEMINI.conventions
    },
    files: &["gemini-extension.json"],
    user_files: &["~/.gemini/extensions/*/gemini-extension.json"],
    ..GEMINI
};

static AGENT: Host = Host {
    conventions: Conventions {
        allowlist_key: None,
        ..GEMINI.conventions
    },
    files: &[".gemini/agents/*.md"],
    signs: &["\nmcp_servers:", "\nmcpServers:"],
    user_files: &["~/.gemini/agents/*.md"],
    syntax: Syntax::FrontMatter,
    maps: &[&["mcp_servers"]],
    url_keys: &["http_url", "url"],
    fields: &[
        ("timeout", Shape::Milliseconds),
        ("include_tools", Shape::TextList),
        ("exclude_tools", Shape::TextList),
    ],
    ..GEMINI
};
