//! A server's process: its environment, starting it, and ending it with all its descendants.

mod closing;
mod command;
mod environment;
mod feedback;
#[cfg(target_os = "linux")]
mod keeper;
#[cfg(target_os = "linux")]
mod linux;
mod pipes;
#[cfg(not(target_os = "linux"))]
mod portable;
mod shutdown;
mod step;
mod tree;

pub use closing::Closing;
pub use command::{ServerLaunch, Started};
pub use environment::{search_path_of, variables_for_gateway};
pub use feedback::Feedback;
pub use step::Finished;
pub use tree::ProcessTree;
