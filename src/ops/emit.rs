//! `emit`: what the Copilot SDK or a host is given. It never holds a token.

use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::diagnostic::Diagnostic;
use crate::emit::{GatewayCommand, Server, ServerMap, options_update};
use crate::error::{Error, Misfit, Refusal, Result, all_or_none};
use crate::hosts::{Host, Machine, Outgoing};
use crate::launch::freezing_variables;
use crate::lint::{FileKind, Linter};
use crate::mcp::variables_for_gateway;
use crate::model::Connection;

/// The repository secret from which GitHub's own machines read the token.
const CLOUD_SECRET: &str = "COPILOT_MCP_GITHUB_REVIEW_CONTEXT_PAT";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Route {
    Gateway,
    /// The server's own launch. The SDK still gets the gateway where only that can do the job.
    Direct,
}

/// `gateway` is called only if a server needs it.
pub fn for_sdk(
    map: &ServerMap,
    route: Route,
    gateway: impl Fn() -> Result<GatewayCommand>,
    system_message: &str,
) -> Result<Value> {
    let mut routes = Vec::new();
    for server in map.servers() {
        let connection = match server.direct_connection() {
            Ok(direct) if route == Route::Direct && server.token.is_none() => direct,
            _ => Connection::Stdio(gateway()?.process(server.id().as_str())),
        };
        routes.push((server, connection));
    }
    let session = map.session_with_routes(routes, system_message)?;
    Ok(json!({ "sessionConfig": session, "optionsUpdate": options_update() }))
}

/// Each server's entry in the host's own form.
pub fn for_host(
    map: &ServerMap,
    host: &'static Host,
    route: Route,
    gateway: &GatewayCommand,
) -> Result<IndexMap<String, Value>> {
    let entry = |server: &Server| {
        let connection = match (host.machine(), route) {
            (Machine::Cloud, _) => in_the_cloud(server)?,
            (Machine::Local, Route::Direct) => direct(server, host)?,
            (Machine::Local, Route::Gateway) => {
                Connection::Stdio(gateway.process(server.id().as_str()))
            }
        };
        let outgoing = Outgoing {
            connection,
            tools: server.tools(),
            pass_on: variables_for_gateway(server.id()),
        };
        Ok((server.id().to_string(), host.entry(&outgoing)))
    };
    let entries = IndexMap::from_iter(all_or_none(map.servers().iter().map(entry))?);
    refuse_unless_host_takes(host, &entries)?;
    Ok(entries)
}

fn refuse_unless_host_takes(host: &'static Host, entries: &IndexMap<String, Value>) -> Result<()> {
    let file = host.file(entries).into_bytes();
    let mut errors = Linter::plain()
        .lint(Path::new(host.id), Ok(file), Some(FileKind::host(host)))
        .diagnostics;
    errors.retain(Diagnostic::is_error);
    if errors.is_empty() {
        return Ok(());
    }
    Err(Error::invalid(
        format!(
            "{} would not take this, so nothing was emitted",
            host.conventions.title
        ),
        errors,
    ))
}

fn direct(server: &Server, host: &Host) -> Result<Connection, Refusal> {
    if host.conventions.allowlist_key.is_none() {
        return Err(server.unfit(Misfit::AllowlistNeedsGateway));
    }
    let mut connection = server.direct_connection()?;
    if server.token.is_some() {
        return Err(server.unfit(Misfit::CredentialNeedsGateway));
    }

    if let Connection::Stdio(process) = &mut connection
        && host
            .writer
            .as_ref()
            .is_some_and(|writer| writer.shares_tokens)
    {
        process.blank_host_tokens();
    }
    Ok(connection)
}

/// GitHub's machines have neither this user's folders nor their keyring.
fn in_the_cloud(server: &Server) -> Result<Connection, Refusal> {
    server.refuse_pins()?;
    let mut connection = server.profile.written_connection();
    match &mut connection {
        Connection::Stdio(process) => {
            let uses_home = process
                .words()
                .iter()
                .chain(process.env.values())
                .any(|word| word.contains("{home}"));
            if uses_home || process.cwd.is_some() {
                return Err(server.unfit(Misfit::LocalFolder));
            }
            if let Some(time) = server.profile.dependencies_as_of() {
                process.env.extend(freezing_variables(time, None));
            }
        }
        Connection::Http(endpoint) if server.token.is_some() => {
            endpoint
                .headers
                .insert("Authorization".into(), format!("Bearer ${CLOUD_SECRET}"));
        }
        Connection::Http(_) => {}
    }
    Ok(connection)
}
