//! The whole trees that an entry's launchers would install. `audit` and `inventory --dependencies` share this.

use std::path::Path;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};

use super::memo::Memo;
use super::update::{DEFAULT_MIN_AGE_DAYS, Decider, Reason, Scope, as_written};
use crate::reading::advisories::{Ecosystem, Release, Tree};
use crate::reading::formats::Key;
use crate::reading::launch::{Fetch, Manager, Pin, Setup, Source, Version};
use crate::reading::lint::File;
use crate::reading::model::{Entry, is_reserved};
use crate::running::managers::{Builds, PackageManager, Wanted};
use crate::running::remote::{LookupError, RetryPolicy};

type Question = (Setup, Vec<Wanted>, Option<Timestamp>);

pub struct Resolver<'a> {
    decider: Decider<'a>,
    trees: Memo<Question, Result<Rc<Tree>, LookupError>>,
}

/// What one kind of launcher installs for an entry.
pub struct Resolved<'e> {
    pub fetches: Vec<&'e Fetch>,
    /// After a failure, it has at most the packages that the entry pins.
    pub tree: Rc<Tree>,
    pub failure: Option<Reason>,
}

impl<'a> Resolver<'a> {
    /// `scope` is that of the update which [`Self::after_update`] foresees.
    pub fn new(scope: &'a Scope, policy: RetryPolicy) -> Self {
        let min_age = SignedDuration::from_hours(24 * i64::from(DEFAULT_MIN_AGE_DAYS));
        Self {
            decider: Decider::new(scope, min_age, policy, Builds::Never),
            trees: Memo::new(),
        }
    }

    /// The npm and Python trees of `entry`, which stands in `file`.
    pub async fn today<'e>(&self, entry: &'e Entry<'_>, file: &Path) -> Vec<Resolved<'e>> {
        // These futures are large. Without the boxes, they overflow the small stack of Windows in a debug build.
        Box::pin(self.resolve(entry, file, &[], frozen_at(entry))).await
    }

    /// The same, as they would be after an update.
    pub async fn after_update<'e>(&self, entry: &'e Entry<'_>, file: &Path) -> Vec<Resolved<'e>> {
        let decision = Box::pin(self.decider.decide(entry, file, Path::new("."))).await;
        let Ok(new_date) = decision.date else {
            return self.today(entry, file).await;
        };
        let versions: Vec<Option<String>> = decision
            .verdicts
            .into_iter()
            .map(|verdict| verdict.ok()?.new_version)
            .collect();
        Box::pin(self.resolve(entry, file, &versions, new_date.or(frozen_at(entry)))).await
    }

    /// `new_versions` are by the index of the entry's fetch.
    async fn resolve<'e>(
        &self,
        entry: &'e Entry<'_>,
        file: &Path,
        new_versions: &[Option<String>],
        date: Option<Timestamp>,
    ) -> Vec<Resolved<'e>> {
        let mut all = Vec::new();
        for kind in [Manager::Npm, Manager::Uv, Manager::Pipx] {
            let (mut fetches, mut wanted) = (Vec::new(), Vec::new());
            for (index, fetch) in entry
                .launch
                .fetches
                .iter()
                .enumerate()
                .filter(|(_, fetch)| fetch.manager() == Some(kind))
            {
                let written = as_written(&fetch.package());
                let new = new_versions
                    .get(index)
                    .and_then(|version| Version::parse(fetch.source, version.as_ref()?));
                wanted
                    .push(new.map_or(written.clone(), |version| written.within(version.exactly())));
                fetches.push(fetch);
            }
            if fetches.is_empty() {
                continue;
            }
            let (tree, failure) = match self
                .decider
                .manager_for(entry, file, Path::new("."), kind, &fetches)
                .await
            {
                Err(reason) => (Rc::default(), Some(reason)),
                Ok((setup, manager)) => match self
                    .trees
                    .get(
                        (setup, wanted.clone(), date),
                        Box::pin(whole_tree(&manager, &fetches, &wanted, date)),
                    )
                    .await
                {
                    Ok(tree) => (tree, None),
                    Err(error) => (
                        Rc::new(pinned_alone(&manager, &fetches).await),
                        Some(error.into()),
                    ),
                },
            };
            all.push(Resolved {
                fetches,
                tree,
                failure,
            });
        }
        all
    }
}

/// The servers of `files`, each after its file. The settings also list the built-in profiles that nobody has turned on.
pub fn entries_in<'a>(files: &'a [(&'a Path, File<'a>)]) -> Vec<(&'a Path, &'a Entry<'a>)> {
    let is_unused_built_in = |entry: &Entry<'_>| {
        entry.is_profile()
            && is_reserved(&entry.name)
            && !entry.node.is_true_at(Key::Enabled.name())
    };
    let all = files
        .iter()
        .flat_map(|(path, file)| file.entries().into_iter().map(move |entry| (*path, entry)));
    all.filter(|(_, entry)| !is_unused_built_in(entry))
        .collect()
}

fn frozen_at(entry: &Entry<'_>) -> Option<Timestamp> {
    entry
        .node
        .str_at(Key::DependenciesAsOf.name())
        .filter(|_| entry.is_profile())?
        .parse()
        .ok()
}

async fn whole_tree(
    manager: &PackageManager,
    fetches: &[&Fetch],
    wanted: &[Wanted],
    date: Option<Timestamp>,
) -> Result<Rc<Tree>, LookupError> {
    let tree = manager.tree(wanted, date).await?;
    // Only wheels were considered, and the launcher would build a later release from its source.
    for (_, floating) in fetches
        .iter()
        .zip(wanted)
        .filter(|(fetch, _)| fetch.source == Source::PyPi && fetch.pin != Pin::Fixed)
    {
        let found = tree
            .nodes
            .iter()
            .find(|node| node.release.name == floating.name)
            .and_then(|node| Version::parse(Source::PyPi, &node.release.version));
        manager
            .refuse_later_source(floating, &[], &found.ok_or(LookupError::Shape)?)
            .await?;
    }
    Ok(Rc::new(tree))
}

/// A registry deletes malware, so that it no longer resolves. Its name and version can still be looked up.
async fn pinned_alone(manager: &PackageManager, fetches: &[&Fetch]) -> Tree {
    let mut tree = Tree::default();
    for package in fetches
        .iter()
        .map(|fetch| fetch.package())
        .filter(|package| package.pin == Pin::Fixed)
    {
        if let (Some(ecosystem), Ok(false)) = (
            Ecosystem::of(package.source),
            manager.may_be_private(&package.name).await,
        ) {
            tree.roots.push(tree.nodes.len());
            tree.nodes.extend(
                Tree::of_one(Release {
                    ecosystem,
                    name: package.name,
                    version: package.version,
                })
                .nodes,
            );
        }
    }
    tree
}
