//! The one way to change a file. An edit replaces exact spans of the text, so every other byte stays: comments,
//! order, indentation, line ends and the encoding. The result is parsed again, and must mean what was asked for.

mod block;
mod change;
mod flow;
mod render;
mod splice;
mod tables;
#[cfg(test)]
mod tests;

pub use change::{Edit, EditError};

use super::node::Node;
use super::parse::{Document, Syntax};
use change::Changes;
use splice::Splices;

impl Document {
    /// This document with `lines` at its end, in its own line ends and encoding.
    pub fn with_lines_appended(&self, lines: &str) -> Result<Self, EditError> {
        let mut splices = Splices::new(self);
        splices.append_lines(lines);
        let longer = Self::parse(&self.encoding.encode(&splices.finish()?), self.syntax);
        if longer.fault.is_none() {
            Ok(longer)
        } else {
            Err(EditError::UnsupportedLayout)
        }
    }

    /// This document after `edits`. They all refer to the document as it is now, and must not overlap.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self, EditError> {
        if self.fault.is_some() {
            return Err(EditError::NotUnderstood);
        }
        let changes = Changes::of(edits)?;
        let expected = changes.applied_to(self.root.as_ref().map(Node::to_json))?;
        let mut splices = Splices::new(self);
        match (self.syntax, &self.root) {
            (Syntax::Toml, Some(root)) => tables::edit(&mut splices, root, &changes)?,
            (_, Some(root)) => block::edit(&mut splices, root, &changes)?,
            (Syntax::Json, None) => {
                splices.append_lines(&render::json_block(&expected, splices.indent_unit(), ""))
            }
            (_, None) => return Err(EditError::UnsupportedLayout),
        }
        let edited = Self::parse(&self.encoding.encode(&splices.finish()?), self.syntax);
        if edited.sound_root().map(Node::to_json) == Some(expected) {
            Ok(edited)
        } else {
            Err(EditError::UnsupportedLayout)
        }
    }
}
