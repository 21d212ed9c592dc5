//! Turning a profile's launch into a command, and starting it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;
use tokio::process::Command;

use super::environment;
use super::feedback::Feedback;
use super::pipes::Pipes;
use super::tree::{ExitNotice, ProcessTree};
use crate::approving::map::{Grants, Server};
use crate::approving::profile::trial_cache_folder;
use crate::approving::settings::prepare_data_folder;
use crate::files::{create_private_folder, prepare_start_folder};
use crate::reading::launch::{DATA, freezing_variables};
use crate::reading::model::Process;
use crate::running::mcp::fault::ServerFault;
use crate::running::sandbox::Confinement;

pub struct ServerLaunch {
    /// With its program, arguments, environment and folder set.
    pub command: Command,
    pub confinement: Option<Confinement>,
    temporary_folder: Option<TempDir>,
}

pub struct Started {
    pub tree: ProcessTree,
    pub pipes: Pipes,
    pub exit: ExitNotice,
    /// It must outlive the process.
    pub temporary_folder: Option<TempDir>,
}

impl ServerLaunch {
    /// `process` is the server's own, or a step of its install. It runs in a sandbox if `server` has grants.
    pub fn prepare(
        server: &Server,
        process: &Process,
        feedback: &Feedback,
    ) -> Result<Self, ServerFault> {
        let needs_data_folder = server.root.is_none() && server.profile.uses(DATA);
        let needs_folder =
            server.lacks_start_folder() || needs_data_folder || server.grants.is_some();
        let temporary_folder = needs_folder.then(create_temporary_folder).transpose()?;
        let temporary = temporary_folder.as_ref().map(TempDir::path);

        let mut process = process.clone();
        match &server.root {
            Some(root) if server.profile.uses(DATA) => {
                prepare_data_folder(root, server.id()).map_err(|_| ServerFault::NoFolder)?
            }
            Some(_) => {}
            None => set_apart(&mut process, server, temporary)?,
        }

        let (command, confinement) = match (&server.grants, temporary) {
            (Some(grants), Some(temporary)) => {
                let (command, confinement) =
                    in_sandbox(server, &process, grants.clone(), temporary, feedback)?;
                (command, Some(confinement))
            }
            _ => {
                let own_folder = temporary
                    .filter(|_| server.lacks_start_folder())
                    .unwrap_or(Path::new("."));
                let variables = environment::build(server.id(), &process, std::env::vars_os());
                (command_for(&process, variables, own_folder)?, None)
            }
        };
        Ok(Self {
            command,
            confinement,
            temporary_folder,
        })
    }

    /// Its standard input and output are pipes.
    pub fn spawn(mut self) -> Result<Started, ServerFault> {
        self.command.stdin(Stdio::piped()).stdout(Stdio::piped());
        match ProcessTree::spawn(self.command, self.confinement) {
            Ok((tree, pipes, exit)) => Ok(Started {
                tree,
                pipes,
                exit,
                temporary_folder: self.temporary_folder,
            }),
            Err(error) => Err(Confinement::fault_in(&error)
                .map_or(ServerFault::CannotStart(error.kind()), ServerFault::Sandbox)),
        }
    }
}

/// It starts in `own_folder`, unless `process` names another.
fn command_for(
    process: &Process,
    variables: Vec<(OsString, OsString)>,
    own_folder: &Path,
) -> Result<Command, ServerFault> {
    let folder = process.cwd.as_ref().map_or(own_folder, Path::new);
    if !folder.is_dir() {
        return Err(ServerFault::NoFolder);
    }
    // The program is looked up in the server's own PATH, of which the last setting wins.
    let path = variables
        .iter()
        .rfind(|(name, _)| name.eq_ignore_ascii_case("PATH"))
        .map(|(_, value)| value);
    let program =
        which::which_in(&process.command, path, folder).map_err(|_| ServerFault::NoCommand)?;

    let mut command = Command::new(program);
    command
        .args(&process.args)
        .env_clear()
        .envs(variables)
        .current_dir(folder);
    Ok(command)
}

/// The server gets folders inside `temporary`, and not that one, whose mode keeps other users out.
fn in_sandbox(
    server: &Server,
    process: &Process,
    mut grants: Grants,
    temporary: &Path,
    feedback: &Feedback,
) -> Result<(Command, Confinement), ServerFault> {
    let (home, for_temporary_files) = (folder_in(temporary, "home")?, folder_in(temporary, "tmp")?);
    let variables = environment::for_sandbox(process, &home, &for_temporary_files);
    let own_folder = if server.profile.starts_privately() {
        &home
    } else {
        Path::new(".")
    };
    let command = command_for(process, variables, own_folder)?;

    grants.read.extend(environment::certificates());
    grants.write.extend([
        home.with_file_name(TRIAL_DATA),
        for_temporary_files,
        home.clone(),
    ]);
    let confinement = Confinement::new(&command, grants, &home, &feedback.refused)?;
    Ok((command, confinement))
}

const TRIAL_DATA: &str = "data";

/// A descriptor that is only tried must touch none of a saved profile's files, so it gets throwaway data and its own install.
fn set_apart(
    process: &mut Process,
    server: &Server,
    temporary: Option<&Path>,
) -> Result<(), ServerFault> {
    if let Some(temporary) = temporary.filter(|_| server.profile.uses(DATA)) {
        let data = folder_in(temporary, TRIAL_DATA)?;
        for value in process.values_mut() {
            *value = value.replace(DATA, &data.to_string_lossy());
        }
    }
    if let (Some(time), Some(caches), None) = (
        server.profile.dependencies_as_of(),
        trial_cache_folder(),
        &server.grants,
    ) {
        // The date itself may have yielded to the user's cool-down.
        let variables = freezing_variables(time, Some(&caches)).into_iter();
        process
            .env
            .extend(variables.filter(|(name, _)| name.eq_ignore_ascii_case("npm_config_cache")));
    }
    Ok(())
}

/// A new folder, without a link in its path.
fn folder_in(temporary: &Path, name: &str) -> Result<PathBuf, ServerFault> {
    let folder = temporary.join(name);
    create_private_folder(&folder)
        .ok()
        .and_then(|()| dunce::canonicalize(folder).ok())
        .ok_or(ServerFault::NoFolder)
}

fn create_temporary_folder() -> Result<TempDir, ServerFault> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder = builder
        .prefix("mcpermit-")
        .tempdir()
        .map_err(|error| ServerFault::CannotStart(error.kind()))?;
    prepare_start_folder(folder.path()).map_err(|_| ServerFault::NoFolder)?;
    Ok(folder)
}
