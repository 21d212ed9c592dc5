//! Which Go modules the user has called private.

use std::process::{Command, Stdio};
use std::sync::LazyLock;

use globset::GlobBuilder;

use crate::running::remote::tool::users_program;

const VARIABLE: &str = "GOPRIVATE";

/// Go also knows what `go env -w` has saved.
static USERS_PATTERNS: LazyLock<String> = LazyLock::new(|| {
    let ask = |go| {
        let mut command = Command::new(go);
        // A project's `go.mod` must not make it download another Go.
        command.args(["env", VARIABLE]).env("GOTOOLCHAIN", "local");
        command.stdin(Stdio::null()).output().ok()
    };
    match users_program("go").and_then(ask) {
        Some(output) if output.status.success() => {
            String::from_utf8_lossy(&output.stdout).into_owned()
        }
        _ => std::env::var(VARIABLE).unwrap_or_default(),
    }
});

/// `variables` are those that the launch sets.
pub fn is_private_go_package<'a>(
    path: &str,
    variables: impl Iterator<Item = (&'a str, &'a str)>,
) -> bool {
    let of_launch = variables
        .filter(|(name, _)| *name == VARIABLE)
        .map(|(_, patterns)| patterns);
    of_launch
        .chain([USERS_PATTERNS.as_str()])
        .flat_map(|patterns| patterns.split(','))
        .any(|pattern| starts_like(path, pattern.trim().trim_end_matches('/')))
}

fn starts_like(path: &str, pattern: &str) -> bool {
    let start: Vec<&str> = path.split('/').take(pattern.split('/').count()).collect();
    let glob = GlobBuilder::new(pattern).literal_separator(true).build();
    glob.is_ok_and(|glob| glob.compile_matcher().is_match(start.join("/")))
}
