//! Which host a file belongs to, and where the user's own files are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;

use super::host::{ByContent, Host};
use super::known;
use super::locate::at_paths;
use crate::document::{Node, Syntax};

fn all() -> impl Iterator<Item = &'static Host> {
    known::ALL.iter().copied().flatten().copied()
}

/// The host's first kind of file.
pub fn by_id(id: &str) -> Option<&'static Host> {
    all().find(|host| host.id == id)
}

/// Each host's ID once.
pub fn ids() -> Vec<&'static str> {
    let mut ids: Vec<&str> = all().map(|host| host.id).collect();
    ids.dedup();
    ids
}

/// The hosts that mcpermit can write for.
pub fn writable() -> impl Iterator<Item = &'static Host> {
    ids()
        .into_iter()
        .filter_map(by_id)
        .filter(|host| host.writer.is_some())
}

pub fn by_path(path: &Path) -> Option<&'static Host> {
    let (folder, name) = (path.parent()?, path.file_name()?.to_str()?);
    let fits = |pattern: &&str| {
        let (folders, file) = pattern.rsplit_once('/').unwrap_or(("", pattern));
        let has_name = match file.strip_prefix('*') {
            Some(ending) => name.ends_with(ending),
            None => name == file,
        };
        has_name && folder.ends_with(folders)
    };
    all().find(|host| host.files.iter().any(fits))
}

/// Whether a folder of this name is on the way to some host's file.
pub fn is_host_folder(name: &str) -> bool {
    let mut patterns = all().flat_map(|host| host.files);
    patterns.any(|pattern| pattern.rsplit('/').skip(1).any(|folder| folder == name))
}

/// The host of a file whose path says nothing.
pub fn by_content(root: &Node, syntax: Syntax) -> Option<&'static Host> {
    let hosts = || all().filter(|host| host.syntax == syntax);
    let has_map = |host: &Host| at_paths(root, host.maps).iter().any(|map| map.is_object());
    let host = hosts()
        .find(|host| matches!(host.by_content, ByContent::Signature(test) if test(root)))
        .or_else(|| {
            hosts().find(|host| matches!(host.by_content, ByContent::ServerMap) && has_map(host))
        })
        .or_else(|| {
            hosts()
                .find(|host| matches!(host.by_content, ByContent::Resemblance(test) if test(root)))
        })?;
    Some((host.variant)(root).unwrap_or(host))
}

/// The user's own host files that exist.
pub fn user_files() -> Vec<(PathBuf, &'static Host)> {
    let Ok(folders) = etcetera::base_strategy::choose_native_strategy() else {
        return Vec::new();
    };
    // On macOS the "configuration" folder is Library/Preferences, which no host uses.
    let applications = if cfg!(target_os = "macos") {
        folders.data_dir()
    } else {
        folders.config_dir()
    };
    let mut found = Vec::new();
    for host in all() {
        for file in host.user_files {
            let path =
                moved_by_variable(host, file).unwrap_or_else(|| match file.strip_prefix("~/") {
                    Some(in_home) => folders.home_dir().join(in_home),
                    None => applications.join(file),
                });
            if path.exists() {
                found.push((path, host));
            }
        }
    }
    found
}

fn moved_by_variable(host: &Host, file: &str) -> Option<PathBuf> {
    let (variable, folder) = host.home_variable?;
    Some(Path::new(&std::env::var_os(variable)?).join(file.strip_prefix(folder)?))
}
