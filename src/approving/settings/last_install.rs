//! Which install a profile's server last ran from. It may have written files there, which must follow it.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::approving::profile::Profile;
use crate::error::Result;
use crate::files::{self, Access, Replacement};
use crate::reading::launch::Source;
use crate::reading::model::ProfileId;

/// What npx or uvx installs for a profile.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Install {
    pub installer: Installer,
    /// Each name with its version, in order.
    pub packages: Vec<(String, String)>,
    pub dependencies_as_of: Option<Timestamp>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Installer {
    Npx,
    Uvx,
}

impl Install {
    /// `None` for a launch that cannot be frozen, or that takes packages from more than one registry. A server in a
    /// sandbox cannot write to its install, so it has none either.
    pub fn of(profile: &Profile) -> Option<Self> {
        if profile
            .descriptor()
            .sandbox
            .as_ref()
            .is_some_and(|sandbox| !sandbox.optional)
        {
            return None;
        }
        let entry = profile.entry();
        entry
            .launch
            .check_freezable(entry.variables().map(|(name, _)| name))
            .ok()?;
        let fetches = &entry.launch.fetches;
        let is_all_from = |source| fetches.iter().all(|fetch| fetch.source == source);
        let installer = match (is_all_from(Source::Npm), is_all_from(Source::PyPi)) {
            (true, _) => Installer::Npx,
            (_, true) => Installer::Uvx,
            _ => return None,
        };
        let mut packages: Vec<_> = fetches
            .iter()
            .map(|fetch| fetch.package())
            .map(|package| (package.name, package.version))
            .collect();
        packages.sort();
        Some(Self {
            installer,
            packages,
            dependencies_as_of: profile.dependencies_as_of(),
        })
    }

    /// The last one of the profile `id`, if it was recorded.
    pub fn last(root: &Path, id: &ProfileId) -> Option<Self> {
        Self::read(&record_of(root, id))
    }

    /// The last one of each profile that has been saved in `root`.
    pub fn all_last(root: &Path) -> Vec<Self> {
        let records = root.join(FOLDER).read_dir().into_iter().flatten().flatten();
        records
            .filter_map(|record| Self::read(&record.path()))
            .collect()
    }

    fn read(record: &Path) -> Option<Self> {
        serde_json::from_slice(&files::read_if_present(record).ok()??).ok()
    }

    pub fn record_as_last(&self, root: &Path, id: &ProfileId) -> Result<()> {
        let path = record_of(root, id);
        files::create_private_folder(&root.join(FOLDER))?;
        let replacement = Replacement {
            path: &path,
            old: files::read_if_present(&path)?.as_deref(),
            new: serde_json::json!(self).to_string().as_bytes(),
            access: Access::OwnerOnly,
            backups: None,
        }
        .apply();
        replacement.map(drop)
    }

    /// Whether the same packages ran under another date.
    pub fn has_moved_from(&self, last: &Self) -> bool {
        (self.installer, &self.packages) == (last.installer, &last.packages) && self != last
    }

    /// The file to lock while the profile's files are carried over.
    pub fn lock_path(root: &Path, id: &ProfileId) -> PathBuf {
        record_of(root, id).with_extension("lock")
    }
}

const FOLDER: &str = "installs";

fn record_of(root: &Path, id: &ProfileId) -> PathBuf {
    root.join(FOLDER)
        .join(format!("{}.json", id.key().as_str()))
}

/// Before `profile` is replaced or removed. It may have run without a record, under another program than the gateway.
pub(super) fn remember(root: &Path, profile: &Profile) -> Result<()> {
    match Install::of(profile) {
        Some(install) if Install::last(root, profile.id()).is_none() => {
            install.record_as_last(root, profile.id())
        }
        _ => Ok(()),
    }
}
