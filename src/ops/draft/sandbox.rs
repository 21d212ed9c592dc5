//! VS Code's sandbox settings as a descriptor's `Sandbox`.

use super::notes::Notes;
use crate::reading::document::{Node, Text};
use crate::reading::formats::Sandbox;
use crate::reading::model::{Entry, anchored, with_placeholders};
use crate::reading::secrets::mask_secrets;

/// `None` unless the entry has its sandbox switched on.
pub fn sandbox_of(entry: &Entry<'_>, notes: &mut Notes) -> Option<Sandbox> {
    if entry.is_profile() || entry.command.is_none() || !entry.node.is_true_at("sandboxEnabled") {
        return None;
    }
    let settings: Vec<&Node> = entry
        .node
        .get("sandbox")
        .into_iter()
        .chain(entry.shared_sandbox)
        .collect();
    let list = |group: &str, key: &str| -> Vec<Text> {
        settings
            .iter()
            .filter_map(|settings| settings.get(group))
            .flat_map(|group| group.texts_at(key))
            .collect()
    };
    let places = |key: &str| {
        let place = |path: &Text| {
            anchored(&mask_secrets(&with_placeholders(
                path.trim_end_matches("/**"),
            )))
        };
        list("filesystem", key).iter().map(place).collect()
    };

    for (group, key) in [
        ("filesystem", "denyRead"),
        ("filesystem", "denyWrite"),
        ("network", "deniedDomains"),
    ] {
        if !list(group, key).is_empty() {
            notes.to_do.push(format!("`{key}` was dropped: a `Sandbox` only grants, so make sure that no grant covers what it denied"));
        }
    }
    let difference = "VS Code's sandbox lets a server read any file and use any port; this one does not, so add to `Read` \
        what it needs, and any port but 443 to `Network`";
    notes.warnings.push(difference.to_owned());
    Some(Sandbox {
        read: places("allowRead"),
        write: places("allowWrite"),
        network: list("network", "allowedDomains")
            .iter()
            .map(|host| mask_secrets(host))
            .collect(),
        optional: false,
    })
}
