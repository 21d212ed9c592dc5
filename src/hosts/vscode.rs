//! VS Code, which keeps servers in four kinds of file.

use std::collections::HashSet;

use super::fields::Shape;
use super::{Host, Purpose, Reading, USUAL, USUAL_CONVENTIONS, USUAL_TYPES, locate};
use crate::document::Node;
use crate::entry::Conventions;
use crate::finding::attribute;
use crate::reference::{Style, references};
use crate::rules::{host_variable, inline_secret};
use crate::secrets::quote;

const VS_CODE: Host = Host {
    id: "vscode",
    conventions: Conventions {
        title: "VS Code",
        references: &[Style::Env, Style::Input, Style::Editor],
        approval_keys: "sandboxEnabled",
        ..USUAL_CONVENTIONS
    },
    purpose: Purpose::GeneralSettings,
    types: USUAL_TYPES,
    fields: &[
        ("env", Shape::LooseMap),
        ("envFile", Shape::Text),
        ("sandboxEnabled", Shape::Switch),
        ("dev", Shape::Any),
    ],
    file_quirks: check_inputs,
    ..USUAL
};

pub static HOST: Host = Host {
    files: &[".vscode/mcp.json", "User/mcp.json"],
    user_files: &["Code/User/mcp.json", "Code - Insiders/User/mcp.json"],
    purpose: Purpose::Servers,
    maps: &[&["servers"]],
    ..VS_CODE
};

pub static WORKSPACE: Host = Host {
    files: &["*.code-workspace"],
    maps: &[
        &["settings", "mcp", "servers"],
        &["settings", "mcp.servers"],
    ],
    ..VS_CODE
};

pub static SETTINGS: Host = Host {
    files: &[".vscode/settings.json", "User/settings.json"],
    user_files: &["Code/User/settings.json"],
    maps: &[&["mcp", "servers"], &["mcp.servers"]],
    ..VS_CODE
};

pub static DEV_CONTAINER: Host = Host {
    files: &["devcontainer.json", ".devcontainer.json"],
    maps: &[
        &["customizations", "vscode", "mcp", "servers"],
        &["customizations", "vscode", "settings", "mcp", "servers"],
        &["customizations", "vscode", "settings", "mcp.servers"],
    ],
    ..VS_CODE
};

fn check_inputs(root: &Node, reading: &mut Reading<'_>) {
    let beside_servers = |path: &&[&'static str]| [&path[..path.len() - 1], &["inputs"]].concat();
    let paths: Vec<Vec<&str>> = reading.host.maps.iter().map(beside_servers).collect();
    let lists = locate::at_paths(root, &paths.iter().map(Vec::as_slice).collect::<Vec<_>>());
    let declared: HashSet<&str> = lists
        .iter()
        .flat_map(|list| list.items())
        .filter_map(|input| input.str_at("id"))
        .collect();
    reading
        .findings
        .extend(lists.into_iter().flat_map(inline_secret::in_part));
    for entry in &reading.entries {
        let mut findings = Vec::new();
        for value in entry.launch_values() {
            for input in references(value)
                .filter(|input| input.style == Style::Input && !declared.contains(input.name))
            {
                let message = format!("the input {} is not declared", quote(input.name));
                findings.push(host_variable::RULE.error(
                    value.span,
                    message,
                    "add an item with that `id` to `inputs`",
                ));
            }
        }
        attribute(&mut findings, &entry.name);
        reading.findings.append(&mut findings);
    }
}
