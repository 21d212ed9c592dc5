use std::collections::HashMap;

use crate::document::Text;
use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::names::{MAX_ID_LENGTH, MAX_SDK_TOOL_NAME, is_tool_name, sdk_tool_name};
use crate::secrets::quote;

pub static RULE: Rule = Rule {
    id: "tool-name-clash",
    summary: "Two tools get one name in the Copilot SDK, or that name passes 64 characters.",
    why: "The SDK calls a tool `<Id>-<tool>`, with dots turned into dashes, and cuts the name at 64 characters. It \
        reports neither a clash nor a cut, so an approval could reach the wrong tool.",
    example: example!("tool-name-clash", "descriptor.json"),
    check: Check::Profiles(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let tools = entry.allowlist.as_ref().map_or(&[][..], |list| &list.tools);
    let mut owners = HashMap::new();
    for (name, tool) in sdk_names(&entry.name, tools) {
        if name.len() > MAX_SDK_TOOL_NAME {
            let message = format!(
                "the SDK's name for this tool has {} characters, and it keeps {MAX_SDK_TOOL_NAME}",
                name.len()
            );
            findings.push(RULE.error(tool.span, message, "shorten the profile's `Id`"));
        }
        if let Some(other) = owners
            .insert(name, tool)
            .filter(|other| other.value != tool.value)
        {
            let message = format!(
                "the SDK gives {} and {} the same name",
                quote(other),
                quote(tool)
            );
            findings.push(RULE.error(
                tool.span,
                message,
                "keep one of them, or move one to a profile of its own",
            ));
        }
    }
}

/// A finding for each tool whose SDK name another of `profiles` also gives, by its profile's index.
pub fn among(profiles: &[(&Text, &[Text])]) -> Vec<(usize, Finding)> {
    let mut owners: HashMap<String, Vec<(usize, &Text)>> = HashMap::new();
    for (index, (id, tools)) in profiles.iter().enumerate() {
        sdk_names(id, tools)
            .for_each(|(name, tool)| owners.entry(name).or_default().push((index, tool)));
    }
    let mut findings = Vec::new();
    for sharers in owners.values() {
        // Profiles of one ID are `duplicate-id`'s concern.
        let first = profiles[sharers[0].0].0;
        let mut ids = sharers.iter().map(|(index, _)| profiles[*index].0);
        let Some(second) = ids.find(|id| !id.eq_ignore_ascii_case(first)) else {
            continue;
        };
        for (index, tool) in sharers {
            let other = if profiles[*index].0.eq_ignore_ascii_case(first) {
                second
            } else {
                first
            };
            let message = format!(
                "the SDK gives {} the same name as a tool of the profile {}",
                quote(tool),
                quote(other)
            );
            findings.push((
                *index,
                RULE.error(
                    tool.span,
                    message,
                    "change the `Id` of one of the two profiles",
                ),
            ));
        }
    }
    findings
}

fn sdk_names<'a>(id: &str, tools: &'a [Text]) -> impl Iterator<Item = (String, &'a Text)> {
    let valid = tools
        .iter()
        .filter(|tool| id.len() <= MAX_ID_LENGTH && is_tool_name(tool));
    valid.map(|tool| (sdk_tool_name(id, tool), tool))
}
