//! Reading the whole tree out of what each package manager writes.

use std::collections::HashMap;

use serde_json::Value;
use toml_edit::{Item, Table};

use super::question::Result;
use crate::reading::advisories::{Ecosystem, Release, Tree, TreeNode};
use crate::reading::launch::normalised_python_name;
use crate::running::remote::LookupError;

const NPM_LISTS: [&str; 3] = ["dependencies", "optionalDependencies", "peerDependencies"];

/// Whether no package of this `package-lock.json` comes from a file, an address or a repository.
pub fn is_all_from_registries(lock: &str) -> bool {
    of_npm(&serde_json::from_str(lock).unwrap_or_default(), |_| false).is_ok()
}

/// From a `package-lock.json`. `is_private` is asked about each name.
pub fn of_npm(lock: &Value, is_private: impl Fn(&str) -> bool) -> Result<Tree> {
    let packages = lock["packages"]
        .as_object()
        .ok_or(LookupError::OutsideRegistry)?;
    let installed = || packages.iter().filter(|(folder, _)| !folder.is_empty());
    let index: HashMap<&str, usize> = installed()
        .zip(0..)
        .map(|((folder, _), index)| (&**folder, index))
        .collect();

    // Node looks for a package in each folder on the way up.
    let needs_of = |folder: &str, package: &Value| -> Result<Vec<usize>> {
        let mut needs = Vec::new();
        for (name, range) in NPM_LISTS
            .iter()
            .filter_map(|list| package[list].as_object())
            .flatten()
        {
            let above = folder
                .rmatch_indices("/node_modules/")
                .map(|(at, _)| &folder[..at]);
            let mut places = [folder]
                .into_iter()
                .chain(above)
                .map(|folder| format!("{folder}/node_modules/{name}"))
                .chain([format!("node_modules/{name}")]);
            let Some(found) = places.find_map(|place| index.get(&*place)) else {
                continue;
            };
            // A download or a folder can give itself any name and version.
            if range
                .as_str()
                .is_some_and(|range| range.contains([':', '/']) && !range.starts_with("npm:"))
            {
                return Err(LookupError::OutsideRegistry);
            }
            needs.push(*found);
        }
        Ok(needs)
    };
    let node = |(folder, package): (&String, &Value)| {
        let name = package["name"]
            .as_str()
            .or(folder.rsplit("node_modules/").next())
            .unwrap_or_default();
        let version = package["version"]
            .as_str()
            .ok_or(LookupError::OutsideRegistry)?;
        Ok(TreeNode {
            release: Release {
                ecosystem: Ecosystem::Npm,
                name: name.to_owned(),
                version: version.to_owned(),
            },
            is_private: is_private(name),
            needs: needs_of(folder, package)?,
        })
    };
    Ok(Tree {
        nodes: installed().map(node).collect::<Result<_>>()?,
        roots: needs_of("", &lock["packages"][""])?,
    })
}

/// From the packages of a `uv.lock`, among which is the `project` itself. `is_private` is asked about each index.
pub fn of_uv<'a>(
    packages: impl Iterator<Item = &'a Table>,
    project: &str,
    is_private: impl Fn(&str) -> bool,
) -> Result<Tree> {
    let text = |item: Option<&'a Item>| item.and_then(Item::as_str);
    let (mut listed, mut roots) = (Vec::new(), Vec::new());
    for package in packages {
        let extras = package
            .get("optional-dependencies")
            .and_then(Item::as_table_like)
            .into_iter()
            .flat_map(|extras| extras.iter().map(|(_, list)| list));
        let lists = package
            .get("dependencies")
            .into_iter()
            .chain(extras)
            .filter_map(Item::as_array);
        let needs = lists
            .flatten()
            .filter_map(|need| Some(need.as_inline_table()?.get("name")?.as_str()?.to_owned()))
            .collect();
        match (
            text(package.get("name")),
            text(package.get("version")),
            text(
                package
                    .get("source")
                    .and_then(|source| source.get("registry")),
            ),
        ) {
            (Some(name), ..) if name == project => roots = needs,
            (Some(name), Some(version), Some(index)) => {
                listed.push((python_node(name, version, is_private(index)), needs))
            }
            _ => return Err(LookupError::OutsideRegistry),
        }
    }
    Ok(linked_by_name(listed, &roots))
}

/// From the report of `pip install`. `is_private` is asked about the address of each download.
pub fn of_pip(report: &Value, is_private: impl Fn(&str) -> bool) -> Result<Tree> {
    let (mut listed, mut roots) = (Vec::new(), Vec::new());
    for item in report["install"].as_array().ok_or(LookupError::Shape)? {
        let (Some(name), Some(version), false) = (
            item["metadata"]["name"].as_str(),
            item["metadata"]["version"].as_str(),
            item["is_direct"] == true,
        ) else {
            return Err(LookupError::OutsideRegistry);
        };
        let requirements = item["metadata"]["requires_dist"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(Value::as_str);
        let names = requirements.filter_map(|line| {
            line.split(|c: char| !c.is_ascii_alphanumeric() && !"-_.".contains(c))
                .next()
        });
        roots.extend((item["requested"] == true).then(|| normalised_python_name(name)));
        listed.push((
            python_node(
                name,
                version,
                is_private(item["download_info"]["url"].as_str().unwrap_or_default()),
            ),
            names.map(normalised_python_name).collect(),
        ));
    }
    Ok(linked_by_name(listed, &roots))
}

fn python_node(name: &str, version: &str, is_private: bool) -> TreeNode {
    TreeNode {
        release: Release {
            ecosystem: Ecosystem::PyPi,
            name: normalised_python_name(name),
            version: version.to_owned(),
        },
        is_private,
        needs: Vec::new(),
    }
}

/// A Python environment has one version of each package. Each node comes with the names that it needs.
fn linked_by_name(listed: Vec<(TreeNode, Vec<String>)>, roots: &[String]) -> Tree {
    let index: HashMap<String, usize> = listed
        .iter()
        .zip(0..)
        .map(|((node, _), index)| (node.release.name.clone(), index))
        .collect();
    let indices = |names: &[String]| {
        names
            .iter()
            .filter_map(|name| index.get(name).copied())
            .collect()
    };
    Tree {
        roots: indices(roots),
        nodes: listed
            .into_iter()
            .map(|(node, names)| TreeNode {
                needs: indices(&names),
                ..node
            })
            .collect(),
    }
}
