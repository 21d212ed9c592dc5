//! The server map, and what is made of it: the Copilot SDK's session, or entries in a host's file.

mod gateway_command;
mod map;
mod merge;
mod merge_plan;
mod permission;
pub mod search_path;
mod server;
mod session;

pub use gateway_command::{BARE_NAME, GatewayCommand, Locking, named_root};
pub use map::ServerMap;
pub use merge::{LeftAlone, Merge, MergeError, Merged};
pub use merge_plan::{Choices, Conflict, Conflicts, EntryChange, Leftovers, Replacing};
pub use permission::{Permission, PermissionRequest};
pub use server::Server;
pub use session::{DEFAULT_SYSTEM_MESSAGE, options_update};
