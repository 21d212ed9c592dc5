use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::launch::Obstacle;
use crate::secrets::quote;
use crate::text::listed;

pub static RULE: Rule = Rule {
    id: "opaque-launch",
    summary: "Shell logic, a variable or an unknown flag hides what would be fetched.",
    why: "What cannot be read cannot be shown to be pinned. In a host's file this is a warning.",
    example: example!("opaque-launch", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let severity = super::strict_in_profiles(entry);
    let direct = "start the server directly, or move the logic into a script that you review";
    for (obstacle, word) in &entry.launch.obstacles {
        let (cause, help) = match obstacle {
            Obstacle::ShellLogic => ("shell logic".to_owned(), direct),
            Obstacle::EncodedScript => ("an encoded script".to_owned(), direct),
            Obstacle::TooManyWrappers => ("a deep chain of wrappers".to_owned(), direct),
            Obstacle::Variable => (
                "a variable".to_owned(),
                "write the name and its exact version here",
            ),
            Obstacle::UnknownFlag => (
                format!("the unknown flag {}", quote(word)),
                "join it to its value with =, or move it after the package if it is the server's",
            ),
            Obstacle::NoImage => (
                "a container command that names no image".to_owned(),
                "use `run` with an image and its digest",
            ),
        };
        findings.push(RULE.at(
            severity,
            word.span,
            format!("{cause} hides what would be fetched and run"),
            help,
        ));
    }
    for (name, _) in entry.variables().filter(|(name, _)| {
        listed(
            "npm_config_package npm_config_call",
            &name.to_ascii_lowercase(),
        )
    }) {
        let message = format!("{} changes what npx fetches and runs", quote(name));
        findings.push(RULE.at(
            severity,
            name.span,
            message,
            "remove it, and name the package in the arguments",
        ));
    }
}
