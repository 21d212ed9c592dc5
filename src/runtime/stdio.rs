//! A server as a child process.

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use tempfile::TempDir;
use tokio::io::AsyncReadExt;
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::sync::mpsc;
use tokio::task::{AbortHandle, JoinHandle, JoinSet};

use super::environment;
use super::fault::Fault;
use super::framing::{Lines, write_lines};
use super::link::{Closing, Event, Events};
use super::message::{Malformed, Message};
use super::tree::Tree;
use crate::connection::Process;
use crate::document::MAX_BYTES;
use crate::files::prepare_start_folder;
use crate::sdk::Server;

/// How long a server's last output may take to arrive when a child of it keeps the pipe open.
const LAST_WORDS: Duration = Duration::from_millis(500);
const QUEUE: usize = 4096;

pub struct StdioLink {
    tree: Tree,
    queue: mpsc::Sender<Vec<u8>>,
    writer: AbortHandle,
    logger: Option<JoinHandle<()>>,
    _tasks: JoinSet<()>,
    _folder: Option<TempDir>,
}

impl StdioLink {
    pub fn start(
        server: &Server,
        process: &Process,
        log: Option<File>,
        strays: Arc<AtomicUsize>,
        events: Events,
    ) -> Result<Self, Fault> {
        let temporary = server
            .lacks_start_folder()
            .then(temporary_folder)
            .transpose()?;
        let folder = temporary
            .as_ref()
            .map(TempDir::path)
            .or(process.cwd.as_deref().map(Path::new))
            .unwrap_or(Path::new("."));
        if !folder.is_dir() {
            return Err(Fault::NoFolder);
        }
        let variables = environment::build(server.id(), process, std::env::vars_os());
        let path = variables
            .iter()
            .rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"))
            .map(|(_, value)| value);
        let program =
            which::which_in(&process.command, path, folder).map_err(|_| Fault::NoCommand)?;
        let mut command = Command::new(program);
        command
            .args(&process.args)
            .env_clear()
            .envs(variables)
            .current_dir(folder);
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(if log.is_some() {
                Stdio::piped()
            } else {
                Stdio::null()
            });
        let (tree, pipes, exit) =
            Tree::spawn(command).map_err(|error| Fault::CannotStart(error.kind()))?;

        let mut tasks = JoinSet::new();
        let (queue, lines) = mpsc::channel(QUEUE);
        let writer = tasks.spawn(write_lines(pipes.stdin, lines));
        tasks.spawn(read_messages(pipes.stdout, strays, events.clone()));
        tasks.spawn(async move {
            exit.await;
            tokio::time::sleep(LAST_WORDS).await;
            let _ = events.send(Event::Closed(Fault::Exited)).await;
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
            _folder: temporary,
        })
    }

    pub fn send(&self, message: &Message) -> Result<(), Fault> {
        match self.queue.try_send(message.encode()) {
            Err(mpsc::error::TrySendError::Full(_)) => Err(Fault::NotReading),
            Err(mpsc::error::TrySendError::Closed(_)) => Err(Fault::Exited),
            Ok(()) => Ok(()),
        }
    }

    pub async fn close(&mut self) -> Closing {
        // The writer owns the server's input, and the end of input asks the server to exit.
        self.writer.abort();
        let closing = self.tree.end().await;
        if let Some(mut logger) = self.logger.take()
            && (closing == Closing::Unconfirmed
                || tokio::time::timeout(LAST_WORDS, &mut logger).await.is_err())
        {
            logger.abort();
        }
        closing
    }
}

fn temporary_folder() -> Result<TempDir, Fault> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder
        .prefix("mcpermit-")
        .tempdir()
        .map_err(|error| Fault::CannotStart(error.kind()))?;
    prepare_start_folder(folder.path()).map_err(|_| Fault::NoFolder)?;
    Ok(folder)
}

/// Goes on reading when nobody listens any more, or a server that talks while it exits would block.
async fn read_messages(stdout: ChildStdout, strays: Arc<AtomicUsize>, events: Events) {
    let mut lines = Lines::new(stdout, MAX_BYTES);
    while let Some(line) = lines.next().await {
        let Ok(line) = line else {
            let _ = events.send(Event::Closed(Fault::TooLarge)).await;
            continue;
        };
        let mut is_stray = false;
        for parsed in Message::parse_all(&line) {
            let event = match parsed {
                Ok(message) => Event::Message(message),
                Err(Malformed::Invalid(Some(id))) => Event::Failed(id, Fault::Malformed),
                // A broken message may have been the answer that someone waits for.
                Err(Malformed::Invalid(None)) => Event::Closed(Fault::Malformed),
                Err(Malformed::NotJson)
                    if line.starts_with(b"{")
                        && line.windows(9).any(|word| word == b"\"jsonrpc\"") =>
                {
                    Event::Closed(Fault::Malformed)
                }
                Err(_) => {
                    is_stray = true;
                    continue;
                }
            };
            let _ = events.send(event).await;
        }
        strays.fetch_add(usize::from(is_stray), Ordering::Relaxed);
        tokio::task::coop::consume_budget().await;
    }
    let _ = events.send(Event::Closed(Fault::Exited)).await;
}

/// Keeps the first 16 MiB, so that a noisy server cannot fill the disk.
async fn save_log(mut stderr: ChildStderr, mut file: File) {
    let (mut buffer, mut room) = (vec![0; 64 << 10], MAX_BYTES);
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        let kept = length.min(room);
        room = if file.write_all(&buffer[..kept]).is_ok() {
            room - kept
        } else {
            0
        };
    }
}
