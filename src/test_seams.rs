//! What this crate's own tests need in order to stand a mock in for a built-in profile. A release has none of it.

use std::process::ExitCode;

use crate::approving::profile::Catalogue;
use crate::approving::settings::Store;

/// The standard catalogue, with the remote profile `id` pointed at a loopback `url`.
pub fn catalogue_with_loopback(id: &str, url: &str) -> Catalogue {
    Catalogue::standard().with_loopback(id, url)
}

/// `store`, with other built-in profiles.
pub fn with_catalogue(mut store: Store, catalogue: Catalogue) -> Store {
    store.catalogue = catalogue;
    store
}

/// The command line, with each store changed by `adapt`.
pub fn run_command_line(adapt: fn(Store) -> Store) -> ExitCode {
    crate::cli::run_with_store(adapt)
}

/// Where `Paths` takes `path` to lead, unless it refuses the path.
pub fn resolve(path: &std::path::Path) -> Option<std::path::PathBuf> {
    crate::reading::tool_rules::resolve(path, crate::reading::tool_rules::Twins::Apart).ok()
}

/// `store`, with `folder` in the place of the folder of Claude Code's managed settings.
pub fn with_managed_folder(mut store: Store, folder: std::path::PathBuf) -> Store {
    store.enforcement = store.enforcement.with_managed_folder(folder);
    store
}

/// Has every sandbox use nothing that came after this version of Landlock.
pub fn pretend_landlock_version(version: u32) {
    crate::running::sandbox::pretend_landlock_version(version);
}
