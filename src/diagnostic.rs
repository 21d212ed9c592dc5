//! Findings made safe to print: located, masked and escaped.

use std::collections::HashMap;
use std::fmt;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use crate::document::{Document, Span};
use crate::finding::{Finding, Location, Severity};
use crate::secrets::{Mask, Reveal, redact_prose};
use crate::text::{printable, shortened};

/// Bytes of the line that a snippet shows on each side of a finding, and of the finding itself.
const CONTEXT: usize = 70;
const FOCUS: usize = 140;

/// One problem in a file. No field holds a secret or a terminal escape.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// The rule's ID, as `mcpermit explain` takes it.
    pub rule: &'static str,
    /// How much it weighs.
    pub severity: Severity,
    /// Where it is.
    #[serde(flatten)]
    pub location: Location,
    /// The server that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server: Option<Arc<str>>,
    /// What is wrong.
    pub message: String,
    /// What to write instead.
    pub help: String,
    /// The policy entry that decided it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub related: Option<Location>,
    #[serde(skip)]
    pub(crate) snippet: Option<Snippet>,
}

/// The masked line of a finding, in three parts.
#[derive(Clone, Debug)]
pub(crate) struct Snippet {
    pub before: String,
    pub focus: String,
    pub after: String,
}

impl Diagnostic {
    pub(crate) fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    pub(crate) fn advice(&self) -> String {
        self.related.as_ref().map_or_else(
            || self.help.clone(),
            |place| format!("decided at {place}; {}", self.help),
        )
    }

    /// The whole finding for a format that has one field for it.
    pub(crate) fn sentence(&self) -> String {
        let server = self
            .server
            .as_ref()
            .map(|name| format!("server {name}: "))
            .unwrap_or_default();
        format!("{server}{}; {}", self.message, self.advice())
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}:{}:{}",
            printable(&self.path),
            self.line,
            self.column
        )
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "{}: {}: {}",
            self.location, self.rule, self.message
        )
    }
}

/// The only way from findings to output. The result is in file order.
pub fn diagnose(path: &Path, document: &Document, mut findings: Vec<Finding>) -> Vec<Diagnostic> {
    if findings.is_empty() {
        return Vec::new();
    }
    fn key(finding: &Finding) -> impl Ord {
        (
            finding.span.start,
            finding.rule.id,
            finding.server.is_none(),
            &finding.server,
            &finding.message,
        )
    }
    findings.sort_by(|left, right| key(left).cmp(&key(right)));
    // A rule that looks at the whole file may repeat what it already said of a server.
    findings.dedup_by(|later, kept| {
        let is_repeated = later.server.is_none()
            && kept.server.is_some()
            && (later.span, later.rule.id) == (kept.span, kept.rule.id);
        is_repeated || key(later) == key(kept)
    });
    let locator = Locator::new(
        path,
        &document.text,
        findings.iter().map(|finding| finding.span),
    );
    let mask = Mask::new(document, Reveal::Launch);
    let diagnose = |finding: Finding| {
        let safe = |words: String| printable(&shortened(&mask.scrub(words, finding.span), 600));
        Diagnostic {
            rule: finding.rule.id,
            severity: finding.severity,
            location: locator.locate(finding.span),
            message: safe(finding.message),
            help: safe(finding.help),
            snippet: snippet(&document.text, &mask, finding.span),
            server: finding.server,
            related: finding.related,
        }
    };
    findings.into_iter().map(diagnose).collect()
}

/// Lines and columns of many spans, from one pass over the text.
pub struct Locator {
    path: Arc<str>,
    positions: HashMap<usize, (usize, usize)>,
}

impl Locator {
    pub fn new(path: &Path, text: &str, spans: impl Iterator<Item = Span>) -> Self {
        let mut offsets: Vec<usize> = spans.flat_map(|span| [span.start, span.end]).collect();
        offsets.sort_unstable();
        let (mut line, mut column) = (1, 1);
        let mut characters = text.char_indices().peekable();
        let position = |offset: usize| {
            while let Some((at, character)) = characters.next_if(|(at, _)| *at < offset) {
                let ends_line =
                    character == '\n' || (character == '\r' && !text[at..].starts_with("\r\n"));
                (line, column) = if ends_line {
                    (line + 1, 1)
                } else {
                    (line, column + 1)
                };
            }
            (offset, (line, column))
        };
        Self {
            path: redact_prose(&path.to_string_lossy()).into(),
            positions: offsets.into_iter().map(position).collect(),
        }
    }

    /// `span` must be one of those that the locator was made for.
    pub fn locate(&self, span: Span) -> Location {
        let ((line, column), (end_line, end_column)) =
            (self.positions[&span.start], self.positions[&span.end]);
        Location {
            path: self.path.clone(),
            line,
            column,
            end_line,
            end_column,
        }
    }
}

fn snippet(text: &str, mask: &Mask<'_>, span: Span) -> Option<Snippet> {
    let is_break = |c: char| c == '\n' || c == '\r';
    let start = text.floor_char_boundary(span.start);
    let window_start = text.ceil_char_boundary(start.saturating_sub(CONTEXT));
    let from = text[window_start..start]
        .rfind(is_break)
        .map_or(window_start, |at| window_start + at + 1);
    let reach = |from: usize, length: usize| {
        let limit = text.floor_char_boundary(from + length);
        text[from..limit]
            .find(is_break)
            .map_or(limit, |at| from + at)
    };
    let end = reach(start, span.end.saturating_sub(start).min(FOCUS));
    let to = reach(end, CONTEXT);
    let show = |part: std::ops::Range<usize>| {
        printable(&mask.show(part.into(), Some(span)).replace('\t', " "))
    };
    let cut_before = if from > 0 && !text[..from].ends_with(is_break) {
        "…"
    } else {
        ""
    };
    let cut_after = if to < text.len() && !text[to..].starts_with(is_break) {
        "…"
    } else {
        ""
    };
    (from < to).then(|| Snippet {
        before: format!("{cut_before}{}", show(from..start).trim_start()),
        focus: show(start..end),
        after: show(end..to) + cut_after,
    })
}
