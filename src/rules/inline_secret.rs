use crate::document::{Document, Member, Node, Span, Value};
use crate::entry::{Conventions, Entry};
use crate::finding::{Check, Finding, Rule};
use crate::reference::Style;
use crate::secrets::{Holder, Secret, Verdict, in_node, in_prose, in_text, looks_generated, quote};

pub static RULE: Rule = Rule {
    id: "inline-secret",
    summary: "A credential is written in the file.",
    why: "Configuration is committed, copied and shown. A credential is recognised by its shape, or as a literal under \
        a name such as `API_KEY`, in a variable, header, argument, address or a reference's default; in a comment, by \
        its shape alone. Paths and switches are not credentials. In a profile, a placeholder under such a name is \
        refused too, and so is a value that only looks like a key; `PlainValues` overrules a wrong guess. In a host's \
        file, placeholders and references pass, and a stock password for a loopback address is a warning.",
    example: example!("inline-secret", "descriptor.json"),
    check: Check::All(check),
};

const REVOKE: &str = "remove it, and revoke it if the file was ever shared";

fn check(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    match entry.host() {
        None => check_profile(entry, findings),
        Some(host) => check_host_entry(entry, host, findings),
    }
}

fn check_profile(entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    const ADVICE: &str = "a custom profile cannot hold a credential, so let the server read its own from a file or a keyring";

    for mut holder in in_node(entry.node) {
        holder.overrule(&entry.plain);
        // A server's own descriptions are full of examples.
        let least = if holder.name == "PinnedTools" {
            Verdict::Stock
        } else {
            Verdict::Reference
        };
        let Some(secret) = worst_from(least, &holder.secrets) else {
            continue;
        };
        let (verb, action) = if secret.verdict < Verdict::Stock {
            ("may hold", "remove it")
        } else {
            ("holds", REVOKE)
        };
        let mut help = format!("{action}; {ADVICE}");
        let mut names = holder
            .secrets
            .iter()
            .filter(|other| other.verdict >= least)
            .map(|other| holder.guessed_under(other));
        if let Some(name) = holder.guessed_under(secret).filter(|name| !name.is_empty())
            && names.all(|name| name.is_some())
        {
            help += &format!(
                "; if it is no credential, list {} in `PlainValues`",
                quote(name)
            );
        }
        findings.push(RULE.error(
            holder.span,
            format!("{} {verb} {}", place(&holder), secret.kind),
            help,
        ));
    }
}

fn check_host_entry(entry: &Entry<'_>, host: &Conventions, findings: &mut Vec<Finding>) {
    if let Some(secret) = worst(&in_prose(&entry.name)) {
        findings.push(stray(entry.name.span, secret, "the server's name"));
    }
    let is_local_entry =
        std::cell::LazyCell::new(|| entry.launch_values().any(|value| mentions_loopback(value)));
    let advice = reference_advice(host);
    for holder in in_node(entry.node) {
        let Some(secret) = worst(&holder.secrets) else {
            continue;
        };
        let is_local = || match holder.text.get(secret.range.end + 1..) {
            Some(after_login) if holder.text.contains("://") => after_login
                .split(['/', '?'])
                .next()
                .is_some_and(mentions_loopback),
            _ => !holder.text.contains("://") && *is_local_entry,
        };
        let place = place(&holder);
        findings.push(if secret.verdict == Verdict::Stock && is_local() {
            RULE.warning(
                holder.span,
                format!("{place} holds a stock password for a server on this machine"),
                advice,
            )
        } else {
            RULE.error(
                holder.span,
                format!("{place} holds {}", secret.kind),
                format!("{REVOKE}; {advice}"),
            )
        });
    }
}

fn mentions_loopback(text: &str) -> bool {
    ["localhost", "127.0.0.1", "[::1]"]
        .iter()
        .any(|host| text.contains(host))
}

fn place(holder: &Holder<'_>) -> String {
    if (1..=128).contains(&holder.name.len()) {
        quote(holder.name)
    } else {
        "this text".to_owned()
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

/// The surest of the credentials that a host's file is faulted for.
fn worst(secrets: &[Secret]) -> Option<&Secret> {
    worst_from(Verdict::Stock, secrets)
}

/// Among equals the first wins, which is the one with a known shape.
fn worst_from(least: Verdict, secrets: &[Secret]) -> Option<&Secret> {
    secrets
        .iter()
        .rev()
        .filter(|secret| secret.verdict >= least)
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

/// Among a host's other settings, only a credential that looks generated counts, and only in `env` does a key name one.
pub fn in_general_setting(member: &Member) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut report = |span: Span, text: &str, secrets: &[Secret]| {
        let is_sure = |secret: &&Secret| {
            secret.verdict == Verdict::Secret
                && (secret.is_certain() || looks_generated(&text[secret.range.clone()]))
        };
        findings.extend(
            secrets
                .iter()
                .find(is_sure)
                .map(|secret| stray(span, secret, "this value")),
        );
    };
    if member.key.value == "env" {
        for holder in in_node(&member.node) {
            report(holder.span, holder.text, &holder.secrets);
        }
    } else {
        member.node.walk(&mut |node| {
            if let Some(text) = node.as_str() {
                report(node.span, text, &in_text(None, text));
            }
        });
    }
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
