//! VS Code, which keeps servers in four kinds of file.

use std::collections::HashSet;

use crate::reading::document::Node;
use crate::reading::hosts::host::{ByContent, Host, HostReading, Purpose, Shape};
use crate::reading::hosts::locate::at_paths;
use crate::reading::hosts::observation::Seen;
use crate::reading::hosts::writer::Writer;
use crate::reading::model::{Conventions, Dialect, Tilde};
use crate::text::{Style, references};

pub static FILES: &[&Host] = &[&HOST, &WORKSPACE, &SETTINGS, &DEV_CONTAINER];

const VS_CODE: Host = Host {
    id: "vscode",
    conventions: Conventions {
        honours_cwd: true,
        approval_keys: &["sandboxEnabled"],
        tilde: Tilde::Expanded,
        obeys: Some(Dialect::Copilot),
        ..Conventions::documented("VS Code", &[Style::Env, Style::Input, Style::Editor])
    },
    purpose: Purpose::GeneralSettings,
    types: Host::USUAL_TYPES,
    fields: &[
        ("env", Shape::LooseMap),
        ("envFile", Shape::Text),
        ("sandboxEnabled", Shape::Switch),
        ("dev", Shape::Any),
    ],
    by_content: ByContent::ServerMap,
    allows_empty: true,
    file_quirks: |root, reading| {
        observe_global_approval(root, reading);
        read_inputs(root, reading);
        for entry in &mut reading.entries {
            entry.shared_sandbox = root.get("sandbox");
        }
    },
    writer: Some(Writer::USUAL),

    ..Host::USUAL
};

pub static HOST: Host = Host {
    files: &[".vscode/mcp.json", "User/mcp.json"],
    user_files: &["{vscode}/mcp.json"],
    purpose: Purpose::Servers,
    maps: &[&["servers"]],
    ..VS_CODE
};

static WORKSPACE: Host = Host {
    files: &["*.code-workspace"],
    maps: &[
        &["settings", "mcp", "servers"],
        &["settings", "mcp.servers"],
    ],
    ..VS_CODE
};

static SETTINGS: Host = Host {
    files: &[".vscode/settings.json", "User/settings.json"],
    user_files: &["{vscode}/settings.json"],
    maps: &[&["mcp", "servers"], &["mcp.servers"]],
    ..VS_CODE
};

static DEV_CONTAINER: Host = Host {
    files: &["devcontainer.json", ".devcontainer.json"],
    maps: &[
        &["customizations", "vscode", "mcp", "servers"],
        &["customizations", "vscode", "settings", "mcp", "servers"],
        &["customizations", "vscode", "settings", "mcp.servers"],
    ],
    ..VS_CODE
};

fn observe_global_approval(root: &Node, reading: &mut HostReading<'_>) {
    let in_dev_container = ["customizations", "vscode", "settings"];
    for settings in at_paths(root, &[&[], &["settings"], &in_dev_container]) {
        // The second is the older name, and the third is that of Amp's extension.
        for key in [
            "chat.tools.global.autoApprove",
            "chat.tools.autoApprove",
            "amp.dangerouslyAllowAll",
        ] {
            reading
                .observer
                .saw_if_on(settings, key, Seen::ApprovesEverything);
        }
    }
}

/// `${input:id}` works only if an `inputs` list beside the server map declares that `id`.
fn read_inputs<'a>(root: &'a Node, reading: &mut HostReading<'a>) {
    let mut declared = HashSet::new();
    for map_path in reading.host.maps {
        let beside_map = [&map_path[..map_path.len() - 1], &["inputs"]].concat();
        for inputs in at_paths(root, &[&beside_map]) {
            declared.extend(inputs.items().iter().filter_map(|input| input.str_at("id")));
            reading.other_parts.push(inputs);
        }
    }
    for entry in &reading.entries {
        for value in entry.launch_values() {
            for input in references(value)
                .filter(|input| input.style == Style::Input && !declared.contains(input.name))
            {
                reading.observer.server = Some(entry.name.value.clone());
                reading
                    .observer
                    .saw(value.span, Seen::UndeclaredInput(input.name.to_owned()));
            }
        }
    }
}
