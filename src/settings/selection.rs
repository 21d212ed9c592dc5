//! The profiles that may run now. A selection is the only way to a server map.

use std::path::PathBuf;

use super::{Settings, Store, Switch, Token};
use crate::connection::Connection;
use crate::error::{Refusal, Result, all_or_none};
use crate::policy::{Enforcement, Policies};
use crate::profile::{Catalogue, Profile};

/// A person's agreement. A function that takes one must not be called without it.
#[derive(Clone, Copy, Debug)]
pub struct Consent(());

impl Consent {
    /// Call this only after a person has agreed.
    pub fn given() -> Self {
        Self(())
    }
}

pub struct Selected {
    pub profile: Profile,
    pub connection: Connection,
    pub token: Option<Token>,
}

/// Profiles that have consent, their credential, and the policies' leave.
pub struct Selection {
    pub(crate) members: Vec<Selected>,

    pub(crate) withheld: Vec<Refusal>,
    pub(crate) catalogue: Catalogue,
    /// Absent where the root has no safe one; the runtime then makes a temporary one.
    pub(crate) start_folder: Option<PathBuf>,
    /// The same, for the configuration of an SDK session.
    pub(crate) session_folder: Option<PathBuf>,
}

impl Selection {
    /// Each profile that awaits review, or is switched on and cannot be used.
    pub fn withheld(&self) -> &[Refusal] {
        &self.withheld
    }

    /// Descriptors for one run, without settings or a keyring.
    pub(crate) fn of_descriptors(
        profiles: Vec<Profile>,
        enforcement: &Enforcement,
        _: Consent,
    ) -> Result<Self> {
        let policies = enforcement.read(None);
        let members = all_or_none(profiles.iter().map(|profile| permitted(profile, &policies)))?;
        Ok(Self {
            members,
            withheld: Vec::new(),
            catalogue: Catalogue::standard(),
            start_folder: None,
            session_folder: None,
        })
    }
}

fn permitted(profile: &Profile, policies: &Policies) -> Result<Selected, Refusal> {
    let connection = profile.connection()?;
    policies.permit(profile.id(), &connection)?;
    Ok(Selected {
        profile: profile.clone(),
        connection,
        token: None,
    })
}

impl Store {
    /// Every profile that may run now. With the master switch off, that is none.
    pub fn select_available(&self) -> Result<Selection> {
        let (settings, policies) = (self.load()?, self.policies());
        let mut selection = self.selection(Vec::new());
        let awaiting_review = settings.notices().iter().filter(|notice| {
            !settings
                .find(&notice.id)
                .is_ok_and(|(_, switch)| switch == Switch::On)
        });
        selection
            .withheld
            .extend(awaiting_review.map(super::Notice::refusal));
        for (profile, _) in settings
            .profiles()
            .filter(|(_, switch)| settings.master == Switch::On && *switch == Switch::On)
        {
            match self.admit_reviewed(&settings, profile, &policies) {
                Ok(selected) => selection.members.push(selected),
                Err(refusal) => selection.withheld.push(refusal),
            }
        }
        Ok(selection)
    }

    /// The named profiles, or all that are on if `ids` is empty. One that cannot run refuses them all.
    pub fn select(&self, ids: &[String]) -> Result<Selection> {
        let (settings, policies) = (self.load()?, self.policies());
        let wanted: Vec<_> = match ids {
            [] => settings
                .profiles()
                .filter(|(_, switch)| *switch == Switch::On)
                .map(Ok)
                .collect(),
            _ => ids.iter().map(|id| settings.find(id)).collect(),
        };
        let whole = [
            (settings.master == Switch::Off, Refusal::MasterOff),
            (wanted.is_empty(), Refusal::NothingOn),
        ];
        let mut seen = std::collections::HashSet::new();
        let each = wanted.into_iter().map(|found| match found? {
            (profile, _) if !seen.insert(profile.id().as_str()) => {
                Err(Refusal::Repeated(profile.id().clone()))
            }
            (profile, Switch::Off) if settings.notice(profile.id().as_str()).is_none() => {
                Err(Refusal::Off(profile.id().clone()))
            }
            (profile, _) => self.admit_reviewed(&settings, profile, &policies),
        });
        let refused = whole
            .into_iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, refusal)| Err(refusal));
        Ok(self.selection(all_or_none(refused.chain(each))?))
    }

    fn selection(&self, members: Vec<Selected>) -> Selection {
        // Reading never writes, so settings that were written by hand use the root, if npm would find no project above it.
        let is_project = |folder: &std::path::Path| {
            ["package.json", "node_modules"]
                .iter()
                .any(|name| folder.join(name).exists())
        };
        let root = || Some(self.root().to_owned()).filter(|root| !root.ancestors().any(is_project));
        let start_folder = Some(self.start_folder())
            .filter(|folder| folder.is_dir())
            .or_else(root);
        Selection {
            members,
            withheld: Vec::new(),
            catalogue: self.catalogue.clone(),
            start_folder,
            session_folder: self.session_folder(),
        }
    }

    pub(crate) fn admit_reviewed(
        &self,
        settings: &Settings,
        profile: &Profile,
        policies: &Policies,
    ) -> Result<Selected, Refusal> {
        settings.notice(profile.id().as_str()).map_or_else(
            || self.admit(profile, policies),
            |notice| Err(notice.refusal()),
        )
    }

    /// What a profile needs besides its switches: the policies' leave, and its credential.
    pub(crate) fn admit(
        &self,
        profile: &Profile,
        policies: &Policies,
    ) -> Result<Selected, Refusal> {
        let selected = permitted(profile, policies)?;
        Ok(Selected {
            token: self.token(profile)?,
            ..selected
        })
    }
}
