//! `policy generate`: the narrowest allowlist that admits some profiles.

use std::path::Path;

use serde_json::{Value, json};

use crate::emit::GatewayCommand;
use crate::error::{Misfit, Refusal, Result, all_or_none};
use crate::model::Connection;
use crate::policy::Dialect;
use crate::profile::Profile;

/// What an allowlist admits besides the locked gateway entries.
#[derive(Clone, Copy)]
pub enum Launches<'a> {
    None,
    /// Each profile's own, with this workspace. A host can then start the server with all of its tools.
    Direct(Option<&'a Path>),
}

/// Each profile's locked gateway entry, in the words that `emit` writes.
pub fn allowlist<'a>(
    profiles: impl Iterator<Item = &'a Profile>,
    gateway: &GatewayCommand,
    launches: Launches<'_>,
    dialect: Dialect,
) -> Result<Value> {
    let entries = all_or_none(profiles.map(|profile| {
        let direct = match launches {
            Launches::Direct(workspace) => Some(own_launch(profile, workspace)?),
            Launches::None => None,
        };
        Ok(direct
            .into_iter()
            .chain([json!({ "serverCommand": gateway.locked(profile).words() })]))
    }))?;
    let distinct: indexmap::IndexSet<Value> = entries.into_iter().flatten().collect();
    let mut policy = json!({ "allowedMcpServers": distinct });
    // Otherwise Claude Code adds whatever the user's own settings allow.
    if dialect == Dialect::ClaudeCode {
        policy["allowManagedMcpServersOnly"] = true.into();
    }
    Ok(policy)
}

fn own_launch(profile: &Profile, workspace: Option<&Path>) -> Result<Value, Refusal> {
    let unfit = |misfit| Err(Refusal::Unfit(profile.id().clone(), misfit));
    match profile.connection(workspace)? {
        _ if workspace.is_none() && profile.uses_workspace() => unfit(Misfit::NoWorkspace),
        Connection::Stdio(process) => Ok(json!({ "serverCommand": process.words() })),
        Connection::Http(endpoint) if endpoint.url.contains('*') => {
            unfit(Misfit::WildcardInAddress)
        }
        Connection::Http(endpoint) => Ok(json!({ "serverUrl": with_path(&endpoint.url) })),
    }
}

/// A pattern without a path would admit every path.
fn with_path(url: &str) -> String {
    let (address, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    if address.matches('/').count() > 2 {
        url.to_owned()
    } else {
        format!("{address}/{rest}")
    }
}
