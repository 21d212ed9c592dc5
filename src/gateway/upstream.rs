//! The side of the gateway that faces the server.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::Instant;

use super::channel::{UpstreamCommand, UpstreamEvent};
use crate::mcp;
use crate::mcp::client::Client;
use crate::mcp::fault::ServerFault;
use crate::mcp::tools::ToolScope;

pub struct Upstream<'a, 'server> {
    pub client: &'a mut Client<'server>,
    /// For each connecting and listing.
    pub timeout: Duration,
    pub commands: UnboundedReceiver<UpstreamCommand>,
    pub events: UnboundedSender<UpstreamEvent>,
}

impl Upstream<'_, '_> {
    /// Never returns, because the host's side decides when the gateway ends.
    pub async fn run(mut self) {
        let Err(fault) = self.relay().await;
        let _ = self.events.send(UpstreamEvent::Died(fault));
        std::future::pending().await
    }

    async fn relay(&mut self) -> Result<Infallible, ServerFault> {
        loop {
            let has_link = self.client.has_link();
            tokio::select! {
                Some(command) = self.commands.recv() => self.execute(command).await?,
                response = self.client.next(), if has_link => drop(response?),
                else => std::future::pending().await,
            }
            for _ in 0..std::mem::take(&mut self.client.lost_responses) {
                let _ = self.events.send(UpstreamEvent::LostResponse);
            }
        }
    }

    async fn execute(&mut self, command: UpstreamCommand) -> Result<(), ServerFault> {
        match command {
            UpstreamCommand::List => self.list().await,
            UpstreamCommand::Call {
                id,
                params,
                headers,
            } => self
                .client
                .send_request(self.client.era, id, "tools/call", params, headers),
            UpstreamCommand::Cancel { id, params } => self.client.cancel(&id, params),
        }
    }

    async fn list(&mut self) -> Result<(), ServerFault> {
        let is_first = !self.client.is_serving;
        let listed = mcp::open(
            self.client,
            ToolScope::Allowlisted,
            Instant::now() + self.timeout,
        )
        .await;
        match listed {
            Err(fault) if !self.client.is_http() && (is_first || fault == ServerFault::Exited) => {
                return Err(fault);
            }
            Ok(_) if is_first => self.client.start_serving()?,
            _ => {}
        }
        let _ = self.events.send(UpstreamEvent::Listed(listed));
        Ok(())
    }
}
