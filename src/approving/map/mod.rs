//! The servers that may run now: each profile with its consent, its real launch and its credential.

mod grants;
mod selection;
mod server;
mod server_map;

pub use grants::Grants;
pub use selection::Selection;
pub use server::Server;
pub use server_map::ServerMap;
