//! The stdio transport: a child process, with one message to a line.

use std::borrow::Cow;
use std::fs::File;
use std::io::Write;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;
use tokio::process::{ChildStderr, ChildStdout};
use tokio::task::{AbortHandle, JoinHandle, JoinSet};

use super::echoes::Echoes;
use super::event::{EventSender, LinkEvent};
use crate::approving::map::Server;
use crate::approving::sign_in::SignInFault;
use crate::reading::document::MAX_BYTES;
use crate::reading::model::Process;
use crate::running::mcp::envelope::Envelope;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::framing::{Line, Lines, Outbox};
use crate::running::mcp::message::{Malformed, Message};
use crate::running::mcp::process::{Closing, Feedback, ProcessTree, ServerLaunch, Started};

/// How long a server's last output may take to arrive when a child of it keeps the pipe open.
const DRAIN_TIME: Duration = Duration::from_millis(500);
/// A server with this much unread input counts as not reading. The gateway admits half of it.
const MAX_UNREAD_BYTES: usize = 4 * MAX_BYTES;

pub struct StdioLink {
    tree: ProcessTree,
    input: Outbox,
    writer: AbortHandle,
    logger: Option<JoinHandle<()>>,
    /// Dropping the link aborts these tasks, and removes the folder.
    _tasks: JoinSet<()>,
    _temporary_folder: Option<TempDir>,
}

impl StdioLink {
    pub async fn start(
        server: &Server,
        process: &Process,
        feedback: &Feedback,
        stray_lines: Arc<AtomicUsize>,
        events: EventSender,
    ) -> Result<Self, ServerFault> {
        let mut launch = ServerLaunch::prepare(server, process, feedback)?;
        // The keyring blocks, and the host is being answered meanwhile.
        let sign_in = server.sign_in.clone();
        let read = tokio::task::spawn_blocking(move || sign_in.read()).await;
        let credentials = read.unwrap_or(Err(SignInFault::NoKeyring))?;
        launch.command.envs(
            credentials
                .iter()
                .map(|credential| (credential.kind.name(), &credential.value)),
        );
        let echoes = Echoes::of(credentials.iter().map(|credential| &*credential.value));
        let log = feedback.log.clone();
        launch.command.stderr(if log.is_some() {
            Stdio::piped()
        } else {
            Stdio::null()
        });
        let Started {
            tree,
            pipes,
            exit,
            temporary_folder,
        } = launch.spawn()?;

        let mut tasks = JoinSet::new();
        let (input, writing) = Outbox::new(pipes.stdin);
        let writer = tasks.spawn(writing);
        tasks.spawn(read_messages(
            pipes.stdout,
            echoes.clone(),
            stray_lines,
            events.clone(),
        ));
        tasks.spawn(async move {
            exit.wait().await;
            tokio::time::sleep(DRAIN_TIME).await;
            while events.is_held_back() {
                tokio::time::sleep(DRAIN_TIME).await;
            }
            events.send(LinkEvent::Closed(ServerFault::Exited)).await;
        });
        let logger = log
            .zip(pipes.stderr)
            .map(|(file, stderr)| tokio::spawn(save_log(stderr, file, echoes)));
        Ok(Self {
            tree,
            input,
            writer,
            logger,
            _tasks: tasks,
            _temporary_folder: temporary_folder,
        })
    }

    pub fn send(&self, message: &Message) -> Result<(), ServerFault> {
        if self.input.size() > MAX_UNREAD_BYTES {
            Err(ServerFault::NotReading)
        } else if self.input.push(message.encode()) {
            Ok(())
        } else {
            Err(ServerFault::Exited)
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
async fn read_messages(
    stdout: ChildStdout,
    echoes: Echoes,
    stray_lines: Arc<AtomicUsize>,
    events: EventSender,
) {
    let mut lines = Lines::new(stdout, MAX_BYTES);
    while let Some(line) = lines.next().await {
        match line {
            Line::Whole(mut line) => {
                if let Cow::Owned(masked) = echoes.mask_message(&line) {
                    line = masked;
                }
                let is_stray = report_line(line, &events).await;
                stray_lines.fetch_add(usize::from(is_stray), Ordering::Relaxed);
            }
            Line::TooLong(start) => report_long_line(start, &mut lines, &events).await,
        }
        // Yields now and then, so that a flood of stray lines cannot starve the timers.
        tokio::task::coop::consume_budget().await;
    }
    events.send(LinkEvent::Closed(ServerFault::Exited)).await;
}

/// Returns whether the line is not protocol.
async fn report_line(line: Vec<u8>, events: &EventSender) -> bool {
    let mut found = Vec::new();
    let mut is_stray = false;
    for parsed in Message::parse_all(&line) {
        match parsed {
            Ok(message) => found.push(LinkEvent::Message(message)),
            Err(problem) => match failure_in(&line, problem) {
                Some(failure) => found.push(failure),
                None => is_stray = true,
            },
        }
    }
    drop(line);
    for event in found {
        events.send(event).await;
    }
    is_stray
}

/// `None` unless the broken line was meant as a response.
fn failure_in(line: &[u8], problem: Malformed) -> Option<LinkEvent> {
    let id = match problem {
        Malformed::Invalid(id) if !Envelope::of(line).has_method => id,
        Malformed::NotJson => Some(Envelope::of(line)).filter(Envelope::is_response)?.id(),
        _ => return None,
    };
    Some(LinkEvent::Failed(id, ServerFault::Malformed))
}

/// Reads on until the line shows whose response it is.
async fn report_long_line(start: Vec<u8>, lines: &mut Lines<ChildStdout>, events: &EventSender) {
    let mut envelope = Envelope::of(&start);
    drop(start);
    if !envelope.is_settled() {
        events.send(LinkEvent::Flood).await;
    }
    while !envelope.is_settled()
        && let Some(part) = lines.rest_of_long_line().await
    {
        envelope.read(&part);
    }
    if envelope.is_response() {
        events
            .send(LinkEvent::Failed(envelope.id(), ServerFault::TooLarge))
            .await;
    }
}

/// Keeps the first 16 MiB, so that a noisy server cannot fill the disk. It goes by lines, so that no credential is cut in two.
async fn save_log(stderr: ChildStderr, mut file: Arc<File>, echoes: Echoes) {
    let (mut lines, mut room) = (Lines::new(stderr, MAX_BYTES), MAX_BYTES);
    while let Some(Line::Whole(line) | Line::TooLong(line)) = lines.next().await {
        let line = echoes.mask_bytes(&line);
        let kept = line.len().min(room);
        room = if file.write_all(&line[..kept]).is_ok() {
            room - kept
        } else {
            0
        };
    }
}
