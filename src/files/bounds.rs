//! Where a command may write. A repository can hold a link to any of the user's files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::links::real_path;
use crate::error::{Error, Result};

/// The files that a person named, wherever they lead, and all that really is in the folders that they named.
#[derive(Default)]
pub struct Bounds {
    files: HashSet<PathBuf>,
    real_folders: Vec<PathBuf>,
}

impl Bounds {
    pub fn of(named: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let mut bounds = Self::default();
        for path in named {
            let path = path.as_ref();
            if path.is_dir() {
                bounds.real_folders.extend(path.canonicalize());
            } else {
                bounds.files.extend(std::path::absolute(path));
            }
        }
        bounds
    }

    pub fn refuse_outside(&self, file: &Path) -> Result<()> {
        let target = real_path(file)?;
        let is_named = std::path::absolute(file).is_ok_and(|path| self.files.contains(&path));
        if is_named
            || self
                .real_folders
                .iter()
                .any(|folder| target.starts_with(folder))
        {
            return Ok(());
        }
        Err(Error::LinkLeavesTree {
            link: file.to_owned(),
            target,
        })
    }
}
