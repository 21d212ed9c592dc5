//! Deadlines and retries for requests to registries.

use std::time::Duration;

/// Each retry waits this much longer than the one before it.
const BACKOFF_STEP: Duration = Duration::from_millis(200);

/// How long each request may take, and how often it is repeated.
#[derive(Clone, Copy, Debug)]
pub struct RetryPolicy {
    pub timeout: Duration,
    pub retries: u8,
}

/// How a request can fail.
pub trait RequestError {
    const TIMED_OUT: Self;

    fn may_be_temporary(&self) -> bool;
}

impl RetryPolicy {
    /// Runs `attempt` under the deadline, and again after a failure that may be temporary.
    pub async fn run<T, E: RequestError>(
        self,
        attempt: impl AsyncFn() -> Result<T, E>,
    ) -> Result<T, E> {
        let mut retries = 0;
        loop {
            let outcome = tokio::time::timeout(self.timeout, attempt()).await;
            match outcome.unwrap_or(Err(E::TIMED_OUT)) {
                Err(error) if error.may_be_temporary() && retries < self.retries => retries += 1,
                outcome => return outcome,
            }
            tokio::time::sleep(BACKOFF_STEP * retries.into()).await;
        }
    }
}
