//! Turning a host's file into entries.

use std::collections::HashSet;

use super::locate::{self, Found};
use super::{Host, NeedsType, Purpose, fields};
use crate::document::{Document, Encoding, Member, Node, Span, Syntax, Text};
use crate::entry::{self, Entry, Origin, Transport};
use crate::finding::{Finding, attribute};
use crate::rules::host_format::RULE;
use crate::rules::{duplicate_key, inline_secret, syntax};
use crate::secrets::quote;

/// A file's servers, and what its host would refuse. The rules have not run on the entries yet.
pub struct Reading<'a> {
    pub host: &'static Host,
    /// Whether the tree is only what could be made of a broken file.
    pub(super) is_guess: bool,
    pub entries: Vec<Entry<'a>>,
    pub findings: Vec<Finding>,
}

pub fn read<'a>(host: &'static Host, document: &'a Document) -> Reading<'a> {
    let host = document
        .root
        .as_ref()
        .and_then(host.variant)
        .unwrap_or(host);
    let mut reading = Reading {
        host,
        is_guess: document.fault.is_some(),
        entries: Vec::new(),
        findings: check_spelling(host, document),
    };
    let Some(root) = &document.root else {
        return reading;
    };
    if !root.is_object() {
        let message = format!(
            "the file holds {}, and {} needs an object",
            root.kind(),
            host.conventions.title
        );
        reading.findings.push(RULE.error(
            root.span,
            message,
            "write an object that holds the servers",
        ));
    }
    for found in locate::servers(host, root, &mut reading.findings) {
        let mut findings = Vec::new();
        let entry = match found {
            Found::Member(member) => server(host, member, &mut findings),
            Found::Item(list, node) => Some(common_fields(
                host,
                entry::field(node, "name").unwrap_or_else(|| list.key.clone()),
                node,
            )),
        };
        attribute(
            &mut findings,
            entry.as_ref().map_or("", |entry| &entry.name),
        );
        reading.findings.append(&mut findings);
        reading.entries.extend(entry);
    }
    (host.file_quirks)(root, &mut reading);
    reading.findings.extend(
        other_secrets(&reading, root)
            .into_iter()
            .chain(duplicate_key::below(root)),
    );
    reading
}

/// Credentials beside the servers. Among a host's general settings, only what looks generated counts.
fn other_secrets(reading: &Reading<'_>, root: &Node) -> Vec<Finding> {
    let servers: HashSet<Span> = reading
        .entries
        .iter()
        .map(|entry| entry.node.span)
        .collect();
    let is_map = |node: &Node| {
        node.children().next().is_some()
            && node.children().all(|child| servers.contains(&child.span))
    };
    let others = root.members().iter().filter(|member| !is_map(&member.node));
    match reading.host.purpose {
        Purpose::Servers => others.flat_map(inline_secret::in_member).collect(),
        Purpose::GeneralSettings | Purpose::Manifest => {
            others.flat_map(inline_secret::in_general_setting).collect()
        }
        Purpose::OwnState => Vec::new(),
    }
}

/// How the file is saved: its encoding, comments and commas.
fn check_spelling(host: &Host, document: &Document) -> Vec<Finding> {
    let title = host.conventions.title;
    let start = Span::default();
    let mut findings = Vec::new();
    let encoding = match document.encoding {
        Encoding::Utf16LittleEndian | Encoding::Utf16BigEndian => Some("UTF-16"),
        Encoding::Utf8WithBom if host.comments.is_some() => Some("a BOM"),
        _ => None,
    };
    if let Some(encoding) = encoding {
        findings.push(RULE.warning(
            start,
            format!("the file is saved with {encoding}, which {title} may refuse"),
            "save it as UTF-8 without a BOM",
        ));
    }
    for (what, span, severity) in [
        ("comments", document.comment, host.comments),
        (
            "trailing commas",
            document.trailing_comma,
            host.trailing_commas,
        ),
    ] {
        if let (Some(span), Some(severity)) = (span, severity) {
            findings.push(RULE.at(
                severity,
                span,
                format!("{title} reads strict JSON, without {what}"),
                format!("remove the file's {what}"),
            ));
        }
    }
    let allows_empty = host.syntax != Syntax::Json
        || host.purpose == Purpose::GeneralSettings
        || host.id == "vscode";
    if document.root.is_none() && document.fault.is_none() && !allows_empty {
        findings.push(syntax::RULE.error(
            start,
            "the file is empty",
            "write {} for no servers, or delete the file",
        ));
    }
    findings
}

fn server<'a>(
    host: &'static Host,
    member: &'a Member,
    findings: &mut Vec<Finding>,
) -> Option<Entry<'a>> {
    let Member { key, node } = member;
    if !node.is_object() {
        let message = format!(
            "{} is {}, and a server is an object",
            quote(key),
            node.kind()
        );
        findings.push(RULE.at(
            host.format_evidence.into(),
            key.span,
            message,
            "give it a command or an address, or remove it",
        ));
        findings.extend(inline_secret::in_part(node));
        return None;
    }
    let mut entry = common_fields(host, key.clone(), node);
    fields::check(host, node, findings);
    (host.server_quirks)(member, &mut entry, findings);
    check_type(host, &entry, findings);
    Some(entry)
}

/// Reads the fields as their author meant them, even in a form that only another host takes.
fn common_fields<'a>(host: &'static Host, name: Text, node: &'a Node) -> Entry<'a> {
    let mut entry = Entry::new(Origin::Host(&host.conventions), name, node);
    // Older Zed files nest the launch in `command`.
    let launch = node
        .get("command")
        .filter(|command| command.is_object())
        .unwrap_or(node);
    let mut words = entry::texts(launch.items_at("command"));
    words.extend(
        entry::field(launch, "command")
            .or_else(|| entry::field(launch, "path").filter(|_| launch.span != node.span)),
    );
    let command = (!words.is_empty()).then(|| words.remove(0));
    words.extend(entry::texts(launch.items_at("args")));
    if let Some(line) = entry::field(launch, "args") {
        words.extend(line.split_whitespace().map(|word| line.with(word)));
    }
    (entry.command, entry.args) = (command, words);
    entry.env = entry::pairs(launch, host.env_key);
    entry.read_launch();
    entry.cwd = entry::field(node, "cwd");
    entry.url = host
        .url_keys
        .iter()
        .chain(&fields::URL_KEYS)
        .find_map(|key| entry::field(node, key));
    entry.headers = entry::pairs(node, host.headers_key);
    entry.allowlist = host
        .conventions
        .allowlist_key
        .and_then(|key| entry::allowlist(node, key));
    entry.transport = match (
        node.str_at("type").and_then(transport_named),
        &entry.command,
        &entry.url,
    ) {
        (Some(declared), ..) => declared,
        (None, Some(_), _) => Transport::Stdio,
        (None, None, Some(url)) if url.trim_end_matches('/').ends_with("/sse") => Transport::Sse,
        (None, None, Some(_)) => Transport::Http,
        (None, None, None) => Transport::Unknown,
    };
    entry
}

/// A `type` in any host's spelling.
fn transport_named(name: &str) -> Option<Transport> {
    match name.to_ascii_lowercase().replace(['-', '_'], "").as_str() {
        "stdio" | "local" => Some(Transport::Stdio),
        "http" | "streamablehttp" | "remote" => Some(Transport::Http),
        "sse" => Some(Transport::Sse),
        "ws" => Some(Transport::Ws),
        _ => None,
    }
}

fn check_type(host: &Host, entry: &Entry<'_>, findings: &mut Vec<Finding>) {
    let Some((usual, _)) = host
        .types
        .first()
        .filter(|_| entry.transport != Transport::External)
    else {
        return;
    };
    let title = host.conventions.title;
    let spelling = host
        .types
        .iter()
        .find(|(_, transport)| *transport == entry.transport)
        .or(host.types.get(1).filter(|_| entry.url.is_some()));
    let help = format!(
        "write \"type\": \"{}\"",
        spelling.map_or(usual, |(name, _)| name)
    );
    match entry::field(entry.node, "type") {
        Some(declared) if !host.types.iter().any(|(name, _)| *name == declared.value) => {
            // Hosts that infer the transport may let another host's word for it pass.
            let may_pass = transport_named(&declared).is_some()
                && (host.needs_type == NeedsType::Never || declared.value == "local");
            let message = format!("{title} does not document the type {}", quote(&declared));
            findings.push(if may_pass {
                RULE.warning(declared.span, message, help)
            } else {
                RULE.error(declared.span, message, help)
            });
        }
        None if host.needs_type == NeedsType::Always
            || (host.needs_type == NeedsType::WithUrl && entry.url.is_some()) =>
        {
            findings.push(RULE.error(
                entry.name.span,
                format!("{title} skips this server, because it has no `type`"),
                help,
            ));
        }
        _ => {}
    }
}
