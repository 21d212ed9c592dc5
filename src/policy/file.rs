//! Reading one policy file, and its lints.

use std::path::Path;

use super::Dialect;
use super::pattern::why_it_never_matches;
use crate::diagnostic::Locator;
use crate::document::{Document, Node, Span, Value};
use crate::finding::{Finding, Location, Severity};
use crate::names::is_id_character;
use crate::rules::policy_format::RULE;
use crate::rules::{self, duplicate_key, inline_secret};
use crate::secrets::quote;
use crate::text::nearest;

const ALLOWED: &str = "allowedMcpServers";
const DENIED: &str = "deniedMcpServers";

const LOCK: &str = "allowManagedMcpServersOnly";

pub enum Matcher {
    Name(String),
    Url(String),
    Command(Vec<String>),
}

pub struct List {
    pub place: Location,
    pub entries: Vec<(Matcher, Location)>,
    /// The first entry that is not one.
    pub invalid_entry: Option<Location>,
    pub is_array: bool,
}

pub struct PolicyFile {
    pub(super) allowed: Option<List>,
    pub(super) denied: Option<List>,
    /// Claude Code's `allowManagedMcpServersOnly`.
    pub(super) excludes_other_allowlists: bool,
    /// Where the file as a whole was not understood.
    pub(super) unreadable: Option<Location>,
    /// The first mistake that could make the file admit more than its author meant.
    pub(super) first_error: Option<Location>,
}

pub fn is_policy(root: &Node) -> bool {
    root.members()
        .iter()
        .any(|member| list_key(&member.key).is_some())
}

fn list_key(key: &str) -> Option<&'static str> {
    nearest(key, [ALLOWED, DENIED])
}

impl PolicyFile {
    pub fn read(path: &Path, document: &Document, dialect: Dialect) -> (Self, Vec<Finding>) {
        let root = document.sound_root().filter(|root| root.is_object());
        let trouble = document
            .fault
            .as_ref()
            .map_or(Span::default(), |fault| fault.span);
        let mut spans = vec![trouble];
        for member in root
            .iter()
            .flat_map(|root| root.members())
            .filter(|member| list_key(&member.key).is_some())
        {
            spans.push(member.key.span);
            member.node.walk(&mut |node| spans.push(node.span));
        }
        let mut reader = Reader {
            dialect,
            locator: Locator::new(path, &document.text, spans.into_iter()),
            findings: rules::check_text(document),
        };
        if root.is_none() && document.fault.is_none() {
            reader.findings.push(RULE.error(
                trouble,
                "a policy is a JSON object, and this file holds none",
                "write {} for no restrictions",
            ));
        }
        if let Some(extension) = document.comment.or(document.trailing_comma) {
            reader.findings.push(RULE.warning(
                extension,
                "a host may refuse a policy with comments or trailing commas",
                "write strict JSON",
            ));
        }
        root.inspect(|root| reader.check_keys(root));
        let mut file = Self {
            allowed: root.and_then(|root| reader.list(root, ALLOWED)),
            denied: root.and_then(|root| reader.list(root, DENIED)),
            excludes_other_allowlists: root.is_some_and(|root| root.is_true_at(LOCK)),
            unreadable: root.is_none().then(|| reader.locator.locate(trouble)),
            first_error: None,
        };
        let is_mistake =
            |finding: &&Finding| finding.is_error() && finding.rule.id != inline_secret::RULE.id;
        let mistake = reader
            .findings
            .iter()
            .find(is_mistake)
            .map(|finding| finding.span);
        file.first_error =
            mistake.map(|span| Locator::new(path, &document.text, [span].into_iter()).locate(span));
        (file, reader.findings)
    }
}

struct Reader {
    dialect: Dialect,
    locator: Locator,
    findings: Vec<Finding>,
}

impl Reader {
    fn check_keys(&mut self, root: &Node) {
        if let Some(lock) = root
            .get(LOCK)
            .filter(|lock| !matches!(lock.value, Value::Bool(_)))
        {
            self.findings.push(RULE.error(
                lock.span,
                format!("`{LOCK}` is {}, so it locks nothing", lock.kind()),
                "write true or false",
            ));
        }
        for key in root.members().iter().map(|member| &member.key) {
            let Some(meant) = list_key(key) else { continue };
            if root
                .member(meant)
                .is_none_or(|used| used.key.span != key.span)
            {
                let help = format!("keep all its entries in one list, named `{meant}`");
                self.findings.push(RULE.error(
                    key.span,
                    format!("hosts ignore this {}", quote(key)),
                    help,
                ));
            }
        }
    }

    fn list(&mut self, root: &Node, key: &'static str) -> Option<List> {
        let member = root.member(key)?;
        let node = member
            .node
            .get("overridable")
            .filter(|_| self.dialect == Dialect::Copilot)
            .unwrap_or(&member.node);
        self.findings.extend(
            duplicate_key::below(&member.node)
                .into_iter()
                .chain(inline_secret::in_part(node)),
        );
        if !node.is_array() {
            let effect = match (self.dialect, key) {
                (Dialect::ClaudeCode, DENIED) => "Claude Code ignores it and denies nothing",
                (Dialect::ClaudeCode, _) => "Claude Code blocks every server",
                (Dialect::Copilot, _) => "Copilot blocks every server",
            };
            self.findings.push(RULE.error(
                node.span,
                format!("`{key}` is {}, so {effect}", node.kind()),
                "write an array of entries",
            ));
        }
        let mut list = List {
            place: self.locator.locate(member.key.span),
            entries: Vec::new(),
            invalid_entry: None,
            is_array: node.is_array(),
        };
        for item in node.items() {
            let place = self.locator.locate(item.span);
            match self.matcher(item, key) {
                Ok(matcher) => {
                    self.lint(&matcher, item.span, key);
                    list.entries.push((matcher, place));
                }
                Err(help) => {
                    let effect = match self.dialect {
                        Dialect::Copilot => "Copilot drops it or blocks every server",
                        Dialect::ClaudeCode => "Claude Code drops it",
                    };
                    self.findings.push(RULE.error(
                        item.span,
                        format!("this entry is malformed, so {effect}"),
                        help,
                    ));
                    list.invalid_entry.get_or_insert(place);
                }
            }
        }
        Some(list)
    }

    /// The error says what to write instead.
    fn matcher(&self, item: &Node, list: &str) -> Result<Matcher, &'static str> {
        const ONE_KEY: &str =
            "write an object with exactly one of serverName, serverUrl and serverCommand";
        let [only] = item.members() else {
            return Err(ONE_KEY);
        };
        let text = || {
            only.node
                .as_str()
                .filter(|text| !text.is_empty())
                .map(str::to_owned)
                .ok_or("write a string that is not empty")
        };
        match (&*only.key, self.dialect) {
            ("serverUrl", _) => text().map(Matcher::Url),
            ("serverCommand", _) => {
                let words: Option<Vec<_>> = only
                    .node
                    .items()
                    .iter()
                    .map(|word| word.as_str().map(str::to_owned))
                    .collect();
                words
                    .filter(|words| !words.is_empty())
                    .map(Matcher::Command)
                    .ok_or("write the command and each argument as strings in an array")
            }
            ("serverName", dialect) => {
                let name = text()?;
                let (is_valid, help) = match dialect {
                    _ if list == DENIED => {
                        (name.trim() == name, "remove the spaces around the name")
                    }
                    Dialect::Copilot => (
                        name.chars().all(|c| is_id_character(c) || "./".contains(c)),
                        "use letters, digits and _ . / -",
                    ),
                    Dialect::ClaudeCode => (
                        name.chars().all(is_id_character),
                        "use letters, digits, _ and -",
                    ),
                };
                if is_valid {
                    Ok(Matcher::Name(name))
                } else {
                    Err(help)
                }
            }
            _ => Err(ONE_KEY),
        }
    }

    fn lint(&mut self, matcher: &Matcher, span: Span, list: &str) {
        // In an allowlist, such an entry only admits less.
        let weight = if list == DENIED {
            Severity::Error
        } else {
            Severity::Warning
        };
        let never = |why: &str| (weight, format!("this entry can never match: {why}"));
        let ((severity, message), help) = match matcher {
            Matcher::Name(name) if name.contains('*') => (
                never("a name has no wildcards"),
                "write a serverUrl pattern, or each exact command",
            ),
            Matcher::Name(_) => {
                let effect = if list == DENIED {
                    "a renamed server gets past it"
                } else {
                    "any server can be given that name"
                };
                (
                    (
                        Severity::Warning,
                        format!("this entry has only a name, and {effect}"),
                    ),
                    "write serverUrl or serverCommand",
                )
            }
            Matcher::Url(pattern) => match why_it_never_matches(pattern) {
                Some(why) => (
                    never(why),
                    "write a pattern such as https://mcp.example.com/*",
                ),
                None => return,
            },
            Matcher::Command(words) if crate::launch::split_command_line(&words[0]).is_some() => (
                never("its first word is a whole command line"),
                "write each word as a string of its own",
            ),
            Matcher::Command(words) if words.iter().any(|word| word.contains('*')) => (
                (
                    Severity::Warning,
                    "a command has no wildcards, so this `*` matches only itself".to_owned(),
                ),
                "list each exact command",
            ),
            Matcher::Command(_) => return,
        };
        self.findings.push(RULE.at(severity, span, message, help));
    }
}
