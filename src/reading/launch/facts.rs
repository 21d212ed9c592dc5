//! What is known of a command line without running it.

use std::collections::HashSet;

use super::flag::Flag;
use super::paths::is_absolute;
use super::program::Program;
use crate::reading::document::{Span, Text};

#[derive(Default)]
pub struct Launch {
    pub fetches: Vec<Fetch>,
    /// What keeps the fetch from being known.
    pub obstacles: Vec<Obstacle>,
    /// Words that are not understood, although they do not seem to hide a fetch. Only a profile is held to these.
    pub doubts: Vec<Obstacle>,
    pub risks: Vec<(Risk, Span)>,
    pub pipe_faults: Vec<(PipeFault, Span)>,
    /// The flags of its launchers and wrappers.
    pub flags: Vec<Flag>,
    /// The words that the server itself gets.
    pub arguments: Vec<Text>,
    /// Variables that the command line sets, as name and value.
    pub assignments: Vec<(Text, Text)>,
    /// The addresses that a bridge such as `mcp-remote` connects to.
    pub remotes: Vec<Text>,
    /// The program of each command that was read, the outermost first. `None` is one that mcpermit does not know.
    pub(super) programs: Vec<Option<Program>>,
    /// Whether one of them was found among another program's words, which may or may not run it.
    pub(super) has_guessed_program: bool,
    /// Whether `uv run` takes part, which resolves the project around it too.
    pub(super) runs_local_project: bool,
    /// The launchers' flags that choose a date for dependencies, or a cache.
    pub(super) date_flags: Vec<Text>,
    pub(super) tool_command: Option<ToolCommand>,
    /// The command lines found inside wrappers.
    pub wrapped: Vec<Vec<String>>,
    /// Words whose variables a shell or a bridge expands, whatever the host does.
    pub self_expanding: HashSet<Span>,
}

impl Launch {
    pub fn runs_in_container(&self) -> bool {
        self.programs.first() == Some(&Some(Program::Docker))
    }

    /// Whether the server runs in a container, or on another system, and so has other files.
    pub fn runs_elsewhere(&self) -> bool {
        let mut programs = self.programs.iter().flatten();
        programs.any(|program| {
            matches!(
                program,
                Program::Docker | Program::Ssh | Program::Wsl | Program::McpRemote
            )
        })
    }

    /// The commands that run code of this machine, each with whether it is a launcher such as `uv run`. Shells and
    /// the launchers of what is fetched are only spelling. `outer` is the entry's own command line.
    pub fn local_commands(&self, outer: &[String]) -> Vec<(Vec<String>, bool)> {
        let commands = [outer]
            .into_iter()
            .chain(self.wrapped.iter().map(Vec::as_slice));
        let mut local = Vec::new();
        for (index, (words, program)) in commands.zip(&self.programs).enumerate() {
            let is_innermost = index + 1 == self.programs.len();
            let is_spelling = match program {
                // A project can bring a program of any name.
                _ if words[0].contains(['/', '\\']) && !is_absolute(&words[0]) => false,
                None | Some(Program::Ssh | Program::Unread(_)) => false,
                Some(
                    Program::Cmd
                    | Program::PosixShell
                    | Program::PowerShell
                    | Program::Env
                    | Program::Wsl,
                ) => !is_innermost,
                Some(Program::Uv) if self.runs_local_project => false,
                Some(_) => !self.fetches.is_empty(),
            };
            if !is_spelling {
                local.push((words.to_vec(), program.is_some()));
            }
        }
        local
    }
}

/// What the outermost launcher had read when it came to the command that it runs.
pub(super) struct ToolCommand {
    pub flags: usize,
    pub fetches: usize,
    /// Whether a flag named the package, so that the first word is a program's name.
    pub names_program: bool,
    pub words: Vec<Text>,
}

/// A package or an image that a launcher downloads.
pub struct Fetch {
    /// The package or image as written.
    pub spec: Text,
    /// The same without its version. For a repository, `COMMIT` stands where the commit belongs.
    pub name: String,
    pub source: Source,
    pub pin: Pin,
    /// The flag or variable whose value was taken for a launch, where that was a guess.
    pub guess_rests_on: Option<String>,
    /// Whether a flag such as `--with` or `--package` names it, so that its name does not say which program runs.
    pub is_from_flag: bool,
    pub(super) launcher: Option<Program>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Source {
    Npm,
    Jsr,
    PyPi,
    NuGet,
    Go,
    Git,
    Download,
    Image,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pin {
    /// One version, a full commit or a digest.
    Fixed,
    /// An image's version tag, which its owner can move.
    VersionTag,
    Floating,
}

impl Pin {
    pub(super) fn fixed_if(is_fixed: bool) -> Self {
        if is_fixed {
            Self::Fixed
        } else {
            Self::Floating
        }
    }
}

/// A word that mcpermit cannot see past.
pub struct Obstacle {
    pub cause: Cause,
    pub word: Text,
    /// As in [`Fetch::guess_rests_on`].
    pub guess_rests_on: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    ShellLogic,
    EncodedScript,
    /// A variable or a wildcard stands where a name should.
    Expansion,
    UnknownFlag,
    /// A known flag with a value that launchers read in different ways.
    UnclearValue,
    /// A flag after which npx takes the server's flags for its own.
    ReadsPastPackage,
    UnknownSubcommand,
    UnknownVariable,
    /// A flag or a variable that can put other code in the place of the pinned package.
    ReplacesPin,
    /// A word that is a local file if that file exists, and a package otherwise.
    FileOrPackage,
    /// A launcher whose command line mcpermit does not read.
    UnreadLauncher,
    /// A launcher's name in the middle of what reads as a sentence or a list.
    NameInProse,
    NoImage,
    TooManyWrappers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Privileged,
    RootMounted,
    HomeMounted,
    EngineSocket,
    TlsOff,
    OtherRegistry,
    /// uv fetches a wheel by its address without comparing it with the `#sha256=` there.
    DigestNotChecked,
    /// The launcher looks for its own settings in a folder that the entry chose.
    OtherSettingsFolder,
}

/// Why a container is not connected to the pipes of its `run` command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PipeFault {
    NoInput,
    Terminal,
    Detached,
}

/// Whether `addresses`, one or a list, names only the public registries.
pub fn is_public_registry(addresses: &str) -> bool {
    #[rustfmt::skip]
    const HOSTS: &[&str] = &[
        "registry.npmjs.org", "registry.yarnpkg.com", "jsr.io", "pypi.org", "api.nuget.org", "proxy.golang.org",
    ];
    let is_public = |item: &str| {
        // uv may name an index: `pypi=https://…`.
        let address = match item.split_once('=') {
            Some((name, address)) if !name.contains(':') => address,
            _ => item,
        };
        // Go's list may end in one of these words.
        matches!(address, "direct" | "off")
            || url::Url::parse(address).is_ok_and(|url| {
                url.scheme() == "https" && url.host_str().is_some_and(|host| HOSTS.contains(&host))
            })
    };
    addresses
        .split(|c: char| c.is_whitespace() || c == ',' || c == '|')
        .filter(|item| !item.is_empty())
        .all(is_public)
}
