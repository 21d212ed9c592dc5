//! `list`, `status` and `show`: saved state and local readiness, never a connection.

use serde::Serialize;

use crate::connection::Connection;
use crate::error::{Refusal, Result};
use crate::names::ProfileId;
use crate::policy::Policies;
use crate::profile::{Kind, Profile, TransportName};
use crate::settings::{Settings, Store, Switch};

#[derive(Serialize)]
pub struct Status {
    pub settings: String,
    pub enabled: bool,
    pub profiles: Vec<ProfileStatus>,
    pub notices: Vec<NoticeStatus>,
}

#[derive(Serialize)]
pub struct NoticeStatus {
    pub id: String,
    pub reason: String,
}

#[derive(Serialize)]
pub struct ProfileStatus {
    pub id: ProfileId,
    pub kind: Kind,
    pub transport: TransportName,
    pub enabled: bool,
    pub readiness: Readiness,
    /// What stands in the way, and the next step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub obstacle: Option<String>,
    pub tools: Vec<String>,
}

/// Whether a profile could be used, as far as can be told without connecting.
#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Readiness {
    ReadyLocally,
    NeedsReview,
    NeedsCredential,
    NoKeyring,
    BlockedByPolicy,
    Unusable,
}

/// What a person is told before they consent.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Disclosure {
    pub display_name: String,
    pub description: String,
    pub declared_capabilities: Vec<String>,
    /// The command line or the address.
    pub destination: String,
    pub working_directory: Option<String>,
    /// By name only.
    pub variables: Vec<String>,
    /// A custom profile's by name only.
    pub headers: Vec<String>,
    /// The names whose values its author declared to be neither a credential nor a launch.
    pub plain_values: Vec<String>,
    pub pinned: bool,
    pub scope: Vec<&'static str>,
}

impl Status {
    /// A built-in that is off and has no credential yet is normal.
    pub fn needs_attention(&self) -> bool {
        !self.notices.is_empty()
            || self
                .profiles
                .iter()
                .any(|profile| profile.enabled && profile.readiness != Readiness::ReadyLocally)
    }
}

impl Store {
    pub(crate) fn status(&self) -> Result<Status> {
        let (settings, policies) = (self.load()?, self.policies());
        Ok(Status {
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
        let obstacle = self.admit_reviewed(settings, profile, policies).err();
        ProfileStatus {
            id: profile.id().clone(),
            kind: profile.kind(),
            transport: profile.descriptor().transport,
            enabled: switch == Switch::On,
            readiness: match obstacle {
                None => Readiness::ReadyLocally,
                Some(Refusal::NeedsReview(..)) => Readiness::NeedsReview,
                Some(Refusal::NoCredential(_)) => Readiness::NeedsCredential,
                Some(Refusal::Keyring(..)) => Readiness::NoKeyring,
                Some(Refusal::Policy(..)) => Readiness::BlockedByPolicy,
                Some(_) => Readiness::Unusable,
            },
            obstacle: obstacle.map(|refusal| refusal.to_string()),
            tools: profile.tools().to_vec(),
        }
    }
}

impl Disclosure {
    pub fn of(profile: &Profile) -> Self {
        let written = profile.descriptor();
        let header = |(name, value)| {
            if profile.kind() == Kind::BuiltIn {
                format!("{name}: {value}")
            } else {
                String::clone(name)
            }
        };
        let bound = written
            .header_secret_refs
            .keys()
            .map(|name| format!("{name} (from the keyring)"));
        // Quotes show where each word ends; no shell ever reads the line.
        let word = |word: &String| {
            if word.is_empty() || word.contains([' ', '"', '\'']) {
                serde_json::json!(word).to_string()
            } else {
                word.clone()
            }
        };
        Self {
            display_name: written.display_name.clone(),
            description: written.description.clone(),
            declared_capabilities: written.declared_capabilities.clone(),
            destination: match profile.written_connection() {
                Connection::Stdio(process) => process
                    .words()
                    .iter()
                    .map(word)
                    .collect::<Vec<_>>()
                    .join(" "),
                Connection::Http(endpoint) => endpoint.url,
            },
            working_directory: Some(written.working_directory.clone())
                .filter(|folder| !folder.is_empty()),
            variables: written.environment.keys().cloned().collect(),
            headers: written.headers.iter().map(header).chain(bound).collect(),
            plain_values: written.plain_values.clone(),
            pinned: !written.pinned_tools.is_empty(),
            scope: profile.disclosure(),
        }
    }
}
