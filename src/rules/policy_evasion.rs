use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "policy-evasion",
    summary: "A wrapper carries a denied server past the denylist.",
    why: "Hosts compare only the outermost command, so `cmd /c` or `mcp-remote` gets past a list. `check` warns, and \
        mcpermit itself refuses such a profile. The example's policy denies `https://*.example.net/*`.",
    example: example!("policy-evasion", ".mcp.json"),
    check: Check::Reader,
};
