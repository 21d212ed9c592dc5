//! Taking a client from nothing to a list of tools.

use tokio::time::{Instant, timeout_at};

use super::client::Client;
use super::fault::{ServerFault, Stage};
use super::installs;
use super::list_tools::list_tools;
use super::negotiation::{handshake, negotiate};
use super::opening::Opening;
use super::tools::{Listing, ToolScope};

/// Lists the tools, after connecting if that is needed. The caller closes `client`, whatever the result.
///
/// `notify` gets what a person should be told of the server's files.
pub async fn open(
    client: &mut Client<'_>,
    scope: ToolScope,
    deadline: Instant,
    notify: &(dyn Fn(&str) + Sync),
) -> Result<Listing, ServerFault> {
    let work = async {
        let was_connected = client.era.is_some();
        if !was_connected {
            connect(client, notify).await?;
        }
        match list_tools(client, scope).await {
            // The server may have been restarted, or replaced by one of the other era.
            Err(fault)
                if client.is_http() && (was_connected || fault == ServerFault::SessionEnded) =>
            {
                connect(client, notify).await?;
                list_tools(client, scope).await
            }
            listed => listed,
        }
    };
    match timeout_at(deadline, work).await {
        // `timeout_at` polls the work before the timer, so it can return a late result.
        Ok(listed) if Instant::now() <= deadline => listed.inspect(|_| client.has_listed = true),
        _ => Err(ServerFault::TimedOut),
    }
}

async fn start(client: &mut Client<'_>, notify: &(dyn Fn(&str) + Sync)) -> Result<(), ServerFault> {
    let ready = Box::pin(installs::make_ready(
        client.server,
        &client.feedback,
        notify,
    ))
    .await?;
    client.install_in_use = ready.in_use;
    client.start(&ready.server).await
}

async fn connect(
    client: &mut Client<'_>,
    notify: &(dyn Fn(&str) + Sync),
) -> Result<(), ServerFault> {
    client.era = None;
    start(client, notify).await?;
    let agreed = match client.opening {
        Opening::Discover => negotiate(client).await,
        Opening::Handshake => handshake(client).await,
    };
    let era = match (client.opening, agreed) {
        // Some servers exit unless `initialize` comes first.
        (Opening::Discover, Err(ServerFault::Exited)) => {
            client.close().await;
            client.opening = Opening::Handshake;
            start(client, notify).await?;
            handshake(client).await?
        }
        // The program has been replaced by one of the other era.
        (Opening::Handshake, Err(ServerFault::Refused(_))) => {
            client.opening = Opening::Discover;
            negotiate(client).await?
        }
        (_, agreed) => agreed?,
    };
    client.era = Some(era);
    client.stage = Stage::Discovery;
    Ok(())
}
