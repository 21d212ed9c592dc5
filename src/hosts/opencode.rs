//! OpenCode, whose command is one array.

use super::fields::Shape;
use super::{Host, NeedsType, Purpose, USUAL, USUAL_CONVENTIONS};
use crate::document::Member;
use crate::entry::{Conventions, Entry, Transport};
use crate::finding::Finding;
use crate::reference::Style;
use crate::rules::host_format::RULE;

pub static HOST: Host = Host {
    id: "opencode",
    conventions: Conventions {
        title: "OpenCode",
        references: &[Style::Curly],
        ..USUAL_CONVENTIONS
    },
    files: &["opencode.json", "opencode.jsonc"],
    user_files: &[
        "~/.config/opencode/opencode.json",
        "~/.config/opencode/opencode.jsonc",
    ],
    purpose: Purpose::GeneralSettings,
    maps: &[&["mcp"]],
    types: &[("local", Transport::Stdio), ("remote", Transport::Http)],
    needs_type: NeedsType::Always,
    env_key: "environment",
    fields: &[
        ("command", Shape::Words),
        ("enabled", Shape::Switch),
        ("timeout", Shape::Milliseconds),
    ],
    server_quirks: quirks,
    ..USUAL
};

fn quirks(Member { node, .. }: &Member, entry: &mut Entry<'_>, findings: &mut Vec<Finding>) {
    // An entry with only `enabled` switches a server that another file defines.
    if matches!(node.members(), [only] if only.key.value == "enabled") {
        entry.transport = Transport::External;
    }
    if let Some(args) = node.member("args") {
        findings.push(RULE.error(
            args.key.span,
            "OpenCode has no `args`",
            "put the arguments in the `command` array",
        ));
    }
}
