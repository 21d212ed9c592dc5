//! `ToolRules`: which values a tool's arguments may have.

mod commands;
mod entries;
mod paths;
mod resolve;
mod rules;

#[cfg(fuzzing)]
pub use commands::CommandRule;
pub use commands::is_plain_command;
pub use paths::{Folders, PathRule};
#[cfg(feature = "test-seams")]
pub use resolve::resolve;
pub use rules::ToolRules;
