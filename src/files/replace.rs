//! Writing files so that a reader sees the old one or the new one, no other save is lost, and copies stay private.

use std::fs::{self};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempPath};

use super::links::real_path;
use super::platform;
use super::private::private_file;
use crate::document::{self, Document};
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
    /// As any new file of this user, for one that is meant for a repository.
    Shared,
}

/// A new content for a file, made from what was read of it.
pub struct Replacement<'a> {
    pub path: &'a Path,
    /// `None` if there was no such file.
    pub old: Option<&'a [u8]>,
    pub new: &'a [u8],
    pub access: Access,
    pub keeps_backup: bool,
}

impl Replacement<'_> {
    /// Replaces the file in one step, and returns the backup's path. A link stays a link, and its target changes.
    ///
    /// If another program has saved the file since it was read, that save stands, and the error is
    /// [`Error::ChangedMeanwhile`].
    pub fn apply(&self) -> Result<Option<PathBuf>> {
        let target = real_path(self.path)?;
        let folder = target.parent().unwrap_or(&target);
        refuse_read_only(&target)?;
        refuse_read_only(folder)?;
        let staged = self
            .stage(folder, &target)
            .map_err(Error::io("write", self.path))?;
        // Until it is kept, the backup is deleted again when anything fails.
        let backup = match self.old {
            Some(old) if self.keeps_backup => Some(write_backup(self.path, old)?),
            _ => None,
        };
        if !self
            .put_in_place(staged, &target)
            .map_err(Error::io("write", self.path))?
        {
            return Err(Error::ChangedMeanwhile(self.path.to_owned()));
        }
        let backup = backup.and_then(|backup| backup.keep().ok());
        platform::sync_folder(folder).map_err(Error::io("write", self.path))?;
        Ok(backup.and_then(|backup| Some(self.path.with_file_name(backup.file_name()?))))
    }

    /// The new content, complete and on disk, in a temporary file beside the target.
    fn stage(&self, folder: &Path, target: &Path) -> io::Result<TempPath> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        if self.access == Access::Shared {
            builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        }
        let mut file: NamedTempFile = builder.prefix(".mcpermit-").tempfile_in(folder)?;
        file.write_all(self.new)?;
        if let Ok(old) = fs::metadata(target) {
            platform::keep_owner(file.as_file(), &old);
            if self.access == Access::Unchanged {
                file.as_file().set_permissions(old.permissions())?;
            }
        }
        file.as_file().sync_all()?;
        Ok(file.into_temp_path())
    }

    /// Returns false, and leaves the target as it is, if it no longer holds what was read.
    fn put_in_place(&self, staged: TempPath, target: &Path) -> io::Result<bool> {
        let Some(old) = self.old else {
            return match staged.persist_noclobber(target) {
                Ok(()) => Ok(true),
                Err(refusal) if refusal.error.kind() == ErrorKind::AlreadyExists => Ok(false),
                Err(refusal) => Err(refusal.error),
            };
        };
        let holds = |path: &Path, bytes: &[u8]| {
            document::read_regular_file(path).is_ok_and(|found| found == bytes)
        };
        if !holds(target, old) {
            return Ok(false);
        }
        // A save can still land between that look and a rename. After an exchange, it is in hand to be put back.
        if platform::exchange(&staged, target).is_err() {
            return rename_unless_changed(staged, target, || holds(target, old));
        }
        if holds(&staged, old) {
            return Ok(true);
        }
        platform::exchange(&staged, target)?;
        if !holds(&staged, self.new) {
            // A still later save had landed on ours.
            staged.persist(target)?;
        }
        Ok(false)
    }
}

/// Windows refuses to replace a file that another program has open, if only for a moment.
fn rename_unless_changed(
    mut staged: TempPath,
    target: &Path,
    is_unchanged: impl Fn() -> bool,
) -> io::Result<bool> {
    let gives_up_at = Instant::now() + Duration::from_secs(2);
    while let Err(refusal) = staged.persist(target) {
        if !cfg!(windows) || Instant::now() > gives_up_at {
            return Err(refusal.error);
        }
        staged = refusal.path;
        std::thread::sleep(Duration::from_millis(20));
        if !is_unchanged() {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Saves the edited form of a file that is under version control, and so needs no backup.
pub fn save_edited(path: &Path, old: &Document, new: &Document) -> Result<()> {
    let replacement = Replacement {
        path,
        old: Some(&old.to_bytes()),
        new: &new.to_bytes(),
        access: Access::Unchanged,
        keeps_backup: false,
    };
    replacement.apply().map(drop)
}

/// A rename would get past a file's own mode, and the superuser past a folder's.
pub(super) fn refuse_read_only(path: &Path) -> Result<()> {
    match fs::metadata(path) {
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

/// Writes `bytes` to the first free `NAME.N.bak` beside `path`.
fn write_backup(path: &Path, bytes: &[u8]) -> Result<TempPath> {
    let mut number = 0;
    loop {
        number += 1;
        let name = path.with_added_extension(format!("{number}.bak"));
        let write = || {
            let mut file = private_file().create_new(true).open(&name)?;
            let backup = TempPath::try_from_path(&name)?;
            file.write_all(bytes)?;
            file.sync_all()?;
            io::Result::Ok(backup)
        };
        match write() {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            written => return written.map_err(Error::io("write the backup", &name)),
        }
    }
}
