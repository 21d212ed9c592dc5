//! `Paths`: a path must lead to a place that a pattern allows.

use std::path::{Component, Path, PathBuf, Prefix};

use globset::{Glob, GlobBuilder, GlobMatcher};

use super::entries::{Entries, Objection};
use super::resolve::{ignores_case, resolve, without_dots};
use crate::launch::{HOME, WORKSPACE, is_absolute};
use crate::text::with_slashes;

/// Longer than any system takes.
const MAX_PATH_BYTES: usize = 32 << 10;

/// What the placeholders stand for.
pub struct Folders {
    pub home: PathBuf,
    pub workspace: PathBuf,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum PatternError {
    #[error("it starts with neither an absolute path, {{home}}, {{workspace}} nor **/")]
    NotAnchored,
    #[error("a placeholder can stand only at its start, as a whole folder")]
    MisplacedPlaceholder,
    #[error("it has . or .. or an empty name, which no resolved path has")]
    Dots,
    #[error("{0}")]
    Glob(String),
}

pub struct PathRule(Entries<Pattern>);

struct Pattern {
    exact_case: Vec<GlobMatcher>,
    any_case: Vec<GlobMatcher>,
}

impl PathRule {
    pub fn new(entries: &[String], folders: &Folders) -> Result<Self, PatternError> {
        let Entries { allowed, denied } = Entries::of(entries.iter().map(String::as_str));
        let compile = |patterns: Vec<&str>, effect| -> Result<Vec<_>, _> {
            patterns
                .into_iter()
                .map(|pattern| Pattern::new(pattern, folders, effect))
                .collect()
        };
        Ok(Self(Entries {
            allowed: compile(allowed, Effect::Allows)?,
            denied: compile(denied, Effect::Denies)?,
        }))
    }

    /// For one pattern, without its `!`. It looks at no file.
    pub fn why_malformed(pattern: &str) -> Option<PatternError> {
        let pattern = pattern.replace('\\', "/");
        let checked = split_top(&pattern).and_then(|(_, rest)| {
            names_of(rest).and_then(|_| glob(&with_literal_brackets(rest), false))
        });
        checked.err()
    }

    pub fn check(&self, written: &str) -> Result<(), Objection> {
        let path = Path::new(written);
        if !path.is_absolute() {
            return Err(Objection::Relative);
        }
        if is_ambiguous(written) {
            return Err(Objection::Ambiguous);
        }
        // The system follows a link before the `..` after it, and many servers drop both first. Either way must pass.
        let as_text = without_dots(path);
        let mut places = vec![resolve(path)?];
        if as_text != path {
            places.push(resolve(&as_text)?);
        }
        for place in &places {
            let ignores_case = ignores_case(place);
            self.0
                .judge(|pattern| pattern.matches(place, ignores_case))?;
            // A link that has a denied name is denied, wherever it leads.
            if self
                .0
                .denied
                .iter()
                .any(|pattern| pattern.matches(&as_text, ignores_case))
            {
                return Err(Objection::Denied);
            }
        }
        Ok(())
    }
}

/// Servers trim spaces and quotes, and turn slashes round. Windows has further names for a file, and remote ones.
fn is_ambiguous(written: &str) -> bool {
    let is_odd_on_windows = |component: Component<'_>| match component {
        Component::Prefix(prefix) => !matches!(prefix.kind(), Prefix::Disk(_)),
        Component::Normal(name) => name
            .to_str()
            .is_none_or(|name| name.contains(':') || name.ends_with(['.', ' '])),
        _ => false,
    };
    let is_odd_here = if cfg!(windows) {
        Path::new(written).components().any(is_odd_on_windows)
    } else {
        written.contains('\\')
    };
    let end = written.trim_end_matches(['/', '.']);
    is_odd_here
        || written.len() > MAX_PATH_BYTES
        || written.contains(char::is_control)
        || end.ends_with(|c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\u{feff}'))
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Effect {
    Allows,
    Denies,
}

impl Pattern {
    fn new(written: &str, folders: &Folders, effect: Effect) -> Result<Self, PatternError> {
        let written = written.replace('\\', "/");
        let (top, rest) = split_top(&written)?;
        let names = names_of(rest)?;
        let literal_count = names
            .iter()
            .take_while(|name| !name.contains(['*', '?', '{']))
            .count();
        let (literal, wild) = names.split_at(literal_count);
        let wild: Vec<String> = wild
            .iter()
            .map(|name| with_literal_brackets(name))
            .collect();
        let mut globs = Vec::new();
        for start in top.starts(literal, folders, effect) {
            let parts: Vec<&str> = [start.as_str()]
                .into_iter()
                .chain(wild.iter().map(String::as_str))
                .collect();
            let whole = parts.join("/");
            // `X/**` covers X itself, and a denial covers all that is below what it names.
            let itself = whole.strip_suffix("/**").unwrap_or(&whole);
            if itself != whole || effect == Effect::Denies {
                globs.push(format!("{itself}/**"));
            }
            globs.push(if itself.is_empty() { "/" } else { itself }.to_owned());
        }
        let compile = |ignores_case: bool| -> Result<Vec<_>, _> {
            globs
                .iter()
                .map(|text| Ok(glob(text, ignores_case)?.compile_matcher()))
                .collect()
        };
        Ok(Self {
            exact_case: compile(false)?,
            any_case: compile(true)?,
        })
    }

    fn matches(&self, path: &Path, ignores_case: bool) -> bool {
        let globs = if ignores_case {
            &self.any_case
        } else {
            &self.exact_case
        };
        globs.iter().any(|glob| glob.is_match(path))
    }
}

/// What a pattern starts from.
enum Top<'a> {
    Anywhere,
    Home,
    Workspace,
    /// The root, or a drive.
    Absolute(&'a str),
}

impl Top<'_> {
    /// The places that the pattern's opening `names` stand for, as globs. Paths are compared with their links resolved.
    fn starts(&self, names: &[&str], folders: &Folders, effect: Effect) -> Vec<String> {
        let mut written = match self {
            Self::Anywhere => return vec!["**".to_owned()],
            Self::Home => folders.home.clone(),
            Self::Workspace => folders.workspace.clone(),
            Self::Absolute(root) => format!("{root}/").into(),
        };
        written.extend(names);
        let resolved = resolve(&written).ok();
        let places = match (self, effect) {
            (_, Effect::Denies) => [written].into_iter().chain(resolved).collect(),
            // A repository can hold a link to anywhere. Other links are the user's own.
            (Self::Workspace, Effect::Allows) => vec![written],
            (_, Effect::Allows) => vec![resolved.unwrap_or(written)],
        };
        let as_glob = |place: &PathBuf| {
            let text = with_slashes(&place.to_string_lossy());
            globset::escape(text.trim_end_matches('/'))
        };
        places.iter().map(as_glob).collect()
    }
}

fn split_top(pattern: &str) -> Result<(Top<'_>, &str), PatternError> {
    let (first, rest) = pattern.split_once('/').unwrap_or((pattern, ""));
    let has_placeholder = |text: &str| text.contains(HOME) || text.contains(WORKSPACE);
    match first {
        _ if has_placeholder(rest) => Err(PatternError::MisplacedPlaceholder),
        HOME => Ok((Top::Home, rest)),
        WORKSPACE => Ok((Top::Workspace, rest)),
        "**" => Ok((Top::Anywhere, pattern)),
        _ if has_placeholder(first) => Err(PatternError::MisplacedPlaceholder),
        _ if is_absolute(pattern) => Ok((Top::Absolute(first), rest)),
        _ => Err(PatternError::NotAnchored),
    }
}

fn names_of(path: &str) -> Result<Vec<&str>, PatternError> {
    let names: Vec<&str> = path.split_terminator('/').collect();
    if names.iter().any(|name| matches!(*name, "" | "." | "..")) {
        return Err(PatternError::Dots);
    }
    Ok(names)
}

/// Web frameworks have folders such as `[id]`, which nobody would expect to be read as a choice of letters.
fn with_literal_brackets(text: &str) -> String {
    text.replace('[', "[[]")
}

fn glob(text: &str, ignores_case: bool) -> Result<Glob, PatternError> {
    let mut builder = GlobBuilder::new(text);
    builder
        .literal_separator(true)
        .backslash_escape(false)
        .case_insensitive(ignores_case);
    builder
        .build()
        .map_err(|error| PatternError::Glob(error.kind().to_string()))
}
