//! Telling a credential from a setting, a path, a reference or a placeholder.

use super::Verdict;
use super::naming::Naming;
use super::placeholder::{is_placeholder, is_variable_name};
use crate::reference::{Style, has_reference, references, substitute};
use crate::text::listed;

const SETTINGS: &str = "true false yes no on off none null nil undefined auto default required env oauth basic latest \
    stdin prompt include omit same-origin enabled disabled keychain keyring empty unused n/a ollama lm-studio";

const STOCK_PASSWORDS: &str = "postgres root admin guest mysql mariadb redis mongo neo4j elastic sa minioadmin \
    password secret pass test dev example changeme 1234 12345 123456 admin123 password123";

/// The verdict on a value under a credential-like name, or `None` when it is safe to show.
pub fn judge(name: Naming, value: &str) -> Option<Verdict> {
    let value = without_scheme(value.trim());
    if !has_reference(value) {
        return judge_literal(name, value);
    }
    let defaults = references(value)
        .filter_map(|reference| judge_literal(name, without_scheme(reference.default?)));
    let is_pasted_inside = references(value).any(|reference| looks_random(reference.name));
    let literal = substitute(value, |_| Some(" ".to_owned()));
    let is_beside = literal
        .split(' ')
        .any(|part| looks_random(part) && !is_path(part));
    // In `KQ7!$WINTER` the dollar is one more character of a password.
    let is_in_password = name == Naming::Password
        && references(value).all(|reference| reference.style == Style::Bare)
        && literal.contains(char::is_alphanumeric)
        && !literal.contains(['/', '(']);
    defaults
        .max()
        .max((is_pasted_inside || is_beside || is_in_password).then_some(Verdict::Secret))
}

fn judge_literal(name: Naming, value: &str) -> Option<Verdict> {
    // An endpoint, or an item in a secret manager. A login inside it is judged by itself.
    let is_address = value
        .split_once("://")
        .is_some_and(|(scheme, _)| scheme.chars().all(|c| c.is_ascii_lowercase()));
    let is_quantity = name != Naming::Password
        && value.len() < 12
        && value.chars().all(|c| c.is_ascii_digit() || c == '.');
    if value.is_empty()
        || is_quantity
        || is_address
        || is_path(value)
        || listed(SETTINGS, &value.to_ascii_lowercase())
    {
        return None;
    }
    let is_mixed = |text: &str| {
        text.len() >= 6
            && text.contains(|c: char| c.is_ascii_digit())
            && text.contains(char::is_alphabetic)
    };
    let is_login = name == Naming::Login
        && value
            .split_once([':', '/'])
            .is_some_and(|(_, password)| is_mixed(password) && !password.contains(['/', ':']));
    if name < Naming::Token && !looks_random(value) && !is_login {
        return None;
    }
    // A passphrase may have spaces, and a token never does.
    let is_sentence = name == Naming::Token
        && value.contains(' ')
        && value.chars().all(|c| c.is_alphabetic() || c == ' ');
    Some(match value {
        _ if is_sentence || is_code(value) || is_variable_name(value) || is_placeholder(value) => {
            Verdict::Placeholder
        }
        _ if is_stock(value) => Verdict::Stock,
        _ => Verdict::Secret,
    })
}

/// The verdict on the `user:password` of an address.
pub fn judge_login(user: &str, password: &str) -> Option<Verdict> {
    let is_template = listed(
        "user username myuser dbuser login name usuario",
        &user.to_ascii_lowercase(),
    ) || user.starts_with(['<', '[', '{'])
        || user.starts_with("your");
    match judge(Naming::Password, password)? {
        Verdict::Placeholder if is_template => Some(Verdict::Placeholder),
        _ if is_stock(password) => Some(Verdict::Stock),
        Verdict::Secret if user == password => Some(Verdict::Stock),
        verdict => Some(verdict),
    }
}

fn without_scheme(value: &str) -> &str {
    let (scheme, rest) = value.split_once(' ').unwrap_or((value, ""));
    let is_scheme = [
        "bearer", "basic", "token", "apikey", "api-key", "bot", "key",
    ]
    .iter()
    .any(|known| known.eq_ignore_ascii_case(scheme));
    if is_scheme { rest.trim_start() } else { value }
}

fn is_stock(value: &str) -> bool {
    listed(STOCK_PASSWORDS, &value.to_ascii_lowercase())
}

/// A UUID, or long and unbroken with a run that no one would type.
pub fn looks_random(value: &str) -> bool {
    let is_uuid = value.len() == 36 && value.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    value.len() >= 16
        && !value.contains(char::is_whitespace)
        && (is_uuid || random_runs(value, 10).next().is_some())
}

/// Where each run of at least `shortest` letters and digits starts that mixes the two, or keeps changing case.
pub fn random_runs(text: &str, shortest: usize) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut end = 0;
    text.as_bytes()
        .chunk_by(|left, right| left.is_ascii_alphanumeric() == right.is_ascii_alphanumeric())
        .filter_map(move |run| {
            end += run.len();
            let changes = |class: fn(&u8) -> bool| {
                run.windows(2)
                    .filter(|pair| class(&pair[0]) != class(&pair[1]))
                    .count()
            };
            let is_random = run.len() >= shortest
                && (changes(u8::is_ascii_digit) >= 4
                    || (run.len() >= 16 && changes(u8::is_ascii_uppercase) * 5 >= run.len() * 2));
            is_random.then_some(end - run.len()..end)
        })
}

/// An expression that reads the credential from somewhere else.
fn is_code(value: &str) -> bool {
    let is_parameter = matches!(value.as_bytes(), [b'$', b'0'..=b'9' | b'@' | b'*']);
    let openings = [
        "`",
        "(",
        "$(",
        "process.env",
        "os.getenv(",
        "os.environ",
        "env.",
        "env:",
        "env(",
    ];
    is_parameter
        || (openings.iter().any(|opening| value.starts_with(opening)) && !looks_random(value))
}

/// A file, or the name of an item in a keyring.
fn is_path(value: &str) -> bool {
    let openings = [
        "./",
        "../",
        "~/",
        ".\\",
        "..\\",
        "~\\",
        "\\\\",
        "{home}",
        "file:",
        "vault:",
        "arn:",
        "keyring:",
        "keychain:",
    ];
    let endings = [
        ".json", ".pem", ".key", ".txt", ".p12", ".p8", ".pfx", ".yaml", ".yml", ".env", ".crt",
    ];
    // One base64 key in 64 starts with a slash.
    let is_rooted = value.starts_with('/')
        && (value.contains('.') || !looks_random(value))
        && !value.contains(['+', '=']);
    let is_relative = value.contains('/')
        && value
            .chars()
            .all(|c| c.is_ascii_lowercase() || "/._-".contains(c));
    is_rooted
        || is_relative
        || matches!(value.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
        || openings.iter().any(|opening| value.starts_with(opening))
        || endings.iter().any(|ending| value.ends_with(ending))
}
