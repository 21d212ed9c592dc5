//! From the registries' answers to one file's new text.

use std::collections::HashMap;
use std::path::Path;

use jiff::Timestamp;

use super::freeze;
use super::outcome::{Cause, Outcome, Problem, UpdatedFile, VersionChange};
use super::scope::Scope;
use crate::document::{EditError, Text};
use crate::launch::{Fetch, Package, Pin, Risk, Source};
use crate::lint::File;
use crate::model::Entry;
use crate::remote::packages::{LookupError, Release};
use crate::secrets::{mask_suspects, safe_name};
use crate::text::has_reference;

pub struct Editor<'a> {
    pub scope: &'a Scope,
    pub cut_off: Timestamp,
    pub releases: HashMap<Package, Result<Release, LookupError>>,
    pub outcome: Outcome,
}

/// The packages of `entry` that have to be looked up: those that may move, and those that its date must not precede.
pub fn packages_to_look_up(entry: &Entry<'_>, scope: &Scope) -> Vec<Package> {
    let fetches = entry
        .launch
        .fetches
        .iter()
        .filter(|fetch| !entry.is_credential(fetch));
    let mut packages: Vec<Package> = fetches.map(Fetch::package).collect();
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
            let known_problems = self.outcome.problems.len();
            let (own_strings, changes) = self.edit_entry(path, entry);
            let is_resolved = self.outcome.problems.len() == known_problems;
            if may_get_a_date(entry, self.scope) && (is_resolved || !changes.is_empty()) {
                match self.new_date(entry, !changes.is_empty()) {
                    Ok(new_date) => date = new_date,
                    // A new version under the old date could not be installed.
                    Err(cause) => {
                        if is_resolved {
                            self.outcome
                                .problems
                                .push(Problem::of_file(path, Cause::Lookup(cause)));
                        }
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
                self.outcome
                    .problems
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
        let about = |spec: &Text, cause| Problem {
            path: path.to_owned(),
            server: Some(safe_name(&entry.name)),
            package: Some(safe_name(&mask_suspects(&entry.masker().mask(spec)))),
            cause,
        };
        let variables = self.scope.variables_in(entry);
        self.outcome
            .problems
            .extend(variables.map(|word| about(word, Cause::Variable)));
        let (mut specs, mut changes) = (Vec::new(), Vec::new());
        for fetch in &entry.launch.fetches {
            let package = fetch.package();
            if !self.scope.moves(&package) {
                continue;
            }
            match self.new_release(entry, fetch, &package) {
                Ok(Some(release)) => {
                    specs.push((&fetch.spec, package.pinned_to(&release.version)));
                    changes.push(version_change(entry, &package, release));
                }
                Ok(None) => self
                    .outcome
                    .doubts
                    .extend(self.doubt(&package).map(|cause| about(&fetch.spec, cause))),
                Err(cause) => self.outcome.problems.push(about(&fetch.spec, cause)),
            }
        }
        if specs.is_empty() {
            return Default::default();
        }
        let Some(strings) = entry.with_specs(&specs) else {
            let left = specs
                .iter()
                .map(|(spec, _)| about(spec, Cause::Edit(EditError::UnsupportedLayout)));
            self.outcome.problems.extend(left);
            return Default::default();
        };
        (strings, changes)
    }

    /// `None` if the package's pin stays.
    fn new_release(
        &self,
        entry: &Entry<'_>,
        fetch: &Fetch,
        package: &Package,
    ) -> Result<Option<&Release>, Cause> {
        if entry.is_credential(fetch) {
            return Err(Cause::Credential);
        }
        if has_reference(&package.version)
            || (has_reference(&fetch.spec) && package.source != Source::Git)
        {
            return Err(Cause::Variable);
        }
        let release = self.releases[package]
            .as_ref()
            .map_err(|cause| Cause::Lookup(cause.clone()))?;
        let gets_another = |other: Package| {
            let version = self
                .releases
                .get(&other)
                .and_then(|other| other.as_ref().ok())
                .map(|other| &other.version);
            other.identity() == package.identity() && version != Some(&release.version)
        };
        if package.pin == Pin::Fixed && release.version == package.version {
            Ok(None)
        } else if has_releases(package)
            && entry
                .launch
                .has_own_date(entry.variables().map(|(name, _)| name))
        {
            Err(Cause::OwnDate)
        } else if has_releases(package)
            && entry
                .launch
                .fetches
                .iter()
                .map(Fetch::package)
                .any(gets_another)
        {
            Err(Cause::NamedTwice)
        } else {
            Ok(Some(release))
        }
    }

    fn doubt(&self, pinned: &Package) -> Option<Cause> {
        match &self.releases[pinned].as_ref().ok()?.pinned {
            None => has_releases(pinned).then_some(Cause::PinNotInRegistry),
            Some(listed) => listed.is_withdrawn.then_some(Cause::PinWithdrawn),
        }
    }

    /// `None` if the descriptor's date stays as it is, or stays absent.
    fn new_date(
        &self,
        entry: &Entry<'_>,
        has_new_version: bool,
    ) -> Result<Option<Timestamp>, LookupError> {
        let current = freeze::current_date(entry);
        let is_due = has_new_version || self.scope.dependencies;
        let mut published = Vec::new();
        for package in entry
            .launch
            .fetches
            .iter()
            .map(Fetch::package)
            .filter(has_releases)
        {
            let Some(release) = self.releases.get(&package) else {
                return Ok(None);
            };
            let release = release.as_ref().map_err(LookupError::clone)?;
            let time = if has_new_version && self.scope.moves(&package) {
                release.published
            } else {
                release.pinned.as_ref().and_then(|pinned| pinned.published)
            };
            match time {
                Some(time) => published.push(time),
                None if self.scope.dependencies || (is_due && current.is_some()) => {
                    return Err(LookupError::NoTimes);
                }
                // npm and uv cannot keep to a date without the times either.
                None => return Ok(None),
            }
        }
        if !is_due && current.is_some_and(|current| published.iter().all(|time| *time < current)) {
            return Ok(None);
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
