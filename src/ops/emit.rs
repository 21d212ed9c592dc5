//! `emit`: what the Copilot SDK or a host is given. It never holds a token.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::check::{Examiner, FileKind};
use super::gateway_entry::GatewayEntry;
use crate::connection::Connection;
use crate::diagnostic::Diagnostic;
use crate::error::{Error, Refusal, Result, all_or_none};
use crate::hosts::{Outgoing, Target};
use crate::policy::Dialect;
use crate::runtime::variables_for_gateway;
use crate::sdk::{self, Server, ServerMap};

/// The repository secret from which GitHub's own machines read the token.
const CLOUD_SECRET: &str = "COPILOT_MCP_GITHUB_REVIEW_CONTEXT_PAT";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Gateway,
    /// The server's own launch. The SDK still gets the gateway where only that can do the job.
    Direct,
}

pub fn for_sdk(
    map: &ServerMap,
    route: Route,
    gateway: impl Fn() -> Result<GatewayEntry>,
    system_message: &str,
) -> Result<Value> {
    let connection = |server: &Server| -> Result<Connection> {
        let needs_gateway = route == Route::Gateway
            || server.token.is_some()
            || !server.pins().is_empty()
            || server.lacks_start_folder();
        Ok(if needs_gateway {
            Connection::Stdio(gateway()?.process(server.id().as_str()))
        } else {
            server.connection().clone()
        })
    };
    let routes = map
        .servers()
        .iter()
        .map(|server| Ok((server, connection(server)?)))
        .collect::<Result<_>>()?;
    Ok(
        json!({ "sessionConfig": map.session_with_routes(routes, system_message)?, "optionsUpdate": sdk::options_update() }),
    )
}

/// Each server's entry in the host's own form.
pub fn for_host(
    map: &ServerMap,
    target: Target,
    route: Route,
    gateway: &GatewayEntry,
) -> Result<IndexMap<String, Value>> {
    let host = target.host();
    if route == Route::Direct && host.conventions.allowlist_key.is_none() {
        return Err(Error::Unsuitable(format!(
            "{} cannot hide tools, so the allowlist needs the gateway; leave out --direct",
            host.conventions.title
        )));
    }
    let entry = |server: &Server| {
        let connection = match route {
            _ if target.is_cloud() => in_the_cloud(server)?,
            Route::Direct => direct(server, target)?,
            Route::Gateway => Connection::Stdio(gateway.process(server.id().as_str())),
        };
        let outgoing = Outgoing {
            connection,
            tools: server.tools(),
            pass_on: variables_for_gateway(server.id()),
        };
        Ok((server.id().to_string(), target.entry(&outgoing)))
    };
    let entries: IndexMap<_, _> = all_or_none(map.servers().iter().map(entry))?
        .into_iter()
        .collect();
    let written = target.file(&entries).into_bytes();
    let mut problems = Examiner::new(None, Dialect::default())
        .examine(Path::new(host.id), Ok(written), Some(FileKind::host(host)))
        .diagnostics;
    problems.retain(Diagnostic::is_error);
    if problems.is_empty() {
        Ok(entries)
    } else {
        Err(Error::invalid(
            format!(
                "{} would not take this, so nothing was emitted",
                host.conventions.title
            ),
            problems,
        ))
    }
}

fn direct(server: &Server, target: Target) -> Result<Connection, Refusal> {
    let mut connection = server.direct_connection()?;
    match &mut connection {
        _ if server.token.is_some() => {
            return Err(server.unfit("has a credential, which only the gateway binds"));
        }
        // Copilot CLI is the SDK's runtime, and its children may inherit as much.
        Connection::Stdio(process) if target == Target::CopilotCli => process.blank_host_tokens(),
        _ => {}
    }
    Ok(connection)
}

/// GitHub's machines have neither this user's folders nor their keyring.
fn in_the_cloud(server: &Server) -> Result<Connection, Refusal> {
    server.refuse_pins()?;
    let mut connection = server.profile.written_connection();
    match &mut connection {
        Connection::Stdio(process)
            if process.cwd.is_some()
                || process
                    .words()
                    .iter()
                    .chain(process.env.values())
                    .any(|word| word.contains("{home}")) =>
        {
            return Err(
                server.unfit("names a folder of this machine, which the cloud agent does not have")
            );
        }
        Connection::Http(endpoint) if server.token.is_some() => {
            endpoint
                .headers
                .insert("Authorization".into(), format!("Bearer ${CLOUD_SECRET}"));
        }
        _ => {}
    }
    Ok(connection)
}
