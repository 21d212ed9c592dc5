//! Filling in `{home}` and `{workspace}`.

use std::path::Path;

use crate::error::Misfit;
use crate::launch::{HOME, WORKSPACE};
use crate::text::expands_in_copilot;

/// A project's folder, which a profile may be given.
pub struct Workspace(String);

impl Workspace {
    /// A host that has no project open starts servers in the home folder or the root, and nobody meant to share those.
    pub fn new(folder: &Path) -> Result<Self, Misfit> {
        let real = match dunce::canonicalize(folder) {
            Ok(real) if real.is_dir() => real,
            _ => return Err(Misfit::NoSuchWorkspace),
        };
        let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
        if real.parent().is_none() || home.is_some_and(|home| home.starts_with(&real)) {
            return Err(Misfit::WorkspaceTooWide);
        }
        match real.to_str() {
            Some(text) if !expands_in_copilot(text) => Ok(Self(text.to_owned())),
            _ => Err(Misfit::WorkspaceMisread),
        }
    }

    /// Whether a shell would take the path as one plain word.
    pub fn is_safe_in_shell(&self) -> bool {
        let is_plain =
            |c: char| c.is_alphanumeric() || "/._-@+:".contains(c) || (cfg!(windows) && c == '\\');
        self.0.chars().all(is_plain)
    }

    /// Someone else may have named the folder. In `src={workspace},ro`, a comma in its name would add an option.
    fn splits(&self, text: &str) -> bool {
        let after_drive = self.0.get(2..).unwrap_or_default();
        let mut separators = [',', ':', ';', '"', '\''].into_iter();
        separators.any(|separator| text.contains(separator) && after_drive.contains(separator))
    }
}

/// `text` for this user. Without a workspace, `{workspace}` stays.
pub fn expand(text: &str, workspace: Option<&Workspace>) -> Result<String, Misfit> {
    let parts = text.split(WORKSPACE).map(with_home);
    let parts = parts
        .collect::<Option<Vec<_>>>()
        .ok_or(Misfit::UnusableHome)?;
    match workspace {
        Some(workspace) if parts.len() > 1 && workspace.splits(text) => {
            Err(Misfit::WorkspaceMisread)
        }
        Some(workspace) => Ok(parts.join(&workspace.0)),
        None => Ok(parts.join(WORKSPACE)),
    }
}

fn with_home(text: &str) -> Option<String> {
    let expanded = crate::model::expand_home(text)?;
    (!text.contains(HOME) || !expands_in_copilot(&expanded)).then_some(expanded)
}
