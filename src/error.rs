//! Why an operation did not happen. Every message names the cause and the next step.

use std::io;
use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::names::ProfileId;
use crate::secrets::shown;

/// The result of an operation.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation did not happen. Neither `Display` nor `Debug` shows a secret.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file broke the rules.
    #[error("{outcome}")]
    Invalid {
        /// What did not happen because of it.
        outcome: String,
        /// Every problem that was found.
        diagnostics: Vec<Diagnostic>,
    },
    /// The selection was refused as a whole.
    #[error("{}", .0.iter().map(Refusal::to_string).collect::<Vec<_>>().join("\n"))]
    Refused(Vec<Refusal>),
    /// The operating system refused.
    #[error("cannot {action} {}: {source}", shown(path))]
    Io {
        /// What was tried.
        action: &'static str,
        /// On what.
        path: PathBuf,
        /// The system's answer.
        source: io::Error,
    },
    /// Any user could have changed the settings, so they enable nothing.
    #[error("every user can write to {0}, so it enables nothing; review the settings, then run: chmod o-w {0}", shown(.path))]
    WorldWritable {
        /// The root, or the settings file.
        path: PathBuf,
    },
    /// Another writer kept the lock for too long.
    #[error("another mcpermit is still changing {}; try again", shown(.0))]
    Busy(PathBuf),
    /// Another program saved the file after it was read, so nothing was written.
    #[error("another program changed {} meanwhile, so it was left as that program saved it; try again", shown(.0))]
    ChangedMeanwhile(PathBuf),
    /// The keyring did not take the request.
    #[error(transparent)]
    Keyring(#[from] KeyringUnavailable),
    /// The request makes no sense for what it names.
    #[error("{0}")]
    Unsuitable(String),
}

/// There is no keyring, or it is locked or does not answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the system's keyring is absent, locked or not answering, and a token is never stored in a file; {KEYRING_ADVICE}"
)]
pub struct KeyringUnavailable;

const KEYRING_ADVICE: &str = if cfg!(any(windows, target_os = "macos")) {
    "sign in to a desktop and unlock it"
} else {
    "install and unlock a Secret Service such as gnome-keyring, in a D-Bus session"
};

/// Why one profile, or all of them, cannot be used.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Refusal {
    /// No profile has this ID.
    #[error("there is no profile `{0}`; `mcpermit list` shows the IDs")]
    Unknown(String),
    /// A tool's name was given in place of this profile's ID.
    #[error("`{0}` is a tool, not a profile; it belongs to `{1}`")]
    IsTool(String, ProfileId),
    /// The ID was given twice.
    #[error("`{0}` is named twice")]
    Repeated(ProfileId),
    /// The master switch is off.
    #[error("the master switch is off; run `mcpermit on --consent`")]
    MasterOff,
    /// The profile's own switch is off.
    #[error("`{0}` is off; run `mcpermit enable {0} --consent`")]
    Off(ProfileId),
    /// A notice stands for this ID, with this reason.
    #[error("`{0}` needs review: {1}")]
    NeedsReview(String, String),
    /// No usable token is stored.
    #[error("`{0}` has no usable token; store one with `mcpermit credential {0}`")]
    NoCredential(ProfileId),
    /// The token cannot be read.
    #[error("the token of `{0}` cannot be read: {1}")]
    Keyring(ProfileId, KeyringUnavailable),
    /// The organisation's policy does not admit the profile, for this reason.
    #[error("policy does not admit `{0}`: {1}")]
    Policy(ProfileId, String),
    /// The profile cannot be handed over as it is, for this reason.
    #[error("`{0}` {1}")]
    Unfit(ProfileId, String),
    /// No profile is on.
    #[error("no profile is on; run `mcpermit enable ID --consent`")]
    NothingOn,
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(vec![refusal])
    }
}

impl Error {
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            action,
            path: path.to_owned(),
            source,
        }
    }

    pub(crate) fn invalid(outcome: impl Into<String>, diagnostics: Vec<Diagnostic>) -> Self {
        Self::Invalid {
            outcome: outcome.into(),
            diagnostics,
        }
    }
}

/// Every value, or else every refusal.
pub fn all_or_none<T>(results: impl IntoIterator<Item = Result<T, Refusal>>) -> Result<Vec<T>> {
    let mut refusals = Vec::new();
    let values = results
        .into_iter()
        .filter_map(|result| result.map_err(|refusal| refusals.push(refusal)).ok())
        .collect();
    if refusals.is_empty() {
        Ok(values)
    } else {
        Err(Error::Refused(refusals))
    }
}
