//! Applying a file's fixes until none is left.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use super::linter::{LintedFile, Linter};
use crate::reading::diagnostic::Diagnostic;
use crate::reading::document::{Document, Edit};
use crate::reading::find::{FoundFile, absolute};

/// One fix can uncover another, as a renamed key does for the values below it. No chain is this long.
const MAX_PASSES: usize = 8;

impl Linter {
    /// The file after its fixes and what is then found in it, or `None` if nothing can be fixed. Nothing is written.
    pub fn fixed(&self, file: &LintedFile) -> Option<(Document, LintedFile)> {
        let mut latest: Option<(Document, LintedFile)> = None;
        for _ in 0..MAX_PASSES {
            match self.fix_once(latest.as_ref().map_or(file, |(_, linted)| linted)) {
                Some(better) => latest = Some(better),
                None => break,
            }
        }
        latest
    }

    /// Tries all fixes at once. If that would add a finding, it tries each rule's fixes alone.
    fn fix_once(&self, file: &LintedFile) -> Option<(Document, LintedFile)> {
        let mut by_rule: BTreeMap<&str, Vec<&[Edit]>> = BTreeMap::new();
        // A finding that was waived is no longer among the diagnostics, and so stays as it is.
        for diagnostic in &file.diagnostics {
            if let Some(index) = diagnostic.fix_index {
                by_rule
                    .entry(diagnostic.rule)
                    .or_default()
                    .push(&file.fixes[index]);
            }
        }
        let all: Vec<&[Edit]> = by_rule.values().flatten().copied().collect();
        [all]
            .into_iter()
            .chain(by_rule.into_values())
            .filter(|fixes| !fixes.is_empty())
            .find_map(|fixes| self.try_edits(file, &without_overlaps(&fixes)))
    }

    pub fn with_one_fix(&self, file: &LintedFile, finding: &Diagnostic) -> Option<Document> {
        let (edited, _) = self.try_edits(file, &file.fixes[finding.fix_index?])?;
        Some(edited)
    }

    /// `None` if the edits cannot be made, or would add a finding.
    fn try_edits(&self, file: &LintedFile, edits: &[Edit]) -> Option<(Document, LintedFile)> {
        let edited = file.document.as_ref()?.edited(edits).ok()?;
        let linted = self.lint(FoundFile {
            path: file.path.clone(),
            absolute: absolute(&file.path),
            document: Document::parse(&edited.to_bytes(), edited.syntax),
            kind: file.kind,
            kind_source: file.kind_source,
        });
        adds_no_finding(file, &linted).then_some((edited, linted))
    }
}

/// The edits of each fix that touches nothing at, above or below an earlier one. The others wait for the next pass.
fn without_overlaps(fixes: &[&[Edit]]) -> Vec<Edit> {
    let (mut edited, mut above_edited) = (HashSet::new(), HashSet::new());
    let mut chosen = Vec::new();
    for fix in fixes {
        let overlaps = |edit: &Edit| {
            above_edited.contains(edit.path())
                || openings(edit.path()).any(|opening| edited.contains(opening))
        };
        if fix.iter().any(overlaps) {
            continue;
        }
        for edit in *fix {
            edited.insert(edit.path());
            above_edited.extend(openings(edit.path()));
            chosen.push(edit.clone());
        }
    }
    chosen
}

fn openings(path: &[String]) -> impl Iterator<Item = &[String]> {
    (1..=path.len()).map(|length| &path[..length])
}

/// Findings that can be fixed in their turn do not count.
fn adds_no_finding(before: &LintedFile, after: &LintedFile) -> bool {
    let mut room: HashMap<(&str, &Option<Arc<str>>), usize> = HashMap::new();
    for diagnostic in before
        .diagnostics
        .iter()
        .filter(|diagnostic| !diagnostic.fixable)
    {
        *room
            .entry((diagnostic.rule, &diagnostic.server))
            .or_default() += 1;
    }
    for diagnostic in after
        .diagnostics
        .iter()
        .filter(|diagnostic| !diagnostic.fixable)
    {
        match room.get_mut(&(diagnostic.rule, &diagnostic.server)) {
            Some(left) if *left > 0 => *left -= 1,
            _ => return false,
        }
    }
    true
}
