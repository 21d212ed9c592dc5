//! How to start an installed program as its launcher would. A record is written last, so an install without one is never used.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::locate::NpxReport;
use crate::approving::map::Server;
use crate::reading::launch::{Flag, Manager, ToolRun};
use crate::reading::model::Process;
use crate::running::mcp::process::search_path_of;
use crate::text::hex;

/// npm writes it last, after the packages' install scripts.
pub const NPM_TREE: &str = "node_modules/.package-lock.json";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Record {
    /// npm's project, or the Python environment.
    pub folder: PathBuf,
    program: String,
    /// Its Node.js or Python, as it was before any package's code had run in a sandbox.
    pub runtime: PathBuf,
    /// Absent for uvx.
    pub npx: Option<NpxReport>,
}

impl Record {
    /// `None` if the install in `folder` is not whole, or lacks the program.
    pub fn of(run: &ToolRun<'_>, folder: PathBuf, npx: Option<NpxReport>) -> Option<Self> {
        let program = match run.program {
            Some(named) => named.to_owned(),
            None => program_of(&run.package, &folder)?,
        };
        let record = Self {
            runtime: runtime_of(&folder, npx.as_ref())?,
            folder,
            program,
            npx,
        };
        // After `--package`, npx runs any program on the `PATH`.
        let has_program = (run.manager == Manager::Npm && run.program.is_some())
            || record.programs().join(&record.program).exists();
        (record.is_whole() && has_program).then_some(record)
    }

    /// `None` also if the install or its runtime has been removed or replaced since.
    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&fs::read(path).ok()?)
            .ok()
            .filter(Self::is_whole)
    }

    pub fn write(&self, path: &Path) -> Option<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent()?).ok()?;
        file.write_all(&serde_json::to_vec(self).ok()?).ok()?;
        file.persist(path).ok().map(drop)
    }

    fn is_whole(&self) -> bool {
        let last_written = if self.npx.is_some() {
            NPM_TREE
        } else {
            "pyvenv.cfg"
        };
        self.folder.join(last_written).exists()
            && runtime_of(&self.folder, self.npx.as_ref()).as_ref() == Some(&self.runtime)
    }

    pub fn programs(&self) -> PathBuf {
        self.folder.join(if self.npx.is_some() {
            "node_modules/.bin"
        } else {
            "bin"
        })
    }

    /// `launch` without its launcher. `start_folder` is where it starts, if that is known.
    pub fn process(
        &self,
        launch: &Process,
        run: &ToolRun<'_>,
        start_folder: Option<&Path>,
    ) -> Process {
        let mut process = Process {
            command: self.program.clone(),
            args: run.arguments.clone(),
            ..launch.clone()
        };
        let mut path = vec![self.programs()];
        if let Some(npx) = &self.npx {
            let projects = start_folder.into_iter().flat_map(Path::ancestors);
            path.extend(projects.map(|folder| folder.join("node_modules/.bin")));
            path.extend(npx.own_programs.clone());
            if let Some(options) = &npx.node_options {
                process.env.insert("NODE_OPTIONS".into(), options.clone());
            }
        }
        path.extend(search_path_of(launch));
        set_search_path(&mut process, &path);
        process
    }
}

fn runtime_of(folder: &Path, npx: Option<&NpxReport>) -> Option<PathBuf> {
    let named = npx.map_or(folder.join("bin/python"), |npx| npx.node.clone());
    // A wheel can bring a script of that name.
    fs::canonicalize(named)
        .ok()
        .filter(|runtime| !runtime.starts_with(folder))
}

pub fn set_search_path(process: &mut Process, folders: &[PathBuf]) {
    let folders: Vec<_> = folders
        .iter()
        .map(|folder| folder.to_string_lossy())
        .collect();
    process.env.insert("PATH".into(), folders.join(":"));
}

/// A name for all that decides what is installed. The server's own arguments do not.
pub fn key_of(server: &Server, launcher: &Path, run: &ToolRun<'_>) -> String {
    let written = server.profile.descriptor();
    let flags: Vec<String> = run.flags.iter().map(Flag::spelling).collect();
    let hosts = written.sandbox.as_ref().map(|sandbox| &sandbox.network);
    let launcher = fs::canonicalize(launcher).unwrap_or_default();
    let parts = json!([
        launcher.to_string_lossy(),
        flags,
        run.specs,
        run.program,
        written.environment,
        written.dependencies_as_of,
        hosts
    ]);
    hex(&Sha256::digest(parts.to_string())[..12])
}

/// npx runs a package's only program, or else the one of the package's own name.
fn program_of(package: &str, folder: &Path) -> Option<String> {
    let place = format!("node_modules/{package}");
    let read =
        |file: &str| serde_json::from_slice::<Value>(&fs::read(folder.join(file)).ok()?).ok();
    let (manifest, tree) = (read(&format!("{place}/package.json"))?, read(NPM_TREE)?);
    // The manifest has them in the author's order, and npm's own record has every other form as a map too.
    let programs = manifest["bin"]
        .as_object()
        .or(tree["packages"][&place]["bin"].as_object())?;

    let (first, file) = programs.iter().next()?;
    let own_name = package.rsplit('/').next()?;
    let name = if programs.values().all(|other| other == file) {
        first
    } else {
        programs.keys().find(|name| *name == own_name)?
    };
    // npm links a program by the last part of its name.
    Some(name.rsplit(['/', '\\', ':']).next()?.to_owned())
}
