//! Turning things on and off, resetting and removing.

use std::collections::HashSet;

use super::consent::Consent;
use super::save::Saved;
use super::state::Switch;
use super::store::Store;
use crate::error::{Misfit, Refusal, Result, all_or_none};
use crate::files::Effect;
use crate::profile::Profile;

impl Store {
    /// Turns the master switch on.
    pub fn turn_on(&self, _: Consent) -> Result<Saved<()>> {
        let saved = self.set_master(Switch::On)?;
        // Settings that were written by hand may need no save, and so have no such folder yet.
        crate::files::prepare_start_folder(&self.start_folder())?;
        Ok(saved)
    }

    /// Turns the master switch off. Each profile keeps its own.
    pub fn turn_off(&self) -> Result<Saved<()>> {
        self.set_master(Switch::Off)
    }

    fn set_master(&self, switch: Switch) -> Result<Saved<()>> {
        self.update(Effect::Apply, |settings| {
            settings.master = switch;
            Ok(())
        })
    }

    /// The profiles that [`Store::enable`] would turn on, to show to the person who is asked.
    pub fn review(&self, ids: &[String]) -> Result<Vec<Profile>> {
        let (settings, policies) = (self.load()?, self.policies());
        let find = settings.finder();
        all_or_none(ids.iter().map(|id| {
            let (profile, _) = find(id)?;
            self.admit(profile, &policies)
                .map(|selected| selected.profile)
        }))
    }

    /// Turns on all of the reviewed profiles or none, and clears their notices.
    pub fn enable(&self, reviewed: &[Profile], _: Consent) -> Result<Saved<()>> {
        // The keyring may be slow, so it is asked before the lock is taken.
        let policies = self.policies();
        all_or_none(
            reviewed
                .iter()
                .map(|profile| self.admit(profile, &policies)),
        )?;
        self.update(Effect::Apply, |settings| {
            let find = settings.finder();
            for profile in reviewed {
                let id = profile.id();
                if find(id.as_str())?.0 != profile {
                    return Err(Refusal::Unfit(id.clone(), Misfit::ChangedSinceReview).into());
                }
            }
            drop(find);
            let keys: HashSet<String> = reviewed.iter().map(|profile| profile.id().key()).collect();
            settings.set_switches(&keys, Switch::On);
            settings
                .notices
                .retain(|notice| !keys.contains(&notice.id.to_ascii_lowercase()));
            Ok(())
        })
    }

    /// Turns profiles off, and entries that were left out.
    pub fn disable(&self, ids: &[String]) -> Result<Saved<()>> {
        self.update(Effect::Apply, |settings| {
            let found = ids.iter().map(String::as_str).map(settings.finder());
            all_or_none(found.filter(|found| {
                !matches!(found, Err(Refusal::NeedsReview(..) | Refusal::Dropped(..)))
            }))?;
            let keys = ids.iter().map(|id| id.to_ascii_lowercase()).collect();
            settings.set_switches(&keys, Switch::Off);
            Ok(())
        })
    }

    /// Returns a built-in profile to its default, off, and clears its notice. Its token stays.
    pub fn reset(&self, id: &str) -> Result<Saved<()>> {
        self.update(Effect::Apply, |settings| {
            if self.catalogue.find(id).is_none() {
                let (custom, _) = settings.find(id)?;
                return Err(Refusal::Unfit(custom.id().clone(), Misfit::HasNoDefault).into());
            }
            settings.set_switch(id, Switch::Off);
            settings.clear_notice(id);
            Ok(())
        })
    }

    /// Deletes a custom profile or an entry that was left out, and its notice, after a backup. Its data stays.
    pub fn remove(&self, id: &str) -> Result<Saved<()>> {
        if let Some(built_in) = self.catalogue.find(id) {
            return Err(Refusal::Unfit(built_in.id().clone(), Misfit::IsBuiltIn).into());
        }
        self.rewrite(Effect::Apply, |snapshot| {
            if snapshot.loaded.settings.notice(id).is_none() {
                snapshot.loaded.settings.find(id)?;
            }
            let is_chosen = |other: &str| other.eq_ignore_ascii_case(id);
            snapshot.drop_profiles(|slot| is_chosen(slot.id()));
            snapshot.loaded.settings.delete(is_chosen);
            Ok(())
        })
    }
}
