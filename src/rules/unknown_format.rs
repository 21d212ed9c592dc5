use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "unknown-format",
    summary: "The file is not a descriptor, settings, a policy or a host's file.",
    why: "A named file is recognised by its path, then by its content, and `--as` overrides both. A folder in which \
        nothing is recognised gets a warning, because a check that read nothing proves nothing.",
    example: example!("unknown-format", "descriptor.json"),
    check: Check::Reader,
};
