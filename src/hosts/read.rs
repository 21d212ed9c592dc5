//! Turning a host's file into entries and observations.

use std::borrow::Cow;

use super::fields::{self, URL_KEYS};
use super::host::{Host, HostReading, NeedsType, Observer};
use super::locate::{self, FoundServer};
use super::observation::Seen;
use crate::document::{Document, Encoding, Node, Span, Text};
use crate::model::{Entry, Origin, Pair, Transport};

pub fn read<'a>(host: &'static Host, document: &'a Document) -> HostReading<'a> {
    let host = document
        .root
        .as_ref()
        .and_then(host.variant)
        .unwrap_or(host);
    let mut reading = HostReading {
        host,
        is_guess: document.fault.is_some(),
        entries: Vec::new(),
        observer: Observer::default(),
        other_parts: Vec::new(),
    };
    observe_how_it_is_saved(host, document, &mut reading.observer);
    let Some(root) = &document.root else {
        return reading;
    };
    if !root.is_object() {
        reading
            .observer
            .saw(root.span, Seen::RootNotObject { found: root.kind() });
    }
    for server in locate::servers(root, &mut reading) {
        read_server(server, &mut reading);
    }
    (host.file_quirks)(root, &mut reading);
    reading
}

fn observe_how_it_is_saved(host: &Host, document: &Document, observer: &mut Observer) {
    // A parser that takes comments also takes a BOM.
    let is_usual_encoding = match document.encoding {
        Encoding::Utf8 => true,
        Encoding::Utf8WithBom => host.allows_comments,
        Encoding::Utf16LittleEndian | Encoding::Utf16BigEndian => false,
    };
    if !is_usual_encoding {
        observer.saw(Span::default(), Seen::Encoding(document.encoding));
    }
    if let (Some(span), false) = (document.extensions.comment, host.allows_comments) {
        observer.saw(span, Seen::Comment);
    }
    if let (Some(span), false) = (
        document.extensions.trailing_comma,
        host.allows_trailing_commas,
    ) {
        observer.saw(span, Seen::TrailingComma);
    }
    if document.root.is_none() && document.fault.is_none() && !host.allows_empty {
        observer.saw(Span::default(), Seen::Empty);
    }
}

fn read_server<'a>(
    FoundServer {
        name,
        node,
        is_item,
    }: FoundServer<'a>,
    reading: &mut HostReading<'a>,
) {
    let (host, observer) = (reading.host, &mut reading.observer);
    if !node.is_object() {
        observer.saw(
            name.span,
            Seen::ServerNotObject {
                name: name.value,
                found: node.kind(),
            },
        );
        return reading.other_parts.push(node);
    }
    let mut entry = read_fields(host, name, node);
    if !is_item {
        observer.server = Some(entry.name.value.clone());
        fields::observe(host, node, observer);
        (host.server_quirks)(&mut entry, observer);
        observe_type(host, &entry, observer);
        observer.server = None;
    }
    entry.read_launch();
    reading.entries.push(entry);
}

/// Reads the fields as their author meant them, even in a form that only another host takes.
fn read_fields<'a>(host: &'static Host, name: Text, node: &'a Node) -> Entry<'a> {
    let mut entry = Entry::new(Origin::Host(&host.conventions), name, Cow::Borrowed(node));
    // Older Zed files nest the launch: `"command": {"path": …, "args": …}`.
    let (launch, program) = match node.get("command") {
        Some(nested) if nested.is_object() => {
            (nested, nested.text_at("command").or(nested.text_at("path")))
        }
        _ => (node, node.text_at("command")),
    };
    // OpenCode's `command` is an array that holds the arguments too.
    let mut words = program.into_iter().chain(launch.texts_at("command"));
    entry.command = words.next();
    entry.args = words.chain(launch.texts_at("args")).collect();
    if let Some(line) = launch.text_at("args") {
        entry
            .args
            .extend(line.split_whitespace().map(|word| line.with(word)));
    }
    entry.env = Pair::all_at(launch, host.env_key);
    entry.cwd = node.text_at("cwd");
    entry.url = host
        .url_keys
        .iter()
        .chain(URL_KEYS)
        .find_map(|key| node.text_at(key));
    entry.headers = Pair::all_at(node, host.headers_key);
    if let Some(key) = host.conventions.allowlist_key {
        entry.read_allowlist(key);
    }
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

fn observe_type(host: &Host, entry: &Entry<'_>, observer: &mut Observer) {
    let [(local, _), (remote, _), ..] = host.types else {
        return;
    };
    if entry.transport == Transport::External {
        return;
    }
    let suggested = host
        .type_name(entry.transport)
        .unwrap_or(if entry.url.is_some() { remote } else { local });
    let Some(declared) = entry.node.text_at("type") else {
        if host.needs_type == NeedsType::Always
            || (host.needs_type == NeedsType::WithUrl && entry.url.is_some())
        {
            observer.saw(entry.name.span, Seen::MissingType { suggested });
        }
        return;
    };
    if !host.types.iter().any(|(name, _)| *name == declared.value) {
        // A host that infers the transport may let another host's word for it pass.
        let infers = host.needs_type == NeedsType::Never || declared.value == "local";
        let may_pass = infers && transport_named(&declared).is_some();
        observer.saw(
            declared.span,
            Seen::UnknownType {
                declared: declared.value,
                may_pass,
                suggested,
            },
        );
    }
}
