//! An organisation's `allowedMcpServers` and `deniedMcpServers`, as each host reads them.

mod enforcement;
mod file;
mod pattern;
#[cfg(test)]
mod tests;
mod verdict;

use std::path::PathBuf;

pub use enforcement::{Enforcement, Policies};
pub use file::{PolicyFile, is_policy};
pub use pattern::{Match, url_matches};
pub use verdict::{Decision, Provenance, Subject, Verdict};

use crate::document::{Document, Syntax};
use crate::entry::Entry;
use crate::finding::{Finding, attribute};
use crate::rules::{policy_denied, policy_evasion, policy_undetermined};

/// Whose reading of the lists applies. The same lists can give different verdicts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Dialect {
    /// GitHub Copilot: every file's allowlist must admit a server.
    #[default]
    Copilot,
    /// Claude Code: the files' lists are merged.
    ClaudeCode,
}

/// Policy files that one host would read together.
pub struct Policy {
    dialect: Dialect,
    files: Vec<PolicyFile>,
}

impl Policy {
    /// Reads `paths`. A file that cannot be read or parsed admits nothing.
    pub fn read(dialect: Dialect, paths: &[PathBuf]) -> Self {
        let read =
            |path: &PathBuf| PolicyFile::read(path, &Document::read(path, Syntax::Json), dialect).0;
        Self::of(dialect, paths.iter().map(read).collect())
    }

    pub(crate) fn of(dialect: Dialect, files: Vec<PolicyFile>) -> Self {
        Self { dialect, files }
    }

    /// The verdict on one entry of a file, as a finding.
    pub(crate) fn check(&self, entry: &Entry<'_>) -> Option<Finding> {
        let (subject, span) = Subject::of_entry(entry)?;
        let (mut finding, decision) = match self.judge(&subject) {
            Verdict::Blocked(decision) => {
                let help = "use an approved server, or ask the policy's owner to change it";
                (
                    policy_denied::RULE.error(span, &decision.reason, help),
                    decision,
                )
            }
            Verdict::Undetermined(decision) => {
                let help = "spell the server and the policy's entry alike, without variables";
                (
                    policy_undetermined::RULE.warning(span, &decision.reason, help),
                    decision,
                )
            }
            Verdict::Allowed => {
                let decision = self.evasion(&subject)?;
                let help = "remove the server; an allowlist cannot be evaded in this way";
                (
                    policy_evasion::RULE.warning(span, &decision.reason, help),
                    decision,
                )
            }
        };
        finding.related = decision.place;
        attribute(std::slice::from_mut(&mut finding), &entry.name);
        Some(finding)
    }
}
