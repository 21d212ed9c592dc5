//! Judging one server.

use super::file::{List, Matcher, PolicyFile};
use super::{Dialect, Match, Policy, url_matches};
use crate::connection::Connection;
use crate::document::{Span, Text};
use crate::entry::Entry;
use crate::finding::Location;
use crate::launch::{Launch, program_name, without_flag};
use crate::reference::{Style, references, substitute};

/// A server as a host's policy sees it.
#[derive(Clone)]
pub struct Subject {
    name: String,
    target: Target,
    provenance: Provenance,
}

#[derive(Clone)]
enum Target {
    Command(Vec<String>),
    Url(String),
}

/// Who put a server there. mcpermit's built-in profiles are `Configured`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// A user, a repository or a tool.
    Configured,
    /// The host itself ships it.
    PartOfHost,
}

/// What a host would do with a server.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    /// It loads.
    Allowed,
    /// It does not load.
    Blocked(Decision),
    /// The host's documentation does not say.
    Undetermined(Decision),
}

/// The ground for a verdict.
#[derive(Clone, Debug, PartialEq)]
pub struct Decision {
    /// Why, in words that quote neither the server nor the policy.
    pub reason: String,
    /// The entry or list that decided.
    pub place: Option<Location>,
}

pub(super) fn decision(reason: &str, place: &Location) -> Decision {
    Decision {
        reason: reason.to_owned(),
        place: Some(place.clone()),
    }
}

impl Subject {
    /// A server of this name and connection.
    pub fn new(name: &str, connection: &Connection, provenance: Provenance) -> Self {
        let target = match connection {
            Connection::Stdio(process) => Target::Command(process.words()),
            Connection::Http(endpoint) => Target::Url(endpoint.url.clone()),
        };
        Self {
            name: name.to_owned(),
            target,
            provenance,
        }
    }

    pub(super) fn of_entry(entry: &Entry<'_>) -> Option<(Self, Span)> {
        let word = |text: &Text| match entry.is_profile() {
            true => crate::connection::expand_home(text).unwrap_or_else(|| text.value.clone()),
            false => text.value.clone(),
        };
        let (target, span) = match (&entry.command, &entry.url) {
            (Some(command), _) => (
                Target::Command([command].into_iter().chain(&entry.args).map(word).collect()),
                command.span,
            ),
            (None, Some(url)) => (Target::Url(url.value.clone()), url.span),
            (None, None) => return None,
        };
        Some((
            Self {
                name: entry.name.value.clone(),
                target,
                provenance: Provenance::Configured,
            },
            span,
        ))
    }

    fn words(&self) -> &[String] {
        match &self.target {
            Target::Command(words) => words,
            Target::Url(url) => std::slice::from_ref(url),
        }
    }
}

impl Policy {
    /// What the host would do on this machine: variables take their values from this process.
    pub fn judge(&self, subject: &Subject) -> Verdict {
        let subject = &Subject {
            target: match &subject.target {
                Target::Command(words) => {
                    Target::Command(words.iter().map(|word| self.expand(word)).collect())
                }
                Target::Url(url) => Target::Url(self.expand(url)),
            },
            ..subject.clone()
        };
        let mut steps = match (self.dialect, subject.provenance) {
            (Dialect::Copilot, Provenance::PartOfHost) => Vec::new(),
            (Dialect::Copilot, Provenance::Configured) => self.copilot_steps(subject),
            (Dialect::ClaudeCode, _) => self.claude_code_steps(subject),
        };
        // A sure block stands, whatever else is unsettled.
        steps.sort_by_key(|verdict| !matches!(verdict, Verdict::Blocked(_)));
        steps.into_iter().next().unwrap_or(Verdict::Allowed)
    }

    fn copilot_steps(&self, subject: &Subject) -> Vec<Verdict> {
        let lists = || {
            self.files
                .iter()
                .flat_map(|file| file.allowed.iter().chain(&file.denied))
        };
        let malformed = self
            .files
            .iter()
            .find_map(|file| file.unreadable.as_ref())
            .or_else(|| lists().find(|list| !list.is_array).map(|list| &list.place));
        let mut steps = Vec::from_iter(malformed.map(|place| {
            Verdict::Blocked(decision(
                "the policy is malformed, so it admits nothing",
                place,
            ))
        }));
        steps.extend(self.denial(subject));
        for list in self.files.iter().filter_map(|file| file.allowed.as_ref()) {
            steps.extend(self.admission(subject, &list.place, list.entries.iter()));
        }
        let variable = subject
            .words()
            .iter()
            .flat_map(|word| references(word))
            .filter(|found| found.deliberate && found.style != Style::Percent);
        let is_environment = variable
            .map(|found| matches!(found.style, Style::Bare | Style::Braced))
            .max();
        steps.extend(match (is_environment, lists().next()) {
            (Some(true), Some(list)) => Some(Verdict::Blocked(decision(
                "the server holds a variable that is not set, so it cannot be verified",
                &list.place,
            ))),
            (Some(_), list) => {
                let reason =
                    "whether the host resolves this server's variable before it applies the policy is not documented"
                        .to_owned();
                Some(Verdict::Undetermined(Decision { reason, place: list.map(|list| list.place.clone()) }))
            }
            (None, _) => None,
        });
        let invalid = lists().find_map(|list| list.invalid_entry.as_ref());
        steps.extend(invalid.map(|place| {
            Verdict::Undetermined(decision(
                "a malformed entry may make Copilot block every server",
                place,
            ))
        }));
        steps
    }

    fn claude_code_steps(&self, subject: &Subject) -> Vec<Verdict> {
        let unreadable = self.files.iter().find_map(|file| file.unreadable.as_ref());
        let mut steps = Vec::from_iter(
            unreadable
                .map(|place| Verdict::Undetermined(decision("the policy cannot be read", place))),
        );
        steps.extend(self.denial(subject));
        let is_locked = self.files.iter().any(|file| file.excludes_other_allowlists);
        let counts = |file: &&PolicyFile| file.excludes_other_allowlists || !is_locked;
        let lists: Vec<&List> = self
            .files
            .iter()
            .filter(counts)
            .filter_map(|file| file.allowed.as_ref())
            .collect();
        if let (Some(first), Provenance::Configured) = (lists.first(), subject.provenance) {
            let entries = || lists.iter().flat_map(|list| &list.entries);
            let is_own_kind = |matcher: &Matcher| {
                matches!(
                    (matcher, &subject.target),
                    (Matcher::Url(_), Target::Url(_)) | (Matcher::Command(_), Target::Command(_))
                )
            };
            let names_count = !entries().any(|(matcher, _)| is_own_kind(matcher));
            // Claude Code ignores an allowed pattern whose scope a variable could change.
            let is_steady = |matcher: &Matcher| match matcher {
                Matcher::Url(pattern) => !self.could_change_scope(pattern),
                _ => true,
            };
            let usable = entries()
                .filter(|(matcher, _)| (names_count || is_own_kind(matcher)) && is_steady(matcher));
            steps.extend(self.admission(subject, &first.place, usable));
        }
        steps
    }

    fn could_change_scope(&self, pattern: &str) -> bool {
        let reaches_further =
            |value: String| value.contains(['*', '/', '?', '#']) || value.contains("..");
        pattern.split('/').take(3).any(|part| part.contains("${"))
            || references(pattern).any(|found| reaches_further(self.expand(&pattern[found.range])))
    }

    fn denied_entries(&self) -> impl Iterator<Item = &(Matcher, Location)> {
        self.files
            .iter()
            .filter_map(|file| file.denied.as_ref())
            .flat_map(|list| &list.entries)
    }

    fn denial(&self, subject: &Subject) -> Option<Verdict> {
        Some(match self.best_match(subject, self.denied_entries())? {
            (Match::Yes, place) => Verdict::Blocked(decision(
                "the server matches an entry of `deniedMcpServers`",
                place,
            )),
            (_, place) => Verdict::Undetermined(decision(
                "the host may or may not match the server to an entry of `deniedMcpServers`",
                place,
            )),
        })
    }

    fn admission<'a>(
        &self,
        subject: &Subject,
        list: &Location,
        entries: impl Iterator<Item = &'a (Matcher, Location)>,
    ) -> Option<Verdict> {
        match self.best_match(subject, entries) {
            Some((Match::Yes, _)) => None,
            Some((_, place)) => Some(Verdict::Undetermined(decision(
                "the host may or may not match the server to an entry of `allowedMcpServers`",
                place,
            ))),
            None => Some(Verdict::Blocked(decision(
                "no entry of `allowedMcpServers` admits the server",
                list,
            ))),
        }
    }

    /// The first sure match, or else the first unsettled one.
    fn best_match<'a>(
        &self,
        subject: &Subject,
        entries: impl Iterator<Item = &'a (Matcher, Location)>,
    ) -> Option<(Match, &'a Location)> {
        let matched = entries.map(|(matcher, place)| (self.matches(matcher, subject), place));
        matched
            .filter(|(answer, _)| *answer != Match::No)
            .min_by_key(|(answer, _)| std::cmp::Reverse(*answer))
    }

    fn matches(&self, matcher: &Matcher, subject: &Subject) -> Match {
        let is_same = match (matcher, &subject.target) {
            (Matcher::Url(pattern), Target::Url(url)) => {
                return url_matches(self.dialect, &self.expand_entry(pattern), url);
            }
            (Matcher::Name(name), _) => *name == subject.name,
            (Matcher::Command(listed), Target::Command(words)) => listed
                .iter()
                .map(|word| self.expand_entry(word))
                .eq(words.iter().map(String::as_str)),
            _ => false,
        };
        if is_same { Match::Yes } else { Match::No }
    }

    /// A denied server inside a wrapper, or under another spelling of its program.
    pub(super) fn evasion(&self, subject: &Subject) -> Option<Decision> {
        let Target::Command(outer) = &subject.target else {
            return None;
        };
        let words: Vec<Text> = outer
            .iter()
            .map(|word| Text::new(word, Span::default()))
            .collect();
        let launch = Launch::of(words.first()?, &words[1..]);
        // Any program that is given a denied address may be a bridge to it.
        let arguments = outer.iter().chain(launch.wrapped.iter().flatten());
        let values = arguments.map(|word| without_flag(word));
        let addresses: Vec<&str> = values
            .filter(|value| url::Url::parse(value).is_ok_and(|url| url.is_special()))
            .collect();
        let is_carried = |matcher: &Matcher| match matcher {
            Matcher::Url(pattern) => addresses.iter().any(|url| {
                url_matches(self.dialect, &self.expand_entry(pattern), url) != Match::No
            }),
            Matcher::Command(denied) => {
                let denied: Vec<String> =
                    denied.iter().map(|word| self.expand_entry(word)).collect();
                // A program that is not known as a wrapper may still run the words at its end.
                let ending = outer
                    .len()
                    .checked_sub(denied.len())
                    .map(|start| &outer[start..])
                    .filter(|_| denied.len() > 1);
                let mut layers = launch
                    .wrapped
                    .iter()
                    .map(Vec::as_slice)
                    .chain([outer.as_slice()])
                    .chain(ending);
                layers.any(|layer| {
                    program_name(&layer[0]) == program_name(&denied[0]) && layer[1..] == denied[1..]
                })
            }
            Matcher::Name(_) => false,
        };
        let (_, place) = self
            .denied_entries()
            .find(|(matcher, _)| is_carried(matcher))?;
        Some(decision(
            "the launch wraps or respells a server that `deniedMcpServers` blocks",
            place,
        ))
    }

    fn expand(&self, text: &str) -> String {
        substitute(text, |reference| {
            let expands = reference.style == Style::Braced
                || (reference.style == Style::Bare && self.dialect == Dialect::Copilot);
            let value = || {
                std::env::var(reference.name)
                    .ok()
                    .or(reference.default.map(str::to_owned))
            };
            expands.then(value).flatten()
        })
    }

    fn expand_entry(&self, text: &str) -> String {
        if self.dialect == Dialect::ClaudeCode {
            self.expand(text)
        } else {
            text.to_owned()
        }
    }
}
