//! `inventory --dependencies`: the trees below the packages of an inventory.

use std::collections::{BTreeMap, BTreeSet};

use futures_util::future::join_all;

use super::items::{Component, Kind};
use crate::error::Result;
use crate::ops::check::Check;
use crate::ops::resolve::{Resolved, Resolver, entries_in};
use crate::ops::update::{Reason, Scope};
use crate::reading::advisories::TreeNode;
use crate::reading::launch::Pin;
use crate::reading::secrets::{safe_name, safe_path};
use crate::running::mcp::block_on;
use crate::running::remote::RetryPolicy;

/// What each package needs. A floating package needs the release that it would run today.
pub type Graph = BTreeMap<Component, BTreeSet<Component>>;

/// The graph, and the place and cause of each tree that could not be resolved.
pub fn graph_of(check: &Check, policy: RetryPolicy) -> Result<(Graph, Vec<(String, Reason)>)> {
    let (found, linter) = check.find_files("no inventory was made")?;
    let files: Vec<_> = found
        .iter()
        .filter_map(|file| Some((&*file.path, linter.read(file)?)))
        .collect();
    let entries = entries_in(&files);
    let scope = Scope::default();
    let resolver = Resolver::new(&scope, policy);
    let resolved = block_on(join_all(
        entries
            .iter()
            .map(|(path, entry)| resolver.today(entry, path)),
    ));

    let (mut graph, mut failures) = (Graph::new(), Vec::new());
    for ((path, entry), trees) in entries.iter().zip(resolved) {
        for resolved in trees {
            match resolved.failure {
                Some(reason) => failures.push((
                    format!("`{}` in {}", safe_name(&entry.name), safe_path(path)),
                    reason,
                )),
                None => add_tree(&resolved, &mut graph),
            }
        }
    }
    Ok((graph, failures))
}

fn add_tree(Resolved { fetches, tree, .. }: &Resolved<'_>, graph: &mut Graph) {
    let component = |node: &TreeNode| Component {
        kind: Kind::Fetched(fetches[0].source),
        name: node.release.name.clone(),
        version: node.release.version.clone(),
        tag: None,
        pinned: Some(true),
    };
    for node in &tree.nodes {
        graph.entry(component(node)).or_default().extend(
            node.needs
                .iter()
                .map(|index| component(&tree.nodes[*index])),
        );
    }
    for package in fetches
        .iter()
        .map(|fetch| fetch.package())
        .filter(|package| package.pin != Pin::Fixed)
    {
        let roots = tree
            .roots
            .iter()
            .map(|index| &tree.nodes[*index])
            .filter(|root| root.release.name == package.name);
        graph
            .entry(Component::fetched(&package))
            .or_default()
            .extend(roots.map(component));
    }
}
