//! Executes a server map: the probe, and the gateway on top of the same client.

mod client;
mod environment;
mod era;
mod fault;
mod framing;
mod gateway;
mod link;
mod message;
mod param_headers;
mod probe;
mod stdio;
mod streamable;
mod tools;
mod tree;

use std::sync::atomic::AtomicBool;

pub use environment::variables_for_gateway;
pub use fault::{Reason, Stage};
pub use gateway::serve;
pub use probe::{ProbeOptions, ProbeReport, ServerReport, ToolReport};
pub use tools::{Listing, Scope, ToolState};
#[cfg(fuzzing)]
pub use {framing::Lines, message::Message};

/// Starts and closes servers. After one closing that it cannot confirm, it starts nothing more.
#[derive(Debug, Default)]
pub struct Runtime {
    has_lost_a_process: AtomicBool,
}

/// Runs `work` on this thread.
pub fn block_on<T>(work: impl Future<Output = T>) -> T {
    let executor = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()
        .expect("the system can poll files");
    let output = executor.block_on(work);
    // A blocked read of standard input or of a host's name cannot be interrupted, so it is not awaited.
    executor.shutdown_background();
    output
}

/// Resolves on Ctrl-C, SIGTERM or a closed terminal. It listens from this call on.
pub fn interruption() -> impl Future<Output = ()> {
    #[cfg(unix)]
    let (first, second, third) = {
        use tokio::signal::unix::{SignalKind, signal};
        (
            signal(SignalKind::interrupt()),
            signal(SignalKind::terminate()),
            signal(SignalKind::hangup()),
        )
    };
    #[cfg(windows)]
    let (first, second, third) = {
        use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
        (ctrl_c(), ctrl_break(), ctrl_close())
    };
    async move {
        let (Ok(mut first), Ok(mut second), Ok(mut third)) = (first, second, third) else {
            return;
        };
        tokio::select! {
            _ = first.recv() => {}
            _ = second.recv() => {}
            _ = third.recv() => {}
        }
    }
}
