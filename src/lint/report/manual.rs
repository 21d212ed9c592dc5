//! A rule's explanation, for `explain`, for SARIF and for `docs/rules.md`.

use crate::lint::rule::Rule;
use crate::lint::rules;

pub fn explanation(rule: &Rule) -> String {
    let indented = |text: &str| {
        text.lines()
            .map(|line| format!("    {line}\n"))
            .collect::<String>()
    };
    let (failing, passing) = (
        indented(rule.example.failing),
        indented(rule.example.passing),
    );
    format!(
        "{}: {}\n\n{}\n\nThis {} fails:\n\n{failing}\nThis one passes:\n\n{passing}",
        rule.id, rule.summary, rule.why, rule.example.file
    )
}

pub fn markdown(rule: &Rule) -> String {
    let diff = similar::TextDiff::from_lines(rule.example.failing, rule.example.passing);
    let changes = diff
        .iter_all_changes()
        .filter(|change| change.tag() != similar::ChangeTag::Equal);
    let lines: String = changes
        .map(|change| {
            format!(
                "{}{}\n",
                change.tag(),
                crate::text::shortened(change.value().trim_end(), 200)
            )
        })
        .collect();
    format!(
        "{}\n\n{}\n\nIn `{}`:\n\n```diff\n{lines}```\n",
        rule.summary, rule.why, rule.example.file
    )
}

pub fn rule_manual() -> String {
    let opening = "# Rules\n\n\
        One set of rules runs at `check`, at `import`, at every load of the settings, and again where the server map \
        is built. A finding is an error unless its rule says otherwise. In a profile, an error cannot be waived. \
        `mcpermit explain RULE` prints a rule with whole examples, and `mcpermit explain --markdown` writes this page.\n";
    rules::ALL.iter().fold(opening.to_owned(), |page, rule| {
        format!("{page}\n## {}\n\n{}", rule.id, markdown(rule))
    })
}
