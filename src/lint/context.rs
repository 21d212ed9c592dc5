//! What a rule is given to report through.

use std::sync::Arc;

use super::finding::{Finding, MAX_FINDINGS};
use super::fix::Fix;
use crate::diagnostic::Severity;
use crate::document::Span;
use crate::secrets::safe_name;

pub struct Context<'a> {
    /// The ID of the rule that is running.
    rule: &'static str,
    /// The IDs of all rules.
    pub rule_ids: &'static [&'static str],
    server: Option<Arc<str>>,
    profile: Option<usize>,
    reported: usize,
    findings: &'a mut Vec<Finding>,
}

impl<'a> Context<'a> {
    pub fn new(
        rule: &'static str,
        rule_ids: &'static [&'static str],
        findings: &'a mut Vec<Finding>,
    ) -> Self {
        Self {
            rule,
            rule_ids,
            server: None,
            profile: None,
            reported: 0,
            findings,
        }
    }

    /// `message` says what is wrong, and `help` what to write instead. Quote the file's words with `secrets::quote`.
    pub fn report(
        &mut self,
        severity: Severity,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.reported += 1;
        if self.is_past_limit() {
            if self.reported == MAX_FINDINGS + 1 {
                self.findings.push(Finding::too_many());
            }
            return;
        }
        self.findings.push(Finding {
            server: self.server.clone(),
            profile: self.profile,
            ..Finding::new(self.rule, severity, span, message.into(), help.into())
        });
    }

    /// No finding about a profile of a set is left out, because that profile would then pass.
    fn is_past_limit(&self) -> bool {
        self.reported > MAX_FINDINGS && self.profile.is_none()
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Severity::Error, span, message, help);
    }

    pub fn warning(&mut self, span: Span, message: impl Into<String>, help: impl Into<String>) {
        self.report(Severity::Warning, span, message, help);
    }

    /// Gives the finding that was just reported a fix, if there is one.
    pub fn fix(&mut self, fix: Option<Fix>) {
        if let Some(finding) = self.just_reported() {
            finding.fix = fix.map(Box::new);
        }
    }

    /// Says what the finding that was just reported is about, for a waiver to name. Without it, that is its place.
    pub fn about(&mut self, subject: String) {
        if let Some(finding) = self.just_reported() {
            finding.subject = Some(subject);
        }
    }

    fn just_reported(&mut self) -> Option<&mut Finding> {
        if self.is_past_limit() {
            None
        } else {
            self.findings.last_mut()
        }
    }

    /// Names the server that the next findings are about. Only a file's hook needs it: the engine does it for entries.
    pub fn about_server(&mut self, name: Option<&str>) {
        self.server = name.and_then(server_label);
    }

    /// Names the profile of a set that the next findings are about.
    pub fn about_profile(&mut self, index: usize) {
        self.profile = Some(index);
    }
}

/// A server's name as a finding shows it. A profile without an ID has none.
pub fn server_label(name: &str) -> Option<Arc<str>> {
    if name.is_empty() {
        None
    } else {
        Some(safe_name(name).into())
    }
}
