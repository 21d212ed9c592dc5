//! Reading a launcher's own flags, up to the first word that is not one.

use super::{Launch, Obstacle};
use crate::document::Text;
use crate::text::listed;

/// A launcher's flags, as space-separated tables. A trailing `*` stands for any ending.
pub struct Flags {
    pub with_value: &'static [&'static str],
    pub without_value: &'static str,
    pub others: Others,
}

/// What a flag in neither table does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Others {
    TakeValue,
    TakeNone,
    /// Whether it swallows the next word is not known, so neither is the package.
    Unknown,
}

pub struct Flag {
    pub name: Text,
    pub value: Option<Text>,
}

pub struct Parsed<'a> {
    pub flags: Vec<Flag>,
    /// From the first positional word on.
    pub rest: &'a [Text],
}

impl Parsed<'_> {
    pub fn has(&self, names: &str) -> bool {
        self.flags
            .iter()
            .any(|flag| listed(names, &flag.name) && flag.value.as_deref() != Some("false"))
    }

    pub fn values(&self, names: &str) -> impl Iterator<Item = &Text> {
        self.flags
            .iter()
            .filter(move |flag| listed(names, &flag.name))
            .filter_map(|flag| flag.value.as_ref())
    }
}

impl Flags {
    fn takes_value(&self, name: &str) -> Option<bool> {
        let covers = |entry: &str| {
            entry
                .strip_suffix('*')
                .map_or(entry == name, |opening| name.starts_with(opening))
        };
        if self.with_value.iter().any(|table| listed(table, name)) {
            Some(true)
        } else {
            self.without_value
                .split_ascii_whitespace()
                .any(covers)
                .then_some(false)
        }
    }

    /// `None` when an unknown flag is in the way, which is then recorded.
    pub fn parse<'a>(&self, launch: &mut Launch, words: &'a [Text]) -> Option<Parsed<'a>> {
        self.try_parse(words)
            .map_err(|flag| launch.obstruct(Obstacle::UnknownFlag, flag))
            .ok()
    }

    pub fn try_parse<'a>(&self, words: &'a [Text]) -> Result<Parsed<'a>, &'a Text> {
        let mut parsed = Parsed {
            flags: Vec::new(),
            rest: words,
        };
        while let [word, after @ ..] = parsed.rest
            && word.starts_with('-')
            && word.len() > 1
        {
            parsed.rest = after;
            if word.value == "--" {
                break;
            }
            // A flag and its value in one word is no flag that a launcher knows.
            if word
                .split('=')
                .next()
                .is_some_and(|name| name.contains(' '))
            {
                return Err(word);
            }
            let (name, attached) = self.split(word, &mut parsed.flags);
            let next_is_flag = after.first().is_none_or(|next| next.starts_with('-'));
            let takes_next = attached.is_none()
                && match (self.takes_value(&name), self.others) {
                    (Some(takes), _) => takes,
                    (None, Others::TakeValue) => true,
                    (None, Others::Unknown) if !next_is_flag => return Err(word),
                    (None, _) => false,
                };
            let next = if takes_next {
                parsed.rest.split_off_first().cloned()
            } else {
                None
            };
            parsed.flags.push(Flag {
                name,
                value: attached.or(next),
            });
        }
        Ok(parsed)
    }

    /// Parts `--name=value`, and short flags run together: `-it`, `-eNAME=value`.
    fn split(&self, word: &Text, earlier: &mut Vec<Flag>) -> (Text, Option<Text>) {
        let (name, value) = word
            .split_once('=')
            .map_or((&**word, None), |(name, value)| (name, Some(value)));
        let whole = (word.with(name), value.map(|value| word.with(value)));
        if name.starts_with("--")
            || self.takes_value(name).is_some()
            || self.others == Others::TakeNone
        {
            return whole;
        }
        for (at, letter) in name.char_indices().skip(1) {
            let (short, rest) = (
                word.with(format!("-{letter}")),
                &word[at + letter.len_utf8()..],
            );
            match self.takes_value(&short) {
                Some(false) if at + letter.len_utf8() < name.len() => earlier.push(Flag {
                    name: short,
                    value: None,
                }),
                None if self.others == Others::Unknown => break,
                _ => {
                    return (
                        short,
                        (!rest.is_empty())
                            .then(|| word.with(rest.strip_prefix('=').unwrap_or(rest))),
                    );
                }
            }
        }
        whole
    }
}
