//! Claude Desktop, whose file holds local servers only.

use super::{Host, Purpose, STRICT_JSON, USUAL_CONVENTIONS};
use crate::document::Member;
use crate::entry::{Conventions, Entry};
use crate::finding::Finding;
use crate::rules::host_format::RULE;

pub static HOST: Host = Host {
    id: "claude-desktop",
    conventions: Conventions {
        title: "Claude Desktop",
        ..USUAL_CONVENTIONS
    },
    files: &["claude_desktop_config.json"],
    user_files: &["Claude/claude_desktop_config.json"],
    purpose: Purpose::Servers,
    server_quirks: refuse_remote,
    ..STRICT_JSON
};

fn refuse_remote(_: &Member, entry: &mut Entry<'_>, findings: &mut Vec<Finding>) {
    if let Some(url) = entry.url.as_ref().filter(|_| entry.command.is_none()) {
        let help = "add it as a connector in the app, or put the mcpermit gateway in front of it";
        findings.push(RULE.error(
            url.span,
            "Claude Desktop loads only local servers from this file",
            help,
        ));
    }
}
