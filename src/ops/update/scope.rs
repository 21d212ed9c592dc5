//! Which packages an update is about.

use crate::document::Text;
use crate::launch::{Cause, Package, Pin, Source, is_digest, normalised_python_name};
use crate::model::Entry;

pub struct Scope {
    /// Only the packages of these names. An empty list means all.
    pub names: Vec<String>,
    /// Leaves exact pins as they are.
    pub floating_only: bool,
    /// Moves `DependenciesAsOf` even if no version changes.
    pub dependencies: bool,
}

impl Scope {
    pub(super) fn names(&self, package: &Package) -> bool {
        self.names.is_empty() || self.names.iter().any(|name| is_named(package, name))
    }

    /// The words of `entry` in which a variable hides a package that is meant.
    pub(super) fn variables_in<'a>(&self, entry: &'a Entry<'_>) -> impl Iterator<Item = &'a Text> {
        let hidden = entry
            .launch
            .obstacles
            .iter()
            .filter(|obstacle| obstacle.cause == Cause::Expansion);
        let words = hidden.map(|obstacle| &obstacle.word);
        words.filter(|word| {
            self.names.is_empty() || self.names.iter().any(|name| word.contains(name))
        })
    }

    /// Whether the package's version may change.
    pub(super) fn moves(&self, package: &Package) -> bool {
        let can_be_raised = match package.source {
            Source::Npm | Source::PyPi => true,
            // A tag beside a digest says what the digest follows.
            Source::Image => package.tag.is_some() && is_digest(&package.version),
            _ => false,
        };
        self.names(package) && (package.pin != Pin::Fixed || (can_be_raised && !self.floating_only))
    }
}

/// An image or a repository also goes by the end of its name.
pub(super) fn is_named(package: &Package, name: &str) -> bool {
    match package.source {
        Source::PyPi => package.name == normalised_python_name(name),
        Source::Image | Source::Git => {
            let (full, name) = (
                package.name.trim_end_matches(".git"),
                name.trim_end_matches(".git"),
            );
            full == name || full.ends_with(&format!("/{name}"))
        }
        _ => package.name == name,
    }
}
