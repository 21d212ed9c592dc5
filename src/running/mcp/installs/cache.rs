//! The npm caches of frozen launches, and who uses them.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use crate::approving::map::Server;
use crate::approving::profile::{cache_folder, trial_cache_folder};
use crate::approving::settings::Install;
use crate::files::{create_private_folder, private_file};
use crate::reading::document::{Document, Syntax};
use crate::reading::launch::cache_name;
use crate::text::hex;

/// Several settings roots of one user share the caches. Each leaves a file of this name and its digest in those it uses.
const USED_BY: &str = "used-by-";

pub struct Cache {
    pub path: PathBuf,
}

impl Cache {
    /// The one of the server's date, if it has a date.
    pub fn of(server: &Server) -> Option<Self> {
        let time = server.profile.dependencies_as_of()?;
        let folder = if server.root.is_some() {
            cache_folder()
        } else {
            trial_cache_folder()
        };
        Some(Self {
            path: folder?.join(cache_name(time)),
        })
    }

    /// All that are directly in `folder`.
    pub fn all_in(folder: Option<PathBuf>) -> Vec<Self> {
        let paths = folder.iter().flat_map(|folder| children(folder));
        let is_cache = |path: &PathBuf| {
            name_of(path).starts_with("npm-") && !path.is_symlink() && path.is_dir()
        };
        paths.filter(is_cache).map(|path| Self { path }).collect()
    }

    /// uv has its packages elsewhere, and only the records of its installs here.
    pub fn is_for(&self, install: &Install) -> bool {
        install
            .dependencies_as_of
            .is_some_and(|time| self.path.ends_with(cache_name(time)))
    }

    /// The folder of each set of packages that npx has installed.
    pub fn installs(&self) -> Vec<PathBuf> {
        children(&self.path.join("_npx"))
    }

    /// `None` stands for descriptors that are only tried.
    pub fn mark_of(&self, root: Option<&Path>) -> PathBuf {
        let real = root.map(|root| root.canonicalize().unwrap_or_else(|_| root.to_owned()));
        let digest = Sha256::digest(real.unwrap_or_default().as_os_str().as_encoded_bytes());
        self.path.join(format!("{USED_BY}{}", hex(&digest[..8])))
    }

    pub fn is_used_by_another_root(&self, root: &Path) -> bool {
        let own = self.mark_of(Some(root));
        children(&self.path)
            .iter()
            .any(|path| name_of(path).starts_with(USED_BY) && *path != own)
    }
}

/// Marks the server's cache as used by its root, and as in use until the result is dropped.
pub fn mark_in_use(server: &Server) -> Option<File> {
    let cache = Cache::of(server)?;
    create_private_folder(&cache.path).ok()?;
    let mark = private_file()
        .read(true)
        .create(true)
        .open(cache.mark_of(server.root.as_deref()))
        .ok()?;
    mark.set_modified(SystemTime::now()).ok()?;
    mark.try_lock_shared().ok().map(|()| mark)
}

/// The packages that npx was asked for in `install`, each with the version that is there, in order.
pub fn packages_in(install: &Path) -> Vec<(String, String)> {
    let manifest = |folder: &Path| Document::read(&folder.join("package.json"), Syntax::Json).root;
    let Some(project) = manifest(install) else {
        return Vec::new();
    };
    let installed = |name: &str| {
        let package = manifest(&install.join("node_modules").join(name))?;
        Some((
            package.str_at("name")?.to_owned(),
            package.str_at("version")?.to_owned(),
        ))
    };
    let asked_for = project.members_at("dependencies").iter();
    let mut packages: Vec<_> = asked_for
        .filter_map(|member| installed(&member.key))
        .collect();
    packages.sort();
    packages
}

pub fn children(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

pub fn name_of(path: &Path) -> &str {
    path.file_name()
        .and_then(|name| name.to_str())
        .unwrap_or_default()
}
