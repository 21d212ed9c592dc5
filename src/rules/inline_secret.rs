use crate::document::{Document, Member, Node, Span, Value};
use crate::entry::{Conventions, Entry};
use crate::finding::{Check, Finding, Rule};
use crate::reference::Style;
use crate::secrets::{Secret, Verdict, in_node, in_prose, in_text, quote};

pub static RULE: Rule = Rule {
    id: "inline-secret",
    summary: "A credential is written in the file.",
    why: "Configuration is committed, copied and shown. A credential is recognised by its shape, or as a literal under \
        a name such as `API_KEY`, in a variable, header, argument, address or a reference's default; in a comment, by \
        its shape alone. Placeholders, paths, names of variables and references are not credentials. In a host's \
        file, a stock password for a loopback address is a warning.",
    example: example!("inline-secret", "descriptor.json"),
    check: Check::All(check),
};

const REVOKE: &str = "remove it, and revoke it if the file was ever shared";

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let advice = match entry.host() {
        None => {
            "a custom profile cannot hold a credential, so let the server read its own from a file or a keyring"
        }
        Some(host) => reference_advice(host),
    };
    let mentions_loopback = |text: &str| {
        ["localhost", "127.0.0.1", "[::1]"]
            .iter()
            .any(|host| text.contains(host))
    };
    let mut is_local_entry = None;
    findings.extend(
        worst(&in_prose(&entry.name))
            .filter(|_| !entry.is_profile())
            .map(|secret| stray(entry.name.span, secret, "the server's name")),
    );
    for holder in in_node(entry.node) {
        let Some(secret) = worst(&holder.secrets) else {
            continue;
        };
        let is_local = match holder.text.contains("://") {
            true => holder
                .text
                .get(secret.range.end + 1..)
                .and_then(|rest| rest.split(['/', '?']).next())
                .is_some_and(mentions_loopback),
            false => *is_local_entry
                .get_or_insert_with(|| entry.launch_values().any(|value| mentions_loopback(value))),
        };
        let place = if !(1..=128).contains(&holder.name.len()) {
            "this text".to_owned()
        } else {
            quote(holder.name)
        };
        findings.push(match secret.verdict {
            Verdict::Stock if is_local && !entry.is_profile() => RULE.warning(
                holder.span,
                format!("{place} holds a stock password for a server on this machine"),
                advice,
            ),
            _ => RULE.error(
                holder.span,
                format!("{place} holds {}", secret.kind),
                format!("{REVOKE}; {advice}"),
            ),
        });
    }
}

fn reference_advice(host: &Conventions) -> &'static str {
    match host.references.first() {
        _ if host.needs_copilot_prefix => "refer to a repository secret as $COPILOT_MCP_NAME",
        Some(Style::Env) if host.references.contains(&Style::Input) => {
            "write ${input:id} or ${env:NAME} in its place"
        }
        Some(Style::Env) => "write ${env:NAME} in its place",
        Some(Style::Curly) => "write {env:NAME} in its place",
        Some(_) => "write ${NAME} in its place",
        None => {
            "pass it by a variable's name where the host can, or let the server read it from a file or a keyring"
        }
    }
}

fn worst(secrets: &[Secret]) -> Option<&Secret> {
    secrets
        .iter()
        .rev()
        .filter(|secret| secret.verdict > Verdict::Placeholder)
        .max_by_key(|secret| secret.verdict)
}

/// Credentials in a part of a host's file that is no server, such as an input's default.
pub fn in_part(node: &Node) -> impl Iterator<Item = Finding> {
    in_node(node)
        .into_iter()
        .filter_map(|holder| Some(stray(holder.span, worst(&holder.secrets)?, "this value")))
}

/// The same, where the member's key may name the credential.
pub fn in_member(member: &Member) -> Vec<Finding> {
    in_part(&Node {
        value: Value::Object(vec![member.clone()]),
        span: member.node.span,
    })
    .collect()
}

/// Only the credentials whose shape gives them away.
pub fn shapes_in(part: &Node) -> Vec<Finding> {
    let mut findings = Vec::new();
    part.walk(&mut |node| {
        let secrets = node.as_str().map(in_prose).unwrap_or_default();
        findings.extend(
            worst(&secrets)
                .filter(|secret| secret.verdict == Verdict::Secret)
                .map(|secret| stray(node.span, secret, "this value")),
        );
    });
    findings
}

/// Credentials in comments, or anywhere in a file that gave no tree.
pub fn outside_values(document: &Document) -> Vec<Finding> {
    let mut covered = Vec::new();
    if let Some(root) = &document.root {
        root.walk(&mut |node| {
            covered.extend(node.scalar().map(|_| node.span));
            covered.extend(node.members().iter().map(|member| member.key.span));
        });
    }
    covered.sort_unstable();
    covered.push(Span::at(document.text.len()));
    let is_unparsed = document.root.is_none() && document.fault.is_some();
    let mut findings = Vec::new();
    let mut start = 0;
    for token in covered {
        // Most gaps are a little punctuation, too short for any credential.
        let gap = document
            .text
            .get(start..token.start)
            .filter(|gap| gap.trim_ascii().len() > 10)
            .unwrap_or_default();
        let mut line_start = start;
        for line in gap.split_inclusive('\n') {
            let secrets = if is_unparsed {
                in_text(None, line)
            } else {
                in_prose(line)
            };
            if let Some(secret) = worst(&secrets).filter(|secret| secret.verdict == Verdict::Secret)
            {
                let span = (line_start + secret.range.start..line_start + secret.range.end).into();
                findings.push(stray(
                    span,
                    secret,
                    if is_unparsed {
                        "this line"
                    } else {
                        "a comment"
                    },
                ));
            }
            line_start += line.len();
        }
        start = start.max(token.end);
    }
    findings
}

fn stray(span: Span, secret: &Secret, place: &str) -> Finding {
    RULE.error(span, format!("{place} holds {}", secret.kind), REVOKE)
}
