//! What an entry installs, and which parts of it no advisory can be about.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use crate::ops::inventory::go_module;
use crate::ops::resolve::{Resolved, Resolver};
use crate::ops::update::Reason;
use crate::reading::advisories::{Ecosystem, Gap, Release, Tree};
use crate::reading::document::Span;
use crate::reading::launch::{Fetch, Pin, Risk, Source};
use crate::reading::model::{Entry, Fingerprint, IdKey};
use crate::reading::secrets::{quote, safe_name};
use crate::running::managers::is_private_go_package;

pub struct Launches<'e> {
    pub trees: Vec<Resolved<'e>>,
    pub gaps: Vec<(Span, Gap)>,
}

impl<'e> Launches<'e> {
    /// `profiles` are the IDs of the descriptors and saved profiles that are audited in this run.
    pub async fn of(
        entry: &'e Entry<'_>,
        file: &Path,
        resolver: &Resolver<'_>,
        profiles: &HashSet<IdKey>,
        describe: fn(&Reason) -> String,
    ) -> Self {
        let mut launches = Self {
            trees: resolver.today(entry, file).await,
            gaps: Vec::new(),
        };
        let mut gaps = Vec::new();
        for Resolved {
            fetches,
            tree,
            failure,
        } in &launches.trees
        {
            let span = fetches[0].spec.span;
            gaps.extend(
                failure
                    .iter()
                    .map(|reason| (span, Gap::Failed(describe(reason)))),
            );
            let private: Vec<String> = tree
                .nodes
                .iter()
                .filter(|node| node.is_private)
                .map(|node| quote(&node.release.name))
                .collect();
            gaps.extend((!private.is_empty()).then(|| {
                (
                    span,
                    Gap::NotCovered(format!(
                        "{}, from a scope or an index of your own",
                        private.join(", ")
                    )),
                )
            }));
        }
        launches.gaps = gaps;
        for fetch in entry
            .launch
            .fetches
            .iter()
            .filter(|fetch| fetch.manager().is_none())
        {
            launches.add_other(entry, fetch);
        }
        launches.gaps.extend(gap_of_whole(entry, profiles));
        launches
    }

    /// A package that neither npm nor a Python installer fetches.
    fn add_other(&mut self, entry: &Entry<'_>, fetch: &'e Fetch) {
        let package = fetch.package();
        let has_own_registry = entry
            .launch
            .risks
            .iter()
            .any(|(risk, _)| *risk == Risk::OtherRegistry);
        let variables = || entry.variables().map(|(name, value)| (&**name, &**value));
        let gap = match Ecosystem::of(package.source) {
            None if package.source == Source::Image => Gap::NotCovered("an image".to_owned()),
            None => Gap::NotCovered("a package from a repository, a download or JSR".to_owned()),
            Some(_) if has_own_registry => {
                Gap::NotCovered("a package from a registry of the entry's own".to_owned())
            }
            Some(Ecosystem::Go) if is_private_go_package(&package.name, variables()) => {
                Gap::NotCovered("a module that `GOPRIVATE` names".to_owned())
            }
            Some(_) if package.pin != Pin::Fixed || entry.is_credential(fetch) => {
                Gap::Failed("it has no exact version".to_owned())
            }
            Some(ecosystem) => {
                let name = if ecosystem == Ecosystem::Go {
                    go_module(&package.name).0
                } else {
                    &package.name
                };
                let tree = Tree::of_one(Release {
                    ecosystem,
                    name: name.to_owned(),
                    version: package.version.clone(),
                });
                return self.trees.push(Resolved {
                    fetches: vec![fetch],
                    tree: Rc::new(tree),
                    failure: None,
                });
            }
        };
        self.gaps.push((fetch.spec.span, gap));
    }
}

fn gap_of_whole(entry: &Entry<'_>, profiles: &HashSet<IdKey>) -> Option<(Span, Gap)> {
    let gap = if let Some(call) = entry.gateway_call() {
        if profiles.contains(&IdKey::of(call.id)) {
            return None;
        }
        Gap::Failed(format!(
            "the descriptor of `{}` is not among the files; name its folder too, or add --user",
            safe_name(call.id)
        ))
    } else if let Some(obstacle) = entry.launch.obstacles.first() {
        return Some((
            obstacle.word.span,
            Gap::Failed("its launch hides what it would fetch".to_owned()),
        ));
    } else if !entry.launch.fetches.is_empty() && Fingerprint::of(entry).endpoints.is_empty() {
        return None;
    } else if entry.command.is_some() && entry.launch.fetches.is_empty() {
        Gap::NotCovered("a local program".to_owned())
    } else {
        Gap::NotCovered("an endpoint, or a server that its host provides".to_owned())
    };
    Some((entry.name.span, gap))
}
