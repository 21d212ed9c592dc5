//! Following symbolic links.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// As many links as Linux follows.
pub const MAX_LINKS: usize = 40;

/// Where `path` leads after every link. The file itself need not exist.
pub fn real_path(path: &Path) -> Result<PathBuf> {
    let absolute = std::path::absolute(path).map_err(Error::io("find", path))?;
    if let Ok(real) = absolute.canonicalize() {
        return Ok(real);
    }
    match (
        absolute.parent().map(Path::canonicalize),
        absolute.file_name(),
    ) {
        (Some(Ok(folder)), Some(name)) => Ok(folder.join(name)),
        _ => Ok(absolute),
    }
}

/// The folder of each link on the way from `path` to its file, and of that file. Whoever can write to one can swap it.
pub fn folders_along_links(path: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    let mut current = path.to_owned();
    while folders.len() < MAX_LINKS
        && let (Ok(target), Some(folder)) = (current.read_link(), current.parent())
    {
        current = folder.join(target);
        folders.extend(current.parent().map(Path::to_owned));
    }
    folders
}
