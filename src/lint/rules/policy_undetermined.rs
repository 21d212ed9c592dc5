use crate::lint::context::Context;
use crate::lint::rule::{Hook, Rule, example};
use crate::policy::{Ruling, Verdict};

pub static RULE: Rule = Rule {
    id: "policy-undetermined",
    summary: "The host's documentation does not settle whether the policy admits this server.",
    why: "Letter case in a path, a query, or a pattern without a path can be matched in more than one way by Copilot. `check` \
        warns, and commands that enable, emit or start a server refuse. The example's policy denies \
        `https://wiki.example.com/admin`.",
    example: example!("policy-undetermined", ".mcp.json"),
    hooks: &[Hook::Ruling(check)],
};

fn check(ruling: &Ruling, context: &mut Context<'_>) {
    if let Verdict::Undetermined(decision) = &ruling.verdict {
        context.warning(
            ruling.span,
            &decision.reason,
            "spell the server and the policy's entry alike, without variables",
        );
    }
}
