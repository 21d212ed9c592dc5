//! `policy generate`: the narrowest allowlist that admits some profiles.

use serde_json::{Value, json};

use crate::emit::GatewayCommand;
use crate::error::{Misfit, Refusal, Result, all_or_none};
use crate::model::Connection;
use crate::profile::Profile;

/// Each profile's own launch and its gateway entry, in the words that `emit` writes.
pub fn allowlist<'a>(
    profiles: impl Iterator<Item = &'a Profile>,
    gateway: &GatewayCommand,
) -> Result<Value> {
    let entries = all_or_none(profiles.map(|profile| {
        let direct = match profile.connection()? {
            Connection::Stdio(process) => json!({ "serverCommand": process.words() }),
            Connection::Http(endpoint) if endpoint.url.contains('*') => {
                return Err(Refusal::Unfit(
                    profile.id().clone(),
                    Misfit::WildcardInAddress,
                ));
            }
            Connection::Http(endpoint) => json!({ "serverUrl": with_path(&endpoint.url) }),
        };
        Ok([
            direct,
            json!({ "serverCommand": gateway.process(profile.id().as_str()).words() }),
        ])
    }))?;
    let distinct: indexmap::IndexSet<Value> = entries.into_iter().flatten().collect();
    Ok(json!({ "allowedMcpServers": distinct }))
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
