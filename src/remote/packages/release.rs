//! A version that a registry has, and the age that it needs.

use jiff::Timestamp;

use super::error::LookupError;

#[derive(Clone)]
pub struct Release {
    /// A version, a commit or a digest.
    pub version: String,
    /// Absent if the registry does not say.
    pub published: Option<Timestamp>,
    /// What the registry says of the version that is pinned now. Absent if none is, or if the registry lacks it.
    pub pinned: Option<Listed<()>>,
}

/// One of a package's releases, with its version in a form that can be compared.
#[derive(Clone)]
pub struct Listed<V> {
    pub version: V,
    pub published: Option<Timestamp>,
    /// Whether it is yanked or deprecated.
    pub is_withdrawn: bool,
}

impl<V: Ord + ToString> Listed<V> {
    pub fn release(&self) -> Release {
        Release {
            version: self.version.to_string(),
            published: self.published,
            pinned: None,
        }
    }
}

/// The releases that are not withdrawn and were published by `cut_off`, the newest first.
pub fn eligible<V: Ord>(
    listed: &[Listed<V>],
    cut_off: Option<Timestamp>,
) -> Result<Vec<&Listed<V>>, LookupError> {
    let has_times = listed.iter().any(|release| release.published.is_some());
    if cut_off.is_some() && !has_times && !listed.is_empty() {
        return Err(LookupError::NoTimes);
    }
    let is_old_enough = |release: &Listed<V>| {
        cut_off.is_none_or(|cut_off| release.published.is_some_and(|time| time <= cut_off))
    };
    let mut eligible: Vec<_> = listed
        .iter()
        .filter(|release| !release.is_withdrawn && is_old_enough(release))
        .collect();
    eligible.sort_by(|left, right| right.version.cmp(&left.version));
    Ok(eligible)
}

/// `newest` if it is above the pinned version, and otherwise the pinned version as it is written.
pub fn raised<V: Ord + ToString>(
    listed: &[Listed<V>],
    (pinned, written): (&V, &str),
    newest: Option<&Listed<V>>,
) -> Release {
    let current = listed.iter().find(|release| release.version == *pinned);
    let release = match newest {
        Some(newest) if newest.version > *pinned => newest.release(),
        _ => Release {
            version: written.to_owned(),
            published: current.and_then(|release| release.published),
            pinned: None,
        },
    };
    let pinned = current.map(|current| Listed {
        version: (),
        published: current.published,
        is_withdrawn: current.is_withdrawn,
    });
    Release { pinned, ..release }
}
