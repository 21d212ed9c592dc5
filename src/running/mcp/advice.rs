//! What a person can do about each fault.

use super::fault::{Reason, ServerFault};
use crate::approving::map::Server;
use crate::approving::sign_in::SignInFault;
use crate::reading::model::{AZURE, Connection, CredentialKind, GITHUB_REVIEW_CONTEXT};

impl ServerFault {
    /// What happened, and the next step.
    pub fn explain(self, server: &Server) -> String {
        format!("{self}; {}", self.next_step(server))
    }

    pub fn next_step(self, server: &Server) -> String {
        let commands = server
            .sign_in
            .missing()
            .into_iter()
            .map(|kind| kind.command(&server.name_in_commands()));
        match (self.reason(), one_after_another(commands)) {
            (Reason::NeedsAuth, missing) if server.is_custom() => {
                self.sign_in_step(server, missing)
            }
            // A local server mostly exits when its token is missing.
            (Reason::Exited | Reason::ToolsNotReady, Some(missing)) => {
                format!("its description asks for a sign-in, so run {missing}")
            }
            _ => self.general_step(server).to_owned(),
        }
    }

    /// `missing` is how to store what the profile's description asks for.
    fn sign_in_step(self, server: &Server, missing: Option<String>) -> String {
        let (id, stored) = (
            server.name_in_commands(),
            server.sign_in.listed_again().stored_credentials(),
        );
        let scopes: String = server
            .sign_in
            .missing_scopes()
            .iter()
            .map(|scope| format!(" --scope {scope}"))
            .collect();
        let command = |kind: &CredentialKind| match (kind, self) {
            (CredentialKind::OAuth, Self::NeedsAuth(403)) => kind.command(&id) + &scopes,
            _ => kind.command(&id),
        };
        let again = one_after_another(stored.iter().map(|stored| command(&stored.kind)));
        match (self, missing, again) {
            (Self::SignIn(SignInFault::Withheld), ..) => {
                format!("`mcpermit credential {id}` shows what changed, and asks you to confirm")
            }
            (Self::SignIn(SignInFault::NoKeyring), ..) => "unlock the keyring".to_owned(),
            (Self::SignIn(SignInFault::NotRenewed), _, Some(again)) => {
                format!("try again later, or sign in again with {again}")
            }
            (_, _, Some(again)) => format!("sign in again with {again}"),
            (_, Some(missing), None) => format!("sign in with {missing}"),
            (_, None, None) => format!(
                "sign in with `{}`, or store a token with `{}`",
                command(&CredentialKind::OAuth),
                command(&CredentialKind::authorization())
            ),
        }
    }

    fn general_step(self, server: &Server) -> &'static str {
        let is_local = matches!(server.connection(), Connection::Stdio(_));
        match (self, self.reason()) {
            (_, Reason::Cancelled) => "run it again",
            (_, Reason::Unconfirmed) => "look for the server's processes, and end them",
            (_, Reason::NotFound | Reason::Exited | Reason::TimedOut) if server.id().is(AZURE) => {
                "install Node.js, and ask your organisation to approve @azure/mcp@2.0.5 in its package source"
            }
            (_, Reason::NeedsAuth) if server.id().is(GITHUB_REVIEW_CONTEXT) => {
                "check the token's expiry, repositories and permissions, or replace it with `mcpermit credential github-review-context`"
            }
            (_, Reason::ToolsNotReady) if !server.is_custom() => {
                "the server has changed; look for a newer mcpermit"
            }
            (_, Reason::ToolsNotReady) => {
                "compare `Tools` with `mcpermit inspect`, and review a changed tool with `mcpermit pin`"
            }
            (Self::NotCarriedOver, _) => {
                "make sure that its package installs as of the new `DependenciesAsOf`, and that the cache can be written"
            }
            (Self::Sandbox(_), _) => {
                "use another system, or ask whoever approves the descriptor whether its sandbox may be `Optional`"
            }
            (Self::NeedsBuild, _) => {
                "choose a release whose packages are all prebuilt, or install the program and name it in `Command`"
            }
            (Self::ScriptFailed, _) => {
                "add any host that it downloads from to `Network`, or read the server's log"
            }
            (Self::NoFolder, _) => "create it, or correct `WorkingDirectory`",
            (_, Reason::NotFound) => "install the program, or give its absolute path in `Command`",
            (_, Reason::TimedOut) => {
                "give it a longer timeout; a first start may have to download its package"
            }
            (Self::Redirect, _) => {
                "use the final address; only 307 and 308 within one origin are followed, and none with the GitHub token"
            }
            (Self::Status(400 | 404 | 405), _) => {
                "check the address; the deprecated SSE transport answers like this too"
            }
            _ if is_local && server.is_custom() => {
                "test it with the server's log saved, and read that log"
            }
            (_, Reason::Unreachable) => {
                "check the address, the network, the proxy and the certificates"
            }
            _ => "try again later, or tell the server's owner",
        }
    }
}

fn one_after_another(commands: impl Iterator<Item = String>) -> Option<String> {
    let quoted: Vec<String> = commands.map(|command| format!("`{command}`")).collect();
    (!quoted.is_empty()).then(|| quoted.join(" and "))
}
