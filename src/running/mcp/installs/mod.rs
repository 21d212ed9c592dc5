//! Servers' installs.
//!
//! `ready` is the way in. A launch of npx or uvx that is `frozen` or `sandboxed` is installed once, and then started
//! directly from what its `record` says.
//!
//! Some servers keep their data beside their code, so that data must outlive the install. Each `DependenciesAsOf` has an
//! npm `cache` of its own. `carry` moves what a server has `written` to the install of its new date, which `locate` asks
//! the launcher for. `tidy` clears away the installs that no profile uses.

mod cache;
mod carry;
mod cool_down;
mod download;
mod frozen;
mod locate;
mod lock;
mod ready;
mod record;
mod sandboxed;
mod tidy;
mod written;

pub use cool_down::within_cool_down;
pub use ready::{install_ahead, make_ready};
pub use tidy::tidy;
