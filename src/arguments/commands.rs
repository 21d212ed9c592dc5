//! `Commands`: a command line must start with certain words, and be nothing but words.

use super::entries::{Entries, Objection};

/// Of POSIX shells, cmd and PowerShell, which also takes curly quotes for straight ones.
const METACHARACTERS: &str = ";&|<>$`(){}[]*?!~#\\'\"%^‘’‚‛“”„";

pub struct CommandRule(Entries<Vec<String>>);

impl CommandRule {
    pub fn new(entries: &[String]) -> Self {
        let words = |entry: &str| entry.split_whitespace().map(str::to_owned).collect();
        Self(Entries::of(entries.iter().map(String::as_str)).map(words))
    }

    pub fn check(&self, command: &str) -> Result<(), Objection> {
        if !is_plain_command(command) {
            return Err(Objection::Metacharacter);
        }
        let words: Vec<&str> = command.split_whitespace().collect();
        self.0.judge(|opening| {
            !opening.is_empty()
                && words
                    .get(..opening.len())
                    .is_some_and(|first| first == opening)
        })
    }
}

/// Whether every shell reads `command` as the words between its spaces.
pub fn is_plain_command(command: &str) -> bool {
    !command.contains(|c: char| {
        METACHARACTERS.contains(c) || c.is_control() || (c.is_whitespace() && c != ' ')
    })
}
