use crate::entry::Entry;
use crate::finding::{Check, Finding, Rule};
use crate::names::is_loopback;
use crate::reference::substitute;

pub static RULE: Rule = Rule {
    id: "insecure-url",
    summary: "A server is reached over plain HTTP at an address other than loopback.",
    why: "Anyone on the path could read the calls and rewrite the tools that the model is offered. The address given \
        to `mcp-remote` counts too.",
    example: example!("insecure-url", "descriptor.json"),
    check: Check::All(check),
};

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    for address in entry.addresses() {
        // A reference without a default becomes a port number, or a host that is not judged.
        let filled = substitute(address, |reference| {
            Some(reference.default.unwrap_or("1").to_owned())
        });
        let Ok(url) = url::Url::parse(&filled) else {
            continue;
        };
        let host = url.host_str().unwrap_or_default();
        let is_open = (host == "0.0.0.1" && filled != address.value)
            || (host.contains('{') && !entry.is_profile());
        let is_local_name = !entry.is_profile() && host.ends_with(".localhost");
        if matches!(url.scheme(), "http" | "ws") && !is_loopback(&url) && !is_open && !is_local_name
        {
            let help = format!(
                "use {}s://, or localhost for a server on this machine",
                url.scheme()
            );
            findings.push(RULE.error(
                address.span,
                "the connection is not encrypted, and the address is not loopback",
                help,
            ));
        }
    }
}
