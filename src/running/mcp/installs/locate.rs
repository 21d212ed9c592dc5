//! Asking npx or uvx where it installs a launch. It installs the packages if it must, and does not start the server.

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::approving::map::Server;
use crate::approving::profile::cache_folder;
use crate::approving::settings::Installer;
use crate::reading::launch::{Launch, Role, freezing_variables, program_name};
use crate::reading::model::Process;
use crate::running::mcp::process::{Feedback, Finished, ServerLaunch};

pub struct Place {
    pub folder: PathBuf,
    /// Absent for uvx.
    pub npx: Option<NpxReport>,
}

/// What npx tells a program that it starts.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct NpxReport {
    pub node: PathBuf,
    /// npm's own script.
    pub npm: PathBuf,
    pub global_prefix: PathBuf,
    /// The folder of npm's own that it puts on the `PATH`.
    pub own_programs: Option<PathBuf>,
    pub node_options: Option<String>,
}

impl NpxReport {
    /// The arguments for npx. Its script needs no quotes that sh and cmd would read differently.
    pub const QUESTION: [&str; 3] = [
        "--yes",
        "--call",
        "node -p \"e=process.env,JSON.stringify([e.PATH,e.npm_node_execpath,e.npm_execpath,e.npm_config_global_prefix,e.NODE_OPTIONS])\"",
    ];

    /// With the `PATH` that the program got.
    pub fn read(answer: &Finished) -> Option<(Self, Vec<PathBuf>)> {
        let (path, node, npm, global_prefix, node_options): (String, _, PathBuf, _, _) =
            serde_json::from_str(last_line(answer)?).ok()?;
        let path: Vec<PathBuf> = std::env::split_paths(&path).collect();
        let own_programs = path
            .iter()
            .find(|folder| folder.ends_with("node-gyp-bin"))
            .cloned();
        // Under npx, some versions name npx's script here.
        let npm = npm.with_file_name("npm-cli.js");
        Some((
            Self {
                node,
                npm,
                global_prefix,
                own_programs,
                node_options,
            },
            path,
        ))
    }
}

fn last_line(answer: &Finished) -> Option<&str> {
    answer.stdout.lines().last().filter(|_| answer.is_success)
}

/// Where `process` runs from. This runs the packages' code, so it is not for a server with a sandbox.
pub async fn locate(
    server: &Server,
    process: &Process,
    installer: Installer,
    feedback: &Feedback,
) -> Option<Place> {
    let launch = ServerLaunch::prepare(server, &question(process, installer)?, feedback).ok()?;
    let answer = launch.run_to_end(feedback).await.ok()?;
    if installer == Installer::Uvx {
        return Some(Place {
            folder: last_line(&answer)?.into(),
            npx: None,
        });
    }
    // npx puts `INSTALL/node_modules/.bin` on the `PATH`.
    let (npx, path) = NpxReport::read(&answer)?;
    let mut installs = path
        .iter()
        .filter_map(|programs| programs.ancestors().nth(2));
    let folder =
        installs.find(|install| install.parent().is_some_and(|all| all.ends_with("_npx")))?;
    Some(Place {
        folder: folder.to_owned(),
        npx: Some(npx),
    })
}

/// `process` as it was under an earlier date, or none. It may download nothing.
pub fn as_of(process: &Process, earlier: Option<Timestamp>, present: Option<Timestamp>) -> Process {
    let variables = |time| freezing_variables(time, cache_folder().as_deref());
    let mut process = process.clone();
    for (name, _) in present.into_iter().flat_map(variables) {
        process.env.shift_remove(&name);
    }
    process.env.extend(earlier.into_iter().flat_map(variables));
    process.env.extend([
        ("npm_config_offline".into(), "true".into()),
        ("UV_OFFLINE".into(), "1".into()),
    ]);
    process
}

/// The same launcher, flags and packages, with a program that prints its place.
fn question(process: &Process, installer: Installer) -> Option<Process> {
    let launch = Launch::of_words(&process.words())?;
    let mut specs = launch.fetches.iter().map(|fetch| &*fetch.spec);
    let (launcher, mut args) = match installer {
        Installer::Npx => (
            "npx",
            specs.map(|spec| format!("--package={spec}")).collect(),
        ),
        // uvx's own package is read after those of `--with`.
        Installer::Uvx => ("uvx", vec![format!("--from={}", specs.next_back()?)]),
    };
    let is_replaced = |name: &str, role| match installer {
        Installer::Npx => role == Role::Package || matches!(name, "-c" | "--call"),
        Installer::Uvx => name == "--from",
    };
    for flag in &launch.flags {
        if !is_replaced(&flag.name, flag.role) {
            args.push(flag.spelling());
        }
    }
    let prints_its_place: &[&str] = match installer {
        Installer::Npx => &NpxReport::QUESTION,
        Installer::Uvx => &["python", "-I", "-c", "import sys; print(sys.prefix)"],
    };
    args.extend(prints_its_place.iter().copied().map(str::to_owned));
    let mut env = process.env.clone();
    for (name, value) in launch.assignments {
        env.insert(name.value, value.value);
    }
    let command = if program_name(&process.command) == launcher {
        &process.command
    } else {
        launcher
    };
    Some(Process {
        command: command.to_owned(),
        args,
        env,
        cwd: process.cwd.clone(),
    })
}
