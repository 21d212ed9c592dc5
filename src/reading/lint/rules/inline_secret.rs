use std::cell::LazyCell;
use std::collections::HashSet;
use std::ops::Range;

use crate::reading::document::{Document, Member, Node, Span, Syntax, Value};
use crate::reading::formats::Key;
use crate::reading::hosts::{HostReading, Purpose};
use crate::reading::lint::context::Context;
use crate::reading::lint::file::{Contents, File};
use crate::reading::lint::rule::{Hook, OnError, Rule, example};
use crate::reading::model::{Conventions, Entry};
use crate::reading::policy::lists_in;
use crate::reading::secrets::{
    Confidence, Holder, Secret, in_node, in_node_unless_plain, in_prose, in_text, looks_generated,
    quote,
};
use crate::text::Style;

pub static RULE: Rule = Rule {
    id: "inline-secret",
    summary: "A credential is written in the file.",
    why: "Configuration is committed, copied and shown. A credential is recognised by its shape, or as a literal under \
        a name such as `API_KEY`, in a variable, header, argument, address or a reference's default; in a comment, by \
        its shape alone. Paths and switches are not credentials. In a profile, a placeholder under such a name is \
        refused too, and so is a value that only looks like a key; `PlainValues` overrules a wrong guess. In a host's \
        file, placeholders and references pass, and a stock password for a loopback address is a warning.",
    on_error: OnError::BlocksProfile,
    example: example!("inline-secret", "descriptor.json"),
    hooks: &[
        Hook::Profile(check_profile),
        Hook::HostEntry(check_host_entry),
        Hook::File(check_malformed_profiles),
        Hook::File(check_beside_servers),
        Hook::File(check_outside_values),
    ],
};

const REVOKE: &str = "remove it, and revoke it if the file was ever shared";
const PROFILE_ADVICE: &str = "a custom profile cannot hold a credential, so have each person store theirs with `mcpermit credential`";

fn check_profile(entry: &Entry<'_>, context: &mut Context<'_>) {
    for holder in in_node_unless_plain(&entry.node, &entry.plain) {
        // A server's descriptions of its own tools are full of examples, so placeholders pass there.
        let least = if holder.name == Key::PinnedTools.name() {
            Confidence::Stock
        } else {
            Confidence::Reference
        };
        let Some(secret) = surest(&holder.secrets, least) else {
            continue;
        };
        let (verb, action) = if secret.confidence < Confidence::Stock {
            ("may hold", "remove it")
        } else {
            ("holds", REVOKE)
        };
        let mut help = format!("{action}; {PROFILE_ADVICE}");
        let can_all_be_overruled = holder
            .secrets
            .iter()
            .all(|other| other.confidence < least || holder.guessed_under(other).is_some());
        if let Some(name) = holder.guessed_under(secret)
            && !name.is_empty()
            && can_all_be_overruled
        {
            help += &format!(
                "; if it is no credential, list {} in `PlainValues`",
                quote(name)
            );
        }
        context.error(
            holder.span,
            format!("{} {verb} {}", place(&holder), secret.kind),
            help,
        );
    }
}

fn check_host_entry(entry: &Entry<'_>, host: &Conventions, context: &mut Context<'_>) {
    if let Some(secret) = surest(&in_prose(&entry.name), Confidence::Stock) {
        report(entry.name.span, secret, "the server's name", context);
    }
    if !entry.may_hold_secret() {
        return;
    }
    let is_local_entry =
        LazyCell::new(|| entry.launch_values().any(|value| mentions_loopback(value)));
    let advice = reference_advice(host);
    for holder in in_node(&entry.node) {
        let Some(secret) = surest(&holder.secrets, Confidence::Stock) else {
            continue;
        };
        let place = place(&holder);
        let is_local = || {
            if holder.text.contains("://") {
                is_login_to_loopback(holder.text, secret)
            } else {
                *is_local_entry
            }
        };
        if secret.confidence == Confidence::Stock && is_local() {
            context.warning(
                holder.span,
                format!("{place} holds a stock password for a server on this machine"),
                advice,
            );
        } else {
            context.error(
                holder.span,
                format!("{place} holds {}", secret.kind),
                format!("{REVOKE}; {advice}"),
            );
        }
    }
}

/// Whether the host that follows `password@` in the address is this machine.
fn is_login_to_loopback(address: &str, password: &Secret) -> bool {
    let after_login = address.get(password.range.end + 1..).unwrap_or_default();
    after_login
        .split(['/', '?'])
        .next()
        .is_some_and(mentions_loopback)
}

fn mentions_loopback(text: &str) -> bool {
    ["localhost", "127.0.0.1", "[::1]"]
        .iter()
        .any(|host| text.contains(host))
}

/// The hooks for entries never see a string or an array that stands in the place of a profile.
fn check_malformed_profiles(file: &File<'_>, context: &mut Context<'_>) {
    for (index, profile) in file.malformed_profiles() {
        context.about_profile(index);
        check_part(&profile.entry.node, context);
    }
}

/// The values of a file that belong to no entry.
fn check_beside_servers(file: &File<'_>, context: &mut Context<'_>) {
    let Some(root) = &file.document.root else {
        return;
    };
    match &file.contents {
        // YAML that is no MCP configuration is some other program's, where `token` may mean anything.
        Contents::Unknown if file.document.syntax == Syntax::Yaml => {
            for member in root.members() {
                check_general_setting(member, context);
            }
        }
        Contents::Unknown | Contents::NotSettings(_) => check_part(root, context),
        Contents::Settings(settings) if settings.unknown_version.is_some() => {
            check_part(root, context)
        }
        Contents::Settings(settings) => {
            for saved in settings
                .built_ins
                .iter()
                .filter(|saved| saved.drift.is_some())
            {
                context.about_server(Some(&saved.entry.name));
                check_part(&saved.entry.node, context);
            }
        }
        Contents::Host { reading, .. } => check_rest_of_host_file(root, reading, context),
        _ => {}
    }
    if file.as_policy().is_some() && file.document.fault.is_none() {
        for list in lists_in(root) {
            check_part(&list.node, context);
        }
    }
}

fn check_rest_of_host_file(root: &Node, reading: &HostReading<'_>, context: &mut Context<'_>) {
    for part in &reading.other_parts {
        check_part(part, context);
    }
    let servers: HashSet<Span> = reading
        .entries
        .iter()
        .map(|entry| entry.node.span)
        .collect();
    let holds_only_servers = |node: &Node| {
        node.children().next().is_some()
            && node.children().all(|child| servers.contains(&child.span))
    };
    for member in root
        .members()
        .iter()
        .filter(|member| !holds_only_servers(&member.node))
    {
        match reading.host.purpose {
            // Scanned with its key, which may name the credential.
            Purpose::Servers | Purpose::UnknownHost => check_part(
                &Node {
                    value: Value::Object(vec![member.clone()]),
                    span: member.node.span,
                },
                context,
            ),
            Purpose::GeneralSettings | Purpose::Manifest => check_general_setting(member, context),
            Purpose::OwnState => {}
        }
    }
}

fn check_part(node: &Node, context: &mut Context<'_>) {
    for holder in in_node(node) {
        if let Some(secret) = surest(&holder.secrets, Confidence::Stock) {
            report(holder.span, secret, "this value", context);
        }
    }
}

/// Among a host's other settings, only a credential that looks generated counts, and only in `env` does a key name one.
fn check_general_setting(member: &Member, context: &mut Context<'_>) {
    let mut report_if_sure = |span: Span, text: &str, secrets: &[Secret]| {
        let is_sure = |secret: &&Secret| {
            secret.confidence == Confidence::Secret
                && (secret.is_certain() || looks_generated(&text[secret.range.clone()]))
        };
        if let Some(secret) = secrets.iter().find(is_sure) {
            report(span, secret, "this value", context);
        }
    };
    if member.key.value == "env" {
        for holder in in_node(&member.node) {
            report_if_sure(holder.span, holder.text, &holder.secrets);
        }
    } else {
        member.node.walk(&mut |node| {
            if let Some(text) = node.as_str() {
                report_if_sure(node.span, text, &in_text(None, text));
            }
        });
    }
}

/// Credentials in comments, or anywhere in a file that gave no tree.
fn check_outside_values(file: &File<'_>, context: &mut Context<'_>) {
    let document = file.document;
    let is_unparsed = document.root.is_none() && document.fault.is_some();
    for gap in gaps_between_values(document) {
        let mut line_start = gap.start;
        for line in document.text[gap].split_inclusive('\n') {
            let (secrets, place) = if is_unparsed {
                (in_text(None, line), "this line")
            } else {
                (in_prose(line), "a comment")
            };
            if let Some(secret) = surest(&secrets, Confidence::Secret) {
                let span = Span {
                    start: line_start + secret.range.start,
                    end: line_start + secret.range.end,
                };
                report(span, secret, place, context);
            }
            line_start += line.len();
        }
    }
}

/// The stretches of the text that are neither a key nor a value, and are long enough to hold a credential.
fn gaps_between_values(document: &Document) -> Vec<Range<usize>> {
    const SHORTEST_CREDENTIAL: usize = 11;
    let mut tokens = vec![Span::at(document.text.len())];
    if let Some(root) = &document.root {
        root.walk(&mut |node| {
            tokens.extend(node.scalar().map(|_| node.span));
            tokens.extend(node.members().iter().map(|member| member.key.span));
        });
    }
    tokens.sort_unstable();
    let mut gaps = Vec::new();
    let mut start = 0;
    for token in tokens {
        if document.text.get(start..token.start).is_some_and(|gap| {
            gap.trim_ascii().len() >= SHORTEST_CREDENTIAL && gap.contains(char::is_alphanumeric)
        }) {
            gaps.push(start..token.start);
        }
        start = start.max(token.end);
    }
    gaps
}

/// The secret with the highest confidence, if that is at least `least`. Among equals it is the first.
fn surest(secrets: &[Secret], least: Confidence) -> Option<&Secret> {
    secrets
        .iter()
        .rev()
        .filter(|secret| secret.confidence >= least)
        .max_by_key(|secret| secret.confidence)
}

fn report(span: Span, secret: &Secret, place: &str, context: &mut Context<'_>) {
    context.error(span, format!("{place} holds {}", secret.kind), REVOKE);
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
