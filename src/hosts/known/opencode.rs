//! OpenCode, whose command is one array.

use crate::document::Member;
use crate::hosts::host::{ByContent, Host, NeedsType, Observer, Purpose, Shape};
use crate::hosts::observation::Seen;
use crate::model::{Conventions, Entry, Transport};
use crate::text::Style;

pub static FILES: &[&Host] = &[&HOST];

static HOST: Host = Host {
    id: "opencode",
    conventions: Conventions {
        title: "OpenCode",
        references: &[Style::Curly],
        ..Host::USUAL_CONVENTIONS
    },
    files: &["opencode.json", "opencode.jsonc"],
    user_files: &[
        "~/.config/opencode/opencode.json",
        "~/.config/opencode/opencode.jsonc",
    ],
    by_content: ByContent::ServerMap,
    allows_empty: true,
    purpose: Purpose::GeneralSettings,
    maps: &[&["mcp"]],
    types: &[("local", Transport::Stdio), ("remote", Transport::Http)],
    needs_type: NeedsType::Always,
    env_key: "environment",
    fields: &[
        ("command", Shape::TextList),
        ("enabled", Shape::Switch),
        ("timeout", Shape::Milliseconds),
    ],
    server_quirks: quirks,
    ..Host::USUAL
};

fn quirks(entry: &mut Entry<'_>, observer: &mut Observer) {
    // An entry with only `enabled` switches a server that another file defines.
    if matches!(entry.node.members(), [only] if only.key.value == "enabled") {
        entry.transport = Transport::External;
    }
    if let Some(Member { key, .. }) = entry.node.member("args") {
        let instead = "put the arguments in the `command` array";
        observer.saw(
            key.span,
            Seen::RefusedKey {
                key: key.value.clone(),
                instead,
            },
        );
    }
}
