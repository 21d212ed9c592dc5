use std::collections::HashSet;

use crate::document::{Node, Text};
use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::secrets::quote;

pub static RULE: Rule = Rule {
    id: "duplicate-key",
    summary: "An object sets one key twice.",
    why: "A reviewer reads the first value and most programs use the last. In a descriptor, and among headers, two \
        spellings of one key are the same key.",
    example: example!("duplicate-key", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    findings.extend(below(entry.node));
    let mut seen = HashSet::new();
    let names = entry.headers.iter().map(|header| &header.name);
    findings.extend(
        names
            .filter(|name| !seen.insert(name.to_ascii_lowercase()))
            .map(repeated),
    );
}

/// The repeated keys of `node` and of everything in it.
pub fn below(node: &Node) -> Vec<Finding> {
    let mut findings = Vec::new();
    node.walk(&mut |object| {
        let mut seen = HashSet::with_capacity(object.members().len());
        let keys = object.members().iter().map(|member| &member.key);
        findings.extend(keys.filter(|key| !seen.insert(&key.value)).map(repeated));
    });
    findings
}

fn repeated(key: &Text) -> Finding {
    RULE.error(
        key.span,
        format!("{} is set twice", quote(key)),
        "keep one of the two",
    )
}
