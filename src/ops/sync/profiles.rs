//! The settings' part of a sync: an import, and the switches of what arrives.

use std::collections::HashSet;

use serde::Serialize;

use crate::error::{Refusal, Result};
use crate::files::Effect;
use crate::model::ProfileId;
use crate::ops::import::{Imported, Others};
use crate::profile::Descriptors;
use crate::settings::{Saved, Settings, Slot, Store, Switch};

/// What happens to new and changed profiles.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Arrivals {
    StayOff,
    TurnOn,
}

pub struct ProfileOutcome {
    pub id: ProfileId,
    pub change: Imported,
    /// Absent for one that was pruned.
    pub switch: Option<Arrival>,
    /// Why it could not be turned on.
    pub refusal: Option<Refusal>,
}

/// Where a profile's switch stands after a sync.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrival {
    On,
    TurnedOn,
    /// It arrived off, and nobody has decided yet.
    AwaitsConsent,
    /// The person has it off.
    Off,
}

/// Returns what became of each profile, and the settings as they are afterwards.
pub fn sync_profiles(
    store: &Store,
    descriptors: &Descriptors,
    others: Others,
    arrivals: Arrivals,
    effect: Effect,
) -> Result<Saved<(Vec<ProfileOutcome>, Settings)>> {
    let policies = store.policies();
    store.rewrite(effect, |snapshot| {
        let before = snapshot.loaded.settings.slots.iter();
        let was_on: HashSet<String> = before.filter(|slot| slot.is_on()).map(Slot::key).collect();
        let was_waiting = snapshot.loaded.settings.awaiting_consent.clone();
        let changes = store.import_into(snapshot, descriptors, others)?;
        let settings = &mut snapshot.loaded.settings;
        let (mut outcomes, mut turned_on) = (Vec::new(), HashSet::new());
        let mut profiles = descriptors.profiles();
        for (id, change) in changes {
            let key = id.key();
            let has_arrived = match change {
                Imported::Added => true,
                Imported::Replaced { .. } => was_on.contains(&key) || was_waiting.contains(&key),
                Imported::Unchanged => !was_on.contains(&key) && was_waiting.contains(&key),
                Imported::Pruned => false,
            };
            let profile = profiles.next();
            let refusal = match profile {
                Some(profile) if has_arrived && arrivals == Arrivals::TurnOn => {
                    store.admit(profile, &policies).err()
                }
                _ => None,
            };
            let switch = if !has_arrived {
                if was_on.contains(&key) {
                    Arrival::On
                } else {
                    Arrival::Off
                }
            } else if arrivals == Arrivals::TurnOn && refusal.is_none() {
                turned_on.insert(key);
                Arrival::TurnedOn
            } else {
                settings.awaiting_consent.insert(key);
                Arrival::AwaitsConsent
            };
            outcomes.push(ProfileOutcome {
                id,
                change,
                switch: profile.and(Some(switch)),
                refusal,
            });
        }
        settings.set_switches(&turned_on, Switch::On);
        Ok((outcomes, settings.clone()))
    })
}
