//! `list`, `status` and `show`: saved state and local readiness, never a connection.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use super::check::{findings_in_user_files, saved_profiles};
use crate::approving::profile::{Kind, Profile};
use crate::approving::settings::{Settings, Slot, Store, Switch};
use crate::approving::sign_in::StoredCredential;
use crate::error::{Misfit, Refusal, Result};
use crate::reading::diagnostic::Diagnostic;
use crate::reading::formats::TransportName;
use crate::reading::lint::POLICY_DENIED;
use crate::reading::model::{IdKey, ProfileId};
use crate::reading::policy::Policies;
use crate::running::sandbox::{Protection, protection_of};

/// The saved state of a store, and how ready each profile is.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Status {
    /// The path of the settings file.
    pub settings: String,
    /// Whether the master switch is on.
    pub enabled: bool,
    /// The profiles that passed the rules, built-ins included.
    pub profiles: Vec<ProfileStatus>,
    /// What awaits a person's review.
    pub notices: Vec<NoticeStatus>,
    /// The gateway entries in the user's own host files that a policy keeps the host from starting.
    #[serde(rename = "refusedEntries", skip_serializing_if = "Vec::is_empty")]
    pub refused_entries: Vec<Diagnostic>,
}

/// A notice, safe to print.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct NoticeStatus {
    /// The ID that it is about.
    pub id: String,
    /// What happened, and what to do.
    pub reason: String,
    /// Whether the entry that was left out is still in the file. A migration drops it.
    #[serde(skip)]
    pub is_still_saved: bool,
}

/// One profile of a [`Status`].
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProfileStatus {
    /// Its ID.
    pub id: ProfileId,
    /// Who defined it.
    pub kind: Kind,
    /// How it is reached.
    pub transport: TransportName,
    /// Whether its own switch is on.
    pub enabled: bool,
    /// Whether it could be used, its switches aside.
    pub readiness: Readiness,
    /// What stands in the way.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_message")]
    pub obstacle: Option<Refusal>,
    /// Why its server runs without its optional sandbox, if it does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unconfined: Option<String>,
    /// The person's own credentials for it.
    #[serde(rename = "signIn", skip_serializing_if = "Vec::is_empty")]
    pub sign_in: Vec<StoredCredential>,
    /// The allowlist.
    pub tools: Vec<String>,
}

fn as_message<S: Serializer>(obstacle: &Option<Refusal>, serializer: S) -> Result<S::Ok, S::Error> {
    obstacle
        .as_ref()
        .map(Refusal::to_string)
        .serialize(serializer)
}

/// Whether a profile could be used, as far as can be told without connecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Readiness {
    /// Nothing on this machine stands in the way.
    ReadyLocally,
    /// It has a notice.
    NeedsReview,
    /// Its token is not stored, or its sign-in is withheld.
    NeedsCredential,
    /// The keyring that holds its token does not answer.
    NoKeyring,
    /// A policy does not admit it.
    BlockedByPolicy,
    /// Something else stands in the way.
    Unusable,
}

impl Status {
    /// Whether there is a notice, a refused entry, or a profile that is on and cannot be used.
    pub fn needs_attention(&self) -> bool {
        !self.notices.is_empty()
            || !self.refused_entries.is_empty()
            || self
                .profiles
                .iter()
                .any(|profile| profile.enabled && profile.readiness != Readiness::ReadyLocally)
    }
}

impl Store {
    /// Reads the settings, the policies and the keyring, and under a policy the user's own host files. It starts nothing and uses no network.
    pub fn status(&self) -> Result<Status> {
        let (settings, policies) = (self.load()?, self.policies());
        let left_out: HashSet<IdKey> = settings
            .slots
            .iter()
            .filter(|slot| matches!(slot, Slot::LeftOut { .. }))
            .map(Slot::key)
            .collect();
        let mut refused_entries = Vec::new();
        if !policies.is_empty() {
            refused_entries = findings_in_user_files(&saved_profiles(self, &settings)?, |_| None);
            refused_entries.retain(|finding| finding.rule == POLICY_DENIED.id);
        }
        Ok(Status {
            refused_entries,
            settings: self.file().to_string_lossy().into_owned(),
            enabled: settings.master() == Switch::On,
            profiles: settings
                .profiles()
                .map(|(profile, switch)| self.status_of(profile, switch, &settings, &policies))
                .collect(),
            notices: settings
                .notices()
                .iter()
                .map(|notice| NoticeStatus {
                    id: notice.id(),
                    reason: notice.reason(),
                    is_still_saved: left_out.contains(&notice.key()),
                })
                .collect(),
        })
    }

    pub(crate) fn status_of(
        &self,
        profile: &Profile,
        switch: Switch,
        settings: &Settings,
        policies: &Policies,
    ) -> ProfileStatus {
        let sign_in = self.sign_in(profile).stored_credentials();
        let withheld = sign_in
            .iter()
            .any(|stored| stored.withheld)
            .then(|| Refusal::Unfit(profile.id().clone(), Misfit::SignInWithheld));
        let protection = protection_of(profile);
        let no_sandbox = protection
            .err()
            .map(|fault| Refusal::Unfit(profile.id().clone(), Misfit::NoSandbox(fault)));
        let obstacle = self
            .admit_reviewed(settings, profile, policies)
            .err()
            .or(no_sandbox)
            .or(withheld);
        ProfileStatus {
            id: profile.id().clone(),
            kind: profile.kind(),
            transport: profile.descriptor().transport,
            enabled: switch == Switch::On,
            readiness: match obstacle {
                None => Readiness::ReadyLocally,
                Some(Refusal::NeedsReview(..)) => Readiness::NeedsReview,
                Some(Refusal::NoCredential(_) | Refusal::Unfit(_, Misfit::SignInWithheld)) => {
                    Readiness::NeedsCredential
                }
                Some(Refusal::Keyring(..)) => Readiness::NoKeyring,
                Some(Refusal::Policy(..)) => Readiness::BlockedByPolicy,
                Some(_) => Readiness::Unusable,
            },
            obstacle,
            unconfined: match protection {
                Ok(Protection::Unconfined(fault)) => Some(fault.to_string()),
                _ => None,
            },
            sign_in,
            tools: profile.tools().to_vec(),
        }
    }
}
