//! Moving what a server wrote beside its code to the install of its new `DependenciesAsOf`.

use std::fs::{self, File};
use std::io::{self, BufRead};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::cache::{Cache, packages_in};
use super::locate::{as_of, locate};
use super::lock;
use super::tidy::{Kept, tidy};
use super::written::written_files;
use crate::approving::map::Server;
use crate::approving::profile::cache_folder;
use crate::approving::settings::{Install, Installer, Store};
use crate::reading::model::{Connection, Process};
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::process::Feedback;

/// An install that holds files which a server wrote.
struct Earlier {
    folder: PathBuf,
    files: Vec<PathBuf>,
    /// Whether anyone else may still run from it, so that its files are copied and not moved.
    is_shared: bool,
}

/// Runs before each start. It does something only at the first start after a change, and returns what to tell a person.
///
/// `installed` is the server's present install, if that is known.
pub async fn carry_over(
    server: &Server,
    installed: Option<&Path>,
) -> Result<Vec<String>, ServerFault> {
    let (Some(root), Connection::Stdio(process)) = (&server.root, server.connection()) else {
        return Ok(Vec::new());
    };
    let last = || Install::last(root, server.id());
    let was_ever_frozen = server.profile.dependencies_as_of().is_some() || last().is_some();
    let present = was_ever_frozen
        .then(|| Install::of(&server.profile))
        .flatten();
    let Some(present) = present.filter(|present| last().as_ref() != Some(present)) else {
        return Ok(Vec::new());
    };
    // Several hosts may start it at once, and none may run before the files are there.
    let _lock = lock::alone(&Install::lock_path(root, server.id())).await;
    let last = last();
    if last.as_ref() == Some(&present) {
        return Ok(Vec::new());
    }
    let last = last.filter(|last| present.has_moved_from(last));
    let earlier = match in_own_caches(root, &present, last.as_ref()) {
        None => in_launchers_cache(server, process, &present, last.as_ref()).await,
        found => found,
    };
    let mut notices = Vec::new();
    if let Some(earlier) = earlier {
        let target = match installed {
            Some(folder) => folder.to_owned(),
            None => {
                locate(server, process, present.installer, &Feedback::default())
                    .await
                    .ok_or(ServerFault::NotCarriedOver)?
                    .folder
            }
        };
        let left = earlier
            .carry_to(&target, present.installer)
            .map_err(|_| ServerFault::NotCarriedOver)?;
        if earlier.is_shared {
            notices.extend(left.map(|file| Kept::Left(file).to_string()));
        }
    }
    // Without the record, the next start looks again and finds nothing more to carry.
    let _ = present.record_as_last(root, server.id());
    notices.extend(tidy(&Store::new(root)).iter().map(Kept::to_string));
    Ok(notices)
}

/// The install of the `last` date, or else the latest of these packages that nobody uses any more.
fn in_own_caches(root: &Path, present: &Install, last: Option<&Install>) -> Option<Earlier> {
    let mut caches = Cache::all_in(cache_folder());
    caches.retain(|cache| present.installer == Installer::Npx && !cache.is_for(present));
    if caches.is_empty() {
        return None;
    }
    let settings = Store::new(root).load().ok()?;
    let saved: Vec<Install> = settings
        .profiles()
        .filter_map(|(profile, _)| Install::of(profile))
        .collect();
    let is_last = |cache: &Cache| last.is_some_and(|last| cache.is_for(last));
    caches.sort_by_key(|cache| (is_last(cache), cache.path.clone()));
    caches.iter().rev().find_map(|cache| {
        let is_shared = cache.is_used_by_another_root(root)
            || saved
                .iter()
                .any(|other| cache.is_for(other) && other.packages == present.packages);
        if is_shared && !is_last(cache) {
            return None;
        }
        let mut folders = cache
            .installs()
            .into_iter()
            .filter(|folder| packages_in(folder) == present.packages);
        folders.find_map(|folder| Earlier::at(folder, Installer::Npx, is_shared))
    })
}

/// uv's installs, and npx's without a date, are in the user's own caches.
async fn in_launchers_cache(
    server: &Server,
    process: &Process,
    present: &Install,
    last: Option<&Install>,
) -> Option<Earlier> {
    let last =
        last.filter(|last| last.installer == Installer::Uvx || last.dependencies_as_of.is_none())?;
    let process = as_of(process, last.dependencies_as_of, present.dependencies_as_of);
    let folder = locate(server, &process, last.installer, &Feedback::default())
        .await?
        .folder;
    Earlier::at(folder, last.installer, true)
}

impl Earlier {
    fn at(folder: PathBuf, installer: Installer, is_shared: bool) -> Option<Self> {
        let files = written_files(&folder, installer)
            .ok()
            .filter(|files| !files.is_empty())?;
        Some(Self {
            folder,
            files,
            is_shared,
        })
    }

    /// Returns the first file that had to stay behind. Nothing is deleted until all are copied.
    fn carry_to(&self, target: &Path, installer: Installer) -> io::Result<Option<PathBuf>> {
        if same_file::is_same_file(&self.folder, target)? {
            return Ok(None);
        }
        let written_there = written_files(target, installer)?;
        let (mut carried, mut left) = (Vec::new(), None);
        for file in &self.files {
            let (from, to) = (self.folder.join(file), target.join(file));
            if have_same_content(&from, &to) {
                carried.push(from);
            } else if written_there.contains(file) || !self.has_same_package(file, target) {
                left = left.or(Some(from));
            } else {
                copy_in_one_step(&from, &to)?;
                carried.push(from);
            }
        }
        if !self.is_shared {
            carried.iter().try_for_each(fs::remove_file)?;
        }
        Ok(left)
    }

    /// A file in a dependency of another version, or in one that is gone, could take the place of new code.
    fn has_same_package(&self, file: &Path, target: &Path) -> bool {
        let mut manifests = file
            .ancestors()
            .skip(1)
            .filter(|folder| *folder != "")
            .map(|folder| folder.join("package.json"));
        manifests
            .find(|manifest| self.folder.join(manifest).exists() && !self.files.contains(manifest))
            .is_none_or(|manifest| {
                have_same_content(&self.folder.join(&manifest), &target.join(&manifest))
            })
    }
}

fn have_same_content(first: &Path, second: &Path) -> bool {
    let digest = |path: &Path| {
        let (mut file, mut digest) = (io::BufReader::new(File::open(path).ok()?), Sha256::new());
        loop {
            let chunk = file.fill_buf().ok()?;
            let length = chunk.len();
            if length == 0 {
                return Some(digest.finalize());
            }
            digest.update(chunk);
            file.consume(length);
        }
    };
    digest(second).is_some_and(|known| digest(first) == Some(known))
}

/// A copy that was cut off must not look like the server's own file.
fn copy_in_one_step(from: &Path, to: &Path) -> io::Result<()> {
    let folder = to.parent().unwrap_or(to);
    fs::create_dir_all(folder)?;
    let mut copy = tempfile::NamedTempFile::new_in(folder)?;
    io::copy(&mut File::open(from)?, &mut copy)?;
    copy.as_file()
        .set_permissions(from.metadata()?.permissions())?;
    copy.as_file().sync_all()?;
    copy.persist(to)?;
    Ok(())
}
