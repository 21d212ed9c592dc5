//! What a person has to be told about a draft.

use crate::hosts;
use crate::model::Entry;
use crate::secrets::safe_name;

/// Keys by which hosts sign in, or read further variables.
const SIGN_IN_KEYS: &[&str] = &[
    "oauth",
    "auth",
    "oauthClientId",
    "oauth_resource",
    "oidc",
    "headersHelper",
    "http_headers_helper",
    "bearer_token",
    "bearer_token_env_var",
    "env_http_headers",
    "env_vars",
    "envFile",
    "authProviderType",
];

#[derive(Default)]
pub struct Notes {
    /// What was dropped or cannot work, and needs a person.
    pub to_do: Vec<String>,
    pub warnings: Vec<String>,
}

impl Notes {
    pub fn dropped_credential(&mut self, what: &str) {
        self.to_do.push(format!(
            "{what} was dropped: it is authentication, and a custom profile cannot hold a secret"
        ));
    }

    /// Notes the parts of the entry that a descriptor has no key for.
    pub fn add_what_is_lost(&mut self, entry: &Entry<'_>) {
        let node = &entry.node;
        for member in node.members() {
            let is_set = !member.node.is_blank() && member.node.scalar() != Some("false");
            if is_set && SIGN_IN_KEYS.contains(&&*member.key) {
                self.to_do.push(format!("`{}` was dropped: a custom profile has no authentication, and no variables from the host", member.key.value));
            }
        }
        for (name, is_required) in hosts::secret_inputs(node) {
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
        if node.is_true_at("sandboxEnabled") {
            self.warnings.push("`sandboxEnabled` is not carried over: the server will run with all of the user's rights".to_owned());
        }
    }
}
