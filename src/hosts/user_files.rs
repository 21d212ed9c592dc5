//! Where the user's own host files are.

use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use globset::Glob;

use super::find::all;
use super::host::Host;

/// How deep a `**` reaches, which also ends a circle of links.
const MAX_DEPTH: usize = 8;

/// Those that exist.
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
        for pattern in host.user_files {
            let (folder, below) = moved_by_variable(host, pattern).unwrap_or_else(|| match pattern
                .strip_prefix("~/")
            {
                Some(below) => (folders.home_dir().to_owned(), below),
                None => (applications.clone(), pattern),
            });
            found.extend(
                matching(&folder, below, 0)
                    .into_iter()
                    .map(|path| (path, host)),
            );
        }
    }
    found
}

/// The folder that a variable names, and the rest of `pattern` below it.
fn moved_by_variable<'a>(host: &Host, pattern: &'a str) -> Option<(PathBuf, &'a str)> {
    host.home_variables
        .iter()
        .find_map(|(variable, usual_folder)| {
            let folder = std::env::var_os(variable).filter(|folder| !folder.is_empty())?;
            Some((folder.into(), pattern.strip_prefix(usual_folder)?))
        })
}

/// The existing paths that `pattern` names below `folder`.
fn matching(folder: &Path, pattern: &str, depth: usize) -> Vec<PathBuf> {
    if pattern.is_empty() {
        return if folder.exists() {
            vec![folder.to_owned()]
        } else {
            Vec::new()
        };
    }
    let (step, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    if !step.contains('*') {
        return matching(&folder.join(step), rest, depth);
    }
    let children = folder.read_dir().into_iter().flatten().flatten();
    if step == "**" {
        let mut found = matching(folder, rest, depth);
        if depth < MAX_DEPTH {
            found.extend(children.flat_map(|child| matching(&child.path(), pattern, depth + 1)));
        }
        return found;
    }
    let glob = Glob::new(step)
        .expect("a host's patterns are well formed")
        .compile_matcher();
    children
        .filter(|child| glob.is_match(child.file_name()))
        .flat_map(|child| matching(&child.path(), rest, depth))
        .collect()
}
