//! A server's process and all its descendants, as one thing to end.

#[cfg(target_os = "linux")]
mod keeper;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod portable;

#[cfg(target_os = "linux")]
pub use linux::Tree;
#[cfg(not(target_os = "linux"))]
pub use portable::Tree;
use tokio::process::{ChildStderr, ChildStdin, ChildStdout};
use tokio::time::{Duration, Instant, timeout};

use super::link::{Closing, GRACE};

pub struct Pipes {
    pub stdin: ChildStdin,
    pub stdout: ChildStdout,
    pub stderr: Option<ChildStderr>,
}

impl Pipes {
    fn take(
        stdin: &mut Option<ChildStdin>,
        stdout: &mut Option<ChildStdout>,
        stderr: Option<ChildStderr>,
    ) -> std::io::Result<Self> {
        let (stdin, stdout) = stdin
            .take()
            .zip(stdout.take())
            .ok_or(std::io::ErrorKind::BrokenPipe)?;
        Ok(Self {
            stdin,
            stdout,
            stderr,
        })
    }
}

#[derive(Clone, Copy)]
enum Force {
    Terminate,
    Kill,
}

impl Tree {
    /// Waits, then asks, then kills. The server's input is already closed.
    pub async fn end(&mut self) -> Closing {
        if let Ok(closing) = timeout(GRACE, self.wait()).await {
            return closing;
        }
        let deadline = Instant::now() + GRACE;
        let (mut force, mut patience) = (Force::Terminate, GRACE / 2);
        while Instant::now() < deadline {
            self.signal(force);
            if let Ok(closing) = timeout(patience, self.wait()).await {
                return closing;
            }
            // A process may fork between being listed and being killed, so killing repeats.
            (force, patience) = (Force::Kill, Duration::from_millis(25));
        }
        Closing::Unconfirmed
    }
}
