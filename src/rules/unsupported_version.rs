use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "unsupported-version",
    summary: "The settings have a `SchemaVersion` other than 1 or 2.",
    why: "A newer format may restrict servers in ways that this version cannot see. Such a file enables nothing, and \
        no command overwrites it.",
    example: example!("unsupported-version", "mcp-servers.json"),
    check: Check::Reader,
};
