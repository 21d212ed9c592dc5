use crate::finding::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "policy-undetermined",
    summary: "The host's documentation does not settle whether the policy admits this server.",
    why: "Letter case in a path, a query, or a pattern without a path can be matched in more than one way by Copilot. `check` \
        warns, and commands that enable, emit or start a server refuse. The example's policy denies \
        `https://wiki.example.com/admin`.",
    example: example!("policy-undetermined", ".mcp.json"),
    check: Check::Reader,
};
