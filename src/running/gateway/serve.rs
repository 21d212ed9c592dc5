//! Running the gateway on standard input and output, from start to close.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use tokio::io::AsyncRead;
use tokio::sync::Notify;
use tokio::sync::mpsc::{self, Receiver, UnboundedReceiver};
use tokio::task::JoinHandle;
use tokio::time::{Instant, MissedTickBehavior, sleep_until};

use super::channel::UpstreamEvent;
use super::guard::Guard;
use super::session::{Approval, HostSession};
use super::standard_streams;
use super::upstream::Upstream;
use crate::reading::document::MAX_BYTES;
use crate::running::mcp::Closing;
use crate::running::mcp::client::Client;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::framing::{Line, Lines, Outbox};
use crate::running::mcp::limits::GRACE;
use crate::running::mcp::transport::LinkEvent;
use crate::running::sandbox::Protection;

/// While the host has this much to read, nothing more is taken from the server.
const HOLDS_SERVER_BACK: usize = 1 << 20;
/// The host itself is heard for longer, so that it can still cancel a call or leave.
const HOLDS_HOST_BACK: usize = 2 * MAX_BYTES;

/// Two reviews and a closing take less than five seconds, even if the server has to be killed.
const REVIEW_INTERVAL: Duration = Duration::from_millis(500);

/// Serves on standard input and output until the host leaves, a local server dies, or `stop` resolves.
///
/// The result says whether the server was without a fault at the end, and was closed.
pub async fn serve(guard: Guard<'_>, timeout: Duration, stop: impl Future<Output = ()>) -> bool {
    let (server, notify) = (guard.server, guard.notify);
    // A log that passes the limit on a file's size must fail a write, and not end the gateway.
    #[cfg(unix)]
    let _file_too_large = tokio::signal::unix::signal(libc::SIGXFSZ.into());
    let has_lost_a_process = AtomicBool::new(false);
    // A message may be 16 MiB, so each queue of them holds only one.
    let (call_sender, calls) = mpsc::channel(1);
    let mut client = Client::new(server, None, &has_lost_a_process).with_calls(call_sender);
    let (command_sender, commands) = mpsc::unbounded_channel();
    let (event_sender, events) = mpsc::unbounded_channel();
    let (stdin, stdout) = standard_streams::open();
    let (output, writing) = Outbox::new(stdout);
    let writer = tokio::spawn(writing);
    let mut session = HostSession::new(
        guard,
        command_sender,
        output,
        client.feedback.refused.clone(),
    );
    let (input, reader) = read_lines(stdin);
    // After the end of input, calls in flight may finish, for someone who pipes in a few requests.
    // The wait is bounded, because a host that has left may never read the responses.
    let host_has_left = async {
        let _ = reader.await;
        tokio::time::sleep(GRACE).await;
    };
    let revoked = Notify::new();
    let upstream = Upstream {
        revoked: &revoked,
        notify,
        client: &mut client,
        timeout,
        commands,
        events: event_sender,
    };
    tokio::select! {
        biased;
        () = converse(&mut session, input, calls, events, &revoked) => {}
        () = upstream.run() => {}
        () = host_has_left => {}
        () = stop => {}
    }
    let has_fault = session.fault.is_some();
    // This closes the output queue, which lets the writer finish.
    session.close();
    let (closing, _) = tokio::join!(client.close(), tokio::time::timeout(GRACE, writer));
    if closing == Closing::Unconfirmed {
        notify(&ServerFault::Unconfirmed.explain(server));
    }
    !has_fault && closing == Closing::Confirmed
}

/// Runs until the server is dead, the host stops reading, or its input has ended and every request is answered.
async fn converse(
    session: &mut HostSession<'_>,
    mut input: Receiver<Line>,
    mut calls: Receiver<LinkEvent>,
    mut events: UnboundedReceiver<UpstreamEvent>,
    revoked: &Notify,
) {
    let mut reviews = tokio::time::interval_at(Instant::now() + REVIEW_INTERVAL, REVIEW_INTERVAL);
    reviews.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut has_input = true;
    let mut gives_up_at = None;
    while !session.is_over() && (has_input || !session.is_idle()) {
        let unread = session.output.size();
        let (refused, logged) = (session.refused.clone(), session.refused_and_logged);
        tokio::select! {
                    biased;
                    // Before the server has been started there is nothing to end, and each call asks for itself.
        _ = reviews.tick(), if session.approval != Approval::Revoked && session.waiting.has_begun() => {
                        if session.review_approval() {
                            revoked.notify_one();
                        }
                    }
                    // What the server has said comes next: a change of its tools before a call, and its last result before its death.
                    Some(event) = calls.recv(), if unread < HOLDS_SERVER_BACK => session.on_call_event(event),
                    Some(event) = events.recv() => {
                        if matches!(event, UpstreamEvent::Died(_)) {
                            gives_up_at = Some(Instant::now() + GRACE);
                            calls.try_recv().into_iter().for_each(|last| session.on_call_event(last));
                        }
                        session.on_upstream_event(event);
                    }
                    line = input.recv(), if has_input && unread < HOLDS_HOST_BACK => match line {
                        Some(line) => session.on_line(line),
                        None => has_input = false,
                    },
                    () = session.output.progress(), if unread >= HOLDS_SERVER_BACK => {}
        () = refused.grown_past(logged), if session.guard.protection == Protection::Sandboxed => session.log_refused_hosts(),
                    () = session.output.closed() => return,
                    () = async { sleep_until(gives_up_at.unwrap_or_else(Instant::now)).await }, if gives_up_at.is_some() => break,
                }
    }
    // A host that is still there gets its last answers whole, however slowly it reads.
    while session.output.size() > 0 {
        tokio::select! {
            () = session.output.progress() => {}
            () = session.output.closed() => return,
        }
    }
}

/// Reads in a task of its own, because `Lines::next` would lose data if `select!` cancelled it.
fn read_lines(input: impl AsyncRead + Unpin + Send + 'static) -> (Receiver<Line>, JoinHandle<()>) {
    let (sender, receiver) = mpsc::channel(1);
    let reader = tokio::spawn(async move {
        let mut lines = Lines::new(input, MAX_BYTES);
        while let Some(line) = lines.next().await
            && sender.send(line).await.is_ok()
        {}
    });
    (receiver, reader)
}
