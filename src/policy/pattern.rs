//! Matching an address against a `serverUrl` pattern.
//!
//! Each host's documentation leaves some questions open. The match is tried with every answer to
//! them, and counts as settled only when all agree.

use percent_encoding::percent_decode_str;

use super::Dialect;

use crate::names::is_plainly_spelt;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Match {
    No,
    Unsettled,
    Yes,
}

/// One thing that a matcher may or may not do.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Habit {
    /// Punycode, decoded escapes in the host, and no default port or fragment.
    Canonicalises,
    FoldsPathCase,
    NormalisesPath,
    PathlessMatchesAll,
    DropsQuery,
    DropsUserInfo,
    IgnoresUnstatedPort,
    StarLeavesAuthority,
}

#[derive(Clone, Default)]
struct Parts {
    scheme: String,
    user_info: String,
    host: String,
    port: String,
    path: String,
    query: String,
    fragment: String,
}

pub fn url_matches(dialect: Dialect, pattern: &str, url: &str) -> Match {
    let Some(pattern_parts) = Parts::split(pattern) else {
        return match (glob(&pattern.to_lowercase(), &url.to_lowercase()), dialect) {
            (false, _) => Match::No,
            (true, Dialect::ClaudeCode) if pattern == "*" => Match::Yes,
            (true, _) => Match::Unsettled,
        };
    };
    let parsed = url::Url::parse(url)
        .ok()
        .and_then(|parsed| Parts::split(parsed.as_str()));
    let is_plain = parsed.is_none() || is_plainly_spelt(url);
    let Some(address) = Parts::split(url)
        .filter(|_| is_plain)
        .or_else(|| parsed.clone())
    else {
        return Match::No;
    };
    let (settled, open): (&[Habit], &[Habit]) = match dialect {
        Dialect::Copilot => (
            &[Habit::Canonicalises],
            &[
                Habit::FoldsPathCase,
                Habit::NormalisesPath,
                Habit::PathlessMatchesAll,
                Habit::DropsQuery,
                Habit::DropsUserInfo,
            ],
        ),
        Dialect::ClaudeCode => (
            &[Habit::PathlessMatchesAll],
            &[
                Habit::Canonicalises,
                Habit::NormalisesPath,
                Habit::DropsQuery,
                Habit::DropsUserInfo,
                Habit::IgnoresUnstatedPort,
                Habit::StarLeavesAuthority,
            ],
        ),
    };
    let open: Vec<Habit> = open
        .iter()
        .copied()
        .filter(|habit| habit.matters(&pattern_parts, &address))
        .collect();
    let resolved_path = parsed.map_or_else(|| address.path.clone(), |parsed| parsed.path);
    let mut answers = (0..1_u32 << open.len()).map(|choice| {
        let has = |habit| {
            settled.contains(&habit)
                || open
                    .iter()
                    .position(|known| *known == habit)
                    .is_some_and(|bit| choice >> bit & 1 == 1)
        };
        let mut address = address.clone();
        if has(Habit::NormalisesPath) {
            address.path.clone_from(&resolved_path);
        }
        matches_with(pattern_parts.clone(), address, has)
    });
    let first = answers.next() == Some(true);
    match (answers.all(|answer| answer == first), first) {
        (false, _) => Match::Unsettled,
        (true, true) => Match::Yes,
        (true, false) => Match::No,
    }
}

impl Habit {
    fn matters(self, pattern: &Parts, address: &Parts) -> bool {
        let either = |test: fn(&Parts) -> bool| test(pattern) || test(address);
        match self {
            Self::Canonicalises => true,
            Self::FoldsPathCase => either(|parts| {
                parts
                    .path
                    .chars()
                    .chain(parts.query.chars())
                    .any(char::is_uppercase)
            }),
            Self::NormalisesPath => {
                either(|parts| parts.path.contains(['%', '\\']) || parts.path.contains("/."))
            }
            Self::PathlessMatchesAll => pattern.path.is_empty(),
            Self::DropsQuery => either(|parts| !parts.query.is_empty()),
            Self::DropsUserInfo => either(|parts| !parts.user_info.is_empty()),
            Self::IgnoresUnstatedPort => pattern.port != address.port,
            Self::StarLeavesAuthority => pattern.origin().contains('*'),
        }
    }
}

fn matches_with(mut pattern: Parts, mut address: Parts, has: impl Fn(Habit) -> bool) -> bool {
    if pattern.path.is_empty() && pattern.query.is_empty() && has(Habit::PathlessMatchesAll) {
        "/*".clone_into(&mut pattern.path);
    }
    if has(Habit::IgnoresUnstatedPort) && matches!(pattern.port.as_str(), "" | ":*") {
        pattern.port.clone_from(&address.port);
    }
    for parts in [&mut pattern, &mut address] {
        parts.apply(&has);
    }
    if has(Habit::StarLeavesAuthority) {
        return glob(
            &(pattern.origin() + &pattern.tail()),
            &(address.origin() + &address.tail()),
        );
    }
    glob(&pattern.scheme, &address.scheme)
        && glob(&pattern.user_info, &address.user_info)
        && glob(
            &(pattern.host.clone() + &pattern.port),
            &(address.host.clone() + &address.port),
        )
        && glob(&pattern.tail(), &address.tail())
}

impl Parts {
    /// Each part keeps its own separator. A pattern is not a URL, so no URL parser takes it.
    fn split(text: &str) -> Option<Self> {
        let (scheme, rest) = text.split_once("://")?;
        let cut = |text: &'_ str, at: Option<usize>| {
            let (before, after) = text.split_at(at.unwrap_or(text.len()));
            (before.to_owned(), after.to_owned())
        };
        let (rest, fragment) = cut(rest, rest.find('#'));
        let (rest, query) = cut(&rest, rest.find('?'));
        let (authority, path) = cut(&rest, rest.find(['/', '\\']));
        let (user_info, rest) = cut(
            &authority,
            Some(authority.rfind('@').map_or(0, |at| at + 1)),
        );
        let (host, port) = cut(
            &rest,
            rest.rfind(':')
                .filter(|colon| !rest[*colon..].contains(']')),
        );
        Some(Self {
            scheme: scheme.to_lowercase(),
            user_info,
            host: host.to_lowercase(),
            port,
            path,
            query,
            fragment,
        })
    }

    fn apply(&mut self, has: impl Fn(Habit) -> bool) {
        if has(Habit::Canonicalises) {
            if let Ok(canonical) = url::Host::parse(&self.host) {
                self.host = canonical.to_string();
            }
            self.port = self
                .port
                .get(1..)
                .and_then(|digits| digits.parse::<u16>().ok())
                .map_or(self.port.clone(), |port| format!(":{port}"));
            if matches!(
                (self.scheme.as_str(), self.port.as_str()),
                ("https", ":443") | ("http", ":80") | (_, ":")
            ) {
                self.port.clear();
            }
            self.fragment.clear();
        }
        self.host.truncate(self.host.trim_end_matches('.').len());
        if self.path.is_empty() {
            self.path.push('/');
        }
        if has(Habit::NormalisesPath) {
            self.path =
                percent_decode_str(&self.path.replace("%2A", "%252A").replace("%2a", "%252A"))
                    .decode_utf8_lossy()
                    .into_owned();
        }
        if has(Habit::FoldsPathCase) {
            (self.path, self.query) = (self.path.to_lowercase(), self.query.to_lowercase());
        }
        if has(Habit::DropsQuery) {
            self.query.clear();
        }
        if has(Habit::DropsUserInfo) {
            self.user_info.clear();
        }
    }

    fn origin(&self) -> String {
        format!(
            "{}://{}{}{}",
            self.scheme, self.user_info, self.host, self.port
        )
    }

    fn tail(&self) -> String {
        format!("{}{}{}", self.path, self.query, self.fragment)
    }
}

/// `*` is any text, and nothing else is special.
fn glob(pattern: &str, text: &str) -> bool {
    let Some((opening, rest)) = pattern.split_once('*') else {
        return pattern == text;
    };
    let (middle, ending) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = text
        .strip_prefix(opening)
        .and_then(|text| text.strip_suffix(ending));
    inner
        .and_then(|inner| {
            middle
                .split('*')
                .try_fold(inner, |text, piece| Some(text.split_once(piece)?.1))
        })
        .is_some()
}

pub fn why_it_never_matches(pattern: &str) -> Option<&'static str> {
    match Parts::split(pattern) {
        _ if pattern.contains(char::is_whitespace) => Some("an address has no spaces"),
        _ if pattern.starts_with('^') || pattern.contains("\\.") => {
            Some("`*` is the only wildcard, and this reads as a regular expression")
        }
        None if pattern.starts_with(['*', '$']) => None,
        None => Some("an address starts with its scheme"),
        Some(parts) if parts.host.is_empty() && parts.scheme.starts_with("http") => {
            Some("it names no host")
        }
        Some(parts)
            if !["http", "https", "ws", "wss", "unix", "pipe"]
                .iter()
                .any(|scheme| glob(&parts.scheme, scheme)) =>
        {
            Some("no MCP server has that scheme")
        }
        Some(_) => None,
    }
}
