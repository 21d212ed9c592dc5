//! Variable references, in the spelling of every host.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// `$NAME`
    Bare,
    /// `${NAME}` or `${NAME:-default}`
    Braced,
    /// `${env:NAME}`
    Env,
    /// `${input:id}`
    Input,
    /// `$input:id`, a slip that no host expands
    InputWithoutBraces,
    /// `${workspaceFolder}`, `${command:id}` and the editor's other variables
    Editor,
    /// `${file:path}`
    File,
    /// `${{ secrets.NAME }}`
    Actions,
    /// `{env:NAME}` or `{file:path}`
    Curly,
    /// `%NAME%`
    Percent,
}

pub struct Reference<'a> {
    pub style: Style,
    pub name: &'a str,
    pub default: Option<&'a str>,
    pub range: Range<usize>,
    /// False for a `$word` that reads as part of a password or a pattern.
    pub is_deliberate: bool,
}

#[rustfmt::skip]
const EDITOR_VARIABLES: &[&str] = &[
    "workspaceFolder", "workspaceFolderBasename", "workspaceRoot", "userHome", "pathSeparator", "/", "cwd", "file",
    "fileDirname", "fileBasename", "fileWorkspaceFolder", "relativeFile", "relativeFileDirname", "fileExtname",
    "fileBasenameNoExtension", "fileDirnameBasename", "lineNumber", "columnNumber", "selectedText", "execPath",
    "defaultBuildTask",
];

pub fn references(text: &str) -> impl Iterator<Item = Reference<'_>> {
    // Without this bound, many openings that never close would each be searched to the end.
    let last_brace = text.rfind('}').unwrap_or(0);
    let mut from = 0;
    std::iter::from_fn(move || {
        loop {
            let at = from
                + text.as_bytes()[from..]
                    .iter()
                    .position(|byte| matches!(byte, b'$' | b'{' | b'%'))?;
            let found = match text.as_bytes()[at] {
                b'%' => percent(text, at),
                b'$' if !text[at..].starts_with("${") => bare(text, at),
                _ if at < last_brace => braced(text, at),
                _ => None,
            };
            from = found
                .as_ref()
                .map_or(at + 1, |reference| reference.range.end);
            if found.is_some() {
                return found;
            }
        }
    })
}

pub fn has_reference(text: &str) -> bool {
    references(text).any(|reference| reference.is_deliberate)
}

/// Whether the Copilot runtime would expand something in `text`. It has no escape for a `$`.
pub fn expands_in_copilot(text: &str) -> bool {
    text.split('$')
        .skip(1)
        .any(|rest| rest.starts_with('{') || leading_name(rest).is_some())
}

/// `text` with each reference that `replace` answers for replaced.
pub fn substitute(text: &str, mut replace: impl FnMut(&Reference<'_>) -> Option<String>) -> String {
    let mut out = String::new();
    let mut copied = 0;
    for reference in references(text) {
        if let Some(replacement) = replace(&reference) {
            out.push_str(&text[copied..reference.range.start]);
            out.push_str(&replacement);
            copied = reference.range.end;
        }
    }
    out + &text[copied..]
}

fn leading_name(text: &str) -> Option<&str> {
    let end = text
        .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
        .unwrap_or(text.len());
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        .then(|| &text[..end])
}

fn bare(text: &str, at: usize) -> Option<Reference<'_>> {
    let name = leading_name(&text[at + 1..])?;
    if let Some(id) = text[at..].strip_prefix("$input:") {
        let name = id
            .split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c))
            .next()?;
        let range = at..text.len() - id.len() + name.len();
        return Some(Reference {
            style: Style::InputWithoutBraces,
            name,
            default: None,
            range,
            is_deliberate: true,
        });
    }
    let stands_apart = !text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '$');
    let reads_as_name =
        !name.contains(|c: char| c.is_ascii_lowercase()) || name.contains('_') || name == "env";
    let range = at..at + 1 + name.len();
    Some(Reference {
        style: Style::Bare,
        name,
        default: None,
        range,
        is_deliberate: stands_apart && reads_as_name,
    })
}

fn percent(text: &str, at: usize) -> Option<Reference<'_>> {
    let name = leading_name(&text[at + 1..])?;
    let end = at + 1 + name.len();
    let is_url_escape = name
        .get(..2)
        .is_some_and(|two| u8::from_str_radix(two, 16).is_ok())
        && !name.contains('_');
    (text[end..].starts_with('%') && name.len() > 2 && !is_url_escape).then(|| Reference {
        style: Style::Percent,
        name,
        default: None,
        range: at..end + 1,
        is_deliberate: true,
    })
}

fn braced(text: &str, at: usize) -> Option<Reference<'_>> {
    let rest = &text[at..];
    let opening = ["${{", "${", "{env:", "{file:"]
        .into_iter()
        .find(|opening| rest.starts_with(opening))?;
    let close = rest.find('}')?;
    let inner = &rest[opening.len()..close];
    // Searching for one character is much quicker than for two.
    let (inner, default) = match inner
        .contains(':')
        .then(|| inner.split_once(":-"))
        .flatten()
    {
        Some((name, default)) => (name, Some(default)),
        // `${{ secrets.NAME || 'default' }}`
        None if opening == "${{" => match inner.split_once("||") {
            Some((name, rest)) => (name, rest.rsplit('\'').nth(1)),
            None => (inner, None),
        },
        None => (inner, None),
    };
    let (style, name) = match (opening, inner.split_once(':')) {
        ("${{", _) => (
            Style::Actions,
            inner.trim().rsplit('.').next().unwrap_or_default(),
        ),
        ("{env:" | "{file:", _) => (Style::Curly, inner),
        (_, Some(("env" | "localEnv" | "containerEnv", name))) => (Style::Env, name),
        (_, Some(("input", name))) => (Style::Input, name),
        (_, Some(("file", name))) => (Style::File, name),
        (_, Some(("command" | "config" | "workspaceFolder" | "extensionInstallFolder", _))) => {
            (Style::Editor, inner)
        }
        _ if EDITOR_VARIABLES.contains(&inner) || inner.ends_with("WorkspaceFolder") => {
            (Style::Editor, inner)
        }
        _ => (Style::Braced, inner),
    };
    let closing = if style == Style::Actions && rest[close..].starts_with("}}") {
        2
    } else {
        1
    };
    Some(Reference {
        style,
        name,
        default,
        range: at..at + close + closing,
        is_deliberate: true,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_is_recognised() {
        for (text, style, name) in [
            ("Bearer $API_KEY", Style::Bare, "API_KEY"),
            ("${PORT:-80}", Style::Braced, "PORT"),
            ("${env:A}", Style::Env, "A"),
            ("${input:my-key}", Style::Input, "my-key"),
            ("${workspaceFolder}/x", Style::Editor, "workspaceFolder"),
            ("${{ secrets.A }}", Style::Actions, "A"),
            ("k={env:A}", Style::Curly, "A"),
            (r"%APPDATA%\x", Style::Percent, "APPDATA"),
        ] {
            let found: Vec<_> = references(text)
                .map(|found| (found.style, found.name))
                .collect();
            assert_eq!(found, [(style, name)], "{text}");
        }
    }

    #[test]
    fn prices_passwords_and_url_escapes_are_not_references() {
        for text in [
            "$5",
            "pa$$word",
            "Xy$ABC",
            "caf%C3%A9s%20x",
            "{home}",
            "^a.*$",
        ] {
            assert!(!has_reference(text), "{text}");
        }
    }
}
