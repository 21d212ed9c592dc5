//! Any configuration that holds servers, when its host is not known. Only the host-neutral rules apply.

use crate::document::{Node, Span, Syntax, holds_server_map};
use crate::hosts::anywhere::has_servers;
use crate::hosts::host::{ByContent, Host, HostReading, Layout, Purpose};
use crate::hosts::observation::Seen;
use crate::model::Conventions;
use crate::text::Style;

pub static FILES: &[&Host] = &[&JSON, &TOML, &YAML];

pub const UNKNOWN: Host = Host {
    id: "generic",
    conventions: Conventions {
        title: "a host",
        is_known: false,
        references: &[Style::Braced],
        ..Host::USUAL_CONVENTIONS
    },
    allows_empty: true,
    purpose: Purpose::OwnState,
    layout: Layout::Anywhere,
    nests_in: Some("transport"),
    file_quirks: observe_unread_json,
    ..Host::USUAL
};

static JSON: Host = Host {
    by_content: ByContent::Resemblance(has_servers),
    ..UNKNOWN
};
static TOML: Host = Host {
    by_content: ByContent::Resemblance(has_servers),
    syntax: Syntax::Toml,
    ..UNKNOWN
};
static YAML: Host = Host {
    by_content: ByContent::Resemblance(has_servers),
    syntax: Syntax::Yaml,
    ..UNKNOWN
};

pub fn for_syntax(syntax: Syntax) -> &'static Host {
    match syntax {
        Syntax::Json => &JSON,
        Syntax::Toml => &TOML,
        Syntax::Yaml | Syntax::FrontMatter | Syntax::LooseFrontMatter => &YAML,
    }
}

/// The parser has turned every map that it could read into a part of the tree, so one that is still text is unread.
fn observe_unread_json(root: &Node, reading: &mut HostReading<'_>) {
    if reading.host.syntax != Syntax::Yaml {
        return;
    }
    root.walk(&mut |node| {
        if node.as_str().is_some_and(holds_server_map) {
            reading
                .observer
                .saw(Span::at(node.span.start), Seen::UnreadEmbeddedJson);
        }
    });
}
