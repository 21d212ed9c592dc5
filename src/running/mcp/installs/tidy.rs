//! Clearing away the installs that no profile uses, unless they hold what a server wrote.

use std::collections::HashSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::cache::{Cache, children, name_of, packages_in};
use super::sandboxed::clear_unused;
use super::written::written_files;
use crate::approving::profile::{cache_folder, trial_cache_folder};
use crate::approving::settings::{Install, Installer, Store};
use crate::reading::model::ProfileId;
use crate::reading::secrets::safe_path;

/// How long the install of a descriptor that was only tried is kept for the next try.
const TRIAL_LIFETIME: Duration = Duration::from_secs(24 * 60 * 60);

/// Why an old install stays. Each has one of the files that a server wrote there.
#[derive(Debug, thiserror::Error)]
pub enum Kept {
    #[error("`{}` wrote files beside its code, such as {}; its next start carries them over", .0, safe_path(.1))]
    ToCarry(ProfileId, PathBuf),
    #[error(
        "an old install stays, because a server wrote files there, such as {}; move them to a profile's {{data}} folder, or delete them",
        safe_path(.0)
    )]
    Left(PathBuf),
    #[error("the old install {} stays, because it cannot be told whether a server wrote files there", safe_path(.0))]
    Unread(PathBuf),
}

pub fn tidy(store: &Store) -> Vec<Kept> {
    clear_unused();
    for cache in Cache::all_in(trial_cache_folder()) {
        let mark = cache.mark_of(None);
        let last_use = mark.metadata().and_then(|found| found.modified());
        if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > TRIAL_LIFETIME))
            && !is_held(&mark)
        {
            let _ = fs::remove_dir_all(&cache.path);
        }
    }
    let caches = Cache::all_in(cache_folder());
    match (!caches.is_empty()).then(|| Users::of(store)).flatten() {
        Some(users) => caches.iter().flat_map(|cache| users.tidy(cache)).collect(),
        None => Vec::new(),
    }
}

/// Whether a server runs from the cache that has this mark.
fn is_held(mark: &Path) -> bool {
    File::open(mark).is_ok_and(|file| file.try_lock().is_err())
}

/// What one root installs, and has installed.
struct Users<'a> {
    root: &'a Path,
    saved: Vec<(ProfileId, Install)>,
    /// The names of the packages of those, and of each profile's last install.
    names: HashSet<String>,
}

impl<'a> Users<'a> {
    fn of(store: &'a Store) -> Option<Self> {
        let settings = store.load().ok()?;
        let saved: Vec<_> = settings
            .profiles()
            .filter_map(|(profile, _)| Some((profile.id().clone(), Install::of(profile)?)))
            .collect();
        let installs = saved
            .iter()
            .map(|(_, install)| install.clone())
            .chain(Install::all_last(store.root()));
        let names = installs
            .flat_map(|install| install.packages)
            .map(|(name, _)| name)
            .collect();
        Some(Self {
            root: store.root(),
            saved,
            names,
        })
    }

    fn tidy(&self, cache: &Cache) -> Vec<Kept> {
        let mark = cache.mark_of(Some(self.root));
        let installs: Vec<_> = cache
            .installs()
            .into_iter()
            .map(|folder| (packages_in(&folder), folder))
            .collect();
        // A cache without any mark is taken for this root's only if it holds one of this root's packages.
        let mut packages = installs.iter().flat_map(|(packages, _)| packages);
        if !mark.exists() && !packages.any(|(name, _)| self.names.contains(name)) {
            return Vec::new();
        }
        let saved = self.saved.iter().map(|(_, install)| install);
        let users: Vec<&Install> = saved.filter(|install| cache.is_for(install)).collect();
        let is_shared = cache.is_used_by_another_root(self.root);
        if is_shared && !mark.exists() {
            return Vec::new();
        }
        let can_be_cleared = users.is_empty() && !is_shared && !is_held(&mark);
        let mut kept = Vec::new();
        for (packages, folder) in &installs {
            if users.iter().any(|user| user.packages == *packages) {
                continue;
            }
            match written_files(folder, Installer::Npx).as_deref() {
                Ok([file, ..]) => kept.push(self.why_kept(packages, folder.join(file))),
                Ok([]) if can_be_cleared => drop(fs::remove_dir_all(folder)),
                Ok([]) => {}
                Err(_) => kept.push(Kept::Unread(folder.clone())),
            }
        }
        if can_be_cleared && kept.is_empty() {
            let _ = fs::remove_dir_all(&cache.path);
        } else if can_be_cleared {
            // These are npm's downloads and logs.
            for path in children(&cache.path) {
                if matches!(name_of(&path), "_cacache" | "_logs") {
                    let _ = fs::remove_dir_all(path);
                }
            }
        } else if users.is_empty() && kept.is_empty() && !is_held(&mark) {
            // Without this root's mark, the last root that uses the cache can clear it.
            let _ = fs::remove_file(mark);
        }
        kept
    }

    fn why_kept(&self, packages: &[(String, String)], file: PathBuf) -> Kept {
        let has_not_started = |(id, install): &&(ProfileId, Install)| {
            Install::last(self.root, id).as_ref() != Some(install)
        };
        let mut heirs = self
            .saved
            .iter()
            .filter(|(_, install)| install.packages == packages);
        match heirs.find(has_not_started) {
            Some((id, _)) => Kept::ToCarry(id.clone(), file),
            None => Kept::Left(file),
        }
    }
}
