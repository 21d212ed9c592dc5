//! Writing files so that a reader sees the old one or the new one, and only the owner sees a copy.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};

/// Whether an operation writes, or only says what it would write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Write.
    Apply,
    /// Write nothing.
    DryRun,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    OwnerOnly,
    /// As the file that is replaced; owner-only for a new one.
    Unchanged,
}

/// Replaces the file in one step. A link stays a link, and its target changes.
pub fn replace(path: &Path, bytes: &[u8], access: Access) -> Result<()> {
    let target = fs::canonicalize(path)
        .or_else(|_| std::path::absolute(path))
        .map_err(Error::io("find", path))?;
    let folder = target.parent().unwrap_or(&target);
    refuse_read_only(&target)?;
    refuse_read_only(folder)?;
    let write = || {
        let mut file = tempfile::Builder::new()
            .prefix(".mcpermit-")
            .tempfile_in(folder)?;
        file.write_all(bytes)?;
        if let Ok(old) = fs::metadata(&target) {
            platform::keep_owner(file.as_file(), &old);
            if access == Access::Unchanged {
                file.as_file().set_permissions(old.permissions())?;
            }
        }
        file.as_file().sync_all()?;
        file.persist(&target)?;
        platform::sync_folder(folder)
    };
    write().map_err(Error::io("write", path))
}

/// A rename would get past a file's own mode, and the superuser past a folder's.
pub fn refuse_read_only(path: &Path) -> Result<()> {
    match fs::metadata(path) {
        // On Windows, the attribute means nothing for a folder.
        Ok(found) if found.permissions().readonly() && (cfg!(unix) || found.is_file()) => {
            Err(Error::io("write to", path)(io::Error::new(
                io::ErrorKind::PermissionDenied,
                "it is read-only",
            )))
        }
        _ => Ok(()),
    }
}

/// Writes `bytes` to the first free `NAME.N.bak` beside `path`.
pub fn back_up(path: &Path, bytes: &[u8]) -> Result<PathBuf> {
    refuse_read_only(path)?;
    let mut number = 0;
    loop {
        number += 1;
        let backup = path.with_added_extension(format!("{number}.bak"));
        match private_file().create_new(true).open(&backup) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
            opened => {
                let written = opened
                    .and_then(|mut file| file.write_all(bytes).and_then(|()| file.sync_all()));
                written.map_err(Error::io("write the backup", &backup))?;
                return Ok(backup);
            }
        }
    }
}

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

/// Makes `path` a folder in which a server can start without a project's files defeating its pin.
pub fn prepare_start_folder(path: &Path) -> Result<()> {
    create_private_folder(path)?;
    // npm looks upwards for a project, and would obey that project's `.npmrc` and `node_modules`.
    let boundary = path.join("package.json");
    if boundary.exists() {
        Ok(())
    } else {
        replace(&boundary, b"{ \"private\": true }\n", Access::OwnerOnly)
    }
}

pub use platform::is_world_writable;

#[cfg(unix)]
mod platform {
    use std::fs::{File, Metadata};
    use std::os::unix::fs::{MetadataExt, fchown};
    use std::path::Path;

    pub fn is_world_writable(path: &Path) -> bool {
        std::fs::metadata(path).is_ok_and(|found| found.mode() & 0o002 != 0)
    }

    /// Without this, an administrator's save would lock the user out. Others may not give files away.
    pub fn keep_owner(file: &File, old: &Metadata) {
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }

    pub fn sync_folder(folder: &Path) -> std::io::Result<()> {
        File::open(folder)?.sync_all()
    }
}

/// On Windows, files take the access list of their folder, which in a user's profile is private.
#[cfg(not(unix))]
mod platform {
    use std::fs::{File, Metadata};
    use std::path::Path;

    pub fn is_world_writable(_: &Path) -> bool {
        false
    }

    pub fn keep_owner(_: &File, _: &Metadata) {}

    pub fn sync_folder(_: &Path) -> std::io::Result<()> {
        Ok(())
    }
}
