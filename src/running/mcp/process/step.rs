//! Running a command to its end, as a step of an install.

use std::io::Write;
use std::process::Stdio;

use tokio::io::{AsyncRead, AsyncReadExt};

use super::closing::Closing;
use super::command::ServerLaunch;
use super::feedback::Feedback;
use crate::reading::document::MAX_BYTES;
use crate::running::mcp::fault::ServerFault;

/// A command that has ended, with all that it started.
pub struct Finished {
    pub is_success: bool,
    pub stdout: String,
    pub stderr: String,
}

impl ServerLaunch {
    /// Dropping the future kills the command, and all that it started.
    pub async fn run_to_end(mut self, feedback: &Feedback) -> Result<Finished, ServerFault> {
        self.command.stderr(Stdio::piped());
        let mut started = self.spawn()?;
        drop(started.pipes.stdin);
        let ending = async {
            let is_success = started.tree.succeeded(started.exit).await;
            started.tree.end().await == Closing::Confirmed && is_success
        };
        let (is_success, stdout, stderr) = tokio::join!(
            ending,
            text_of(Some(started.pipes.stdout)),
            text_of(started.pipes.stderr)
        );
        if let Some(mut log) = feedback.log.as_deref() {
            let _ = log.write_all(stderr.as_bytes());
        }
        Ok(Finished {
            is_success,
            stdout,
            stderr,
        })
    }
}

/// A command that prints more than the limit finds its pipe closed.
async fn text_of(pipe: Option<impl AsyncRead + Unpin>) -> String {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe {
        let _ = pipe.take(MAX_BYTES as u64).read_to_end(&mut bytes).await;
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
