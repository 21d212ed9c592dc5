//! Paths, as a host's file and as a descriptor write them.

use crate::launch::{HOME, WORKSPACE, is_absolute, without_flag};
use crate::text::substitute;

const SCRIPT_ENDINGS: &[&str] = &[
    ".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".jar", ".dll", ".csproj",
];

/// `text` with `{home}` and `{workspace}` for each of the hosts' ways to name those folders.
pub fn with_placeholders(text: &str) -> String {
    let text = match text.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{HOME}{rest}"),
        _ => text.replace("=~/", &format!("={HOME}/")),
    };
    substitute(&text, |reference| match reference.name {
        "userHome" | "HOME" | "USERPROFILE" => Some(HOME.to_owned()),
        "workspaceFolder" | "workspaceRoot" | "CLAUDE_PROJECT_DIR" | "PWD" => {
            Some(WORKSPACE.to_owned())
        }
        _ => None,
    })
}

/// Whether the word, or the value after its flag, starts with `.` or `..` as a folder.
pub fn starts_with_dots(word: &str) -> bool {
    let first_part = without_flag(word).split(['/', '\\', ':']).next();
    matches!(first_part, Some("." | ".."))
}

/// Whether the word is a script's relative path, such as `dist/index.js`.
pub fn is_relative_script(word: &str) -> bool {
    SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending))
        && !is_absolute(word)
        && !word.starts_with(['-', '~'])
        && !word.contains(['$', '=', ':', ' '])
}

/// A relative path, or a flag with one, as a path below `{workspace}`.
pub fn in_workspace(word: &str) -> String {
    let path = without_flag(word);
    let flag = &word[..word.len() - path.len()];
    match path.strip_prefix('.') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\', ':']) => {
            format!("{flag}{WORKSPACE}{}", rest.trim_end_matches('/'))
        }
        _ => format!("{flag}{WORKSPACE}/{path}"),
    }
}

/// A program or a script as a descriptor would name it. A bare program's name stays.
pub fn as_in_descriptor(path: &str) -> String {
    let path = with_placeholders(path);
    let is_path = path.contains(['/', '\\']) || is_relative_script(&path);
    if is_path && !is_absolute(&path) && !path.contains('$') {
        in_workspace(&path)
    } else {
        path
    }
}
