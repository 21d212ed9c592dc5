//! The command line by which a host starts the gateway.

use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::launch::{is_absolute, program_name, split_command_line};
use crate::model::Process;
use crate::policy::Dialect;
use crate::secrets::mask_secrets;
use crate::settings::Store;
use crate::text::expands_in_copilot;

/// How a host starts `mcpermit serve` for the profiles of one store.
#[derive(Clone, Debug)]
pub struct GatewayCommand {
    command: String,
    /// Absent for the default root.
    root: Option<String>,
    policy_args: Vec<String>,
}

impl GatewayCommand {
    /// `program` is the mcpermit executable: a path, or a bare name that is found on `PATH`.
    pub fn new(store: &Store, program: &str) -> Result<Self> {
        if program.is_empty()
            || split_command_line(program).is_some()
            || mask_secrets(program) != program
        {
            return Err(Error::NotOneProgram);
        }
        let is_relative = program.contains(['/', '\\']) && !is_absolute(program);
        Self::with_command(
            store,
            if is_relative {
                absolute(Path::new(program))?
            } else {
                program.to_owned()
            },
        )
    }

    pub(crate) fn of_this_executable(store: &Store) -> Result<Self> {
        let executable =
            std::env::current_exe().map_err(Error::io("find", Path::new("this executable")))?;
        Self::with_command(store, absolute(&executable)?)
    }

    fn with_command(store: &Store, command: String) -> Result<Self> {
        let root = if is_default_for_every_host(store.root()) {
            None
        } else {
            Some(absolute(store.root())?)
        };
        let (dialect, files) = store.enforcement.files();
        let mut policy_args = Vec::new();
        for file in files {
            policy_args.extend(["--policy".to_owned(), absolute(file)?]);
        }
        if dialect == Dialect::ClaudeCode && !files.is_empty() {
            policy_args.extend(["--policy-dialect", "claude-code"].map(str::to_owned));
        }
        Ok(Self {
            command,
            root,
            policy_args,
        })
    }

    /// The command line that serves the profile `id`.
    pub fn process(&self, id: &str) -> Process {
        let root = self.root.iter().flat_map(|root| ["--root", root]);
        let args = ["serve", id]
            .into_iter()
            .chain(root)
            .chain(self.policy_args.iter().map(String::as_str));
        Process {
            command: self.command.clone(),
            args: args.map(str::to_owned).collect(),
            ..Process::default()
        }
    }

    /// Whether a host's entry of that name starts a gateway on this root, even one that has since moved.
    pub(crate) fn owns(&self, name: &str, command_line: &[&str]) -> bool {
        let [command, args @ ..] = command_line else {
            return false;
        };
        let root = args
            .windows(2)
            .find(|pair| pair[0] == "--root")
            .map(|pair| pair[1]);
        (*command == self.command || program_name(command).starts_with("mcpermit"))
            && matches!(args, ["serve", id, ..] if id.eq_ignore_ascii_case(name))
            && root == self.root.as_deref()
    }
}

/// A default that `XDG_CONFIG_HOME` has moved does not count, because a host may not pass that variable on.
fn is_default_for_every_host(root: &Path) -> bool {
    let usual = std::env::home_dir().map(|home| home.join(".config"));
    let is_moved = std::env::var_os("XDG_CONFIG_HOME")
        .is_some_and(|folder| Some(PathBuf::from(folder)) != usual);
    !is_moved && Store::default_root().is_ok_and(|default| default == root)
}

fn absolute(path: &Path) -> Result<String> {
    let mut absolute: PathBuf = std::path::absolute(path)
        .map_err(Error::io("find", path))?
        .components()
        .collect();
    // With `..` in it, the path would depend on the folder that it was given in.
    if absolute.iter().any(|part| part == "..") {
        absolute = absolute.canonicalize().unwrap_or(absolute);
    }
    match absolute.to_str() {
        Some(text) if !expands_in_copilot(text) => Ok(text.to_owned()),
        _ => Err(Error::AmbiguousPath(path.to_owned())),
    }
}
