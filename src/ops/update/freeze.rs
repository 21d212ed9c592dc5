//! The `DependenciesAsOf` that an update gives a descriptor.

use jiff::{SignedDuration, Timestamp};

use crate::document::{Document, Edit, EditError};
use crate::model::Entry;

const KEY: &str = "DependenciesAsOf";
/// The cut-off moves with the clock. A date this near to it stays, so that a second run changes nothing.
const NEAR_ENOUGH: SignedDuration = SignedDuration::from_hours(24);

pub fn can_be_frozen(entry: &Entry<'_>) -> bool {
    let variables = entry.variables().map(|(name, _)| name);
    entry.is_profile() && entry.launch.check_freezable(variables).is_ok()
}

pub fn current_date(entry: &Entry<'_>) -> Option<Timestamp> {
    entry.node.str_at(KEY)?.parse().ok()
}

/// The cut-off in whole seconds, or just after the last of `releases` if that is later.
pub fn date_for(cut_off: Timestamp, releases: &[Timestamp]) -> Timestamp {
    // uv leaves out a file that was uploaded at the very time.
    let after_releases = releases.iter().map(|time| time.as_second() + 1);
    Timestamp::from_second(after_releases.fold(cut_off.as_second(), i64::max)).unwrap_or(cut_off)
}

/// Whether `current` is as good as `wanted`.
pub fn can_stay(current: Timestamp, wanted: Timestamp, releases: &[Timestamp]) -> bool {
    current.duration_since(wanted).abs() < NEAR_ENOUGH
        && releases.iter().all(|release| *release < current)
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
