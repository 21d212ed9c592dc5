//! `import`: saving descriptors, off.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::descriptors::Descriptors;
use crate::diagnostic::diagnose;
use crate::diff;
use crate::document::Document;
use crate::error::{Error, Refusal, Result};
use crate::files::Effect;
use crate::names::ProfileId;
use crate::profile::{self, Identity, Kind, Profile};
use crate::secrets::Reveal;
use crate::settings::{self, Consent, Saved, Settings, Slot, Store, Switch};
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
        let given: HashSet<String> = descriptors.profiles().map(key).collect();
        self.rewrite(
            consent.map_or(Effect::DryRun, |_| Effect::Apply),
            |snapshot| {
                snapshot.back_up_twins_of(|id| given.contains(&id.to_ascii_lowercase()));
                let settings = &mut snapshot.settings;
                let staying = settings
                    .profiles()
                    .map(|(profile, _)| profile)
                    .filter(|profile| {
                        profile.kind() == Kind::Custom && !given.contains(&key(profile))
                    });
                let pruned: Vec<ProfileId> = match others {
                    Others::Prune => staying.map(|profile| profile.id().clone()).collect(),
                    Others::Keep => {
                        refuse_clashes(descriptors, staying.map(Identity::of_profile).collect())
                            .map(|()| Vec::new())?
                    }
                };
                pruned
                    .iter()
                    .try_for_each(|id| descriptors.refuse_if_mentioned(id))?;
                let gone: HashSet<String> = pruned
                    .iter()
                    .map(|id| id.as_str().to_ascii_lowercase())
                    .collect();
                settings.delete(|id| gone.contains(&id.to_ascii_lowercase()));
                let mut changes = save_all(settings, descriptors);
                changes.extend(pruned.into_iter().map(|id| (id, Imported::Pruned)));
                self.confirm_loading(settings, descriptors)?;
                Ok(changes)
            },
        )
    }

    /// An entry that was left out over a clash could still take a newcomer with it.
    fn confirm_loading(&self, settings: &Settings, descriptors: &Descriptors) -> Result<()> {
        let Some(reloaded) = settings::load(
            &Document::json(&settings.to_json()),
            &self.catalogue,
            |_| {},
        )
        .settings
        else {
            return Ok(());
        };
        let kept: HashSet<String> = reloaded
            .profiles()
            .map(|(profile, _)| key(profile))
            .collect();
        match descriptors
            .profiles()
            .find(|profile| !kept.contains(&key(profile)))
        {
            Some(lost) => Err(Refusal::Unfit(
                lost.id().clone(),
                "clashes with an entry that is left out; remove that entry first".into(),
            )
            .into()),
            None => Ok(()),
        }
    }
}

fn key(profile: &Profile) -> String {
    profile.id().as_str().to_ascii_lowercase()
}

fn refuse_clashes(descriptors: &Descriptors, saved: Vec<Identity>) -> Result<()> {
    let identities: Vec<&Identity> = descriptors
        .files
        .iter()
        .map(|file| &file.identity)
        .chain(&saved)
        .collect();
    let mut diagnostics = Vec::new();
    for (index, findings) in profile::conflicts(&identities) {
        if let Some(newcomer) = descriptors.files.get(index) {
            diagnostics.extend(diagnose(&newcomer.path, &newcomer.document, findings));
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
