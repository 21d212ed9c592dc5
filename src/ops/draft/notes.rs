//! What a person has to be told about a draft.

use indexmap::IndexSet;

use crate::reading::document::Text;
use crate::reading::hosts;
use crate::reading::launch::is_launchers_variable;
use crate::reading::model::{CredentialKind, Entry, Transport};
use crate::reading::secrets::{mask_suspects, safe_name};

#[derive(Clone, Default)]
pub struct Notes {
    /// What was dropped or cannot work, and needs a person.
    pub to_do: Vec<String>,
    pub warnings: Vec<String>,
    /// What each person can store in the place of the credentials that were dropped.
    pub sign_ins: Vec<CredentialKind>,
}

impl Notes {
    pub fn dropped_credential(&mut self, what: &str) {
        self.to_do.push(format!(
            "{what} was dropped: it is authentication, and a custom profile cannot hold a secret"
        ));
    }

    /// A name that `credential` would refuse is passed over.
    pub fn add_sign_in(&mut self, kind: CredentialKind) {
        let is_possible = kind.has_plain_name()
            && mask_suspects(kind.name()) == kind.name()
            && !(matches!(kind, CredentialKind::Variable(_)) && is_launchers_variable(kind.name()));
        if is_possible
            && !self
                .sign_ins
                .iter()
                .any(|known| known.takes_place_of(&kind))
        {
            self.sign_ins.push(kind);
        }
    }

    /// The sentence for a descriptor's `Description`, from which `sync` and `test` learn of its sign-in.
    pub fn how_to_sign_in(&self, id: &str) -> Option<String> {
        let commands: Vec<String> = self
            .sign_ins
            .iter()
            .map(|kind| format!("`{}`", kind.command(id)))
            .collect();
        (!commands.is_empty())
            .then(|| format!("Each person signs in with {}.", commands.join(" and ")))
    }

    /// Adds those of another entry for the same server.
    pub fn merge(&mut self, other: Self) {
        for kind in other.sign_ins {
            self.add_sign_in(kind);
        }
        for (own, others) in [
            (&mut self.to_do, other.to_do),
            (&mut self.warnings, other.warnings),
        ] {
            let merged: IndexSet<String> = own.drain(..).chain(others).collect();
            own.extend(merged);
        }
    }

    /// Notes the parts of the entry that a descriptor has no key for.
    pub fn add_what_is_lost(&mut self, entry: &Entry<'_>) {
        let node = &entry.node;
        let kinds = entry.credential_kinds().into_iter();
        for kind in kinds
            .filter(|kind| matches!(kind, CredentialKind::Variable(_)) == entry.command.is_some())
        {
            self.add_sign_in(kind);
        }
        for member in entry.sign_in_keys() {
            self.to_do.push(format!("`{}` was dropped: a custom profile holds no sign-in, and gets no variables from the host", member.key.value));
        }
        let is_old_address = |url: &Text| {
            url.split('?')
                .next()
                .is_some_and(|path| path.trim_end_matches('/').ends_with("/sse"))
        };
        if entry.transport != Transport::Sse && entry.url.as_ref().is_some_and(is_old_address) {
            self.to_do.push("the address ends in /sse, so it may be for the deprecated SSE transport; give the server's Streamable HTTP address, which often ends in /mcp".to_owned());
        }
        for key in ["HeaderSecretRefs", "EnvironmentSecretRefs"]
            .into_iter()
            .filter(|key| entry.is_profile() && node.get(key).is_some())
        {
            self.dropped_credential(&format!("`{key}`"));
        }
        for (name, is_required) in hosts::secret_inputs(node) {
            if is_required {
                let kind = if entry.command.is_some() {
                    CredentialKind::Variable
                } else {
                    CredentialKind::Header
                };
                self.add_sign_in(kind(name.to_owned()));
            }
            let name = format!("`{}`", safe_name(name));
            if !is_required {
                self.warnings
                    .push(format!("the optional secret {name} is not carried over"));
            } else if !self.to_do.iter().any(|note| note.contains(&name)) {
                self.to_do.push(format!(
                    "the server needs the secret {name}, and a custom profile cannot hold one"
                ));
            }
        }
        let package_transport = node
            .get("transport")
            .and_then(|transport| transport.str_at("type"));
        if entry.command.is_some()
            && package_transport.is_some_and(|transport| transport != "stdio")
        {
            self.to_do.push("this package listens on HTTP once it is started, and a stdio profile cannot reach it".to_owned());
        }
    }
}
