//! The temporary files of a save, and removing those that a killed run left. They can hold a credential.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::links::real_path;
use super::lock::Lock;

const PREFIX: &str = ".mcpermit-";
const SUFFIX: &str = ".tmp";
/// No save takes this long.
const ABANDONED_AFTER: Duration = Duration::from_secs(60);

pub(super) fn builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    builder.prefix(PREFIX).suffix(SUFFIX);
    builder
}

/// For a command that may have nothing to write, because the killed run had got as far as replacing `file`.
pub fn remove_leftovers_beside(file: &Path) {
    if let Ok(real) = real_path(file)
        && let Some(folder) = real.parent()
        && !leftovers_in(folder).is_empty()
        && let Ok(lock) = Lock::on_folder_of(file)
    {
        remove_leftovers(folder, &lock);
    }
}

/// Every writer holds the folder's lock, so under it no temporary file is in use.
pub(super) fn remove_leftovers(folder: &Path, lock: &Lock) {
    if !lock.is_held() {
        return remove_old(folder);
    }
    for path in leftovers_in(folder) {
        let _ = fs::remove_file(path);
    }
}

/// Without a lock, only its age shows that a file is abandoned.
fn remove_old(folder: &Path) {
    for path in leftovers_in(folder) {
        let modified = path.symlink_metadata().and_then(|found| found.modified());
        if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > ABANDONED_AFTER)) {
            let _ = fs::remove_file(path);
        }
    }
}

fn leftovers_in(folder: &Path) -> Vec<PathBuf> {
    let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
        .map(|entry| entry.path())
        .collect()
}
