use crate::lint::context::Context;
use crate::lint::rule::{Hook, Rule, example};
use crate::policy::{Ruling, Verdict};

pub static RULE: Rule = Rule {
    id: "policy-denied",
    summary: "The organisation's policy blocks this server.",
    why: "With `--policy`, each server is judged by `allowedMcpServers` and `deniedMcpServers`, and the finding names \
        the entry or list that decided. The example's policy denies `https://*.example.net/*`.",
    example: example!("policy-denied", ".mcp.json"),
    hooks: &[Hook::Ruling(check)],
};

fn check(ruling: &Ruling, context: &mut Context<'_>) {
    if let Verdict::Blocked(decision) = &ruling.verdict {
        context.error(
            ruling.span,
            &decision.reason,
            "use an approved server, or ask the policy's owner to change it",
        );
    }
}
