//! Showing a file's text without its secrets, in snippets and diffs.
//!
//! This lists what may be shown, not what must be hidden. Comments, the values of unknown keys and the words of a
//! file that did not parse are withheld whether or not they look like secrets.

use super::holder::Holder;
use super::masking::{MASK, random_from};
use super::scan::gives_pair_value;
use super::secret::{Confidence, Secret};
use super::tree::in_parts_of;
use crate::reading::document::{Document, Node, Span, Value};

/// Keys whose values say what is launched, and so are worth showing.
#[rustfmt::skip]
const PUBLIC_KEYS: &[&str] = &[
    "id", "displayname", "description", "transport", "type", "command", "args", "url", "httpurl", "serverurl", "cwd",
    "workingdirectory", "tools", "includetools", "enabled_tools", "enabled", "isbuiltin", "schemaversion", "reason",
    "timeout", "startup_timeout_sec", "env_vars", "identifier", "version", "registrytype", "servername",
    "servercommand", "rule", "path", "server", "subject", "expires", "alwaysallow", "autoapprove", "declaredcapabilities",
    "plainvalues", "dependenciesasof", "require", "paths", "commands", "read", "write", "network", "optional",
];

/// Words that help to find a place in a broken file, and that nobody uses as a secret.
#[rustfmt::skip]
const STRUCTURE_WORDS: &[&str] = &[
    "mcpservers", "servers", "mcp_servers", "mcp-servers", "context_servers", "mcp", "env", "environment", "headers",
    "inputs", "true", "false", "null", "stdio", "http",
];

/// How much of a well-formed file to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reveal {
    /// Keys, and the values that say what is launched.
    Launch,
    /// Every value of a profile that passed the rules. What only looks like a credential there was declared plain.
    Values,
}

/// One key or value of the file.
struct Piece {
    span: Span,
    /// The end of what may be shown of it.
    safe_end: usize,
    /// Whether it is shown even when no finding points at it.
    is_public: bool,
}

pub struct MaskedText<'a> {
    text: &'a str,
    /// In file order, without overlaps.
    pieces: Vec<Piece>,
    /// The credentials themselves, in the order of the places that hold them.
    secrets: Vec<(Span, &'a str)>,
}

impl<'a> MaskedText<'a> {
    pub fn new(document: &'a Document, reveal: Reveal) -> Self {
        Self::within(document, reveal, vec![(0..document.text.len()).into()])
    }

    /// It can show only these `stretches`, and searches nothing else for credentials.
    pub fn within(document: &'a Document, reveal: Reveal, stretches: Vec<Span>) -> Self {
        let stretches = joined(stretches);
        let is_wanted = |span: Span| {
            let first = stretches.partition_point(|stretch| stretch.end < span.start);
            stretches
                .get(first)
                .is_some_and(|stretch| stretch.start <= span.end)
        };
        let mut masked = Self {
            text: &document.text,
            pieces: Vec::new(),
            secrets: Vec::new(),
        };
        if let Some(root) = document.sound_root() {
            let visibility = match reveal {
                Reveal::Values => Visibility::Everything,
                Reveal::Launch => Visibility::ByKey,
            };
            masked.add_node(root, visibility);
        }
        for mut holder in document
            .root
            .iter()
            .flat_map(|root| in_parts_of(root, &is_wanted))
        {
            if reveal == Reveal::Values {
                holder.secrets.retain(Secret::is_certain);
            }
            masked.add_credential(&holder, document.fault.is_none());
        }
        masked.drop_overlaps();
        masked.secrets.sort_by_key(|(span, _)| *span);
        masked
    }

    fn add_node(&mut self, node: &Node, visibility: Visibility) {
        if node.scalar().is_some() || node.is_null() {
            self.add_scalar(node, visibility);
        }
        let mut earlier = ["", ""];
        for item in node.items() {
            let word = item.as_str().unwrap_or_default();
            let own = match visibility {
                Visibility::Shown if gives_pair_value(earlier, word) => Visibility::Hidden,
                _ => visibility,
            };
            self.add_node(item, own);
            earlier = [earlier[1], word];
        }
        for member in node.members() {
            self.pieces.push(Piece {
                span: member.key.span,
                safe_end: member.key.span.end,
                is_public: true,
            });
            self.add_node(&member.node, visibility.below(&member.key));
        }
    }

    fn add_scalar(&mut self, node: &Node, visibility: Visibility) {
        let written = self.text.get(node.span.range()).unwrap_or_default();
        // A YAML block scalar's span may take in a comment, which its value does not hold.
        let safe_length = if written.contains('\n') && written.contains('#') {
            0
        } else if visibility == Visibility::Everything {
            written.len()
        } else {
            random_from(written).unwrap_or(written.len())
        };
        let says_nothing = node.is_blank() || matches!(node.value, Value::Bool(_));
        self.pieces.push(Piece {
            span: node.span,
            safe_end: node.span.start + safe_length,
            is_public: says_nothing
                || matches!(visibility, Visibility::Everything | Visibility::Shown),
        });
    }

    /// The text before a credential may be shown, if the file spells it exactly as the value reads.
    fn add_credential(&mut self, holder: &Holder<'a>, is_well_formed: bool) {
        let Some(secret_start) = holder.mask_start() else {
            return;
        };
        let written = self.text.get(holder.span.range()).unwrap_or_default();
        let quote = usize::from(written.starts_with(['"', '\'']));
        let is_verbatim =
            is_well_formed && written[quote..].starts_with(&holder.text[..secret_start]);
        let safe_end = holder.span.start + quote + if is_verbatim { secret_start } else { 0 };
        self.pieces.push(Piece {
            span: holder.span,
            safe_end,
            is_public: false,
        });
        // Where a real credential ends is a guess, so all the rest counts. A placeholder or a `$(…)` ends where it seems to.
        let is_real = holder
            .secrets
            .iter()
            .any(|secret| secret.confidence >= Confidence::Stock);
        let seeming_end = holder.secrets.iter().map(|secret| secret.range.end).max();
        let end = match seeming_end {
            Some(end) if !is_real => end,
            _ => holder.text.len(),
        };
        self.secrets
            .push((holder.span, &holder.text[secret_start..end]));
    }

    /// A value with a credential has two pieces. The one that shows less stays, and is public if the other was.
    fn drop_overlaps(&mut self) {
        self.pieces
            .retain(|piece| piece.span.start < piece.span.end);
        self.pieces
            .sort_by_key(|piece| (piece.span.start, piece.safe_end, piece.is_public));
        self.pieces.dedup_by(|later, kept| {
            let overlaps = later.span.start < kept.span.end;
            kept.is_public |= overlaps && later.is_public && kept.safe_end < later.safe_end;
            overlaps
        });
    }

    /// The text in `range`. The value at `focus` is shown too, unless it holds a credential.
    pub fn show(&self, range: Span, focus: Option<Span>) -> String {
        let part = |start: usize, end: usize| self.text.get(start..end).unwrap_or_default();
        let mut out = String::new();
        let mut copied = range.start;
        let first = self
            .pieces
            .partition_point(|piece| piece.span.end <= range.start);
        for piece in self.pieces[first..]
            .iter()
            .take_while(|piece| piece.span.start < range.end)
        {
            let (start, end) = (piece.span.start.max(copied), piece.span.end.min(range.end));
            show_between_pieces(part(copied, start), &mut out);
            let quote = enclosing_quote(part(piece.span.start, piece.span.end));
            let is_shown = piece.is_public || focus == Some(piece.span);
            let safe_end = if is_shown {
                piece.safe_end
            } else {
                piece.span.start + usize::from(quote.is_some())
            };
            out.push_str(part(start, safe_end.clamp(start, end)));
            if safe_end < end {
                out.push_str(MASK);
                if end == piece.span.end {
                    out.extend(quote);
                }
            }
            copied = end;
        }
        show_between_pieces(part(copied, range.end), &mut out);
        out
    }

    pub fn show_all(&self) -> String {
        self.show((0..self.text.len()).into(), None)
    }

    /// `message` without the credential at `span`. A message quotes a file's words in backticks, whole or in part.
    pub fn mask_message(&self, message: String, span: Span) -> String {
        let Ok(found) = self
            .secrets
            .binary_search_by_key(&span, |(holder, _)| *holder)
        else {
            return message;
        };
        let secret = self.secrets[found].1;
        // The bound keeps a huge value from being searched once for every finding in it.
        let leaks = |quoted: &str| {
            quoted.contains(secret)
                || (quoted.len() > 3 && secret.len() < 4096 && secret.contains(quoted))
        };
        let mut parts: Vec<&str> = message.split('`').collect();
        for quoted in parts
            .iter_mut()
            .skip(1)
            .step_by(2)
            .filter(|quoted| leaks(quoted))
        {
            *quoted = MASK;
        }
        parts.join("`")
    }
}

/// Whether the values at some place in the tree are shown.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Visibility {
    /// Every value here and below, even one that looks random.
    Everything,
    /// The values here. Further down, each key decides again.
    Shown,
    /// Not the values here. Further down, each key decides again.
    ByKey,
    /// No value here or below.
    Hidden,
}

impl Visibility {
    fn below(self, key: &str) -> Self {
        let is_variable = !key.contains(|c: char| c.is_ascii_lowercase());
        let key = key.get(..32).unwrap_or(key).to_ascii_lowercase();
        match self {
            Self::Everything | Self::Hidden => self,
            _ if key == "pinnedtools" => Self::Everything,
            _ if !is_variable && PUBLIC_KEYS.contains(&&*key) => Self::Shown,
            // By part of the name, so that a misspelt `env` or `headers` is hidden too.
            _ if key.starts_with("env") || key.contains("header") => Self::Hidden,
            _ => Self::ByKey,
        }
    }
}

/// In order, and without overlaps.
fn joined(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|later, kept| {
        let overlaps = later.start <= kept.end;
        if overlaps {
            kept.end = kept.end.max(later.end);
        }
        overlaps
    });
    spans
}

fn enclosing_quote(written: &str) -> Option<char> {
    ['"', '\'']
        .into_iter()
        .find(|quote| written.len() > 1 && written.starts_with(*quote) && written.ends_with(*quote))
}

/// Shows the punctuation and the well-known words of `text`, and masks its comments and other words.
fn show_between_pieces(text: &str, out: &mut String) {
    let is_punctuation = |c: char| c.is_ascii_whitespace() || "{}[]:,=\"'".contains(c);
    let mut rest = text;
    while let Some(start) = rest.find(|c| !is_punctuation(c)) {
        out.push_str(&rest[..start]);
        rest = &rest[start..];
        let comment_opening = ["//", "/*", "#"]
            .into_iter()
            .find(|opening| rest.starts_with(opening));
        let end = if comment_opening.is_some() {
            rest.find(['\r', '\n'])
        } else {
            rest.find(is_punctuation)
        };
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        match comment_opening {
            Some(opening) => out.extend([opening, " ", MASK]),
            None if word.len() < 40 && word.split('.').all(is_well_known) => out.push_str(word),
            None => out.push_str(MASK),
        }
        rest = after;
    }
    out.push_str(rest);
}

/// A known key, or the dashes of YAML.
fn is_well_known(word: &str) -> bool {
    let word = word.to_ascii_lowercase();
    word.chars().all(|c| c == '-')
        || PUBLIC_KEYS.contains(&&*word)
        || STRUCTURE_WORDS.contains(&&*word)
}
