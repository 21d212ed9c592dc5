use crate::lint::context::Context;
use crate::lint::rule::{Hook, Rule, example};
use crate::policy::Ruling;

pub static RULE: Rule = Rule {
    id: "policy-evasion",
    summary: "A wrapper carries a denied server past the denylist.",
    why: "Hosts compare only the outermost command, so `cmd /c` or `mcp-remote` gets past a list. `check` warns, and \
        mcpermit itself refuses such a profile. The example's policy denies `https://*.example.net/*`.",
    example: example!("policy-evasion", ".mcp.json"),
    hooks: &[Hook::Ruling(check)],
};

fn check(ruling: &Ruling, context: &mut Context<'_>) {
    if let Some(decision) = &ruling.evasion {
        context.warning(
            ruling.span,
            &decision.reason,
            "remove the server; an allowlist cannot be evaded in this way",
        );
    }
}
