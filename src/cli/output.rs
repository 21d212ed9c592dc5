//! Results go to standard output, and progress and notices to standard error.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::Value;

use crate::diagnostic::Diagnostic;
use crate::error::Error;
use crate::report::{self, Colour};
use crate::secrets::{redact_prose, shown};
use crate::settings::Backup;
use crate::text::{printable, printable_json};

static HAS_LOST_OUTPUT: AtomicBool = AtomicBool::new(false);

/// How a command ended. The status is only ever 0 or 1: hosts that embed these commands keep 2.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Success,
    Failure,
}

impl Exit {
    pub fn success_if(condition: bool) -> Self {
        if condition {
            Self::Success
        } else {
            Self::Failure
        }
    }
}

/// Prints text that is already safe. A reader that has left is no error; a full disk is.
pub fn print(text: &str) {
    let mut stdout = io::stdout().lock();
    if let Err(error) = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
        && error.kind() != ErrorKind::BrokenPipe
        && !HAS_LOST_OUTPUT.swap(true, Ordering::Relaxed)
    {
        note(&format!("error: cannot write the output: {error}"));
    }
}

pub fn is_intact() -> bool {
    !HAS_LOST_OUTPUT.load(Ordering::Relaxed)
}

fn safe_line(text: &str) -> String {
    printable(&redact_prose(text)) + "\n"
}

pub fn line(text: &str) {
    print(&safe_line(text));
}

pub fn note(text: &str) {
    let _ = io::stderr().write_all(safe_line(text).as_bytes());
}

pub fn json(value: &impl serde::Serialize) {
    print(&printable_json(value));
}

/// Rows with their columns lined up.
pub fn table<const N: usize>(rows: &[[String; N]]) {
    let widths: [usize; N] = std::array::from_fn(|column| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(60)
    });
    for row in rows {
        line(
            row.iter()
                .zip(widths)
                .map(|(cell, width)| format!("{cell:width$}  "))
                .collect::<String>()
                .trim_end(),
        );
    }
}

pub fn colour(stream: &impl IsTerminal) -> Colour {
    let is_refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
    if stream.is_terminal() && !is_refused {
        Colour::On
    } else {
        Colour::Off
    }
}

pub fn diagnostics(diagnostics: &[Diagnostic]) {
    let _ =
        io::stderr().write_all(report::diagnostics(diagnostics, colour(&io::stderr())).as_bytes());
}

pub fn backup(backup: Option<&Backup>) {
    if let Some(Backup { path, holds_secret }) = backup {
        let warning = if *holds_secret {
            " It holds a secret: revoke that, and delete the backup."
        } else {
            ""
        };
        note(&format!(
            "The old file is kept as {}.{warning}",
            shown(path)
        ));
    }
}

pub fn needs_consent() -> Exit {
    note("Nothing was done. Add --consent to agree to this.");
    Exit::Failure
}

pub fn fail(error: &Error) -> Exit {
    if let Error::Invalid {
        diagnostics: found, ..
    } = error
    {
        diagnostics(found);
    }
    error
        .to_string()
        .lines()
        .for_each(|cause| note(&format!("error: {cause}")));
    Exit::Failure
}

/// A program that asked for JSON gets JSON when the command fails, too.
pub fn fail_as_json(error: &Error, mut empty_result: Value) -> Exit {
    empty_result["error"] = redact_prose(&error.to_string()).into();
    if let Error::Invalid { diagnostics, .. } = error {
        empty_result["findings"] = serde_json::json!(diagnostics);
    }
    json(&empty_result);
    fail(error)
}
