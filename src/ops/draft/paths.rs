//! Paths, as a host's file and as a descriptor write them.

use crate::launch::{is_absolute, without_flag};
use crate::text::substitute;

const SCRIPT_ENDINGS: &[&str] = &[
    ".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".jar", ".dll", ".csproj",
];

/// `text` with `{home}` for each of the hosts' ways to name the home folder.
pub fn with_home(text: &str) -> String {
    let text = match text.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{{home}}{rest}"),
        _ => text.replace("=~/", "={home}/"),
    };
    substitute(&text, |reference| {
        matches!(reference.name, "userHome" | "HOME" | "USERPROFILE").then(|| "{home}".to_owned())
    })
}

pub fn is_relative_path(word: &str) -> bool {
    let word = without_flag(word);
    let starts_with_dots = matches!(word, "." | "..")
        || ["./", "../", ".\\"]
            .iter()
            .any(|start| word.starts_with(start));
    let is_script = SCRIPT_ENDINGS.iter().any(|ending| word.ends_with(ending));
    starts_with_dots || (is_script && !is_absolute(word) && !word.contains(['$', '=', ':']))
}
