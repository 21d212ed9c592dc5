//! Changing files safely.

mod links;
mod lock;
mod private;
mod replace;
mod start_folder;
#[cfg(unix)]
mod unix;
mod watch;
#[cfg(not(unix))]
mod windows;

#[cfg(unix)]
use unix as platform;
#[cfg(not(unix))]
use windows as platform;

pub use links::{MAX_LINKS, folders_along_links};
pub use lock::Lock;
pub use platform::is_world_writable;
pub use private::{create_private_folder, create_temporary_folder, private_file};
pub use replace::{Access, Effect, Replacement, save_edited};
pub use start_folder::prepare_start_folder;
pub use watch::Watch;
