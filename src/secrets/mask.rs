//! Showing a file's text without its secrets.
//!
//! The mask lists what may be shown, not what must be hidden. Comments, the values of unknown keys
//! and the words of a file that did not parse are withheld whether or not they look like secrets.

use super::redact::{MASK, random_from};
use super::secret::Secret;
use super::tree::in_node;
use crate::document::{Document, Node, Span, Value};
use crate::text::listed;

/// Keys whose values say what is launched, and so are worth showing.
const PUBLIC_KEYS: &str = "id displayname description transport type command args url httpurl serverurl cwd \
    workingdirectory tools includetools enabled_tools enabled isbuiltin schemaversion reason timeout \
    startup_timeout_sec env_vars identifier version registrytype servername servercommand rule path server expires \
    alwaysallow autoapprove declaredcapabilities";

/// Words that help to find a place in a broken file, and that nobody uses as a secret.
const STRUCTURE_WORDS: &str = "mcpservers servers mcp_servers mcp-servers context_servers mcp env environment \
    headers inputs true false null stdio http";

/// How much of a well-formed file to show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reveal {
    /// Keys, and the values that say what is launched.
    Launch,
    /// Every value of a profile that passed the rules. What only looks like a credential there was declared plain.
    Values,
}

/// One key or value.
struct Token {
    span: Span,
    /// The end of what may be shown of it.
    safe_end: usize,
    /// Whether it is shown even when no finding points at it.
    public: bool,
}

pub struct Mask<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// The credentials themselves, by the place that holds them.
    secrets: Vec<(Span, &'a str)>,
}

impl<'a> Mask<'a> {
    pub fn new(document: &'a Document, reveal: Reveal) -> Self {
        let mut mask = Self {
            text: &document.text,
            tokens: Vec::new(),
            secrets: Vec::new(),
        };
        if let Some(root) = document.sound_root() {
            mask.collect(
                root,
                if reveal == Reveal::Values {
                    Scope::Open
                } else {
                    Scope::Unknown
                },
            );
        }
        for mut holder in document.root.iter().flat_map(in_node) {
            if reveal == Reveal::Values {
                holder.secrets.retain(Secret::is_certain);
            }
            let Some(first) = holder.mask_start() else {
                continue;
            };
            // With escapes in the way, the credential's place in the file is not known.
            let written = mask.text.get(holder.span.range()).unwrap_or_default();
            let quote = usize::from(written.starts_with(['"', '\'']));
            let is_verbatim =
                document.fault.is_none() && written[quote..].starts_with(&holder.text[..first]);
            let safe_end = holder.span.start + quote + if is_verbatim { first } else { 0 };
            mask.tokens.push(Token {
                span: holder.span,
                safe_end,
                public: false,
            });
            mask.secrets.push((holder.span, &holder.text[first..]));
        }
        // Of the tokens at one place, the most guarded stays.
        mask.tokens
            .retain(|token| token.span.start < token.span.end);
        mask.tokens
            .sort_by_key(|token| (token.span.start, token.safe_end, token.public));
        mask.tokens.dedup_by(|later, kept| {
            let overlaps = later.span.start < kept.span.end;
            kept.public |= overlaps && later.public && kept.safe_end < later.safe_end;
            overlaps
        });
        mask.secrets.sort_by_key(|(span, _)| *span);
        mask
    }

    fn collect(&mut self, node: &Node, scope: Scope) {
        if node.scalar().is_some() || node.is_null() {
            let public = matches!(scope, Scope::Open | Scope::Public)
                || node.is_blank()
                || matches!(node.value, Value::Bool(_));
            // A YAML block scalar's span may take in a comment, which its value does not hold.
            let written = self.text.get(node.span.range()).unwrap_or_default();
            let has_remark = written.contains('\n') && written.contains('#');
            let suspicious = if has_remark {
                Some(0)
            } else {
                random_from(written).filter(|_| !matches!(scope, Scope::Open))
            };
            self.tokens.push(Token {
                span: node.span,
                safe_end: suspicious.map_or(node.span.end, |at| node.span.start + at),
                public,
            });
        }
        let mut sets_a_value = false;
        for item in node.items() {
            self.collect(
                item,
                if sets_a_value && matches!(scope, Scope::Public) {
                    Scope::Private
                } else {
                    scope
                },
            );
            sets_a_value = item
                .as_str()
                .is_some_and(|flag| listed("-e --env -H --header", flag));
        }
        for member in node.members() {
            self.tokens.push(Token {
                span: member.key.span,
                safe_end: member.key.span.end,
                public: true,
            });
            self.collect(&member.node, scope.below(&member.key));
        }
    }

    /// The text in `range`. The value at `focus` is shown too, unless it holds a credential.
    pub fn show(&self, range: Span, focus: Option<Span>) -> String {
        let mut out = String::new();
        let mut at = range.start;
        let first = self
            .tokens
            .partition_point(|token| token.span.end <= range.start);
        for token in self.tokens[first..]
            .iter()
            .take_while(|token| token.span.start < range.end)
        {
            let (start, end) = (token.span.start.max(at), token.span.end.min(range.end));
            show_between_tokens(self.text.get(at..start).unwrap_or_default(), &mut out);
            let quote = self.text.get(token.span.range()).and_then(enclosing_quote);
            let safe_end = match token.public || focus == Some(token.span) {
                true => token.safe_end,
                false => token.span.start + quote.map_or(0, |_| 1),
            };
            out.push_str(
                self.text
                    .get(start..safe_end.clamp(start, end))
                    .unwrap_or_default(),
            );
            if safe_end < end {
                out.push_str(MASK);
                out.extend(quote.filter(|_| end == token.span.end));
            }
            at = end;
        }
        show_between_tokens(self.text.get(at..range.end).unwrap_or_default(), &mut out);
        out
    }

    pub fn show_all(&self) -> String {
        self.show((0..self.text.len()).into(), None)
    }

    /// `message` without the credential at `span`, which only its key or flag may give away.
    pub fn scrub(&self, message: String, span: Span) -> String {
        let first = self.secrets.partition_point(|(holder, _)| *holder < span);
        let held = self.secrets[first..]
            .iter()
            .take_while(|(holder, _)| *holder == span)
            .take(1);
        // Messages quote a file's words in backticks, and may quote a part of a value.
        held.fold(message, |message, (_, secret)| {
            let leaks = |quoted: &str| {
                quoted.contains(secret)
                    || (quoted.len() > 3 && secret.len() < 4096 && secret.contains(quoted))
            };
            let parts = message.split('`').enumerate();
            parts
                .map(|(index, part)| {
                    if index % 2 == 1 && leaks(part) {
                        MASK
                    } else {
                        part
                    }
                })
                .collect::<Vec<_>>()
                .join("`")
        })
    }
}

#[derive(Clone, Copy)]
enum Scope {
    Open,
    Public,
    Unknown,
    Private,
}

impl Scope {
    fn below(self, key: &str) -> Self {
        let is_variable = !key.contains(|c: char| c.is_ascii_lowercase());
        let key = key.get(..32).unwrap_or(key).to_ascii_lowercase();
        match self {
            Self::Open | Self::Private => self,
            _ if key == "pinnedtools" => Self::Open,
            _ if !is_variable && listed(PUBLIC_KEYS, &key) => Self::Public,
            // Loosely, because a map that was left out may have been misspelt.
            _ if key.starts_with("env") || key.contains("header") => Self::Private,
            _ => Self::Unknown,
        }
    }
}

fn enclosing_quote(written: &str) -> Option<char> {
    written.chars().next().filter(|first| {
        matches!(first, '"' | '\'') && written.len() > 1 && written.ends_with(*first)
    })
}

/// Punctuation stays; words and comments go.
fn show_between_tokens(text: &str, out: &mut String) {
    let is_punctuation = |c: char| c.is_ascii_whitespace() || "{}[]:,=\"'".contains(c);
    let mut rest = text;
    while let Some(start) = rest.find(|c| !is_punctuation(c)) {
        out.push_str(&rest[..start]);
        rest = &rest[start..];
        let remark = ["//", "/*", "#"]
            .into_iter()
            .find(|opening| rest.starts_with(opening));
        let end = match remark {
            Some(_) => rest.find(['\r', '\n']),
            None => rest.find(is_punctuation),
        };
        let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
        let is_known = |part: &str| {
            let part = part.to_ascii_lowercase();
            part.chars().all(|c| c == '-')
                || listed(PUBLIC_KEYS, &part)
                || listed(STRUCTURE_WORDS, &part)
        };
        match remark {
            Some(opening) => out.extend([opening, " ", MASK]),
            None if word.len() < 40 && word.split('.').all(is_known) => out.push_str(word),
            None => out.push_str(MASK),
        }
        rest = after;
    }
    out.push_str(rest);
}
