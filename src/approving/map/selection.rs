//! The profiles that may run now. A selection is the only way to a server map.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::grants::Grants;
use super::server::Server;
use crate::approving::profile::Profile;
use crate::approving::settings::{Settings, Store, Switch};
use crate::approving::sign_in::SignIn;
use crate::error::{Refusal, Result, all_or_none};
use crate::reading::model::Connection;
use crate::reading::policy::Policies;

/// Profiles that have consent and their credential, and that the policies admit.
#[derive(Debug)]
pub struct Selection {
    pub(crate) servers: Vec<Server>,
    withheld: Vec<Refusal>,
    pub(super) session_folder: Option<PathBuf>,
}

impl Selection {
    /// Each profile that awaits review, or is switched on and cannot be used.
    pub fn withheld(&self) -> &[Refusal] {
        &self.withheld
    }
}

/// The profile as a server without a credential, if its folders can be filled in and the policies admit it.
pub(super) fn permitted(
    profile: &Profile,
    workspace: Option<&Path>,
    root: Option<&Path>,
    policies: &Policies,
) -> Result<Server, Refusal> {
    let connection = profile.connection(workspace, root)?;
    Ok(Server {
        grants: Grants::of(profile, workspace, root)
            .map_err(|misfit| Refusal::Unfit(profile.id().clone(), misfit))?,
        admission: policies.permit(profile.id(), &profile.digest(), &connection)?,
        lacks_workspace: workspace.is_none() && profile.uses_workspace(),
        profile: profile.clone(),
        connection,
        root: root.map(Path::to_owned),
        file: None,
        token: None,
        sign_in: SignIn::for_one_run(profile, Vec::new()),
    })
}

impl Store {
    /// Every profile that may run now. With the master switch off, that is none.
    pub fn select_available(&self) -> Result<Selection> {
        let settings = self.load()?;
        let mut selection = match settings.master {
            Switch::On => self.select_enabled(&settings),
            Switch::Off => self.selection(Vec::new()),
        };
        let not_admitted = std::mem::take(&mut selection.withheld);
        // A notice about a profile that is on is among those already.
        for notice in settings.notices() {
            if !matches!(settings.find(&notice.id), Ok((_, Switch::On))) {
                selection.withheld.push(settings.needs_review(notice));
            }
        }
        selection.withheld.extend(not_admitted);
        Ok(selection)
    }

    /// The profiles whose own switch is on, whichever way the master switch stands. It is for writing gateway entries.
    pub(crate) fn select_enabled(&self, settings: &Settings) -> Selection {
        let (mut servers, mut withheld, policies) = (Vec::new(), Vec::new(), self.policies());
        for (profile, _) in settings
            .profiles()
            .filter(|(_, switch)| *switch == Switch::On)
        {
            match self.admit_reviewed(settings, profile, &policies) {
                Ok(server) => servers.push(server),
                Err(refusal) => withheld.push(refusal),
            }
        }
        Selection {
            withheld,
            ..self.selection(servers)
        }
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
        let mut results = Vec::new();
        if settings.master == Switch::Off {
            results.push(Err(Refusal::MasterOff));
        }
        if wanted.is_empty() {
            results.push(Err(Refusal::NothingOn));
        }
        let mut seen = HashSet::new();
        for found in wanted {
            results.push(found.and_then(|(profile, switch)| {
                let id = profile.id();
                if !seen.insert(id.as_str()) {
                    Err(Refusal::Repeated(id.clone()))
                } else if switch == Switch::Off && settings.notice(id.as_str()).is_none() {
                    Err(Refusal::Off(id.clone()))
                } else {
                    self.admit_reviewed(&settings, profile, &policies)
                }
            }));
        }
        Ok(self.selection(all_or_none(results)?))
    }

    fn selection(&self, mut servers: Vec<Server>) -> Selection {
        // Where the root has no safe folder to start in, a temporary one is made at the start.
        let start_folder = self.existing_start_folder();
        for server in servers
            .iter_mut()
            .filter(|server| server.profile.starts_privately())
        {
            if let Connection::Stdio(process) = &mut server.connection {
                process.cwd = start_folder
                    .as_deref()
                    .and_then(Path::to_str)
                    .map(str::to_owned);
            }
        }
        Selection {
            servers,
            withheld: Vec::new(),
            session_folder: self.session_folder(),
        }
    }

    /// [`Store::admit`], for a profile that has no notice.
    pub(crate) fn admit_reviewed(
        &self,
        settings: &Settings,
        profile: &Profile,
        policies: &Policies,
    ) -> Result<Server, Refusal> {
        match settings.notice(profile.id().as_str()) {
            Some(notice) => Err(settings.needs_review(notice)),
            None => self.admit(profile, policies),
        }
    }

    /// What a profile needs besides its switches: policies that admit it, and its credential.
    pub(crate) fn admit(&self, profile: &Profile, policies: &Policies) -> Result<Server, Refusal> {
        let server = permitted(
            profile,
            self.workspace.as_deref(),
            Some(self.root()),
            policies,
        )?;
        Ok(Server {
            token: self.token(profile)?,
            sign_in: self.sign_in(profile),
            ..server
        })
    }
}
