use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::reference::expands_in_copilot;

pub static RULE: Rule = Rule {
    id: "variable-reference",
    summary: "A profile's launch holds `$NAME` or `${…}`.",
    why: "The Copilot runtime expands these from its own environment, which holds its token, and nothing escapes them. \
        A header of `$GH_TOKEN` would send that token to the server.",
    example: example!("variable-reference", "descriptor.json"),
    check: Check::Profiles(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for value in entry
        .launch_values()
        .filter(|value| expands_in_copilot(value))
    {
        let message = "the Copilot runtime would expand this variable from its own environment";
        findings.push(RULE.error(
            value.span,
            message,
            "write the value itself; {home} stands for the user's home folder",
        ));
    }
}
