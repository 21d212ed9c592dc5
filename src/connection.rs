//! How a server is reached, as plain values.

use std::fmt;

use indexmap::IndexMap;

use crate::names::HOST_TOKEN_VARIABLES;

/// A command to start, or an endpoint to call.
#[derive(Clone, PartialEq, Eq)]
pub enum Connection {
    /// A local process that speaks on its standard input and output.
    Stdio(Process),
    /// A Streamable HTTP endpoint.
    Http(Endpoint),
}

/// A command line, which no shell reads.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Process {
    /// A bare name or an absolute path.
    pub command: String,
    /// The words after the command.
    pub args: Vec<String>,
    /// The profile's own variables.
    pub env: IndexMap<String, String>,
    /// Where it starts; `None` is the host's own folder.
    pub cwd: Option<String>,
}

/// An address and the fixed headers that go to it.
#[derive(Clone, PartialEq, Eq)]
pub struct Endpoint {
    /// The address as the profile spells it.
    pub url: String,
    /// The profile's own headers. A credential is never among them.
    pub headers: IndexMap<String, String>,
}

impl Process {
    /// The Copilot runtime's children inherit its environment, and a blank value is the only way to withhold one.
    pub(crate) fn blank_host_tokens(&mut self) {
        self.env
            .extend(HOST_TOKEN_VARIABLES.map(|name| (name.to_owned(), String::new())));
    }
    pub(crate) fn words(&self) -> Vec<String> {
        [&self.command]
            .into_iter()
            .chain(&self.args)
            .cloned()
            .collect()
    }
}

/// `text` with `{home}` filled in, or `None` if it needs a home folder that is not known.
pub fn expand_home(text: &str) -> Option<String> {
    if text.contains("{home}") {
        Some(text.replace("{home}", std::env::home_dir()?.to_str()?))
    } else {
        Some(text.to_owned())
    }
}

/// Leaves out every value that a caller could have put a secret in.
impl fmt::Debug for Connection {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Stdio(_) => "Stdio(..)",
            Self::Http(_) => "Http(..)",
        })
    }
}
