//! Turning a profile's launch into a command that is ready to spawn.

use std::path::Path;

use tempfile::TempDir;
use tokio::process::Command;

use super::environment;
use crate::emit::Server;
use crate::files::prepare_start_folder;
use crate::mcp::fault::ServerFault;
use crate::model::Process;

pub struct ServerLaunch {
    /// With its program, arguments, environment and folder set.
    pub command: Command,
    /// Where a server starts that has no private folder yet. It must outlive the process.
    pub temporary_folder: Option<TempDir>,
}

impl ServerLaunch {
    pub fn prepare(server: &Server, process: &Process) -> Result<Self, ServerFault> {
        let temporary_folder = if server.lacks_start_folder() {
            Some(create_temporary_folder()?)
        } else {
            None
        };
        let folder = match (&temporary_folder, &process.cwd) {
            (Some(temporary), _) => temporary.path(),
            (None, Some(cwd)) => Path::new(cwd),
            (None, None) => Path::new("."),
        };
        if !folder.is_dir() {
            return Err(ServerFault::NoFolder);
        }
        let variables = environment::build(server.id(), process, std::env::vars_os());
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
        Ok(Self {
            command,
            temporary_folder,
        })
    }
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
