//! Owners, permissions and swapping files on Unix.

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
