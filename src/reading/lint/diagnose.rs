//! The only way from findings to output: each is located, masked and escaped.

use std::ops::Range;
use std::path::Path;

use super::finding::{Finding, MAX_FINDINGS};
use crate::reading::diagnostic::{Diagnostic, Snippet};
use crate::reading::document::{Document, Locator, Span};
use crate::reading::secrets::{MaskedText, Reveal, mask_path};
use crate::text::{printable, shortened};

/// The most bytes that a snippet shows on each side of a finding.
const SNIPPET_MARGIN: usize = 70;
/// The most bytes that it shows of the finding itself.
const SNIPPET_FOCUS: usize = 140;
const LONGEST_MESSAGE: usize = 600;
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The result is in the order of the file.
pub fn diagnose(path: &Path, document: &Document, mut findings: Vec<Finding>) -> Vec<Diagnostic> {
    if findings.is_empty() {
        return Vec::new();
    }
    let is_past_limit = findings.len() > MAX_FINDINGS;
    findings.truncate(MAX_FINDINGS);
    findings.extend(is_past_limit.then(Finding::too_many));
    sort_and_merge(&mut findings);
    let locator = Locator::new(
        &mask_path(path),
        &document.text,
        findings.iter().map(|finding| finding.span),
    );
    let shown = findings.iter().map(|finding| {
        let (line, _) = snippet_spans(&document.text, finding.span);
        Span::from(line.start.min(finding.span.start)..line.end.max(finding.span.end))
    });
    let masked = MaskedText::within(document, Reveal::Launch, shown.collect());
    let diagnose = |finding: Finding| {
        let safe = |words| {
            printable(&shortened(
                &masked.mask_message(words, finding.span),
                LONGEST_MESSAGE,
            ))
        };
        Diagnostic {
            rule: finding.rule,
            severity: finding.severity,
            location: locator.locate(finding.span),
            message: safe(finding.message),
            help: safe(finding.help),
            snippet: snippet(&document.text, &masked, finding.span),
            server: finding.server,
            span: finding.span,
            subject: finding.subject.map(safe),
            related: finding.related,
            fixable: finding.fix_index.is_some(),
            fix_index: finding.fix_index,
        }
    };
    findings.into_iter().map(diagnose).collect()
}

/// A rule's hook for the whole file may repeat what its hook for an entry said. The finding that names the server stays.
fn sort_and_merge(findings: &mut Vec<Finding>) {
    fn key(finding: &Finding) -> impl Ord {
        (
            finding.span.start,
            finding.rule,
            finding.server.is_none(),
            &finding.server,
            &finding.message,
        )
    }
    findings.sort_by(|left, right| key(left).cmp(&key(right)));
    findings.dedup_by(|later, kept| {
        let is_same_place = (later.span, later.rule) == (kept.span, kept.rule);
        (is_same_place && later.server.is_none() && kept.server.is_some())
            || key(later) == key(kept)
    });
}

/// The part of the line around the start of `span`, and the part of `span` that is in it.
fn snippet_spans(text: &str, span: Span) -> (Range<usize>, Range<usize>) {
    let start = text.floor_char_boundary(span.start);
    let end = reach_forward(
        text,
        start,
        span.end.saturating_sub(start).min(SNIPPET_FOCUS),
    );
    (
        reach_back(text, start, SNIPPET_MARGIN)..reach_forward(text, end, SNIPPET_MARGIN),
        start..end,
    )
}

/// It has `…` where the line goes on.
fn snippet(text: &str, masked: &MaskedText<'_>, span: Span) -> Option<Snippet> {
    let (Range { start, end }, focus) = snippet_spans(text, span);
    if start == end {
        return None;
    }
    let show =
        |part: Range<usize>| printable(&masked.show(part.into(), Some(span)).replace('\t', " "));
    let mut snippet = Snippet {
        before: show(start..focus.start).trim_start().to_owned(),
        after: show(focus.end..end),
        focus: show(focus),
    };
    if start > 0 && !text[..start].ends_with(LINE_ENDS) {
        snippet.before.insert(0, '…');
    }
    if end < text.len() && !text[end..].starts_with(LINE_ENDS) {
        snippet.after.push('…');
    }
    Some(snippet)
}

/// The offset up to `length` bytes after `from`, on the same line.
fn reach_forward(text: &str, from: usize, length: usize) -> usize {
    let limit = text.floor_char_boundary(from + length);
    text[from..limit]
        .find(LINE_ENDS)
        .map_or(limit, |at| from + at)
}

/// The offset up to `length` bytes before `from`, on the same line.
fn reach_back(text: &str, from: usize, length: usize) -> usize {
    let limit = text.ceil_char_boundary(from.saturating_sub(length));
    text[limit..from]
        .rfind(LINE_ENDS)
        .map_or(limit, |at| limit + at + 1)
}
