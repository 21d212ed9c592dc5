//! The side of the gateway that faces the server.

use std::convert::Infallible;
use std::time::Duration;

use tokio::sync::Notify;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender};
use tokio::time::Instant;

use super::channel::{UpstreamCommand, UpstreamEvent};
use crate::running::mcp::client::Client;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::tools::ToolScope;
use crate::running::mcp::{self, Opening};

pub struct Upstream<'a, 'server> {
    pub client: &'a mut Client<'server>,
    /// For each connecting and listing.
    pub timeout: Duration,
    pub commands: UnboundedReceiver<UpstreamCommand>,
    pub events: UnboundedSender<UpstreamEvent>,
    /// Takes a line for the person who reads the host's log.
    pub notify: &'a (dyn Fn(&str) + Sync),
    /// Rings when the server must end, whatever it is doing.
    pub revoked: &'a Notify,
}

impl Upstream<'_, '_> {
    /// Never returns, because the host's side decides when the gateway ends.
    pub async fn run(mut self) {
        let revoked = self.revoked;
        loop {
            tokio::select! {
                biased;
                () = revoked.notified() => self.end_server().await,
                Err(fault) = self.relay() => {
                    let _ = self.events.send(UpstreamEvent::Died(fault));
                    // What it started may have outlived it.
                    revoked.notified().await;
                    self.end_server().await;
                }
            }
        }
    }

    async fn end_server(&mut self) {
        while self.commands.try_recv().is_ok() {}
        self.client.close().await;
        self.client.era = None;
    }

    async fn relay(&mut self) -> Result<Infallible, ServerFault> {
        loop {
            let has_link = self.client.has_link();
            tokio::select! {
                Some(command) = self.commands.recv() => self.execute(command).await?,
                response = self.client.next(), if has_link => drop(response?),
                else => std::future::pending().await,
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
        let is_first = !self.client.has_listed;
        if is_first {
            self.client.opening = Opening::recall(self.client.server);
        }
        let opening = self.client.opening;
        let listed = mcp::open(
            self.client,
            ToolScope::Allowlisted,
            Instant::now() + self.timeout,
            self.notify,
        )
        .await;
        // After a failure, what was remembered may be the cause.
        let next_time = if listed.is_ok() {
            self.client.opening
        } else {
            Opening::Discover
        };
        if next_time != opening {
            next_time.remember(self.client.server);
        }
        match listed {
            Err(fault) if !self.client.is_http() && (is_first || fault == ServerFault::Exited) => {
                return Err(fault);
            }
            Ok(_) if is_first => self.client.ask_for_tool_changes()?,
            _ => {}
        }
        let _ = self.events.send(UpstreamEvent::Listed(listed));
        Ok(())
    }
}
