//! The gateway: a stdio MCP server of both eras in front of one profile.

mod back;
mod front;
mod own_answers;

use std::time::Duration;

use tokio::io::AsyncRead;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::client::{Client, Incoming};
use super::fault::Fault;
use super::framing::{Lines, TooLong, write_lines};
use super::link::{Closing, GRACE, Headers};
use super::message::{Fields, Id};
use super::{Listing, Runtime};
use crate::document::MAX_BYTES;
use crate::sdk::Server;
use front::Front;

/// From the side that faces the host to the side that faces the server.
enum Order {
    Call(Id, Fields, Headers),
    Cancel(Id, Fields),
}

/// The other way.
enum News {
    Ready(Listing),
    Incoming(Incoming),
    Faulted(Fault),
}

/// Serves on standard input and output until the host leaves or `stop` resolves.
///
/// `gate` is asked before each call, and its error is the refusal. `notify` gets lines for a person.
/// The result says whether the server ran without a fault and was closed.
pub async fn serve(
    server: &Server,
    timeout: Duration,
    gate: impl FnMut() -> Result<(), String>,
    notify: impl Fn(&str),
    stop: impl Future<Output = ()>,
) -> bool {
    let runtime = Runtime::default();
    let mut client = Client::new(&runtime, server, None);
    let (orders, order_queue) = mpsc::unbounded_channel();
    let (newsdesk, news) = mpsc::channel(16);
    let (output, output_queue) = mpsc::channel(16);
    let writer = tokio::spawn(write_lines(tokio::io::stdout(), output_queue));
    let mut front = Front::new(server, gate, &notify, orders, output);
    let (input, reader) = read_lines(tokio::io::stdin());
    // Someone who pipes in a few requests still wants their answers. A host that has left may never read them.
    let host_has_left = async {
        let _ = reader.await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        () = stop => {}
        () = host_has_left => {}
        () = front.run(input, news) => {}
        () = back::run(&mut client, timeout, order_queue, newsdesk) => {}
    }
    let is_sound = front.finish();
    let (closing, _) = tokio::join!(client.close(), tokio::time::timeout(GRACE, writer));
    if closing == Closing::Unconfirmed {
        notify(&Fault::Unconfirmed.explain(server));
    }
    is_sound && closing == Closing::Confirmed
}

/// A task of its own, because reading a line cannot be interrupted and taken up again.
fn read_lines(
    input: impl AsyncRead + Unpin + Send + 'static,
) -> (mpsc::Receiver<Result<Vec<u8>, TooLong>>, JoinHandle<()>) {
    let (sender, receiver) = mpsc::channel(front::MAX_IN_FLIGHT);
    let reader = tokio::spawn(async move {
        let mut lines = Lines::new(input, MAX_BYTES);
        while let Some(line) = lines.next().await
            && sender.send(line).await.is_ok()
        {}
    });
    (receiver, reader)
}
