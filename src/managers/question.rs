//! What a package manager is asked, and what it answers.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};

use crate::launch::Version;
use crate::remote::LookupError;

pub type Result<T> = std::result::Result<T, LookupError>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Wanted {
    pub name: String,
    /// A Python package's extras, with their brackets.
    pub extras: String,
    /// A range or a tag in the manager's own words. An empty one takes any release.
    pub range: String,
}

#[derive(Clone)]
pub struct Release {
    pub version: Version,
    /// From its first file to its last. Only uv says.
    pub published: Option<RangeInclusive<Timestamp>>,
    /// Whether it is yanked or deprecated.
    pub is_withdrawn: bool,
    /// The programs that it installs. Only npm says.
    pub programs: Option<Vec<String>>,
}

/// Whether a Python package without a wheel may be built to learn what it needs, which runs its code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builds {
    Never,
    Allowed,
}

/// The latest publication times that the user's and the entry's settings allow.
#[derive(Clone, Default)]
pub struct CoolDown {
    pub all: Option<Timestamp>,
    pub(super) by_package: HashMap<String, Timestamp>,
}

impl Wanted {
    pub fn within(&self, range: String) -> Self {
        Self {
            range,
            ..self.clone()
        }
    }

    /// A Python requirement with further `bounds`.
    pub fn and(&self, bounds: &str) -> Self {
        self.within(
            format!("{},{bounds}", self.range)
                .trim_start_matches(',')
                .to_owned(),
        )
    }

    pub(super) fn requirement(&self) -> String {
        format!("{}{}{}", self.name, self.extras, self.range)
    }
}

impl CoolDown {
    pub(super) fn of_days(days: Option<f64>) -> Self {
        // It counts from one moment, so that the questions of a run have one date and can share a batch.
        static START: LazyLock<Timestamp> = LazyLock::new(Timestamp::now);
        let age = days
            .filter(|days| *days > 0.0)
            .and_then(|days| SignedDuration::try_from_secs_f64(days * 86_400.0).ok());
        Self {
            all: age.and_then(|age| START.checked_sub(age).ok()),
            ..Self::default()
        }
    }

    /// `date`, or the cool-down for the package if that is earlier. A date that is given to a manager replaces its own.
    pub fn limit(&self, package: &str, date: Timestamp) -> Timestamp {
        self.all
            .into_iter()
            .chain(self.by_package.get(package).copied())
            .fold(date, Timestamp::min)
    }
}
