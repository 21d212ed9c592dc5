//! The server map, and what is made of it: the Copilot SDK's session, or entries in a host's file.

mod gateway_command;
mod map;
mod merge;
mod merge_plan;
mod permission;
mod server;
mod session;

pub use gateway_command::GatewayCommand;
pub use map::ServerMap;
pub use merge::{LeftAlone, Merge, MergeError};
pub use merge_plan::{Conflict, Conflicts, Leftovers};
pub use permission::{Permission, PermissionRequest};
pub use server::Server;
pub use session::{DEFAULT_SYSTEM_MESSAGE, options_update};
