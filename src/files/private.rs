//! Files and folders that only their owner can use.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

pub fn private_file() -> OpenOptions {
    let mut options = File::options();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder
        .recursive(true)
        .create(path)
        .map_err(Error::io("create the folder", path))
}

/// People keep their configuration folder in Git. Backups and servers' data must not be staged with it.
pub fn keep_from_git(root: &Path) -> Result<()> {
    let list = root.join(".gitignore");
    let written = std::fs::read(&list).unwrap_or_default();
    let written = String::from_utf8_lossy(&written);
    let missing: String = ["*.bak", ".mcpermit-*.tmp", "/data/"]
        .iter()
        .filter(|pattern| !written.lines().any(|line| line == **pattern))
        .map(|pattern| format!("\n{pattern}"))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let file = private_file().create(true).append(true).open(&list);
    file.and_then(|mut file| file.write_all(format!("{missing}\n").as_bytes()))
        .map_err(Error::io("write", &list))
}

/// A new, empty, owner-only folder that outlives this process.
pub fn create_temporary_folder(prefix: &str) -> Result<PathBuf> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder
        .prefix(prefix)
        .tempdir()
        .map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
    Ok(folder.keep())
}

/// A rename would get past a file's own mode, and the superuser past a folder's.
pub(super) fn refuse_read_only(path: &Path) -> Result<()> {
    match std::fs::metadata(path) {
        // On Windows, the attribute means nothing for a folder.
        Ok(found) if found.permissions().readonly() && (cfg!(unix) || found.is_file()) => {
            Err(Error::io("write to", path)(io::Error::new(
                ErrorKind::PermissionDenied,
                "it is read-only",
            )))
        }
        _ => Ok(()),
    }
}
