use crate::entry::{Entry, Transport};
use crate::finding::{Check, Finding, Rule};

pub static RULE: Rule = Rule {
    id: "missing-allowlist",
    summary: "A server has no list of allowed tools.",
    why: "Without a list, every tool that the server has now or adds later is offered to the model. In a host's file \
        this is a warning, given only where the host can hide tools; there an empty list is fine.",
    example: example!("missing-allowlist", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    if entry.allowlist.is_some() || entry.transport == Transport::External {
        return;
    }
    match entry.host().map(|host| host.allowlist_key) {
        None => {
            let help = "list the exact names in `Tools`; `mcpermit inspect FILE --consent` shows what the server offers";
            findings.push(RULE.error(entry.name.span, "`Tools` is missing or empty", help));
        }
        Some(Some(key)) => {
            let message = "every tool of this server is offered to the model";
            findings.push(RULE.warning(
                entry.name.span,
                message,
                format!("list the ones that you need in `{key}`"),
            ));
        }
        Some(None) => {}
    }
}
