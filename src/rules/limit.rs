use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "limit",
    summary: "The file is too large or too deeply nested to hold.",
    why: "A file may have 16 MiB and 128 levels of nesting (80 in TOML), and YAML aliases may at most double it. \
        The limits keep a hostile file from exhausting a CI job.",
    example: example!("limit", "descriptor.json"),
    check: Check::Reader,
};
