//! Ending a process tree, by the same steps on every platform.

use tokio::time::{Duration, Instant, timeout};

use super::closing::{Closing, StopSignal};
use super::tree::ProcessTree;
use crate::running::mcp::limits::GRACE;

/// A process may fork between being listed and being killed, so killing repeats.
const KILL_INTERVAL: Duration = Duration::from_millis(25);

impl ProcessTree {
    /// Waits, then terminates, then kills. The server's input is already closed.
    pub async fn end(&mut self) -> Closing {
        if let Ok(closing) = timeout(GRACE, self.wait()).await {
            return closing;
        }
        let deadline = Instant::now() + GRACE;
        let mut signal = StopSignal::Terminate;
        let mut wait = GRACE / 2;
        while Instant::now() < deadline {
            self.signal(signal);
            if let Ok(closing) = timeout(wait, self.wait()).await {
                return closing;
            }
            signal = StopSignal::Kill;
            wait = KILL_INTERVAL;
        }
        Closing::Unconfirmed
    }
}
