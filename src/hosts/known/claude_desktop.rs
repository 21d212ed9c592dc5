//! Claude Desktop, whose file holds local servers only.

use crate::hosts::host::{Host, Observer, Writer};
use crate::hosts::observation::Seen;
use crate::model::{Conventions, Entry};

pub static FILES: &[&Host] = &[&HOST];

static HOST: Host = Host {
    id: "claude-desktop",
    conventions: Conventions {
        title: "Claude Desktop",
        ..Host::USUAL_CONVENTIONS
    },
    files: &["claude_desktop_config.json"],
    user_files: &["Claude/claude_desktop_config.json"],

    server_quirks: observe_remote,
    writer: Some(Writer::USUAL),

    ..Host::STRICT_JSON
};

fn observe_remote(entry: &mut Entry<'_>, observer: &mut Observer) {
    if let (Some(url), None) = (&entry.url, &entry.command) {
        observer.saw(url.span, Seen::RemoteServer);
    }
}
