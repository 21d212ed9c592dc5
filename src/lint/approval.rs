//! How an entry stands to an approved folder.

use super::known_servers::{KnownServer, KnownServers};
use crate::launch::{WORKSPACE, is_absolute, program_name};
use crate::model::{Entry, Fingerprint, Transport, with_placeholders};

pub enum Approval<'a> {
    /// The gateway of an approved ID, or only a switch for a server that another file defines.
    Approved,
    /// The gateway of an approved ID, locked to another profile than the approved one.
    StaleLock(&'a KnownServer),
    /// The host starts it, and it is each of these.
    Direct(Vec<&'a KnownServer>),
    /// The same, in a version that none of them has.
    OtherVersion(Vec<&'a KnownServer>),
    Unapproved,
}

impl<'a> Approval<'a> {
    pub fn of(entry: &Entry<'_>, approved: &'a KnownServers) -> Self {
        if entry.transport == Transport::External
            && matches!(entry.node.members(), [only] if only.key.value == "enabled")
        {
            return Self::Approved;
        }
        let fingerprint = Fingerprint::of(entry);
        if let Some(call) = entry.gateway_call() {
            // Nothing else may run beside it, and a project may not bring a program of that name.
            let is_only_mcpermit =
                fingerprint.is_one_installed_program() && program_name(call.program) == "mcpermit";
            // Nor may it bring settings of its own.
            let has_own_root = call.root.is_some_and(|root| {
                let root = with_placeholders(root);
                !is_absolute(&root) || root.starts_with(WORKSPACE)
            });
            return match approved.with_id(call.id) {
                _ if !is_only_mcpermit || has_own_root => Self::Unapproved,
                Some(server) if call.expect.is_some_and(|digest| digest != server.digest) => {
                    Self::StaleLock(server)
                }
                Some(_) => Self::Approved,
                None => Self::Unapproved,
            };
        }
        let (same, others): (Vec<_>, Vec<_>) = approved
            .in_any_version(&fingerprint)
            .into_iter()
            .partition(|server| fingerprint.has_versions_of(&server.fingerprint));
        if !same.is_empty() {
            Self::Direct(same)
        } else if !others.is_empty() {
            Self::OtherVersion(others)
        } else {
            Self::Unapproved
        }
    }

    pub fn is_approved(&self) -> bool {
        matches!(self, Self::Approved | Self::Direct(_))
    }
}
