//! The side of the gateway that faces the server.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::mpsc::{Sender, UnboundedReceiver};
use tokio::time::Instant;

use super::channel::{UpstreamCommand, UpstreamEvent};
use crate::mcp;
use crate::mcp::client::Client;
use crate::mcp::fault::ServerFault;
use crate::mcp::tools::ToolScope;

/// Never returns, so that the host is still answered after the server has failed and been closed.
pub async fn run(
    client: &mut Client<'_>,
    timeout: Duration,
    mut commands: UnboundedReceiver<UpstreamCommand>,
    events: Sender<UpstreamEvent>,
) {
    let Err(fault) = relay(client, timeout, &mut commands, &events).await;
    let _ = events.send(UpstreamEvent::Faulted(fault)).await;
    client.close().await;
    std::future::pending().await
}

async fn relay(
    client: &mut Client<'_>,
    timeout: Duration,
    commands: &mut UnboundedReceiver<UpstreamCommand>,
    events: &Sender<UpstreamEvent>,
) -> Result<Infallible, ServerFault> {
    let listing = mcp::open(client, ToolScope::Allowlisted, Instant::now() + timeout).await?;
    let _ = events.send(UpstreamEvent::Ready(listing)).await;
    loop {
        tokio::select! {
            incoming = client.next() => {
                let _ = events.send(UpstreamEvent::Incoming(incoming?)).await;
            }
            Some(command) = commands.recv() => execute(client, command)?,
        }
    }
}

fn execute(client: &mut Client<'_>, command: UpstreamCommand) -> Result<(), ServerFault> {
    match command {
        UpstreamCommand::Call {
            id,
            params,
            headers,
        } => client.send_request(client.era, id, "tools/call", params, headers),
        UpstreamCommand::Cancel { id, params } => client.cancel(&id, params),
    }
}
