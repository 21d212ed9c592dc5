//! The hosts, one to a file: where their files are, how they are read and written, and their quirks.

mod claude_code;
mod claude_desktop;
mod cline;
mod codex;
mod copilot;
mod cursor;
mod fields;
mod gemini;
mod generic;
mod kiro;
mod locate;
mod merge;
mod opencode;
mod read;
mod roo;
mod server_json;
mod vscode;
mod windsurf;
mod write;
mod zed;

use std::path::{Path, PathBuf};

use crate::document::{Member, Node, Syntax};
use crate::entry::{Conventions, Entry, Evidence, Transport};
use crate::finding::{Finding, Severity};
use fields::Shape;

use locate::looks_like_server;
pub use read::{Reading, read};
pub use server_json::{is_record as is_registry_record, secret_inputs};
pub use write::{Outgoing, Target};

/// Where two hosts claim a path, the first wins.
pub static ALL: &[&Host] = &[
    &vscode::HOST,
    &vscode::WORKSPACE,
    &vscode::SETTINGS,
    &vscode::DEV_CONTAINER,
    &claude_code::HOST,
    &claude_code::USER,
    &claude_code::PLUGIN,
    &claude_code::SETTINGS,
    &claude_desktop::HOST,
    &cursor::HOST,
    &copilot::CLI,
    &copilot::CLOUD,
    &copilot::AGENT,
    &codex::HOST,
    &gemini::HOST,
    &windsurf::HOST,
    &cline::HOST,
    &roo::HOST,
    &zed::HOST,
    &opencode::HOST,
    &kiro::HOST,
    &server_json::HOST,
    &generic::HOST,
];

/// One kind of file that a host reads.
pub struct Host {
    /// The name for `--as` and for reports.
    pub id: &'static str,
    pub conventions: Conventions,
    /// How the file's path ends. The last part may start with `*`.
    files: &'static [&'static str],
    /// The user's own files: below `~/`, or else below the platform's folder for application settings.
    user_files: &'static [&'static str],
    pub syntax: Syntax,
    /// How a comment or a trailing comma is reported, where the host refuses it.
    comments: Option<Severity>,
    trailing_commas: Option<Severity>,
    /// How well the fields and their types are known.
    format_evidence: Evidence,
    purpose: Purpose,
    /// The keys that lead to a server map, where `*` is any key. An empty path is a bare map.
    maps: &'static [&'static [&'static str]],
    /// The values of `type`. A host without any has no such key.
    types: &'static [(&'static str, Transport)],
    needs_type: NeedsType,
    /// The keys that hold an address, the strongest first.
    url_keys: &'static [&'static str],
    env_key: &'static str,
    headers_key: &'static str,
    /// The host's own fields, and those that it types differently from other hosts.
    fields: &'static [(&'static str, Shape)],
    /// Another reading of the file, where its content calls for one.
    variant: fn(&Node) -> Option<&'static Host>,
    /// Corrects an entry, and reports what the tables above cannot express.
    server_quirks: for<'a> fn(&'a Member, &mut Entry<'a>, &mut Vec<Finding>),
    file_quirks: for<'a> fn(&'a Node, &mut Reading<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Anything in the file that looks like a server is meant as one.
    Servers,
    GeneralSettings,
    /// A plugin's manifest, which may give paths in the place of a server map.
    Manifest,
    /// What the host keeps for itself, its own sign-in included.
    OwnState,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum NeedsType {
    Never,
    WithUrl,
    Always,
}

/// What most hosts do.
const USUAL: Host = Host {
    id: "",
    conventions: USUAL_CONVENTIONS,
    files: &[],
    user_files: &[],
    syntax: Syntax::Json,
    comments: None,
    trailing_commas: None,
    format_evidence: Evidence::Documented,
    purpose: Purpose::Servers,
    maps: &[&["mcpServers"]],
    types: &[],
    needs_type: NeedsType::Never,
    url_keys: &["url"],
    env_key: "env",
    headers_key: "headers",
    fields: &[],
    variant: |_| None,
    server_quirks: |_, _, _| {},
    file_quirks: |_, _| {},
};

const STRICT_JSON: Host = Host {
    comments: Some(Severity::Error),
    trailing_commas: Some(Severity::Error),
    ..USUAL
};

const USUAL_CONVENTIONS: Conventions = Conventions {
    title: "",
    references: &[],
    reference_evidence: Evidence::Documented,
    allowlist_key: None,
    approval_keys: "",
    needs_copilot_prefix: false,
};

const USUAL_TYPES: &[(&str, Transport)] = &[
    ("stdio", Transport::Stdio),
    ("http", Transport::Http),
    ("sse", Transport::Sse),
];

pub fn by_id(id: &str) -> Option<&'static Host> {
    ALL.iter().copied().find(|host| host.id == id)
}

/// Each host's ID once.
pub fn ids() -> impl Iterator<Item = &'static str> {
    ALL.chunk_by(|left, right| left.id == right.id)
        .map(|same| same[0].id)
}

pub fn by_path(path: &Path) -> Option<&'static Host> {
    let name = path.file_name()?.to_str()?;
    let claims = |pattern: &&str| {
        let (folders, file) = pattern.rsplit_once('/').unwrap_or(("", pattern));
        file.strip_prefix('*')
            .map_or(name == file, |ending| name.ends_with(ending))
            && path
                .parent()
                .is_some_and(|parent| parent.ends_with(folders))
    };
    ALL.iter()
        .copied()
        .find(|host| host.files.iter().any(claims))
}

/// Whether a folder of this name is on the way to some host's file.
pub fn is_host_folder(name: &str) -> bool {
    ALL.iter()
        .flat_map(|host| host.files)
        .any(|pattern| pattern.rsplit('/').skip(1).any(|folder| folder == name))
}

/// The host of a file whose path says nothing.
pub fn by_content(root: &Node, syntax: Syntax) -> Option<&'static Host> {
    let holds_servers = |host: &&Host| {
        host.syntax == syntax
            && locate::at_paths(root, host.maps)
                .iter()
                .any(|map| map.is_object())
    };
    match syntax {
        Syntax::Json if server_json::is_record(root) => Some(&server_json::HOST),
        Syntax::Json if root.get("mcpServers").is_some() => {
            Some(generic::variant(root).unwrap_or(&generic::HOST))
        }
        _ => {
            let candidates = [
                &vscode::HOST,
                &vscode::WORKSPACE,
                &vscode::SETTINGS,
                &vscode::DEV_CONTAINER,
                &zed::HOST,
                &opencode::HOST,
                &codex::HOST,
                &copilot::AGENT,
            ];
            candidates
                .into_iter()
                .find(holds_servers)
                .or_else(|| copilot::bare_map(root))
        }
    }
}

/// The user's own host files that exist.
pub fn user_files() -> Vec<(PathBuf, &'static Host)> {
    use etcetera::BaseStrategy;
    let Ok(folders) = etcetera::base_strategy::choose_native_strategy() else {
        return Vec::new();
    };
    // On macOS the "configuration" folder is Library/Preferences, which no host uses.
    let applications = if cfg!(target_os = "macos") {
        folders.data_dir()
    } else {
        folders.config_dir()
    };
    let moved = |file: &str| {
        let (variable, rest) = [("COPILOT_HOME", "~/.copilot/"), ("CODEX_HOME", "~/.codex/")]
            .into_iter()
            .find_map(|(variable, folder)| Some((variable, file.strip_prefix(folder)?)))?;
        Some(PathBuf::from(std::env::var_os(variable)?).join(rest))
    };
    let place = |file: &str| {
        moved(file).unwrap_or_else(|| {
            file.strip_prefix("~/").map_or_else(
                || applications.join(file),
                |rest| folders.home_dir().join(rest),
            )
        })
    };
    let files = ALL
        .iter()
        .flat_map(|host| host.user_files.iter().map(|file| (place(file), *host)));
    files.filter(|(path, _)| path.exists()).collect()
}
