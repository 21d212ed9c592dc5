//! Probing one server.

use std::sync::{Mutex, PoisonError};

use tokio::time::Instant;

use super::report::{ServerReport, ToolReport};
use crate::approving::map::Server;
use crate::running::mcp::client::Client;
use crate::running::mcp::era::Era;
use crate::running::mcp::fault::{ServerFault, Stage};
use crate::running::mcp::tools::{Listing, ToolScope, ToolState};
use crate::running::mcp::{self, Closing};
use crate::running::sandbox::{Protection, protection_of};

/// What became of one server.
pub struct Survey<'a> {
    pub server: &'a Server,
    pub report: ServerReport,
    /// It is empty unless the whole list was read.
    pub listing: Listing,
}

/// Opens and closes `client`.
pub async fn survey_server<'a>(
    mut client: Client<'a>,
    scope: ToolScope,
    deadline: Instant,
    cancel: impl Future<Output = ()>,
) -> Survey<'a> {
    let server = client.server;
    let started = Instant::now();
    let unconfined = protection_of(&server.profile)
        .ok()
        .and_then(Protection::warning);
    let notices = Mutex::new(Vec::from_iter(
        unconfined.map(|warning| format!("it {warning}")),
    ));
    let notify = |notice: &str| {
        notices
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(notice.to_owned())
    };
    let listed = tokio::select! {
        biased;
        () = cancel => Err(ServerFault::Cancelled),
        listed = mcp::open(&mut client, scope, deadline, &notify) => listed,
    };
    let closed = client.close().await == Closing::Confirmed;
    let tools = match &listed {
        Ok(listing) if scope == ToolScope::Allowlisted => allowlisted_tools(server, listing),
        _ => Vec::new(),
    };
    let are_tools_ready = tools.iter().all(|tool| tool.state == ToolState::Ready);
    let mut report = ServerReport {
        id: server.id().clone(),
        passed: true,
        stage: None,
        reason: None,
        message: None,
        protocol_version: client.era.map(Era::version),
        closed,
        tools,
        stray_lines: client.stray_lines(),
        refused_hosts: client.feedback.refused.after(0),
        notices: notices.into_inner().unwrap_or_default(),
        milliseconds: started.elapsed().as_millis(),
    };
    if !closed {
        report.fail(server, Stage::Shutdown, ServerFault::Unconfirmed);
    } else if let Err(fault) = listed {
        report.fail(server, client.stage, fault);
    } else if !are_tools_ready {
        report.fail(server, Stage::Discovery, ServerFault::ToolsNotReady);
    }
    Survey {
        server,
        report,
        listing: listed.unwrap_or_default(),
    }
}

fn allowlisted_tools(server: &Server, listing: &Listing) -> Vec<ToolReport> {
    server
        .tools()
        .iter()
        .map(|name| ToolReport {
            name: name.clone(),
            state: listing.state(name),
        })
        .collect()
}
