//! `import`: saving descriptors, off.

use std::collections::{BTreeMap, HashSet};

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
        self.rewrite(consent.map_or(Effect::DryRun, |_| Effect::Apply), |snapshot| {
            given.iter().for_each(|id| snapshot.back_up_twins_of(id));
            let settings = &mut snapshot.settings;
            let staying = settings
                .profiles()
                .map(|(profile, _)| profile)
                .filter(|profile| profile.kind() == Kind::Custom && !given.contains(&key(profile)));
            let pruned: Vec<ProfileId> = match others {
                Others::Prune => staying.map(|profile| profile.id().clone()).collect(),
                Others::Keep => {
                    refuse_clashes(descriptors, staying.map(Identity::of_profile).collect()).map(|()| Vec::new())?
                }
            };
            for id in &pruned {
                descriptors.refuse_if_mentioned(id)?;
                settings.delete(id.as_str());
            }
            let mut changes: Vec<_> =
                descriptors.profiles().map(|profile| (profile.id().clone(), save(settings, profile))).collect();
            changes.extend(pruned.into_iter().map(|id| (id, Imported::Pruned)));
            self.confirm_loading(settings, descriptors)?;
            Ok(changes)
        })
    }

    /// An entry that was left out over a clash could still take a newcomer with it.
    fn confirm_loading(&self, settings: &Settings, descriptors: &Descriptors) -> Result<()> {
        let Some(reloaded) = settings::load(&Document::json(&settings.to_json()), &self.catalogue, |_| {}).settings
        else {
            return Ok(());
        };
        let kept: HashSet<String> = reloaded.profiles().map(|(profile, _)| key(profile)).collect();
        match descriptors.profiles().find(|profile| !kept.contains(&key(profile))) {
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
    let identities: Vec<&Identity> = descriptors.files.iter().map(|file| &file.identity).chain(&saved).collect();
    let mut by_file: BTreeMap<usize, Vec<_>> = BTreeMap::new();
    for (index, finding) in
        profile::conflicts(&identities).into_iter().filter(|(index, _)| *index < descriptors.files.len())
    {
        by_file.entry(index).or_default().push(finding);
    }
    let diagnose = |(index, findings): (usize, _)| {
        diagnose(&descriptors.files[index].path, &descriptors.files[index].document, findings)
    };
    let diagnostics: Vec<_> = by_file.into_iter().flat_map(diagnose).collect();
    if diagnostics.is_empty() {
        Ok(())
    } else {
        Err(Error::invalid("a descriptor clashes with a saved profile, so none was imported", diagnostics))
    }
}

fn save(settings: &mut Settings, profile: &Profile) -> Imported {
    let id = profile.id().as_str();
    let place = settings.slots.iter().position(|slot| slot.has_id(id));
    let change = match place.map(|place| &settings.slots[place]) {
        None => Imported::Added,
        Some(Slot::Kept(old, _)) if **old == *profile && settings.notice(id).is_none() => return Imported::Unchanged,
        Some(Slot::Kept(old, _)) => {
            Imported::Replaced { diff: diff::between(&old.to_document(), &profile.to_document(), Reveal::Values) }
        }
        Some(Slot::LeftOut { written, .. }) => Imported::Replaced {
            diff: diff::between(&Document::json(&printable_json(written)), &profile.to_document(), Reveal::Launch),
        },
    };
    settings.delete(id);
    settings.slots.insert(place.unwrap_or(settings.slots.len()), Slot::Kept(Box::new(profile.clone()), Switch::Off));
    change
}
