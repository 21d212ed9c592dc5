use std::collections::HashSet;

use crate::document::{Node, Span};
use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::launch::is_absolute;
use crate::text::hidden_characters;

pub static RULE: Rule = Rule {
    id: "hidden-text",
    summary: "A name, launch or pinned definition holds a control, bidirectional or invisible character.",
    why: "The reviewer would approve other text than the machine or the model reads. Accents, other scripts and emoji \
        are fine, and so are line breaks and tabs in descriptions and in the values of variables.",
    example: example!("hidden-text", "descriptor.json"),
    check: Check::All(check),
};

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    OneLine,
    Lines,
}

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let names = entry
        .env
        .iter()
        .chain(&entry.headers)
        .map(|pair| &pair.name);
    let variables: HashSet<Span> = entry.env.iter().map(|pair| pair.value.span).collect();
    let tools = entry.allowlist.iter().flat_map(|list| &list.tools);
    for text in [&entry.name]
        .into_iter()
        .chain(names)
        .chain(tools)
        .chain(entry.launch_values())
    {
        // A host's file may lay out a shell script on several lines.
        let is_script = !entry.is_profile() && entry.launch.self_expanding.contains(&text.span);
        // A variable may hold a certificate or a prompt. In a path, a `\n` is a backslash that was not doubled.
        let may_have_lines = is_script || (variables.contains(&text.span) && !is_absolute(text));
        findings.extend(inspect(
            text,
            text.span,
            if may_have_lines {
                Layout::Lines
            } else {
                Layout::OneLine
            },
        ));
    }
    let prose = [
        ("DisplayName", Layout::OneLine),
        ("DeclaredCapabilities", Layout::OneLine),
        ("PlainValues", Layout::OneLine),
        ("Description", Layout::Lines),
        ("PinnedTools", Layout::Lines),
    ];
    for (key, layout) in prose {
        let Some(part) = entry.node.get(key) else {
            continue;
        };
        part.walk(&mut |node: &Node| {
            findings.extend(
                node.as_str()
                    .and_then(|text| inspect(text, node.span, layout)),
            );
            findings.extend(
                node.members()
                    .iter()
                    .filter_map(|member| inspect(&member.key, member.key.span, Layout::OneLine)),
            );
        });
    }
}

fn inspect(text: &str, span: Span, layout: Layout) -> Option<Finding> {
    let is_layout =
        |character: char| layout == Layout::Lines && matches!(character, '\n' | '\r' | '\t');
    let (_, character) = hidden_characters(text).find(|(_, character)| !is_layout(*character))?;
    let help = match character {
        '\n' | '\r' | '\t' | '\u{8}' | '\u{c}' => {
            "remove it; in a Windows path, write each backslash twice"
        }
        _ => "remove it, or type the text again",
    };
    Some(RULE.error(
        span,
        format!(
            "this text holds the hidden character U+{:04X}",
            u32::from(character)
        ),
        help,
    ))
}
