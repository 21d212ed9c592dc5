use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::names::{MAX_ID_LENGTH, ProfileId, suggested_id};
use crate::secrets::{quote, redact};

pub static RULE: Rule = Rule {
    id: "invalid-id",
    summary: "An `Id` is not 1 to 48 letters, digits, `_` or `-`, starting with a letter or digit.",
    why: "The ID becomes a key in every host's file and a part of each tool's name, so it keeps to what all of them \
        accept.",
    example: example!("invalid-id", "descriptor.json"),
    check: Check::Profiles(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    if !entry.name.is_empty() && ProfileId::new(&entry.name).is_none() {
        let example = suggested_id(&redact(&entry.name));
        let help =
            format!("use up to {MAX_ID_LENGTH} letters, digits, _ and -, such as `{example}`");
        findings.push(RULE.error(
            entry.name.span,
            format!("{} is not a valid ID", quote(&entry.name)),
            help,
        ));
    }
}
