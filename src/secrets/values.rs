//! Telling a credential from a placeholder, a path or the name of a variable.

use super::Verdict;
use super::naming::{Naming, naming, words};
use crate::reference::{has_reference, references, substitute};
use crate::text::listed;

const PLACEHOLDER_WORDS: &str = "your yours placeholder example sample dummy fake changeme replace replaceme todo tbd \
    insert paste enter here redacted removed optional xxx";

/// A value made only of these describes a credential and is not one.
const GENERIC_WORDS: &str = "my the a an some api key apikey token secret password pass pwd access personal auth bearer \
    client app bot user db database value test testing demo dev local mock change me set this not used needed real id \
    github gitlab openai slack notion ghp sk pat xoxb mypassword mysecret mytoken";

const SETTINGS: &str = "true false yes no on off none null nil undefined auto default required env oauth basic latest \
    stdin prompt include omit same-origin enabled disabled keychain keyring empty unused n/a";

const STOCK_PASSWORDS: &str = "postgres root admin guest mysql mariadb redis mongo neo4j elastic sa minioadmin \
    password secret pass test dev example changeme 1234 12345 123456 admin123 password123";

/// The verdict on a value under a credential-like name, or `None` when it is safe to show.
pub fn judge(name: Naming, value: &str) -> Option<Verdict> {
    let value = without_scheme(value.trim());
    if has_reference(value) {
        let defaults =
            references(value).filter_map(|reference| judge_literal(name, without_scheme(reference.default?)));
        let literal = substitute(value, |_| Some(" ".to_owned()));
        let beside = literal.split(' ').any(|part| looks_random(part) && !is_path(part)).then_some(Verdict::Secret);
        return defaults.max().max(beside);
    }
    judge_literal(name, value)
}

fn judge_literal(name: Naming, value: &str) -> Option<Verdict> {
    let is_address = value.starts_with("http://") || value.starts_with("https://");
    let is_quantity =
        name != Naming::Password && value.len() < 12 && value.chars().all(|c| c.is_ascii_digit() || c == '.');
    if value.is_empty() || is_quantity || is_address || is_path(value) || listed(SETTINGS, &value.to_ascii_lowercase())
    {
        return None;
    }
    if name == Naming::Ambiguous && !looks_random(value) {
        return None;
    }
    Some(match value {
        _ if is_variable_name(value) || is_placeholder(value) => Verdict::Placeholder,
        _ if is_stock(value) => Verdict::Stock,
        _ => Verdict::Secret,
    })
}

/// The verdict on the `user:password` of an address.
pub fn judge_login(user: &str, password: &str) -> Option<Verdict> {
    let is_template = listed("user username myuser dbuser login name", &user.to_ascii_lowercase());
    match judge(Naming::Password, password)? {
        Verdict::Placeholder if is_template => Some(Verdict::Placeholder),
        _ if is_stock(password) => Some(Verdict::Stock),
        Verdict::Secret if user == password => Some(Verdict::Stock),
        verdict => Some(verdict),
    }
}

fn without_scheme(value: &str) -> &str {
    let (scheme, rest) = value.split_once(' ').unwrap_or((value, ""));
    let is_scheme = ["bearer", "basic", "token", "apikey", "api-key", "bot", "key"]
        .iter()
        .any(|known| known.eq_ignore_ascii_case(scheme));
    if is_scheme { rest.trim_start() } else { value }
}

fn is_stock(value: &str) -> bool {
    listed(STOCK_PASSWORDS, &value.to_ascii_lowercase())
}

/// Long, unbroken, and a mix of digits and letters or of many changes of case.
pub fn looks_random(value: &str) -> bool {
    let changes =
        |class: fn(&u8) -> bool| value.as_bytes().windows(2).filter(|pair| class(&pair[0]) != class(&pair[1])).count();
    value.len() >= 16
        && !value.contains(char::is_whitespace)
        && (changes(u8::is_ascii_digit) >= 4 || changes(u8::is_ascii_uppercase) * 5 >= value.len() * 2)
}

/// The body of a token that someone filled with `x` or with an instruction.
pub fn is_filler(body: &str) -> bool {
    let lower = body.to_ascii_lowercase();
    let filled = lower.bytes().filter(|byte| matches!(byte, b'x' | b'0' | b'*' | b'-' | b'_')).count();
    filled * 10 >= lower.len() * 9
        || lower.contains("xxxxxxxx")
        || ["example", "placeholder", "redacted", "your_", "your-", "yourtoken", "yourkey"]
            .iter()
            .any(|word| lower.contains(word))
}

fn is_placeholder(value: &str) -> bool {
    let enclosed = |open, close| value.starts_with(open) && value.ends_with(close) && !value.contains('"');
    let is_instruction = value.chars().any(|c| matches!(c, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}'));
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let marked = || {
        words(value)
            .any(|word| listed(PLACEHOLDER_WORDS, &word) || word.starts_with("your") || word.starts_with("xxxx"))
    };
    enclosed('[', ']')
        || enclosed('{', '}')
        || (value.contains('<') && value.ends_with('>'))
        || ["...", "…", "***", "•••"].iter().any(|gap| value.contains(gap))
        || is_instruction
        || is_filler(value)
        || (!looks_random(value) && marked())
        || (!has_digit && value.is_ascii() && words(value).all(|word| listed(GENERIC_WORDS, &word)))
}

fn is_variable_name(value: &str) -> bool {
    let name = value.strip_prefix("process.env.").or(value.strip_prefix("env:")).unwrap_or(value);
    name.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_')
        && !looks_random(name)
        && (naming(name).is_some() || (name.contains('_') && !name.contains(|c: char| c.is_ascii_digit())))
}

/// A file, or the address of an item in a secret manager.
fn is_path(value: &str) -> bool {
    let openings = [
        "./", "../", "~/", ".\\", "..\\", "~\\", "\\\\", "{home}", "file:", "op://", "vault:", "arn:", "keyring:", "$(",
    ];
    let endings = [".json", ".pem", ".key", ".txt", ".p12", ".p8", ".pfx", ".yaml", ".yml", ".env", ".crt"];
    // One base64 key in 64 starts with a slash.
    let is_rooted = value.starts_with('/')
        && (value.contains('.') || !value.split('/').any(looks_random))
        && !value.contains(['+', '=']);
    is_rooted
        || matches!(value.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
        || openings.iter().any(|opening| value.starts_with(opening))
        || endings.iter().any(|ending| value.ends_with(ending))
}
