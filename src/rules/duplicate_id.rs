use std::collections::HashMap;

use crate::document::Text;
use crate::finding::{Check, Finding, Rule};
use crate::secrets::quote;

pub static RULE: Rule = Rule {
    id: "duplicate-id",
    summary: "Two profiles in the settings, or two descriptors in or below one folder, share an ID.",
    why: "Consent is given to an ID, so it must name one launch. IDs are compared without case, and neither of the \
        two profiles is used.",
    example: example!("duplicate-id", "mcp-servers.json"),
    check: Check::Reader,
};

/// A finding for each of `ids` that another repeats, by its index.
pub fn among(ids: &[&Text]) -> Vec<(usize, Finding)> {
    let mut counts = HashMap::new();
    ids.iter()
        .for_each(|id| *counts.entry(id.to_ascii_lowercase()).or_insert(0) += 1);
    let repeated = ids
        .iter()
        .enumerate()
        .filter(|(_, id)| !id.is_empty() && counts[&id.to_ascii_lowercase()] > 1);
    let finding = |id: &Text| {
        RULE.error(
            id.span,
            format!("another profile also has the ID {}", quote(id)),
            "give each profile its own ID",
        )
    };
    repeated.map(|(index, id)| (index, finding(id))).collect()
}
