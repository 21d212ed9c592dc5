use crate::entry::{Conventions, Entry, Evidence};
use crate::finding::{Check, Finding, Rule};
use crate::reference::{Reference, Style, references};
use crate::secrets::quote;

pub static RULE: Rule = Rule {
    id: "host-variable",
    summary: "A reference is written in a way that this host leaves as it is, or names an input that is not declared.",
    why: "The server would receive the reference's own text in place of the value. What a shell or `mcp-remote` \
        expands by itself is not reported.",
    example: example!("host-variable", ".mcp.json"),
    check: Check::Hosts(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let Some(host) = entry.host() else { return };
    for value in entry.launch_values() {
        let is_literal = |reference: &Reference<'_>| {
            let shell_expands = matches!(reference.style, Style::Bare | Style::Braced)
                && entry.launch.self_expanding.contains(&value.span);
            let is_other_rules = reference.style == Style::Actions && host.needs_copilot_prefix;
            // On Windows, a launcher that is a batch file expands `%NAME%`.
            reference.deliberate
                && reference.style != Style::Percent
                && !host.references.contains(&reference.style)
                && !shell_expands
                && !is_other_rules
        };
        if let Some(reference) = references(value).find(is_literal) {
            let verb = if host.reference_evidence == Evidence::Documented {
                "does not"
            } else {
                "is not known to"
            };
            let message = format!(
                "{} {verb} expand {}",
                host.title,
                quote(&value[reference.range.clone()])
            );
            findings.push(RULE.at(
                host.reference_evidence.into(),
                value.span,
                message,
                advice(host, &reference),
            ));
        }
    }
}

fn advice(host: &Conventions, reference: &Reference<'_>) -> String {
    let is_variable = !matches!(reference.style, Style::Input | Style::Editor | Style::File)
        && reference.name != "env";
    let name = if is_variable {
        crate::secrets::veil(reference.name)
    } else {
        "NAME".to_owned()
    };
    match host.references.first() {
        _ if reference.style == Style::Editor => "write the path itself".to_owned(),
        Some(Style::Env) => format!("write `${{env:{name}}}`"),
        Some(Style::Curly) => format!("write `{{env:{name}}}`"),
        Some(_) => format!("write `${{{name}}}`"),
        None => {
            "write the value itself, or pass a secret by its variable's name where the host can"
                .to_owned()
        }
    }
}
