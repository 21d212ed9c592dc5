//! The side of the gateway that faces the server.

use std::time::Duration;

use tokio::sync::mpsc::{Sender, UnboundedReceiver};
use tokio::time::Instant;

use super::{News, Order};
use crate::runtime::Scope;
use crate::runtime::client::Client;
use crate::runtime::fault::Fault;

/// Never returns: a server that fails is closed and stays faulted, while the host is still answered.
pub async fn run(
    client: &mut Client<'_>,
    timeout: Duration,
    mut orders: UnboundedReceiver<Order>,
    news: Sender<News>,
) {
    let Err(fault) = relay(client, timeout, &mut orders, &news).await;
    let _ = news.send(News::Faulted(fault)).await;
    client.close().await;
    std::future::pending().await
}

async fn relay(
    client: &mut Client<'_>,
    timeout: Duration,
    orders: &mut UnboundedReceiver<Order>,
    news: &Sender<News>,
) -> Result<std::convert::Infallible, Fault> {
    let listing = client
        .open(Scope::Allowlisted, Instant::now() + timeout)
        .await?;
    let _ = news.send(News::Ready(listing)).await;
    loop {
        tokio::select! {
            incoming = client.next() => drop(news.send(News::Incoming(incoming?)).await),
            Some(order) = orders.recv() => match order {
                Order::Call(id, params, headers) => client.send_request(client.era, id, "tools/call", params, headers)?,
                Order::Cancel(id, params) => client.cancel(&id, params)?,
            },
        }
    }
}
