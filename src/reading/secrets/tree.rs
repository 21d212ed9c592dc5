//! Finding credentials in a tree, where a key or a neighbour names each value.

use super::addresses::password_at;
use super::holder::Holder;
use super::naming::{Naming, is_public_name, naming};
use super::randomness::{
    has_both_cases, is_alphanumeric_or, is_base64_key, looks_generated, looks_like_password,
    looks_random,
};
use super::scan::{in_prose, in_text, is_image, is_pair_flag};
use super::secret::{Basis, Confidence, Secret};
use super::shapes::JSON_IN_BASE64;
use crate::reading::document::{Document, Member, Node, Span, Value};
use crate::reading::plain_values::PlainValues;

/// Keys whose values are written for people.
#[rustfmt::skip]
const PROSE_KEYS: &[&str] = &[
    "description", "displayname", "title", "declaredcapabilities", "pinnedtools", "placeholder", "valuehint",
    "reason", "id", "comment", "_comment", "note", "notes",
];

/// Keys whose values are names, which may mention a credential without being one.
#[rustfmt::skip]
const NAME_LIST_KEYS: &[&str] = &[
    "tools", "includetools", "excludetools", "enabled_tools", "disabled_tools", "disabledtools", "alwaysallow",
    "autoapprove", "headersecretrefs", "environmentsecretrefs", "env_http_headers", "plainvalues",
];

/// All below this key is a server's description of its tools.
const PINS_KEY: &str = "pinnedtools";
/// An object with one of these is a server, wherever it stands.
#[rustfmt::skip]
const SERVER_KEYS: &[&str] = &[
    "command", "cmd", "args", "url", "uri", "httpurl", "serverurl", "env", "environment", "headers",
];
/// In these maps a key is a variable or a header, whatever it is called.
const NAME_VALUE_MAPS: &[&str] = &["env", "environment", "headers", "http_headers"];

/// Short flags that some well-known program reads a password or a key from.
const SHORT_SECRET_FLAGS: &[&str] = &["-p", "-P", "-a", "-k", "-t"];

/// Flags whose value may be `user:password`.
const LOGIN_FLAGS: &[&str] = &["-u", "--user", "--proxy-user", "--login"];

/// What is known of a value from where it stands. Each variant holds the key or flag above it.
#[derive(Clone, Copy)]
enum Surroundings<'a> {
    Prose(&'a str),
    Names(&'a str),
    Field(&'a str, Option<Naming>),
    /// The value of `-u`, which may be `user:password`.
    User(&'a str),
}

struct Search<'a, 'w> {
    /// Whether the key or value at this place is looked into.
    is_wanted: &'w dyn Fn(Span) -> bool,
    holders: Vec<Holder<'a>>,
}

pub fn in_node(node: &Node) -> Vec<Holder<'_>> {
    in_parts_of(node, &|_| true)
}

/// Those of [`in_node`] whose place is wanted. Each is still judged with all that stands around it.
pub fn in_parts_of<'a>(node: &'a Node, is_wanted: &dyn Fn(Span) -> bool) -> Vec<Holder<'a>> {
    let mut search = Search {
        is_wanted,
        holders: Vec::new(),
    };
    visit(node, Surroundings::Field("", None), &mut search);
    search.holders
}

/// [`in_node`], without the guesses that an administrator has overruled.
pub fn in_node_unless_plain<'a>(node: &'a Node, plain: &PlainValues) -> Vec<Holder<'a>> {
    let mut holders = in_node(node);
    holders.retain_mut(|holder| {
        holder.overrule(plain);
        !holder.secrets.is_empty()
    });
    holders
}

fn visit<'a>(node: &'a Node, context: Surroundings<'a>, search: &mut Search<'a, '_>) {
    match &node.value {
        Value::String(text) | Value::Number(text) => inspect(text, node.span, context, search),
        Value::Array(items) => visit_list(items, context, search),
        Value::Object(members) => {
            let input = input_context(node);
            let is_server_key = |member: &Member| is_one_of(SERVER_KEYS, &member.key);
            // A server may be named `notes` or `tools`, and its values are then neither prose nor names.
            let context = match context {
                Surroundings::Prose(key) if !key.eq_ignore_ascii_case(PINS_KEY) => {
                    Surroundings::Field("", None)
                }
                Surroundings::Names(_) if members.iter().any(is_server_key) => {
                    Surroundings::Field("", None)
                }
                other => other,
            };
            for member in members {
                let Member { key, node } = member;
                inspect(key, key.span, Surroundings::Names(""), search);
                if node.scalar().is_none() || (search.is_wanted)(node.span) {
                    visit(node, member_context(member, context, input), search);
                }
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// In a command line, the words before a value say what it is.
fn visit_list<'a>(items: &'a [Node], outer: Surroundings<'a>, search: &mut Search<'a, '_>) {
    let mut earlier = ["", ""];
    let mut runs_container = false;
    for item in items {
        let word = item.as_str().unwrap_or_default();
        let context = match outer {
            Surroundings::Field(..) if !is_flag(word) => {
                word_context(earlier, word, runs_container).unwrap_or(outer)
            }
            _ => outer,
        };
        visit(item, context, search);
        runs_container |= matches!(word, "run" | "exec");
        earlier = [earlier[1], word];
    }
}

/// A password can start with a dash too.
fn is_flag(word: &str) -> bool {
    let name = word.split('=').next().unwrap_or(word);
    let is_name = is_alphanumeric_or(name, "-_.:@");
    let is_short_or_plain = name.len() <= 5 || !has_both_cases(name) || name.starts_with("-D");
    is_name
        && (name.starts_with("--")
            || (name.starts_with('-') && is_short_or_plain && !looks_random(name)))
}

/// What the two words before `word` say of it.
fn word_context<'a>(
    [before_previous, previous]: [&'a str; 2],
    word: &str,
    runs_container: bool,
) -> Option<Surroundings<'a>> {
    // PowerShell's parameters have one dash and capitals: `-ApiKey`.
    let is_named_parameter = || {
        previous
            .strip_prefix('-')
            .is_some_and(|name| name.chars().all(char::is_alphabetic) && naming(name).is_some())
    };
    if is_flag(previous) || is_named_parameter() {
        return match previous {
            _ if previous.contains('=') => None,
            // A container's `-u` is `user:group`.
            _ if LOGIN_FLAGS.contains(&previous) && runs_container => {
                Some(Surroundings::Field(previous, Some(Naming::Login)))
            }
            _ if LOGIN_FLAGS.contains(&previous) => Some(Surroundings::User(previous)),
            _ => Some(Surroundings::Field(previous, naming(previous))),
        };
    }
    if matches!(previous, "Bearer" | "Basic") {
        return Some(Surroundings::Field("Authorization", Some(Naming::Token)));
    }
    let name = previous.trim_end_matches([':', '=']);
    if !is_alphanumeric_or(name, "_-") {
        return None;
    }
    let naming = naming(name)?;
    // A container's `-e NAME` passes a variable on, and the image comes next.
    if runs_container && is_image(word) {
        None
    } else if is_pair_flag(before_previous) {
        Some(Surroundings::Field(name, Some(naming)))
    } else {
        let is_variable_or_header = name.starts_with(|c: char| c.is_ascii_uppercase());
        (naming >= Naming::Token && is_variable_or_header)
            .then_some(Surroundings::Field(name, Some(Naming::Ambiguous)))
    }
}

/// Registry inputs and VS Code prompts name their value in a sibling: `{"name": …, "value": …}`.
fn input_context(object: &Node) -> Option<Surroundings<'_>> {
    let name = ["name", "id", "key"]
        .into_iter()
        .find_map(|key| object.str_at(key));
    let is_marked = ["isSecret", "is_secret", "password"]
        .into_iter()
        .any(|key| object.is_true_at(key));
    let naming = name
        .and_then(naming)
        .max(is_marked.then_some(Naming::Token))?;
    Some(Surroundings::Field(name.unwrap_or("value"), Some(naming)))
}

fn member_context<'a>(
    member: &'a Member,
    outer: Surroundings<'a>,
    input: Option<Surroundings<'a>>,
) -> Surroundings<'a> {
    let key = &*member.key;
    let Surroundings::Field(outer_name, _) = outer else {
        return outer;
    };
    let is_variable = is_one_of(NAME_VALUE_MAPS, outer_name);
    match input {
        Some(input) if key == "value" || key == "default" => input,
        _ if (key == "value" || key.eq_ignore_ascii_case("values")) && !is_variable => outer,
        _ if is_one_of(PROSE_KEYS, key) && !is_variable && !member.node.is_object() => {
            Surroundings::Prose(key)
        }
        _ if is_one_of(NAME_LIST_KEYS, key) && !is_variable => Surroundings::Names(key),
        _ => Surroundings::Field(key, naming(key)),
    }
}

fn is_one_of(list: &[&str], name: &str) -> bool {
    list.iter().any(|known| known.eq_ignore_ascii_case(name))
}

fn inspect<'a>(text: &'a str, span: Span, context: Surroundings<'a>, search: &mut Search<'a, '_>) {
    if !(search.is_wanted)(span) {
        return;
    }
    let (name, secrets) = match context {
        Surroundings::Prose(name) => (name, in_prose(text)),
        Surroundings::Names(name) => (name, in_text(None, text)),
        Surroundings::User(name) => (
            name,
            in_text(None, text).into_iter().chain(login(text)).collect(),
        ),
        Surroundings::Field(name, naming) => {
            let mut secrets = in_text(naming, text);
            if secrets.is_empty() {
                secrets = in_embedded_json(text);
                secrets.extend(attached_login(text).or_else(|| unnamed_key(name, text)));
                if name.eq_ignore_ascii_case("commands") {
                    secrets.extend(in_plain_command(text));
                } else if text.contains(' ') {
                    secrets.extend(login_in_command_line(text));
                }
            }
            (name, secrets)
        }
    };
    if !secrets.is_empty() {
        search.holders.push(Holder {
            span,
            text,
            name,
            secrets,
        });
    }
}

/// An entry of a rule's `Commands` is a whole command line, with a space between its words.
fn in_plain_command(text: &str) -> Option<Secret> {
    let (mut start, mut previous) = (0, "");
    for word in text.split(' ') {
        if let Some(secret) = attached_login(word).or_else(|| unnamed_key(previous, word)) {
            return Some(secret.moved_by(start));
        }
        (start, previous) = (start + word.len() + 1, word);
    }
    None
}

/// `--user=me:password` as one word of a script.
fn login_in_command_line(text: &str) -> Option<Secret> {
    text.match_indices('-')
        .filter(|(at, _)| text[..*at].ends_with([' ', '\'', '"']))
        .find_map(|(at, _)| {
            let word = text[at..].split([' ', '\'', '"']).next()?;
            Some(attached_login(word)?.moved_by(at))
        })
}

/// In JSON that is given as one string, a neighbour can name a value too: `{"name": "API_KEY", "value": …}`.
fn in_embedded_json(text: &str) -> Vec<Secret> {
    let start = text.find(['{', '[']).unwrap_or(text.len());
    if !text[start..].contains('"') || !(start == 0 || text[..start].ends_with('=')) {
        return Vec::new();
    }
    let Some(root) = Document::json(&text[start..]).root else {
        return Vec::new();
    };
    let mut secrets = Vec::new();
    for holder in in_node(&root) {
        // A span of a broken document is only a guess, so it is kept inside the text.
        let range = text.floor_char_boundary(start + holder.span.start)
            ..text.floor_char_boundary(start + holder.span.end);
        for secret in holder.secrets {
            secrets.push(secret.at(range.clone()));
        }
    }
    secrets
}

/// `--user=me:password` or `-ume:password`. A container's `--user=node:node` has no such password.
fn attached_login(text: &str) -> Option<Secret> {
    let (flag, value) = LOGIN_FLAGS
        .iter()
        .find_map(|flag| Some((flag, text.strip_prefix(flag)?.trim_start_matches('='))))?;
    let secret = login(value).filter(|secret| looks_generated(&value[secret.range.clone()]))?;
    let range = text.len() - secret.range.len()..text.len();
    Some(secret.at(range).into_guess(Some(flag)))
}

/// `user:password`, and not `host:port`, an address or a Windows path.
fn login(text: &str) -> Option<Secret> {
    let (user, password) = text.split_once(':')?;
    if password.starts_with("//")
        || (user.len() == 1 && password.starts_with(['/', '\\']))
        || password.parse::<u16>().is_ok()
    {
        return None;
    }
    Some(password_at(user.len() + 1, user, password)?.into_guess(None))
}

/// A value that gives itself away although its name does not, as in `redis-cli -a KEY`.
fn unnamed_key(name: &str, text: &str) -> Option<Secret> {
    let (own_flag, value) = match text.split_once('=') {
        Some((flag, value)) if flag.starts_with("--") => (Some(flag), value),
        // MySQL's clients take `-pPASSWORD`.
        _ if text.starts_with("-p") => (Some("-p"), &text[2..]),
        _ => (None, text),
    };
    let name = own_flag.unwrap_or(name);
    let is_package_or_path = value.contains(['@', '/', ':', '=', '.', '\\']);
    let is_after_short_flag = SHORT_SECRET_FLAGS.contains(&name)
        && !is_package_or_path
        && (looks_like_password(value) || (looks_random(value) && has_both_cases(value)));
    let is_key = is_after_short_flag
        || (is_base64_key(value) && !value.starts_with(JSON_IN_BASE64) && !is_public_name(name));
    is_key.then(|| Secret {
        range: text.len() - value.len()..text.len(),
        confidence: Confidence::Doubtful,
        basis: Basis::Guess(own_flag.map(str::to_owned)),
        kind: "what looks like a key",
    })
}
