//! The temporary files of a save, and removing those that a killed run left. They can hold a credential.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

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

/// A folder that had none is passed over for a while, or a command that saves many files would list it for each.
fn leftovers_in(folder: &Path) -> Vec<PathBuf> {
    static FOUND_CLEAN: Mutex<BTreeMap<PathBuf, Instant>> = Mutex::new(BTreeMap::new());
    let mut found_clean = FOUND_CLEAN.lock().unwrap_or_else(PoisonError::into_inner);
    if found_clean
        .get(folder)
        .is_some_and(|time| time.elapsed() < ABANDONED_AFTER)
    {
        return Vec::new();
    }
    let is_ours = |name: &str| name.starts_with(PREFIX) && name.ends_with(SUFFIX);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let leftovers: Vec<PathBuf> = entries
        .filter(|entry| entry.file_name().to_str().is_some_and(is_ours))
        .map(|entry| entry.path())
        .collect();
    if leftovers.is_empty() {
        found_clean.insert(folder.to_owned(), Instant::now());
    }
    leftovers
}
