//! What an update did, and what it left.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::Serialize;

use crate::document::{Document, EditError};
use crate::error::Error;
use crate::launch::Source;
use crate::ops::pin::{PinChange, PinError};
use crate::probe::ServerReport;
use crate::remote::packages::LookupError;

#[derive(Default)]
pub struct Outcome {
    pub files: Vec<UpdatedFile>,
    pub problems: Vec<Problem>,
    /// Pins that stay, although they look wrong.
    pub doubts: Vec<Problem>,
}

pub struct UpdatedFile {
    pub path: PathBuf,
    pub old: Document,
    pub new: Document,
    pub packages: Vec<VersionChange>,
    /// The new `DependenciesAsOf`, if it changed.
    pub dependencies_as_of: Option<Timestamp>,
    /// Whether it is a descriptor with `PinnedTools`.
    pub has_pins: bool,
    /// The tools whose pins changed. Absent if they were not pinned again.
    pub tools: Option<Vec<(String, PinChange)>>,
}

/// Its texts are safe to print.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VersionChange {
    pub server: String,
    pub source: Source,
    pub name: String,
    /// Empty if no version was written.
    pub from: String,
    pub to: String,
    /// Whether the entry installs from a registry of its own, which was not asked.
    pub has_own_registry: bool,
}

/// Something that was left as it is. Its texts are safe to print.
pub struct Problem {
    pub path: PathBuf,
    pub server: Option<String>,
    pub package: Option<String>,
    pub cause: Cause,
}

pub enum Cause {
    Lookup(LookupError),
    /// A variable stands where the package or its version should.
    Variable,
    /// What the launcher would take for the package is a credential.
    Credential,
    /// The entry gives its launcher a date, after which a newer version could not be installed.
    OwnDate,
    /// The entry names the package again, with another range.
    NamedTwice,
    PinNotInRegistry,
    PinWithdrawn,
    /// The file could not be read far enough to find its packages.
    Unread,
    /// The settings change only through an import.
    Settings,
    Edit(EditError),
    /// The server did not list its tools after the change.
    Probe(Box<ServerReport>),
    Pin(PinError),
    Other(Error),
}

impl Outcome {
    /// A file for which `step` fails becomes a problem.
    pub(super) fn keep_files(&mut self, step: impl Fn(&UpdatedFile) -> Result<(), Error>) {
        self.files.retain(|file| {
            let failure = step(file).err();
            let is_kept = failure.is_none();
            self.problems
                .extend(failure.map(|error| Problem::of_file(&file.path, Cause::Other(error))));
            is_kept
        });
    }
}

impl Problem {
    pub(super) fn of_file(path: &std::path::Path, cause: Cause) -> Self {
        Self {
            path: path.to_owned(),
            server: None,
            package: None,
            cause,
        }
    }
}
