//! `pin`: writing a server's definitions of its tools into the descriptor.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::inspect::Inspection;
use crate::diff;
use crate::document::{Document, Edit, EditError, Node};
use crate::error::Error;
use crate::files::{Access, Effect, Replacement};
use crate::formats::{PinnedTool, ToolKeys};
use crate::mcp::tools::Listing;
use crate::profile::Descriptors;
use crate::secrets::{Reveal, safe_path};
use crate::settings::Saved;

#[derive(Debug, thiserror::Error)]
pub enum PinError {
    /// Only the rule is named, because a finding would show the server's words.
    #[error("the server's definitions break the rule {0}, so nothing was written")]
    BreaksRule(&'static str),
    #[error("{} was left as it is: {}", safe_path(.0), .1)]
    Edit(PathBuf, EditError),
    #[error(transparent)]
    Other(#[from] Error),
}

/// Writes the listed definitions of the allowlisted tools. The result's value is the diff.
pub fn pin(
    inspection: &Inspection,
    listing: &Listing,
    effect: Effect,
) -> Result<Saved<String>, PinError> {
    let file = &inspection.descriptors.files[0];
    let listed = file
        .profile
        .tools()
        .iter()
        .filter_map(|name| listing.by_name.get(name));
    let pins: Value = listed
        .filter_map(|tool| serde_json::from_str::<Value>(tool.definition.get()).ok())
        .collect();

    let mut members = file.document.root.iter().flat_map(Node::members);
    let old_pins = members.find(|member| member.key.eq_ignore_ascii_case("PinnedTools"));
    if old_pins.is_some_and(|member| member.node.to_json() == pins) {
        return Ok(Saved {
            value: String::new(),
            changed: false,
            backup: None,
        });
    }
    let key = old_pins.map_or("PinnedTools", |member| &member.key);
    let edited = file
        .document
        .edited(&[Edit::set(&[key], pins.clone())])
        .map_err(|error| PinError::Edit(file.path.clone(), error))?;
    confirm_pins(&file.path, &edited.text, pins)?;
    if effect == Effect::Apply {
        let replacement = Replacement {
            path: &file.path,
            old: Some(&file.document.to_bytes()),
            new: &edited.to_bytes(),
            access: Access::Unchanged,
            keeps_backup: false,
        };
        replacement.apply()?;
    }
    Ok(Saved {
        value: diff::between(&file.document, &edited, Reveal::Launch),
        changed: true,
        backup: None,
    })
}

/// Confirms that the edited descriptor passes the rules, and that it reads back as exactly `pins`.
fn confirm_pins(path: &Path, text: &str, pins: Value) -> Result<(), PinError> {
    let descriptors = match Descriptors::check(
        vec![(path.to_owned(), Document::json(text))],
        ToolKeys::Both,
    ) {
        Ok(descriptors) => descriptors,
        Err(Error::Invalid { diagnostics, .. }) => {
            let first_error = diagnostics.iter().find(|diagnostic| diagnostic.is_error());
            return Err(PinError::BreaksRule(
                first_error.map_or("schema", |error| error.rule),
            ));
        }
        Err(error) => return Err(error.into()),
    };
    let read_back = &descriptors.files[0].profile.descriptor().pinned_tools;
    match serde_json::from_value::<Vec<PinnedTool>>(pins) {
        Ok(pins) if pins == *read_back => Ok(()),
        _ => Err(PinError::BreaksRule("schema")),
    }
}
