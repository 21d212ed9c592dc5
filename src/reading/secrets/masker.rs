//! Masking the words of one entry. Only the whole entry shows which of them hold a credential: `-u me:PASSWORD`.

use std::collections::HashMap;
use std::ops::Range;

use super::holder::Holder;
use super::masking::{MASK, without_ranges};
use super::tree::in_node;
use crate::reading::document::{Node, Span, Text};

#[derive(Default)]
pub struct Masker<'a> {
    /// Each string that holds a credential, and the parts of it to hide, in order.
    hidden: HashMap<Span, (&'a str, Vec<Range<usize>>)>,
}

impl<'a> Masker<'a> {
    /// `is_script` tells the strings that are command lines, in which a credential ends with its word.
    pub fn of(entry: &'a Node, is_script: impl Fn(Span) -> bool) -> Self {
        let hidden = in_node(entry).into_iter().map(|holder| {
            let ranges = ranges_to_hide(&holder, is_script(holder.span));
            (holder.span, (holder.text, ranges))
        });
        Self {
            hidden: hidden.collect(),
        }
    }

    /// `word` is one of the entry's strings, or a part of one.
    pub fn mask(&self, word: &Text) -> Text {
        let Some((whole, ranges)) = self.hidden.get(&word.span) else {
            return word.clone();
        };
        if word.value == *whole {
            return word.with(without_ranges(whole, ranges));
        }
        let mut masked = word.value.clone();
        for secret in ranges.iter().map(|range| &whole[range.clone()]) {
            if secret.contains(&word.value) {
                return word.with(MASK);
            }
            masked = masked.replace(secret, MASK);
            // A shell may have taken quotes or escapes out of it.
            for piece in secret
                .split(|c: char| !c.is_alphanumeric())
                .filter(|piece| piece.len() > 3)
            {
                masked = masked.replace(piece, MASK);
            }
        }
        word.with(masked)
    }
}

/// Where a credential ends is a guess, so the rest of the string goes too, unless an address or a script shows the end.
fn ranges_to_hide(holder: &Holder<'_>, is_script: bool) -> Vec<Range<usize>> {
    let text = holder.text;
    let secrets = holder.secrets.iter().filter(|secret| secret.needs_mask());
    let mut ranges: Vec<Range<usize>> = secrets
        .map(|secret| {
            let Range { start, end } = secret.range;
            let after = &text[end..];
            let length = if text[..start].contains("://") && after.starts_with(['@', '&']) {
                0
            } else if is_script && !text.starts_with('-') {
                after.find(' ').unwrap_or(after.len())
            } else {
                after.len()
            };
            start..end + length
        })
        .filter(|range| !range.is_empty())
        .collect();
    ranges.sort_by_key(|range| range.start);
    ranges
}
