use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "syntax",
    summary: "The file cannot be read or parsed.",
    why: "A file that was not understood is never clean. Where a broken JSON file's meaning can be guessed, its \
        servers are checked in the same run.",
    example: example!("syntax", "descriptor.json"),
    check: Check::Reader,
};
