//! A frozen launch: its launcher installs it once, in its usual place, and from then on it starts without the launcher.

use std::fs;
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

use super::cache::Cache;
use super::cool_down::within_cool_down;
use super::locate::locate;
use super::lock;
use super::record::{NPM_TREE, Record, key_of};
use crate::approving::map::Server;
use crate::approving::settings::Installer;
use crate::reading::launch::{Launch, Manager, ToolRun};
use crate::reading::model::{Connection, Process};
use crate::running::mcp::process::{Feedback, search_path_of};
use crate::text::hex;

/// `None` for a launch that must go through its launcher each time, because that may do more than start the program.
pub fn tool_run<'a>(server: &Server, process: &Process, launch: &'a Launch) -> Option<ToolRun<'a>> {
    // On Windows, npx starts a program through cmd.
    server.profile.dependencies_as_of().filter(|_| cfg!(unix))?;
    let run = launch.tool_run()?;
    let has_own_copy = |folder: &Path| folder.join("node_modules").join(&run.package).exists();
    let is_in_project = run.manager == Manager::Npm
        && !server.profile.starts_privately()
        && start_folder(server, process).is_some_and(|folder| folder.ancestors().any(has_own_copy));
    let is_understood = launch.download_flags(&run, std::iter::empty()).is_ok()
        && !process.env.contains_key("UV_ENV_FILE");
    (is_understood && !is_in_project).then_some(run)
}

/// The install, and `server` as it starts from there. With `None` the launcher is started, and reports any failure itself.
pub async fn install(server: &Server, feedback: &Feedback) -> Option<(Record, Server)> {
    let Connection::Stdio(process) = server.connection() else {
        return None;
    };
    let cache = Cache::of(server)?;
    let launch = Launch::of_words(&process.words())?;
    let run = tool_run(server, process, &launch)?;
    let launcher = which::which_in(
        &process.command,
        std::env::join_paths(search_path_of(process)).ok(),
        "/",
    )
    .ok()?;
    let path = cache
        .path
        .join(format!("start-{}.json", key_of(server, &launcher, &run)));

    let record = match Record::read(&path) {
        Some(record) => record,
        None => install_once(server, &run, &cache, &path, feedback).await?,
    };
    // npx prefers a program that is installed globally.
    if run.program.is_none()
        && record.npx.as_ref().is_some_and(|npx| {
            npx.global_prefix
                .join("lib/node_modules")
                .join(&run.package)
                .exists()
        })
    {
        return None;
    }
    let direct =
        server.starting(record.process(process, &run, start_folder(server, process).as_deref()));
    Some((record, direct))
}

async fn install_once(
    server: &Server,
    run: &ToolRun<'_>,
    cache: &Cache,
    path: &Path,
    feedback: &Feedback,
) -> Option<Record> {
    // npx gives every launch of the same packages one folder, whatever its flags and variables are.
    let mut specs = run.specs.clone();
    specs.sort_unstable();
    let packages = hex(&Sha256::digest(specs.join(" "))[..12]);
    let _turn = lock::alone(&cache.path.join(format!("{packages}.lock"))).await?;
    if let Some(of_another_gateway) = Record::read(path) {
        return Some(of_another_gateway);
    }
    let _ = fs::remove_file(path);
    let _installing = clear_killed_installs(cache, &run.package).await?;

    let cooled = within_cool_down(server).await;
    let Connection::Stdio(process) = cooled.as_ref().unwrap_or(server).connection() else {
        return None;
    };
    let installer = if run.manager == Manager::Npm {
        Installer::Npx
    } else {
        Installer::Uvx
    };
    let place = locate(server, process, installer, feedback).await?;
    let record = Record::of(run, place.folder, place.npx)?;
    record.write(path).map(|()| record)
}

/// npx would take half an install for a whole one. The result tells other gateways that one is under way here.
async fn clear_killed_installs(cache: &Cache, package: &str) -> Option<fs::File> {
    let installing = cache.path.join("installing.lock");
    let unfinished = || {
        let mut folders = cache.installs();
        folders.retain(|folder| {
            folder.join("node_modules").join(package).exists()
                && !folder.join(NPM_TREE).exists()
                && !folder.join("package-lock.json").exists()
        });
        folders
    };
    if !unfinished().is_empty() {
        let _when_none_is_under_way = lock::alone(&installing).await?;
        unfinished().iter().try_for_each(fs::remove_dir_all).ok()?;
    }
    lock::shared(&installing).await
}

/// As uvx does while its program runs, so that `uv cache prune` waits.
pub async fn hold_uv_cache(record: &Record) -> Option<fs::File> {
    let cache = record
        .folder
        .ancestors()
        .nth(2)
        .filter(|_| record.npx.is_none())?;
    let mark = Some(cache.join(".lock")).filter(|mark| mark.is_file())?;
    lock::shared(&mark).await
}

/// `None` for a temporary one.
pub fn start_folder(server: &Server, process: &Process) -> Option<PathBuf> {
    let own = (!server.profile.starts_privately()).then_some(".");
    fs::canonicalize(process.cwd.as_deref().or(own)?).ok()
}
