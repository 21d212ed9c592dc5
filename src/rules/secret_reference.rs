use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "secret-reference",
    summary: "A custom profile asks for a stored secret.",
    why: "A descriptor that could name a secret could send it to any address. Only the built-in \
        `github-review-context` profile has one, and its address is fixed.",
    example: example!("secret-reference", "descriptor.json"),
    check: Check::Profiles(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for member in entry
        .node
        .members()
        .iter()
        .filter(|member| listed("HeaderSecretRefs EnvironmentSecretRefs", &member.key))
    {
        let help = format!(
            "remove `{}`, and let the server sign in by itself",
            member.key.value
        );
        findings.push(RULE.error(
            member.key.span,
            "a custom profile cannot refer to a secret",
            help,
        ));
    }
}
