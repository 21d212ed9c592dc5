//! One entry of `Read` or `Write`, as far as its text shows. The folders of a machine are judged when a profile is selected.

use std::path::Path;

use crate::reading::launch::{DATA, HOME, PLACEHOLDERS, REPOSITORY, WORKSPACE, is_absolute};
use crate::reading::model::expand_home;
use crate::text::has_reference;

/// Places that are, or hold, a home folder or the usual settings root.
#[rustfmt::skip]
const TOO_WIDE: &[&str] = &[
    "", HOME, "/home", "/root", "/Users", "{home}/.config", "{home}/Library", "{home}/Library/Application Support",
    "{home}/AppData", "{home}/AppData/Local",
];

/// Files and folders from which other programs take commands or code.
#[rustfmt::skip]
const RUN_BY_OTHERS: &[&str] = &[
    ".git", ".github", ".husky", ".vscode", ".cursor", ".claude", ".claude.json", ".codex", ".gemini", ".mcp.json", ".envrc",
    ".bashrc", ".zshrc", ".profile", ".gitconfig", ".npmrc", ".ssh", ".venv", "autostart", "systemd", "bin", "node_modules",
    "package.json", "Makefile",
];

#[derive(Debug, thiserror::Error)]
pub enum PlaceError {
    #[error(
        "it is not an absolute path, nor one below {{home}}, {{workspace}}, {{repository}} or {{data}}"
    )]
    NotAbsolute,
    #[error(
        "it has a wildcard, a variable, `..` or a second placeholder, and only a plain folder or file can be granted"
    )]
    NotPlain,
    #[error("it covers the home folder or mcpermit's settings")]
    TooWide,
}

pub fn check_place(written: &str) -> Result<(), PlaceError> {
    let below = PLACEHOLDERS
        .iter()
        .find_map(|folder| written.strip_prefix(folder));
    let rest = below.unwrap_or(written);
    let names = written
        .split(['/', '\\'])
        .filter(|name| !matches!(*name, "" | "."));
    let opening = if written.starts_with('/') { "/" } else { "" };
    let tidied = format!("{opening}{}", names.collect::<Vec<_>>().join("/"));

    if !is_absolute(written) || below.is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/'))
    {
        Err(PlaceError::NotAbsolute)
    } else if rest.contains(['*', '?', '{'])
        || has_reference(rest)
        || rest.split(['/', '\\']).any(|name| name == "..")
    {
        Err(PlaceError::NotPlain)
    } else if TOO_WIDE.contains(&tidied.trim_end_matches('/')) {
        Err(PlaceError::TooWide)
    } else {
        Ok(())
    }
}

/// Whether a server that may write there could leave something that runs outside the sandbox later.
pub fn holds_what_others_run(written: &str) -> bool {
    let written = written.trim_end_matches('/');
    let holds_one = |folder: String| {
        Path::new(&folder).is_absolute()
            && RUN_BY_OTHERS
                .iter()
                .any(|name| Path::new(&folder).join(name).exists())
    };
    !written.starts_with(DATA)
        && ([WORKSPACE, REPOSITORY].contains(&written)
            || written.split('/').any(|name| RUN_BY_OTHERS.contains(&name))
            || expand_home(written).is_some_and(holds_one))
}
