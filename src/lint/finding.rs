//! One place where a rule fired.

use std::sync::Arc;

use super::fix::Fix;
use crate::diagnostic::Severity;
use crate::document::{Location, Span};

/// Its words may quote the file, so it is printed only after it has become a `Diagnostic`.
#[derive(Clone)]
pub struct Finding {
    pub rule: &'static str,
    pub severity: Severity,
    pub span: Span,
    /// The name of the server that it is about, safe to print.
    pub server: Option<Arc<str>>,
    /// The custom profile that it counts against, by its index in the file or the set.
    pub profile: Option<usize>,
    pub message: String,
    pub help: String,
    /// The place in a policy that decided it.
    pub related: Option<Location>,
    /// What the rule says to change.
    pub fix: Option<Fix>,
    /// Where the edits for that are kept, once the linter has found that the file can take them.
    pub fix_index: Option<usize>,
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}
