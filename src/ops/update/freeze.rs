//! The `DependenciesAsOf` that an update gives a descriptor.

use futures_util::future::join_all;
use jiff::{SignedDuration, Timestamp};

use super::choose::Choice;
use super::scope::Scope;
use crate::document::{Document, Edit, EditError};
use crate::model::Entry;
use crate::remote::LookupError;
use crate::remote::managers::{PackageManager, Wanted};

const KEY: &str = "DependenciesAsOf";

/// The cut-off moves with the clock. A date this near to it stays, so that a second run changes nothing.
const NEAR_ENOUGH: SignedDuration = SignedDuration::from_hours(24);

/// A descriptor that may get a new date.
pub struct Freezing {
    current: Option<Timestamp>,
    cut_off: Timestamp,
    is_asked_for: bool,
}

impl Freezing {
    pub fn of(entry: &Entry<'_>, scope: &Scope, cut_off: Timestamp) -> Option<Self> {
        let variables = entry.variables().map(|(name, _)| name);
        let is_wanted = scope.dependencies || !scope.floating_only;
        let mut fetches = entry.launch.fetches.iter();
        let is_meant =
            fetches.any(|fetch| scope.moves(fetch) || (is_wanted && scope.names(&fetch.package())));
        (is_meant && entry.is_profile() && entry.launch.check_freezable(variables).is_ok()).then(
            || Self {
                current: entry.node.str_at(KEY).and_then(|date| date.parse().ok()),
                cut_off,
                is_asked_for: scope.dependencies,
            },
        )
    }

    /// `None` if the date stays as it is, or stays absent. `installs` are what each of its launchers will install.
    pub async fn new_date(
        &self,
        installs: &[(&PackageManager, Vec<Wanted>)],
        has_new_version: bool,
    ) -> Result<Option<Timestamp>, LookupError> {
        let is_due = has_new_version || self.is_asked_for;
        if !is_due && self.current_works(installs).await? {
            return Ok(None);
        }
        let wanted = match self.wanted_date(installs).await {
            // npm and uv cannot keep to a date without the times either.
            Err(LookupError::NoTimes)
                if !self.is_asked_for && (!is_due || self.current.is_none()) =>
            {
                return Ok(None);
            }
            wanted => wanted?,
        };
        let is_near = self
            .current
            .is_some_and(|current| current.duration_since(wanted).abs() < NEAR_ENOUGH);
        if is_near && self.current_works(installs).await? {
            return Ok(None);
        }
        resolve_all(installs, wanted).await?;
        Ok(Some(wanted))
    }

    async fn current_works(
        &self,
        installs: &[(&PackageManager, Vec<Wanted>)],
    ) -> Result<bool, LookupError> {
        let Some(current) = self.current else {
            return Ok(false);
        };
        match resolve_all(installs, current).await {
            Err(LookupError::NoRelease | LookupError::NeedsBuild) => Ok(false),
            resolved => resolved.map(|()| true),
        }
    }

    /// The cut-off, or just after the last release if that is later, but never past the user's own cool-down.
    async fn wanted_date(
        &self,
        installs: &[(&PackageManager, Vec<Wanted>)],
    ) -> Result<Timestamp, LookupError> {
        let cool_downs = installs
            .iter()
            .filter_map(|(manager, _)| manager.cool_down().all);
        let latest = cool_downs.fold(Timestamp::MAX, Timestamp::min);
        let mut second = self.cut_off.min(latest).as_second();
        for (manager, wanted) in installs {
            let releases = manager.install(wanted, None).await?;
            let times = wanted.iter().zip(&releases).map(|(package, release)| {
                manager.published_after(package, release, self.cut_off.min(latest))
            });
            for time in join_all(times).await {
                // uv leaves out a file that was uploaded at the very time.
                second = second.max(time?.map_or(0, |time| time.as_second() + 1));
            }
        }
        Ok(Timestamp::from_second(second.min(latest.as_second())).unwrap_or(self.cut_off))
    }
}

pub fn as_wanted(choices: &[Choice]) -> Vec<Wanted> {
    choices.iter().map(|choice| choice.wanted.clone()).collect()
}

async fn resolve_all(
    installs: &[(&PackageManager, Vec<Wanted>)],
    date: Timestamp,
) -> Result<(), LookupError> {
    for (manager, wanted) in installs {
        manager.install(wanted, Some(date)).await?;
    }
    Ok(())
}

pub fn with_date(descriptor: &Document, date: Timestamp) -> Result<Document, EditError> {
    let key = descriptor
        .root
        .as_ref()
        .and_then(|root| root.member_in_any_case(KEY));
    descriptor.edited(&[Edit::set(
        &[key.map_or(KEY, |member| &member.key)],
        date.to_string().into(),
    )])
}
