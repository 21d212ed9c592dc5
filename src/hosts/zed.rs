//! Zed, where an extension may launch the server.

use super::fields::{SECONDS, Shape};
use super::{Host, Purpose, USUAL, USUAL_CONVENTIONS};
use crate::entry::{Conventions, Evidence, Transport};

pub static HOST: Host = Host {
    id: "zed",
    conventions: Conventions {
        title: "Zed",
        reference_evidence: Evidence::Unconfirmed,
        ..USUAL_CONVENTIONS
    },
    files: &[
        ".zed/settings.json",
        "zed/settings.json",
        "Zed/settings.json",
    ],
    user_files: &["~/.config/zed/settings.json"],
    purpose: Purpose::GeneralSettings,
    maps: &[&["context_servers"]],
    fields: &[
        ("command", Shape::Any),
        ("timeout", SECONDS),
        ("enabled", Shape::Switch),
    ],
    server_quirks: |member, entry, _| {
        let is_extension = ["settings", "source", "enabled"]
            .into_iter()
            .any(|key| member.node.get(key).is_some());
        if entry.transport == Transport::Unknown && (is_extension || member.node.is_blank()) {
            entry.transport = Transport::External;
        }
    },
    ..USUAL
};
