//! The steps of an audit.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Arc;

use futures_util::future::join_all;

use super::launches::Launches;
use super::merge::advisories;
use crate::error::Result;
use crate::ops::check::Check;
use crate::ops::resolve::{Resolved, Resolver, entries_in};
use crate::ops::update::{Reason, Scope};
use crate::reading::advisories::{Audited, Gap, Hit, Rating, Record, Remedy};
use crate::reading::launch::Pin;
use crate::reading::lint::{AuditResults, File};
use crate::reading::model::{Entry, IdKey};
use crate::running::mcp::block_on;
use crate::running::osv::{AdvisorySource, Answers};
use crate::running::remote::RetryPolicy;

pub struct Audit {
    /// It says which files are taken.
    pub files: Check,
    pub source: AdvisorySource,
    pub min_severity: Rating,
    pub retry_policy: RetryPolicy,
    /// Words why a tree was not resolved.
    pub describe: fn(&Reason) -> String,
}

impl Audit {
    /// Adds the files that hold what gateway entries run: the approved folder, and with `--user` the settings.
    pub fn with_profiles(mut files: Check) -> Check {
        let settings = files
            .store
            .as_ref()
            .map(|store| store.file().to_owned())
            .filter(|file| file.exists());
        let more: Vec<_> = files
            .approved_folder()
            .filter(|folder| folder.is_dir())
            .into_iter()
            .chain(settings)
            .collect();
        if !more.is_empty() {
            files.config = files.config_as_found();
            if files.paths.is_empty() {
                files.paths.push(".".into());
            }
            files.paths.extend(more);
        }
        files
    }

    /// `progress` gets the number of steps that are done, and of all.
    pub fn run(&self, progress: impl Fn(usize, usize)) -> Result<AuditResults> {
        let (found, linter) = self.files.find_files("nothing was audited")?;
        let files: Vec<(&Path, File<'_>)> = found
            .iter()
            .filter_map(|file| Some((&*file.path, linter.read(file)?)))
            .collect();
        let entries = entries_in(&files);

        let mut by_file: HashMap<_, HashMap<_, _>> = found
            .iter()
            .map(|file| (file.path.clone(), HashMap::new()))
            .collect();
        for ((path, entry), audited) in entries
            .iter()
            .zip(block_on(Box::pin(self.audit_all(&entries, progress))))
        {
            by_file
                .entry(path.to_path_buf())
                .or_default()
                .insert(entry.name.span, audited);
        }
        Ok(AuditResults {
            by_file,
            min_severity: self.min_severity,
        })
    }

    async fn audit_all(
        &self,
        entries: &[(&Path, &Entry<'_>)],
        progress: impl Fn(usize, usize),
    ) -> Vec<Audited> {
        let scopes = [
            Scope::default(),
            Scope {
                dependencies: true,
                ..Scope::default()
            },
        ];
        let [plain, with_dependencies] = scopes
            .each_ref()
            .map(|scope| Resolver::new(scope, self.retry_policy));
        let profiles: HashSet<IdKey> = entries
            .iter()
            .filter(|(_, entry)| entry.is_profile())
            .map(|(_, entry)| IdKey::of(&entry.name))
            .collect();
        let done = Cell::new(0);
        let step = || progress(done.replace(done.get() + 1) + 1, 2 * entries.len());

        let launches = join_all(entries.iter().map(async |(path, entry)| {
            let launches = Launches::of(entry, path, &plain, &profiles, self.describe).await;
            step();
            launches
        }))
        .await;
        let releases = launches
            .iter()
            .flat_map(|launches| &launches.trees)
            .flat_map(|resolved| resolved.tree.public_releases());
        let answers = self
            .source
            .look_up(releases.cloned().collect(), self.retry_policy)
            .await;

        let updates = [
            (Remedy::Update, &plain),
            (Remedy::UpdateDependencies, &with_dependencies),
        ];
        join_all(entries.iter().zip(launches).map(
            async |((path, entry), Launches { trees, mut gaps })| {
                let mut hits: Vec<_> = trees
                    .iter()
                    .flat_map(|resolved| hits_in(resolved, &answers))
                    .collect();
                gaps.extend(trees.iter().filter_map(|resolved| {
                    let cause = resolved
                        .tree
                        .public_releases()
                        .find_map(|release| answers[release].as_ref().err())?;
                    Some((resolved.fetches[0].spec.span, Gap::Failed(cause.clone())))
                }));
                for (remedy, resolver) in updates {
                    let is_open = |hit: &Hit| hit.remedy.is_none() && !hit.advisory.is_malware;
                    if hits.iter().any(|(hit, _)| is_open(hit))
                        && (remedy == Remedy::Update || entry.is_profile())
                    {
                        let after = resolver.after_update(entry, path).await;
                        for (hit, _) in hits.iter_mut().filter(|(hit, records)| {
                            is_open(hit) && is_cleared(hit, records, &after)
                        }) {
                            hit.remedy = Some(remedy);
                        }
                    }
                }
                step();
                Audited {
                    hits: hits.into_iter().map(|(hit, _)| hit).collect(),
                    gaps,
                }
            },
        ))
        .await
    }
}

/// Each with the records of its advisory. A release that stands at several places of the tree counts once.
fn hits_in(resolved: &Resolved<'_>, answers: &Answers) -> Vec<(Hit, Vec<Arc<Record>>)> {
    let (mut hits, mut seen) = (Vec::new(), HashSet::new());
    for (index, node) in resolved
        .tree
        .nodes
        .iter()
        .enumerate()
        .filter(|(_, node)| !node.is_private && seen.insert(&node.release))
    {
        for (advisory, records) in advisories(
            answers[&node.release].as_deref().unwrap_or_default(),
            &node.release,
        ) {
            let path = resolved.tree.path_to(index);
            let fetch = resolved
                .fetches
                .iter()
                .find(|fetch| fetch.package().name == path[0].name)
                .unwrap_or(&resolved.fetches[0]);
            hits.push((
                Hit {
                    span: fetch.spec.span,
                    is_floating: fetch.pin != Pin::Fixed,
                    advisory,
                    path,
                    remedy: None,
                },
                records,
            ));
        }
    }
    hits
}

/// Whether the trees `after` an update are whole, and have nothing that the hit's `records` affect.
fn is_cleared(hit: &Hit, records: &[Arc<Record>], after: &[Resolved<'_>]) -> bool {
    let Some(affected) = hit
        .path
        .last()
        .filter(|affected| records.iter().any(|record| record.affects(affected)))
    else {
        return false;
    };
    let is_clear = |resolved: &Resolved<'_>| {
        resolved.failure.is_none()
            && !resolved
                .tree
                .public_releases()
                .any(|release| records.iter().any(|record| record.affects(release)))
    };
    after.iter().any(|resolved| {
        resolved
            .tree
            .public_releases()
            .any(|release| release.ecosystem == affected.ecosystem)
    }) && after.iter().all(is_clear)
}
