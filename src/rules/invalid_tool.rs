use std::collections::HashSet;

use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::names::is_tool_name;
use crate::secrets::quote;

pub static RULE: Rule = Rule {
    id: "invalid-tool",
    summary: "A tool's name is blank, repeated, or not 1 to 128 letters, digits, `_`, `.` or `-`.",
    why: "Names are matched exactly, so one with a stray space or comma would never match the tool that was meant.",
    example: example!("invalid-tool", "descriptor.json"),
    check: Check::Profiles(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let mut seen = HashSet::new();
    for tool in entry
        .allowlist
        .iter()
        .flat_map(|list| &list.tools)
        .filter(|tool| !tool.contains('*'))
    {
        if !is_tool_name(tool) {
            let help = "write one name in each string, of up to 128 letters, digits, _, . and -";
            findings.push(RULE.error(
                tool.span,
                format!("{} is not a tool name", quote(tool)),
                help,
            ));
        } else if !seen.insert(&tool.value) {
            findings.push(RULE.error(
                tool.span,
                format!("{} is listed twice", quote(tool)),
                "keep one of the two",
            ));
        }
    }
}
