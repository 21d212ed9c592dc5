//! A sandboxed launch: its packages are downloaded once, their install scripts run in a sandbox, and the server can only read the result.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use indexmap::IndexSet;

use super::cache::children;
use super::cool_down::within_cool_down;
use super::download::Download;
use super::frozen::start_folder;
use super::locate::NpxReport;
use super::lock;
use super::record::{Record, key_of, set_search_path};
use crate::approving::map::{Grants, Server};
use crate::approving::profile::cache_folder;
use crate::files::create_private_folder;
use crate::reading::launch::{Launch, Manager, ToolRun, freezing_variables};
use crate::reading::model::{Connection, Process};
use crate::running::managers::is_all_from_registries;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::process::{Feedback, ServerLaunch, search_path_of};

/// An install that nothing has started from for so long is cleared away.
const LIFETIME: Duration = Duration::from_secs(30 * 24 * 60 * 60);

fn installs_folder() -> Option<PathBuf> {
    Some(cache_folder()?.join("sandboxed"))
}

/// `server` as it starts in its sandbox, and a hold on its install if it has one.
pub async fn install(
    server: &Server,
    feedback: &Feedback,
) -> Result<(Server, Option<File>), ServerFault> {
    let (Connection::Stdio(written), Some(grants)) = (server.connection(), &server.grants) else {
        return Err(ServerFault::NoCommand);
    };
    // mcpermit's start folder is shared by every profile, so this one starts in its private home.
    let process = Process {
        cwd: written
            .cwd
            .clone()
            .filter(|_| !server.profile.starts_privately()),
        ..written.clone()
    };
    let launch = Launch::of_words(&process.words()).unwrap_or_default();
    let Some(run) = launch.tool_run() else {
        return Ok((server.starting(process), None));
    };

    // A profile may narrow its server's `PATH`, and the launcher must still be found.
    let folders: IndexSet<PathBuf> = [&process, &Process::default()]
        .into_iter()
        .flat_map(search_path_of)
        .collect();
    let search_path = trusted_part(Vec::from_iter(folders), grants);
    let launcher = which::which_in(
        &process.command,
        std::env::join_paths(&search_path).ok(),
        "/",
    )
    .map_err(|_| ServerFault::NoCommand)?;
    let installs = installs_folder().filter(|folder| create_private_folder(folder).is_ok());
    let folder = installs
        .and_then(|folder| fs::canonicalize(folder).ok())
        .ok_or(ServerFault::NoFolder)?
        .join(key_of(server, &launcher, &run));
    let in_use = lock::shared(&folder.with_extension("used"))
        .await
        .ok_or(ServerFault::NoFolder)?;
    let _ = in_use.set_modified(SystemTime::now());

    let installing = Installing {
        server,
        process: &process,
        run: &run,
        folder: &folder,
        feedback,
    };
    let record = match Record::read(&folder.with_extension("json")) {
        Some(record) => record,
        None => installing.once(&launcher, &search_path).await?,
    };

    let mut direct = record.process(&process, &run, start_folder(server, &process).as_deref());
    direct.env.extend(
        launch
            .assignments
            .iter()
            .map(|(name, value)| (name.value.clone(), value.value.clone())),
    );
    if let Some(npx) = &record.npx {
        prefer_real_node(&mut direct, npx);
    }
    let mut server = server.starting(direct);
    let grants = server.grants.get_or_insert_default();
    grants.read.push(folder);
    grants.runtime = Some(record.runtime);
    Ok((server, Some(in_use)))
}

/// Without the folders in which a server could have left a program.
fn trusted_part(mut search_path: Vec<PathBuf>, grants: &Grants) -> Vec<PathBuf> {
    let is_writable = |folder: PathBuf| grants.write.iter().any(|place| folder.starts_with(place));
    search_path.retain(|folder| {
        folder.is_absolute()
            && !is_writable(folder.clone())
            && !fs::canonicalize(folder).is_ok_and(is_writable)
    });
    search_path
}

/// A version manager's stand-in for Node.js needs the user's home.
fn prefer_real_node(process: &mut Process, npx: &NpxReport) {
    let mut folders = search_path_of(process);
    let found = which::which_in("node", process.env.get("PATH"), "/").ok();
    let is_real = found
        .and_then(|node| fs::canonicalize(node).ok())
        .is_some_and(|node| node == npx.node);
    if let (false, Some(folder)) = (is_real, npx.node.parent()) {
        folders.insert(1, folder.to_owned());
        set_search_path(process, &folders);
    }
}

struct Installing<'a> {
    server: &'a Server,
    process: &'a Process,
    run: &'a ToolRun<'a>,
    folder: &'a Path,
    feedback: &'a Feedback,
}

impl Installing<'_> {
    async fn once(&self, launcher: &Path, search_path: &[PathBuf]) -> Result<Record, ServerFault> {
        let path = self.folder.with_extension("json");
        let _turn = lock::alone(&self.folder.with_extension("lock"))
            .await
            .ok_or(ServerFault::NoFolder)?;
        if let Some(of_another_gateway) = Record::read(&path) {
            return Ok(of_another_gateway);
        }
        remove(self.folder);
        if self.folder.exists() {
            return Err(ServerFault::NoFolder);
        }

        let entry = self.server.profile.entry();
        let flags = entry.launch.tool_run().and_then(|written| {
            entry
                .launch
                .download_flags(&written, entry.variables())
                .ok()
        });
        let download = Download {
            server: &self.server.without_sandbox(),
            run: self.run,
            launcher,
            search_path,
            flags: flags.ok_or(ServerFault::NotDownloaded)?,
            variables: self.freezing().await,
            folder: self.folder,
            feedback: self.feedback,
        };
        let record = match self.run.manager {
            Manager::Npm => self.with_npm(&download).await?,
            _ => self.with_uv(&download).await?,
        };
        record
            .write(&path)
            .map(|()| record)
            .ok_or(ServerFault::NoFolder)
    }

    /// The variables that hold the download to the profile's date, or to the user's cool-down if that is earlier.
    async fn freezing(&self) -> Vec<(String, String)> {
        let (Some(date), cooled) = (
            self.server.profile.dependencies_as_of(),
            within_cool_down(self.server).await,
        ) else {
            return Vec::new();
        };
        let process = match cooled.as_ref().map(Server::connection) {
            Some(Connection::Stdio(cooled)) => cooled,
            _ => self.process,
        };
        let names = freezing_variables(date, None)
            .into_iter()
            .map(|(name, _)| name);
        names
            .filter_map(|name| Some((name.clone(), process.env.get(&name)?.clone())))
            .collect()
    }

    async fn with_npm(&self, download: &Download<'_>) -> Result<Record, ServerFault> {
        let npx = download.with_npm().await?;
        let tree = fs::read_to_string(self.folder.join("package-lock.json")).unwrap_or_default();
        // An older npm unpacks whatever archive of this machine a dependency names.
        if !is_all_from_registries(&tree) {
            return Err(ServerFault::NeedsBuild);
        }
        // The program is chosen before any script could change the manifest.
        let record = Record::of(self.run, self.folder.to_owned(), Some(npx.clone()))
            .ok_or(ServerFault::NoCommand)?;
        if tree.contains("\"hasInstallScript\"") {
            fs::write(
                self.folder.join(".npmrc"),
                download.script_settings(&npx).await?,
            )
            .map_err(|_| ServerFault::NoFolder)?;
            self.run_scripts(&record, &npx).await?;
        }
        Ok(record)
    }

    async fn run_scripts(&self, record: &Record, npx: &NpxReport) -> Result<(), ServerFault> {
        let mut rebuild = self.step(
            &npx.node,
            &[
                &npx.npm.to_string_lossy(),
                "rebuild",
                "--offline",
                "--no-update-notifier",
                "--foreground-scripts",
            ],
        );
        rebuild
            .env
            .retain(|name, _| !name.eq_ignore_ascii_case("npm_config_cache"));
        prefer_real_node(&mut rebuild, npx);
        // node-gyp would otherwise download the headers.
        if let Some(prefix) = npx
            .node
            .ancestors()
            .nth(2)
            .filter(|prefix| prefix.join("include/node").exists())
        {
            rebuild.env.insert(
                "npm_config_nodedir".into(),
                prefix.to_string_lossy().into_owned(),
            );
        }
        let npms_folder = npx
            .npm
            .ancestors()
            .nth(2)
            .and_then(|folder| fs::canonicalize(folder).ok());
        if self
            .succeeds_in_sandbox(&rebuild, record, npms_folder)
            .await?
        {
            Ok(())
        } else {
            Err(ServerFault::ScriptFailed)
        }
    }

    async fn with_uv(&self, download: &Download<'_>) -> Result<Record, ServerFault> {
        let environment = download.with_uv().await?;
        let record = Record::of(self.run, environment, None).ok_or(ServerFault::NoCommand)?;
        // Python cannot keep its compiled files in a folder that it may only read, and would compile at every start.
        let compile = self.step(
            &record.programs().join("python"),
            &[
                "-I",
                "-m",
                "compileall",
                "-qq",
                &record.folder.join("lib").to_string_lossy(),
            ],
        );
        // A package may hold a file for another version of Python, which fails and does no harm.
        self.succeeds_in_sandbox(&compile, &record, None).await?;
        Ok(record)
    }

    fn step(&self, program: &Path, args: &[&str]) -> Process {
        Process {
            command: program.to_string_lossy().into_owned(),
            args: args.iter().map(|word| (*word).to_owned()).collect(),
            env: self.process.env.clone(),
            cwd: Some(self.folder.to_string_lossy().into_owned()),
        }
    }

    /// A step may change the install and reach the profile's hosts. It gets none of the profile's folders, and no sign-in.
    async fn succeeds_in_sandbox(
        &self,
        step: &Process,
        record: &Record,
        readable: Option<PathBuf>,
    ) -> Result<bool, ServerFault> {
        let mut server = self.server.clone();
        let grants = server.grants.get_or_insert_default();
        grants.runtime = Some(record.runtime.clone());
        (grants.read, grants.write) = (Vec::from_iter(readable), vec![self.folder.to_owned()]);
        Ok(ServerLaunch::prepare(&server, step, self.feedback)?
            .run_to_end(self.feedback)
            .await?
            .is_success)
    }
}

/// The record goes first, so that half an install is never taken for a whole one.
fn remove(folder: &Path) {
    let _ = fs::remove_file(folder.with_extension("json"));
    let _ = fs::remove_dir_all(folder);
}

/// No server can have written there, so nothing is lost.
pub fn clear_unused() {
    let files = installs_folder()
        .map(|folder| children(&folder))
        .unwrap_or_default();
    for mark in files
        .iter()
        .filter(|path| path.extension().is_some_and(|ending| ending == "used"))
    {
        let last_use = mark.metadata().and_then(|found| found.modified());
        if last_use.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > LIFETIME))
            && let Ok(held) = File::open(mark)
            && held.try_lock().is_ok()
        {
            remove(&mark.with_extension(""));
        }
    }
}
