//! Where in a host's existing file its entries are written.

use std::path::Path;

use super::Host;
use crate::document::{Document, Member, Node};

impl Host {
    /// This host's kind of file at `path`, where it has several.
    pub fn for_path(&'static self, path: &Path) -> &'static Self {
        let by_path = std::path::absolute(path)
            .ok()
            .and_then(|path| super::by_path(&path));
        by_path.filter(|found| found.id == self.id).unwrap_or(self)
    }

    /// The keys that lead to the map that entries are written to, or `None` if this kind of file has no servers.
    pub fn map_path(&self, document: &Document) -> Option<&'static [&'static str]> {
        let host = document
            .root
            .as_ref()
            .and_then(self.variant)
            .unwrap_or(self);
        host.maps.first().copied()
    }

    pub fn written_entries<'a>(&self, document: &'a Document) -> &'a [Member] {
        let (Some(root), Some(path)) = (&document.root, self.map_path(document)) else {
            return &[];
        };
        path.iter()
            .try_fold(root, |node, key| node.get(key))
            .map_or(&[], Node::members)
    }
}
