//! Running the gateway on standard input and output, from start to close.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tokio::io::AsyncRead;
use tokio::sync::mpsc;
use tokio::task::JoinHandle;

use super::session::{HostSession, MAX_IN_FLIGHT};
use super::upstream;
use crate::document::MAX_BYTES;
use crate::emit::Server;
use crate::mcp::Closing;
use crate::mcp::client::Client;
use crate::mcp::fault::ServerFault;
use crate::mcp::framing::{Lines, TooLong, write_lines};
use crate::mcp::limits::GRACE;

const QUEUE_LENGTH: usize = 16;

/// Serves on standard input and output until the host leaves or `stop` resolves.
///
/// `gate` is asked before each call, and its error is the refusal. `notify` gets lines for a
/// person. The result says whether the server ran without a fault and was closed.
pub async fn serve(
    server: &Server,
    timeout: Duration,
    gate: impl FnMut() -> Result<(), String>,
    notify: impl Fn(&str),
    stop: impl Future<Output = ()>,
) -> bool {
    let has_lost_a_process = AtomicBool::new(false);
    let mut client = Client::new(server, None, &has_lost_a_process);
    let (commands, command_queue) = mpsc::unbounded_channel();
    let (events, event_queue) = mpsc::channel(QUEUE_LENGTH);
    let (output, output_queue) = mpsc::channel(QUEUE_LENGTH);
    let writer = tokio::spawn(write_lines(tokio::io::stdout(), output_queue));
    let mut session = HostSession::new(server, gate, &notify, commands, output);
    let (input, reader) = read_lines(tokio::io::stdin());
    // After the end of input, calls in flight may finish, for someone who pipes in a few requests.
    // The wait is bounded, because a host that has left may never read the responses.
    let host_has_left = async {
        let _ = reader.await;
        tokio::time::sleep(GRACE).await;
    };
    tokio::select! {
        () = stop => {}
        () = host_has_left => {}
        () = session.run(input, event_queue) => {}
        () = upstream::run(&mut client, timeout, command_queue, events) => {}
    }
    let ran_without_fault = !session.is_faulted();
    // This closes the output queue, which lets the writer finish.
    drop(session);
    let (closing, _) = tokio::join!(client.close(), tokio::time::timeout(GRACE, writer));
    if closing == Closing::Unconfirmed {
        notify(&ServerFault::Unconfirmed.explain(server));
    }
    ran_without_fault && closing == Closing::Confirmed
}

/// Reads in a task of its own, because `Lines::next` would lose data if `select!` cancelled it.
fn read_lines(
    input: impl AsyncRead + Unpin + Send + 'static,
) -> (mpsc::Receiver<Result<Vec<u8>, TooLong>>, JoinHandle<()>) {
    let (sender, receiver) = mpsc::channel(MAX_IN_FLIGHT);
    let reader = tokio::spawn(async move {
        let mut lines = Lines::new(input, MAX_BYTES);
        while let Some(line) = lines.next().await
            && sender.send(line).await.is_ok()
        {}
    });
    (receiver, reader)
}
