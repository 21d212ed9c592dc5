//! Decisions and wording that several rules share.

use crate::diagnostic::Severity;
use crate::model::{Entry, Evidence};
use crate::secrets::quote;

/// An error in a profile, which mcpermit itself will start, and a warning in a host's file.
pub fn error_in_profiles(entry: &Entry<'_>) -> Severity {
    if entry.is_profile() {
        Severity::Error
    } else {
        Severity::Warning
    }
}

/// Only a documented fact about a host can make a finding an error.
pub fn error_if_documented(evidence: Evidence) -> Severity {
    match evidence {
        Evidence::Documented => Severity::Error,
        Evidence::Unconfirmed => Severity::Warning,
    }
}

/// `help`, and how a profile overrules the guess that the value of `guessed_in` is a launch.
pub fn with_plain_values_hint(help: &str, entry: &Entry<'_>, guessed_in: Option<&str>) -> String {
    match guessed_in {
        Some(name) if entry.is_profile() => format!(
            "{help}; if this is no launch, list {} in `PlainValues`",
            quote(name)
        ),
        _ => help.to_owned(),
    }
}
