use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::names::is_reserved;

pub static RULE: Rule = Rule {
    id: "reserved-id",
    summary: "A custom profile has the ID of a built-in profile, or `github-mcp-server`.",
    why: "A built-in ID stands for a reviewed launch, and one of them receives a credential. No descriptor can take \
        its place, whatever `IsBuiltIn` says. `github-mcp-server` is the Copilot runtime's own server, which is \
        always switched off.",
    example: example!("reserved-id", "descriptor.json"),
    check: Check::Profiles(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    if is_reserved(&entry.name) {
        let id = &entry.name.value;
        findings.push(RULE.error(
            entry.name.span,
            format!("the ID `{id}` is reserved"),
            format!("choose another, such as `team-{id}`"),
        ));
    }
}
