use crate::lint::context::Context;
use crate::lint::known_servers::SavedProfiles;
use crate::lint::rule::{Hook, Rule, example};
use crate::model::Entry;
use crate::secrets::quote;

pub static RULE: Rule = Rule {
    id: "dead-gateway",
    summary: "A gateway entry serves a profile that is not saved.",
    why: "The host reports a failed server at every start. `check --user` and `sync` look for these, and `sync` removes \
        those that it would have written. In the example, only `notes` is saved.",
    example: example!("dead-gateway", ".mcp.json"),
    hooks: &[Hook::Saved(check)],
};

fn check(entry: &Entry<'_>, saved: &SavedProfiles, context: &mut Context<'_>) {
    if let Some(call) = entry.gateway_call()
        && saved.is_root_of(&call)
        && !saved.ids.contains(&call.id.to_ascii_lowercase())
    {
        let message = format!(
            "there is no profile {}, so this gateway cannot start",
            quote(call.id)
        );
        context.warning(
            entry.name.span,
            message,
            "remove the entry, or import its descriptor",
        );
    }
}
