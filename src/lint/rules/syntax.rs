use crate::document::{FaultKind, Span};
use crate::hosts::Seen;
use crate::lint::context::Context;
use crate::lint::file::{Contents, File};
use crate::lint::rule::{Hook, Rule, example};

pub static RULE: Rule = Rule {
    id: "syntax",
    summary: "The file cannot be read or parsed.",
    why: "A file that was not understood is never clean. Where a broken JSON file's meaning can be guessed, its \
        servers are checked in the same run.",
    example: example!("syntax", "descriptor.json"),
    hooks: &[Hook::File(check_parsing), Hook::File(check_emptiness)],
};

fn check_parsing(file: &File<'_>, context: &mut Context<'_>) {
    let Some(fault) = &file.document.fault else {
        return;
    };
    let help = match fault.kind {
        FaultKind::Unreadable => "give a text file that this user can read, saved as UTF-8",
        FaultKind::Syntax => {
            "correct it here or just before; nothing in a broken file counts as checked"
        }
        // Each of these has a rule of its own.
        FaultKind::DuplicateKey | FaultKind::Limit => return,
    };
    context.error(fault.span, &fault.message, help);
}

fn check_emptiness(file: &File<'_>, context: &mut Context<'_>) {
    if matches!(file.contents, Contents::Missing) && file.document.fault.is_none() {
        context.error(
            Span::default(),
            "the file is empty",
            "restore its content, or delete it",
        );
    } else if file
        .observations()
        .iter()
        .any(|observation| matches!(observation.seen, Seen::Empty))
    {
        context.error(
            Span::default(),
            "the file is empty",
            "write {} for no servers, or delete the file",
        );
    }
}
