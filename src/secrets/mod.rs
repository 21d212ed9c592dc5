//! What looks like a credential, and how it is kept out of every output.

mod mask;
mod naming;
mod placeholder;
mod scan;
mod shapes;
mod tree;
mod values;

pub use mask::{Mask, Reveal};
pub use naming::is_credential_name;
pub use scan::{in_prose, in_text};
pub use tree::in_node;

use crate::text::{printable, shortened};

pub const MASK: &str = "•••";

/// How sure it is that a value is a credential. Even a placeholder is masked, in case it is not one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Placeholder,
    /// A password that ships with the software, such as `postgres`.
    Stock,
    Secret,
}

/// A credential inside a string.
#[derive(Clone, Debug)]
pub struct Secret {
    pub range: std::ops::Range<usize>,
    pub verdict: Verdict,
    /// What it is, as a message names it.
    pub kind: &'static str,
}

/// `text` up to its first credential. Where one ends is a guess, so the rest goes too.
pub fn redact(text: &str) -> String {
    match in_text(None, text)
        .iter()
        .map(|secret| secret.range.start)
        .min()
    {
        Some(start) => format!("{}{MASK}", &text[..start]),
        None => text.to_owned(),
    }
}

/// `text` with only the tokens of a known shape masked, for prose and paths.
pub fn redact_prose(text: &str) -> String {
    let mut out = String::new();
    let mut copied = 0;
    for secret in in_prose(text) {
        if secret.range.start >= copied {
            out.push_str(&text[copied..secret.range.start]);
            out.push_str(MASK);
        }
        copied = copied.max(secret.range.end);
    }
    out + &text[copied..]
}

/// Where `text` first looks random, apart from a commit or a digest. Nothing names it as a credential, yet it may be one.
fn suspicious_from(text: &str) -> Option<usize> {
    let is_pin = |run: &std::ops::Range<usize>| {
        matches!(run.len(), 40 | 64) && text[..run.start].ends_with(['@', '#', ':'])
    };
    values::random_runs(text, 20)
        .find(|run| !is_pin(run))
        .map(|run| run.start)
}

/// [`redact`], for words that are only shown and so can afford to lose what merely looks random.
pub fn veil(text: &str) -> String {
    let text = redact(text);
    suspicious_from(&text).map_or_else(|| text.clone(), |start| format!("{}{MASK}", &text[..start]))
}

/// A file's own words, for a message.
pub fn quote(text: &str) -> String {
    format!("`{}`", veil(text))
}

/// A name from a file or a command line, short and safe to print as it is.
pub fn label(text: &str) -> String {
    printable(&shortened(&redact(text), 120))
}

/// A path that is safe to print as it is.
pub fn shown(path: &std::path::Path) -> String {
    printable(&redact_prose(&path.to_string_lossy()))
}
