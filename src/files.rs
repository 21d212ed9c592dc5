//! Writing files so that a reader sees the old one or the new one, no other save is lost, and copies stay private.

use std::fs::{self, DirBuilder, File, OpenOptions, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::{NamedTempFile, TempPath};

use crate::document;
use crate::error::{Error, Result};

pub use platform::is_world_writable;

const LOCK_WAIT: Duration = Duration::from_secs(10);
/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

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
        let mut file: NamedTempFile = tempfile::Builder::new()
            .prefix(".mcpermit-")
            .tempfile_in(folder)?;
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
            staged.persist(target)?;
            return Ok(true);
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

/// A rename would get past a file's own mode, and the superuser past a folder's.
fn refuse_read_only(path: &Path) -> Result<()> {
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

/// Keeps other mcpermit processes from changing one file. The system releases it even if this process is killed.
pub struct Lock {
    _held: Option<File>,
}

impl Lock {
    /// Locks `NAME.lock` beside the file that `path` leads to, so that every link to that file shares the lock.
    pub fn beside(path: &Path) -> Result<Self> {
        let lock_path = real_path(path)?.with_added_extension("lock");
        let folder = lock_path.parent().unwrap_or(&lock_path);
        create_private_folder(folder)?;
        refuse_read_only(folder)?;
        let file = private_file()
            .create(true)
            .open(&lock_path)
            .map_err(Error::io("open the lock", &lock_path))?;
        Self::wait_for(file, path)
    }

    /// Locks the folder that `path` leads into, which leaves no file behind in a project.
    ///
    /// Where a folder cannot be locked, [`Replacement::apply`] still notices the other writer's save.
    pub fn on_folder_of(path: &Path) -> Result<Self> {
        let real = real_path(path)?;
        let Ok(folder) = File::open(real.parent().unwrap_or(&real)) else {
            return Ok(Self { _held: None });
        };
        match Self::wait_for(folder, path) {
            Err(Error::Io { .. }) => Ok(Self { _held: None }),
            locked => locked,
        }
    }

    fn wait_for(file: File, path: &Path) -> Result<Self> {
        let deadline = Instant::now() + LOCK_WAIT;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _held: Some(file) }),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => {
                    std::thread::sleep(Duration::from_millis(5))
                }
                Err(TryLockError::WouldBlock) => return Err(Error::Busy(path.to_owned())),
                Err(TryLockError::Error(error)) => return Err(Error::io("lock", path)(error)),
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

/// Makes `path` a folder in which a server can start without a project's files defeating its pin.
pub fn prepare_start_folder(path: &Path) -> Result<()> {
    create_private_folder(path)?;
    // npm looks upwards for a project, and would obey that project's `.npmrc` and `node_modules`.
    let boundary = &path.join("package.json");
    if boundary.exists() {
        return Ok(());
    }
    let new = b"{ \"private\": true }\n";
    match (Replacement {
        path: boundary,
        old: None,
        new,
        access: Access::OwnerOnly,
        keeps_backup: false,
    })
    .apply()
    {
        // Another process has just made it.
        Ok(_) | Err(Error::ChangedMeanwhile(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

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

    /// Swaps two files in one step. Not every file system can.
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    pub fn exchange(first: &Path, second: &Path) -> std::io::Result<()> {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        Ok(renameat_with(
            CWD,
            first,
            CWD,
            second,
            RenameFlags::EXCHANGE,
        )?)
    }

    #[cfg(not(any(target_os = "linux", target_os = "macos")))]
    pub fn exchange(_: &Path, _: &Path) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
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

    pub fn exchange(_: &Path, _: &Path) -> std::io::Result<()> {
        Err(std::io::ErrorKind::Unsupported.into())
    }

    pub fn sync_folder(_: &Path) -> std::io::Result<()> {
        Ok(())
    }
}
