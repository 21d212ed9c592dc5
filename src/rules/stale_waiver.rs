use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "stale-waiver",
    summary: "A waiver in `mcpermit.toml` has expired, or waives nothing.",
    why: "A waiver that outlives its finding would hide the next one. It counts as unused only when the run covered \
        its path, so checking a few changed files does not report the others. This is a warning.",
    example: example!("stale-waiver", "mcpermit.toml"),
    check: Check::Reader,
};
