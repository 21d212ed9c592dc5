//! Text that stands where a credential should, and says so.

use super::naming::{naming, words};
use super::values::looks_random;
use crate::text::listed;

const MARKERS: &str = "placeholder example sample dummy fake changeme replace replaceme todo tbd insert paste enter \
    fill here redacted removed optional required encoded xxx aqui hier ici tu sua seu votre dein deine";

/// A value made only of these describes a credential and is not one.
const GENERIC_WORDS: &str = "my the a an some api key apikey token secret password pass pwd access personal auth \
    bearer client app bot user db database value test testing demo dev local mock change me set this not used needed \
    real id in from env goes hidden masked production senha github gitlab openai slack notion ghp sk pat xoxb mypassword mysecret mytoken";

pub fn is_placeholder(value: &str) -> bool {
    let words: Vec<String> = words(value).collect();
    let is_marker = |word: &String| {
        listed(MARKERS, word) || word.starts_with("your") || word.starts_with("xxxx")
    };
    let is_known = |word: &String| is_marker(word) || listed(GENERIC_WORDS, word);
    if is_filler(value)
        || ["...", "…", "***", "•••"]
            .iter()
            .any(|gap| value.contains(gap))
    {
        return true;
    }
    if looks_random(value) {
        // Random letters can spell one short word, but not several.
        return words.iter().any(is_marker)
            && words
                .iter()
                .filter(|word| word.len() > 2 && is_known(word))
                .count()
                > 2;
    }
    let enclosed =
        |open, close| value.starts_with(open) && value.ends_with(close) && !value.contains('"');
    let is_instruction = value
        .chars()
        .any(|c| matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'))
        || value.to_lowercase().contains("ваш");
    let is_bare_prefix = value.len() < 12 && value.ends_with(['-', '_']);
    let without_counter = value.trim_end_matches("-123").trim_end_matches("_123");
    let names_itself = matches!(&words[..], [.., kind, noun] if listed("api access", kind) && listed("key token", noun))
        || value.ends_with("-KEY");
    let is_wording = without_counter
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "-_ .$@#{}".contains(c))
        && (names_itself || words.iter().all(is_known));
    enclosed('[', ']')
        || enclosed('{', '}')
        || value.split_once('<').is_some_and(|(before, rest)| {
            rest.ends_with('>') || (before.is_empty() && rest.contains('>'))
        })
        || is_instruction
        || is_bare_prefix
        || is_wording
        || words.iter().any(is_marker)
}

/// The body of a token that someone filled with `x` or with an instruction.
pub fn is_filler(body: &str) -> bool {
    let lower = body.to_ascii_lowercase();
    let filled = lower
        .bytes()
        .filter(|byte| matches!(byte, b'x' | b'0' | b'*' | b'-' | b'_'))
        .count();
    filled * 10 >= lower.len() * 9
        || lower.contains("xxxxxxxx")
        || [
            "example",
            "placeholder",
            "redacted",
            "your_",
            "your-",
            "yourtoken",
            "yourkey",
        ]
        .iter()
        .any(|word| lower.contains(word))
}

pub fn is_variable_name(value: &str) -> bool {
    value
        .chars()
        .all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        && !looks_random(value)
        && (naming(value).is_some()
            || (value.contains('_') && !value.contains(|c: char| c.is_ascii_digit())))
}
