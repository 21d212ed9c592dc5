use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};

pub static RULE: Rule = Rule {
    id: "wildcard-tool",
    summary: "A list of allowed tools holds a `*`.",
    why: "A wildcard approves tools that nobody has seen, including those of the server's next release. In a host's \
        file this is a warning, given only where the host can hide tools.",
    example: example!("wildcard-tool", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for tool in entry
        .allowlist
        .iter()
        .flat_map(|list| &list.tools)
        .filter(|tool| tool.contains('*'))
    {
        let message = "a wildcard allows tools that nobody has reviewed";
        findings.push(RULE.at(
            super::strict_in_profiles(entry),
            tool.span,
            message,
            "write the exact name of each tool that you need",
        ));
    }
}
