//! A rule, and one place where it fired.

use std::sync::Arc;

use serde::Serialize;

use crate::document::Span;
use crate::entry::{Entry, Evidence};

/// How much a finding weighs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Fails only a strict check.
    Warning,
    /// Fails a check, and keeps a profile from being saved or started.
    Error,
}

impl From<Evidence> for Severity {
    fn from(evidence: Evidence) -> Self {
        match evidence {
            Evidence::Documented => Self::Error,
            Evidence::Unconfirmed => Self::Warning,
        }
    }
}

pub struct Rule {
    pub id: &'static str,
    pub summary: &'static str,
    pub why: &'static str,
    pub example: Example,
    pub check: Check,
}

/// One file before and after the fix. Tests run both.
pub struct Example {
    pub file: &'static str,
    pub failing: &'static str,
    pub passing: &'static str,
}

pub type EntryCheck = fn(&Entry<'_>, &mut Vec<Finding>);

/// Which entries a rule runs on.
pub enum Check {
    All(EntryCheck),
    Profiles(EntryCheck),
    Hosts(EntryCheck),
    /// It is about a whole file or several, so their reader raises it.
    Reader,
}

/// A place in a file, counted in characters from 1.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Location {
    /// The path as it was given.
    pub path: Arc<str>,
    /// The first line.
    pub line: usize,
    /// The first column.
    pub column: usize,
    /// The last line.
    pub end_line: usize,
    /// The column after the last.
    pub end_column: usize,
}

/// Its words may quote the file, so it is printed only after it becomes a `Diagnostic`.
#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    pub span: Span,
    pub server: Option<Arc<str>>,
    pub message: String,
    pub help: String,
    /// A place in another file that decided it.
    pub related: Option<Location>,
}

impl Rule {
    pub fn at(
        &'static self,
        severity: Severity,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        Finding {
            rule: self,
            severity,
            span,
            server: None,
            message: message.into(),
            help: help.into(),
            related: None,
        }
    }

    pub fn error(
        &'static self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        self.at(Severity::Error, span, message, help)
    }

    pub fn warning(
        &'static self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Finding {
        self.at(Severity::Warning, span, message, help)
    }
}

impl Finding {
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Marks `findings` as being about the server `name`.
pub fn attribute(findings: &mut [Finding], name: &str) {
    if !findings.is_empty() && !name.is_empty() {
        let label: Arc<str> = crate::secrets::label(name).into();
        findings
            .iter_mut()
            .for_each(|finding| finding.server = Some(label.clone()));
    }
}
