use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "policy-format",
    summary: "A policy's list is malformed, or has an entry that cannot do its job.",
    why: "Copilot blocks every server when a list is malformed, and Claude Code ignores a malformed denylist. A \
        pattern that can never match protects nobody. An entry with only a name is a warning, because users choose \
        names.",
    example: example!("policy-format", "managed-settings.json"),
    check: Check::Reader,
};
