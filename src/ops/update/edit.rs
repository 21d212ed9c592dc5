//! From the registries' answers to one file's new text.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;

use super::freeze;
use super::outcome::{Cause, Problem, UpdatedFile, VersionChange};
use super::scope::Scope;
use crate::document::{EditError, Text};
use crate::launch::{self, Fetch, Package, Risk, Source};
use crate::lint::File;
use crate::model::Entry;
use crate::remote::packages::{LookupError, Release};
use crate::secrets::{mask_suspects, safe_name};

pub struct Editor<'a> {
    pub scope: &'a Scope,
    pub cut_off: Timestamp,
    pub releases: HashMap<Package, Result<Release, LookupError>>,
    pub problems: Vec<Problem>,
}

/// The packages of `entry` that have to be looked up: those that may move, and those that its date must not precede.
pub fn packages_to_look_up(entry: &Entry<'_>, scope: &Scope) -> Vec<Package> {
    let mut packages: Vec<Package> = entry.launch.fetches.iter().map(Fetch::package).collect();
    let may_be_dated = may_get_a_date(entry, scope);
    packages.retain(|package| scope.moves(package) || (may_be_dated && has_releases(package)));
    packages
}

fn may_get_a_date(entry: &Entry<'_>, scope: &Scope) -> bool {
    let mut packages = entry.launch.fetches.iter().map(Fetch::package);
    let is_wanted = scope.dependencies || !scope.floating_only;
    freeze::can_be_frozen(entry)
        && packages.any(|package| scope.moves(&package) || (is_wanted && scope.names(&package)))
}

fn has_releases(package: &Package) -> bool {
    matches!(package.source, Source::Npm | Source::PyPi)
}

impl Editor<'_> {
    /// `None` if nothing in the file changes.
    pub fn edit(&mut self, path: &Path, file: &File<'_>) -> Option<UpdatedFile> {
        let (mut strings, mut packages) = (Vec::new(), Vec::new());
        let (mut date, mut has_pins) = (None, false);
        for entry in file.entries() {
            let known_problems = self.problems.len();
            let (own_strings, changes) = self.edit_entry(path, entry);
            let is_resolved = self.problems.len() == known_problems;
            if may_get_a_date(entry, self.scope) && (is_resolved || !changes.is_empty()) {
                match self.new_date(entry, !changes.is_empty()) {
                    Ok(new_date) => date = new_date,
                    // A new version under the old date could not be installed.
                    Err(cause) => {
                        self.problems
                            .push(Problem::of_file(path, Cause::Lookup(cause)));
                        return None;
                    }
                }
            }
            has_pins = entry.is_profile() && !entry.node.items_at("PinnedTools").is_empty();
            strings.extend(own_strings);
            packages.extend(changes);
        }
        if packages.is_empty() && date.is_none() {
            return None;
        }
        let edited = file
            .document
            .with_strings(&strings)
            .and_then(|new| match date {
                Some(date) => freeze::with_date(&new, date),
                None => Ok(new),
            });
        match edited {
            Ok(new) => Some(UpdatedFile {
                path: path.to_owned(),
                old: file.document.clone(),
                new,
                packages,
                dependencies_as_of: date,
                has_pins,
                tools: None,
            }),
            Err(error) => {
                self.problems
                    .push(Problem::of_file(path, Cause::Edit(error)));
                None
            }
        }
    }

    /// The entry's new strings, and the versions that they change.
    fn edit_entry(
        &mut self,
        path: &Path,
        entry: &Entry<'_>,
    ) -> (Vec<(Text, String)>, Vec<VersionChange>) {
        let mut leave = |spec: &Text, cause| {
            self.problems.push(Problem {
                path: path.to_owned(),
                server: Some(safe_name(&entry.name)),
                package: Some(safe_name(&mask_suspects(spec))),
                cause,
            });
        };
        for obstacle in &entry.launch.obstacles {
            if obstacle.cause == launch::Cause::Expansion && self.scope.names.is_empty() {
                leave(&obstacle.word, Cause::Variable);
            }
        }
        let (mut specs, mut changes) = (Vec::new(), Vec::new());
        for fetch in &entry.launch.fetches {
            let package = fetch.package();
            if !self.scope.moves(&package) {
                continue;
            }
            match &self.releases[&package] {
                Ok(release)
                    if release.version == package.version && package.pin == launch::Pin::Fixed => {}
                Ok(release) => {
                    specs.push((&fetch.spec, package.pinned_to(&release.version)));
                    changes.push(version_change(entry, &package, release));
                }
                Err(cause) => leave(&fetch.spec, Cause::Lookup(cause.clone())),
            }
        }
        if specs.is_empty() {
            return Default::default();
        }
        let Some(strings) = entry.with_specs(&specs) else {
            for (spec, _) in specs {
                leave(spec, Cause::Edit(EditError::UnsupportedLayout));
            }
            return Default::default();
        };
        (strings, changes)
    }

    /// `None` if the descriptor's date stays as it is, or stays absent.
    fn new_date(
        &self,
        entry: &Entry<'_>,
        has_new_version: bool,
    ) -> Result<Option<Timestamp>, LookupError> {
        let current = freeze::current_date(entry);
        if current.is_some() && !has_new_version && !self.scope.dependencies {
            return Ok(None);
        }
        let mut published = Vec::new();
        for package in entry
            .launch
            .fetches
            .iter()
            .map(Fetch::package)
            .filter(has_releases)
        {
            let release = self.releases[&package]
                .as_ref()
                .map_err(LookupError::clone)?;
            let time = if self.scope.moves(&package) {
                release.published
            } else {
                release.pin_published
            };
            match time {
                Some(time) => published.push(time),
                // npm and uv cannot keep to a date without the times either.
                None if current.is_none() && !self.scope.dependencies => return Ok(None),
                None => return Err(LookupError::NoTimes),
            }
        }
        let wanted = freeze::date_for(self.cut_off, &published);
        let can_stay = current.is_some_and(|current| freeze::can_stay(current, wanted, &published));
        Ok((!can_stay).then_some(wanted))
    }
}

fn version_change(entry: &Entry<'_>, package: &Package, release: &Release) -> VersionChange {
    let mut risks = entry.launch.risks.iter();
    let mut pinned = package.clone();
    pinned.version.clone_from(&release.version);
    VersionChange {
        server: safe_name(&entry.name),
        source: package.source,
        name: safe_name(&mask_suspects(&package.name)),
        from: safe_name(&package.selector()),
        to: safe_name(&pinned.selector()),
        has_own_registry: has_releases(package)
            && risks.any(|(risk, _)| *risk == Risk::OtherRegistry),
    }
}
