use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "policy-denied",
    summary: "The organisation's policy blocks this server.",
    why: "With `--policy`, each server is judged by `allowedMcpServers` and `deniedMcpServers`, and the finding names \
        the entry or list that decided. The example's policy denies `https://*.example.net/*`.",
    example: example!("policy-denied", ".mcp.json"),
    check: Check::Reader,
};
