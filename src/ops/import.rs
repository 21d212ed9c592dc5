//! `import`: saving descriptors, off.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::diff;
use crate::document::Document;
use crate::error::{Error, Misfit, Refusal, Result};
use crate::files::Effect;
use crate::lint::{self, diagnose};
use crate::model::{Identity, ProfileId};
use crate::profile::{Descriptors, Kind, Profile};
use crate::secrets::Reveal;
use crate::settings::{self, Consent, Saved, Settings, Slot, Snapshot, Store, Switch};
use crate::text::printable_json;

/// What happens to the custom profiles that an import does not name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Others {
    /// They stay.
    Keep,
    /// They are removed.
    Prune,
}

/// What an import did with one ID.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Imported {
    /// It is new, and off.
    Added,
    /// It was saved exactly so, and keeps its switch.
    Unchanged,
    /// It took the place of another definition, and is off.
    Replaced {
        /// From the old definition to the new one.
        diff: String,
    },
    /// It was not among the descriptors, and is gone.
    Pruned,
}

impl Store {
    /// Saves all of the descriptors or none. Without consent, it only says what it would do.
    pub fn import(
        &self,
        descriptors: &Descriptors,
        others: Others,
        consent: Option<Consent>,
    ) -> Result<Saved<Vec<(ProfileId, Imported)>>> {
        let effect = if consent.is_some() {
            Effect::Apply
        } else {
            Effect::DryRun
        };
        self.rewrite(effect, |snapshot| {
            self.import_into(snapshot, descriptors, others)
        })
    }

    /// The import, in memory. The descriptors' IDs come first in the result, in their order.
    pub(crate) fn import_into(
        &self,
        snapshot: &mut Snapshot,
        descriptors: &Descriptors,
        others: Others,
    ) -> Result<Vec<(ProfileId, Imported)>> {
        let given: HashMap<String, &Profile> = descriptors
            .profiles()
            .map(|profile| (key(profile), profile))
            .collect();
        snapshot.drop_profiles(|slot| match (slot, given.get(&slot.key())) {
            (Slot::Kept(old, _), Some(new)) => **old != **new,
            (Slot::Kept(old, _), None) => others == Others::Prune && old.kind() == Kind::Custom,
            (Slot::LeftOut { .. }, new) => new.is_some(),
        });
        let settings = &mut snapshot.loaded.settings;
        let not_given = settings
            .profiles()
            .map(|(profile, _)| profile)
            .filter(|profile| profile.kind() == Kind::Custom && !given.contains_key(&key(profile)));
        let mut pruned: Vec<ProfileId> = Vec::new();
        match others {
            Others::Prune => pruned.extend(not_given.map(|profile| profile.id().clone())),
            Others::Keep => refuse_clashes(
                descriptors,
                &not_given.map(Profile::identity).collect::<Vec<_>>(),
            )?,
        }
        prune(settings, &pruned, descriptors)?;
        let mut changes = save_all(settings, descriptors);
        changes.extend(pruned.into_iter().map(|id| (id, Imported::Pruned)));
        self.confirm_loading(settings, descriptors)?;
        Ok(changes)
    }

    /// Confirms that the next load keeps each imported profile. One could clash with an entry that is left out.
    fn confirm_loading(&self, settings: &Settings, descriptors: &Descriptors) -> Result<()> {
        // The save itself refuses settings that would not load at all.
        let Ok(reloaded) = settings::load(&Document::json(&settings.to_json()), &self.catalogue)
        else {
            return Ok(());
        };
        let kept: HashSet<String> = reloaded
            .settings
            .profiles()
            .map(|(profile, _)| key(profile))
            .collect();
        match descriptors
            .profiles()
            .find(|profile| !kept.contains(&key(profile)))
        {
            Some(lost) => Err(Refusal::Unfit(lost.id().clone(), Misfit::ClashesWithLeftOut).into()),
            None => Ok(()),
        }
    }
}

/// The ID in the form in which IDs are compared.
fn key(profile: &Profile) -> String {
    profile.id().key()
}

fn prune(settings: &mut Settings, ids: &[ProfileId], descriptors: &Descriptors) -> Result<()> {
    for id in ids {
        descriptors.refuse_if_mentioned(id)?;
    }
    let keys: HashSet<String> = ids.iter().map(ProfileId::key).collect();
    settings.delete(|id| keys.contains(&id.to_ascii_lowercase()));
    Ok(())
}

fn refuse_clashes(descriptors: &Descriptors, saved: &[Identity]) -> Result<()> {
    let identities: Vec<&Identity> = descriptors
        .files
        .iter()
        .map(|file| &file.identity)
        .chain(saved)
        .collect();
    let mut diagnostics = Vec::new();
    for (index, findings) in lint::check_together(&identities) {
        // The indices past the files are the saved profiles, which have no place to report at.
        if let Some(file) = descriptors.files.get(index) {
            diagnostics.extend(diagnose(&file.path, &file.document, findings));
        }
    }
    if diagnostics.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid(
            "a descriptor clashes with a saved profile, so none was imported",
            diagnostics,
        ))
    }
}

/// Each profile takes the place of the first entry of its ID, and any other of that ID goes.
fn save_all(settings: &mut Settings, descriptors: &Descriptors) -> Vec<(ProfileId, Imported)> {
    let mut changes: IndexMap<String, (&Profile, Imported)> = descriptors
        .profiles()
        .map(|profile| (key(profile), (profile, Imported::Added)))
        .collect();
    let noticed: HashSet<String> = settings
        .notices
        .iter()
        .map(|notice| notice.id.to_ascii_lowercase())
        .collect();
    let off = |profile: &Profile| Slot::Kept(Box::new(profile.clone()), Switch::Off);
    settings.slots.retain_mut(|slot| {
        let id = slot.id().to_ascii_lowercase();
        let Some((profile, change)) = changes.get_mut(&id) else {
            return true;
        };
        if *change != Imported::Added {
            return false;
        }
        if matches!(slot, Slot::Kept(old, _) if **old == **profile) && !noticed.contains(&id) {
            *change = Imported::Unchanged;
        } else {
            *change = Imported::Replaced {
                diff: difference(slot, profile),
            };
            *slot = off(profile);
        }
        true
    });
    settings
        .notices
        .retain(|notice| !changes.contains_key(&notice.id.to_ascii_lowercase()));
    let added = changes
        .values()
        .filter(|(_, change)| *change == Imported::Added);
    settings
        .slots
        .extend(added.map(|(profile, _)| off(profile)));
    changes
        .into_values()
        .map(|(profile, change)| (profile.id().clone(), change))
        .collect()
}

fn difference(old: &Slot, new: &Profile) -> String {
    let (old, reveal) = match old {
        Slot::Kept(old, _) => (old.to_document(), Reveal::Values),
        Slot::LeftOut { written, .. } => (Document::json(&printable_json(written)), Reveal::Launch),
    };
    diff::between(&old, &new.to_document(), reveal)
}
