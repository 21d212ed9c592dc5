//! The command line by which a host starts the gateway.

use std::path::{Path, PathBuf};

use crate::connection::Process;
use crate::error::{Error, Result};
use crate::launch::{program_name, split_command_line};
use crate::policy::Dialect;
use crate::secrets::{redact, shown};
use crate::settings::Store;

pub struct GatewayEntry {
    command: String,
    /// Absent for the default root.
    root: Option<String>,
    policy_args: Vec<String>,
}

impl GatewayEntry {
    /// Without `command`, the entry names this executable.
    pub fn new(store: &Store, command: Option<&str>) -> Result<Self> {
        let command = match command {
            Some(text)
                if text.is_empty()
                    || split_command_line(text).is_some()
                    || redact(text) != text =>
            {
                return Err(Error::Unsuitable(
                    "--gateway-command takes one program: a bare name or a path".into(),
                ));
            }
            Some(name) if !name.contains(['/', '\\']) || crate::launch::is_absolute(name) => {
                name.to_owned()
            }
            Some(path) => absolute(Path::new(path))?,
            None => absolute(
                &std::env::current_exe()
                    .map_err(Error::io("find", Path::new("this executable")))?,
            )?,
        };
        // A host may not pass on the variable that moved the default.
        let usual = || std::env::home_dir().map(|home| home.join(".config"));
        let is_moved = std::env::var_os("XDG_CONFIG_HOME")
            .is_some_and(|folder| Some(PathBuf::from(folder)) != usual());
        let is_default =
            !is_moved && Store::default_root().is_ok_and(|default| default == store.root());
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
            root: (!is_default).then(|| absolute(store.root())).transpose()?,
            policy_args,
        })
    }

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
    pub fn owns(&self, name: &str, command: &str, args: &[&str]) -> bool {
        let root = args
            .windows(2)
            .find(|pair| pair[0] == "--root")
            .map(|pair| pair[1]);
        (command == self.command || program_name(command).starts_with("mcpermit"))
            && matches!(args, ["serve", id, ..] if id.eq_ignore_ascii_case(name))
            && root == self.root.as_deref()
    }
}

fn absolute(path: &Path) -> Result<String> {
    let absolute: PathBuf = std::path::absolute(path)
        .map_err(Error::io("find", path))?
        .components()
        .collect();
    // With `..` in it, the path would depend on the folder that it was given in.
    let absolute = if absolute.iter().any(|part| part == "..") {
        absolute.canonicalize().unwrap_or(absolute)
    } else {
        absolute
    };
    let text = absolute
        .to_str()
        .filter(|text| !crate::reference::expands_in_copilot(text));
    text.map(str::to_owned).ok_or_else(|| {
        Error::Unsuitable(format!(
            "a host would misread the path {}: it has a $ or is not Unicode",
            shown(path)
        ))
    })
}
