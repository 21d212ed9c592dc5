//! The stdio transport: a child process, with one message to a line.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdout};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinHandle, JoinSet};

use super::event::{EventSender, LinkEvent};
use crate::document::MAX_BYTES;
use crate::emit::Server;
use crate::mcp::fault::ServerFault;
use crate::mcp::framing::{Lines, write_lines};
use crate::mcp::message::{Malformed, Message};
use crate::mcp::process::{Closing, ProcessTree, ServerLaunch};
use crate::model::Process;

/// How long a server's last output may take to arrive when a child of it keeps the pipe open.
const DRAIN_TIME: Duration = Duration::from_millis(500);
/// A server with this many unread messages counts as not reading.
const MAX_QUEUED_LINES: usize = 4096;

pub struct StdioLink {
    tree: ProcessTree,
    queue: mpsc::Sender<Vec<u8>>,
    writer: AbortHandle,
    logger: Option<JoinHandle<()>>,
    /// Dropping the link aborts these tasks, and removes the folder.
    _tasks: JoinSet<()>,
    _temporary_folder: Option<TempDir>,
}

impl StdioLink {
    pub fn start(
        server: &Server,
        process: &Process,
        log: Option<File>,
        stray_lines: Arc<AtomicUsize>,
        events: EventSender,
    ) -> Result<Self, ServerFault> {
        let ServerLaunch {
            mut command,
            temporary_folder,
        } = ServerLaunch::prepare(server, process)?;
        let stderr = if log.is_some() {
            Stdio::piped()
        } else {
            Stdio::null()
        };
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(stderr);
        let (tree, pipes, exit) =
            ProcessTree::spawn(command).map_err(|error| ServerFault::CannotStart(error.kind()))?;

        let mut tasks = JoinSet::new();
        let (queue, lines) = mpsc::channel(MAX_QUEUED_LINES);
        let writer = tasks.spawn(write_lines(pipes.stdin, lines));
        tasks.spawn(read_messages(pipes.stdout, stray_lines, events.clone()));
        tasks.spawn(async move {
            exit.await;
            tokio::time::sleep(DRAIN_TIME).await;
            let _ = events.send(LinkEvent::Closed(ServerFault::Exited)).await;
        });
        let logger = log
            .zip(pipes.stderr)
            .map(|(file, stderr)| tokio::spawn(save_log(stderr, file)));
        Ok(Self {
            tree,
            queue,
            writer,
            logger,
            _tasks: tasks,
            _temporary_folder: temporary_folder,
        })
    }

    pub fn send(&self, message: &Message) -> Result<(), ServerFault> {
        match self.queue.try_send(message.encode()) {
            Err(mpsc::error::TrySendError::Full(_)) => Err(ServerFault::NotReading),
            Err(mpsc::error::TrySendError::Closed(_)) => Err(ServerFault::Exited),
            Ok(()) => Ok(()),
        }
    }

    pub async fn close(&mut self) -> Closing {
        // The writer owns the server's input, and the end of input asks the server to exit.
        self.writer.abort();
        let closing = self.tree.end().await;
        if let Some(mut logger) = self.logger.take()
            && (closing == Closing::Unconfirmed
                || tokio::time::timeout(DRAIN_TIME, &mut logger).await.is_err())
        {
            logger.abort();
        }
        closing
    }
}

/// Goes on reading when nobody listens any more, or a server that talks while it exits would block.
async fn read_messages(stdout: ChildStdout, stray_lines: Arc<AtomicUsize>, events: EventSender) {
    let mut lines = Lines::new(stdout, MAX_BYTES);
    while let Some(line) = lines.next().await {
        let Ok(line) = line else {
            let _ = events.send(LinkEvent::Closed(ServerFault::TooLarge)).await;
            continue;
        };
        let mut is_stray = false;
        for parsed in Message::parse_all(&line) {
            let event = match parsed {
                Ok(message) => LinkEvent::Message(message),
                Err(Malformed::Invalid(Some(id))) => LinkEvent::Failed(id, ServerFault::Malformed),
                // A broken message may have been the answer that someone waits for.
                Err(Malformed::Invalid(None)) => LinkEvent::Closed(ServerFault::Malformed),
                Err(Malformed::NotJson) if resembles_message(&line) => {
                    LinkEvent::Closed(ServerFault::Malformed)
                }
                Err(_) => {
                    is_stray = true;
                    continue;
                }
            };
            let _ = events.send(event).await;
        }
        stray_lines.fetch_add(usize::from(is_stray), Ordering::Relaxed);
        // Yields now and then, so that a flood of stray lines cannot starve the timers.
        tokio::task::coop::consume_budget().await;
    }
    let _ = events.send(LinkEvent::Closed(ServerFault::Exited)).await;
}

/// Whether a line that is not JSON was meant as a message, and is not a log line.
fn resembles_message(line: &[u8]) -> bool {
    const KEY: &[u8] = b"\"jsonrpc\"";
    line.starts_with(b"{") && line.windows(KEY.len()).any(|window| window == KEY)
}

/// Keeps the first 16 MiB, so that a noisy server cannot fill the disk.
async fn save_log(mut stderr: ChildStderr, mut file: File) {
    let mut buffer = vec![0; 64 << 10];
    let mut room = MAX_BYTES;
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        let kept = length.min(room);
        room = if file.write_all(&buffer[..kept]).is_ok() {
            room - kept
        } else {
            0
        };
    }
}
