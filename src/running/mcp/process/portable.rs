//! On Windows, a process tree is a job object. On macOS and other systems, it is a process group.

use std::io;
use std::time::Duration;

use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::process::Command;

use super::closing::{Closing, StopSignal};
use super::pipes::Pipes;
use crate::running::sandbox::Confinement;

/// A server's process and its descendants.
pub struct ProcessTree {
    child: Box<dyn ChildWrapper>,
}

/// Here only the end of its output shows that a server exited.
pub struct ExitNotice;

impl ExitNotice {
    pub async fn wait(self) -> bool {
        std::future::pending().await
    }
}

impl ProcessTree {
    pub fn spawn(
        mut command: Command,
        confinement: Option<Confinement>,
    ) -> io::Result<(Self, Pipes, ExitNotice)> {
        if let Some(confinement) = confinement {
            confinement.apply(&mut command);
        }
        let mut command = CommandWrap::from(command);
        #[cfg(windows)]
        command.wrap(process_wrap::tokio::JobObject);
        #[cfg(unix)]
        command.wrap(process_wrap::tokio::ProcessSession);
        let mut child = command.wrap(KillOnDrop).spawn()?;
        let (mut stdin, mut stdout) = (child.stdin().take(), child.stdout().take());
        let pipes = Pipes::take(&mut stdin, &mut stdout, child.stderr().take())?;
        Ok((Self { child }, pipes, ExitNotice))
    }

    /// Waits for the first process, and says whether it exited with the status 0.
    pub(super) async fn succeeded(&mut self, _: ExitNotice) -> bool {
        self.child.wait().await.is_ok_and(|status| status.success())
    }

    pub(super) async fn wait(&mut self) -> Closing {
        loop {
            match self.child.try_wait() {
                Ok(Some(_)) if self.is_empty() => return Closing::Confirmed,
                Ok(_) => tokio::time::sleep(Duration::from_millis(5)).await,
                Err(_) => return Closing::Unconfirmed,
            }
        }
    }

    /// The child counts as ended only once its job is empty.
    #[cfg(windows)]
    fn is_empty(&self) -> bool {
        true
    }

    /// Signal 0 reaches nobody, and fails when the group has no member.
    #[cfg(unix)]
    fn is_empty(&self) -> bool {
        self.child.signal(0).is_err()
    }

    pub(super) fn signal(&mut self, signal: StopSignal) {
        let _ = match signal {
            #[cfg(unix)]
            StopSignal::Terminate => self.child.signal(libc::SIGTERM),
            #[cfg(windows)]
            StopSignal::Terminate => self.child.start_kill(),
            StopSignal::Kill => self.child.start_kill(),
        };
    }
}
