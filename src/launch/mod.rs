//! What a command line would fetch and run, through any wrapper.

mod container;
mod deno;
mod dotnet;
mod flags;
mod go;
mod node;
mod python;
mod shell;
#[cfg(test)]
mod tests;
mod wrappers;

use crate::document::{Span, Text};
use crate::reference::{has_reference, references, substitute};
use crate::text::listed;

pub use shell::split_command_line;

const MAX_WRAPPERS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    Npm,
    PyPi,
    NuGet,
    Go,
    Git,
    Download,
    Image,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pin {
    /// One version, a full commit or a digest.
    Fixed,
    /// An image's version tag, which its owner can move.
    VersionTag,
    Floating,
}

pub struct Fetch {
    /// The package or image as written.
    pub spec: Text,
    /// The same without its version. For a repository, `COMMIT` stands where the commit belongs.
    pub name: String,
    pub source: Source,
    pub pin: Pin,
}

/// Why what would be fetched cannot be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    ShellLogic,
    EncodedScript,
    UnknownFlag,
    Variable,
    NoImage,
    TooManyWrappers,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Risk {
    Privileged,
    RootMounted,
    EngineSocket,
    TlsOff,
    OtherRegistry,
}

/// Everything that is known of a command line without running it.
#[derive(Default)]
pub struct Launch {
    pub fetches: Vec<Fetch>,
    pub obstacles: Vec<(Obstacle, Text)>,
    pub risks: Vec<(Risk, Span)>,
    /// Variables that the command line sets, as name and value.
    pub assignments: Vec<(Text, Text)>,
    /// The addresses that a bridge such as `mcp-remote` connects to.
    pub remotes: Vec<Text>,
    /// The command lines found inside wrappers.
    pub wrapped: Vec<Vec<String>>,
    /// Words whose variables a shell or a bridge expands, whatever the host does.
    pub self_expanding: std::collections::HashSet<Span>,
    depth: usize,
}

type Grammar = fn(&mut Launch, &[Text]);

fn grammar(program: &str) -> Option<Grammar> {
    Some(match program {
        "npx" => node::npx,
        "npm" => node::npm,
        "pnpm" => node::pnpm,
        "pnpx" | "pnx" => node::pnpx,
        "yarn" | "yarnpkg" => node::yarn,
        "bun" => node::bun,
        "bunx" => node::bunx,
        "deno" => deno::deno,
        "uv" => python::uv,
        "uvx" => python::uvx,
        "pipx" => python::pipx,
        "docker" | "nerdctl" | "finch" => container::docker,
        "podman" => container::podman,
        "dnx" => dotnet::dnx,
        "dotnet" => dotnet::dotnet,
        "go" => go::go,
        "cmd" => wrappers::cmd,
        "sh" | "bash" | "zsh" | "dash" | "ash" | "ksh" | "fish" => wrappers::posix_shell,
        "powershell" | "pwsh" => wrappers::powershell,
        "env" | "cross-env" => wrappers::env,
        "wsl" => wrappers::wsl,
        "ssh" => wrappers::ssh,
        "mcp-remote" => wrappers::mcp_remote,
        _ => return None,
    })
}

impl Launch {
    pub fn of(command: &Text, args: &[Text]) -> Self {
        let mut words = match split_command_line(command) {
            Some(words) => words.into_iter().map(|word| command.with(word)).collect(),
            None => vec![command.clone()],
        };
        words.extend_from_slice(args);
        let mut launch = Self::default();
        launch.run(&words);
        launch
    }

    fn run(&mut self, words: &[Text]) {
        let Some((command, args)) = words.split_first() else {
            return;
        };
        if self.depth > MAX_WRAPPERS {
            return self.obstruct(Obstacle::TooManyWrappers, command);
        }
        if self.depth > 0 {
            self.wrapped
                .push(words.iter().map(|word| word.value.clone()).collect());
        }
        self.depth += 1;
        match grammar(&program_name(&substitute(command, |reference| {
            reference.default.map(str::to_owned)
        }))) {
            Some(read) => read(self, args),
            None => self.pass_on(args),
        }
        self.depth -= 1;
    }

    /// Any program may be a wrapper (`sudo`, `op run --`), so a launcher among its words is followed.
    fn pass_on(&mut self, args: &[Text]) {
        for (index, word) in args.iter().enumerate() {
            let name = program_name(word);
            let is_folder =
                word.contains(['/', '\\']) && !word.contains("bin") && !word.contains('.');
            if grammar(&name).is_some()
                && !is_folder
                && !word.starts_with('-')
                && index + 1 < args.len()
            {
                return self.run(&args[index..]);
            }
            let line = word
                .strip_prefix("--")
                .and_then(|flag| flag.split_once('='))
                .map_or(&**word, |(_, value)| value);
            if line
                .split_once(' ')
                .is_some_and(|(first, _)| grammar(&program_name(first)).is_some())
            {
                shell::script(self, &word.with(line), shell::Dialect::Posix);
            }
        }
    }

    fn obstruct(&mut self, obstacle: Obstacle, word: &Text) {
        self.obstacles.push((obstacle, word.clone()));
    }

    fn fetch(&mut self, spec: &Text, name: &str, source: Source, pin: Pin) {
        self.fetches.push(Fetch {
            spec: spec.clone(),
            name: name.to_owned(),
            source,
            pin,
        });
    }

    /// Whether `spec` names something remote that can be judged. A variable in it is an obstacle.
    fn is_judgeable(&mut self, spec: &Text) -> bool {
        if is_local(spec) {
            return false;
        }
        // A token in a Git address hides neither the repository nor the commit.
        let login_end = spec.find("://").and_then(|_| spec.find('@')).unwrap_or(0);
        let hidden = has_reference(&spec[login_end..]) || spec.starts_with('$');
        if hidden && !is_latest(spec) {
            self.obstruct(Obstacle::Variable, spec);
            return false;
        }
        true
    }

    fn note_registry(&mut self, address: &Text) {
        if !is_public_registry(address) {
            self.risks.push((Risk::OtherRegistry, address.span));
        }
    }

    fn note_assignment(&mut self, word: &Text) {
        if let Some((name, value)) = word.split_once('=') {
            self.assignments.push((word.with(name), word.with(value)));
        }
    }
}

impl Pin {
    fn fixed_if(is_fixed: bool) -> Self {
        if is_fixed {
            Self::Fixed
        } else {
            Self::Floating
        }
    }
}

/// The file name of `command`, in lower case and without a Windows extension.
pub fn program_name(command: &str) -> String {
    let name = command
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(command)
        .trim()
        .to_ascii_lowercase();
    let stem = [".exe", ".cmd", ".bat", ".ps1", "-cli.js"]
        .iter()
        .find_map(|extension| name.strip_suffix(extension));
    stem.unwrap_or(&name).to_owned()
}

/// The value of `--name=value`, and any other word as it is.
pub fn without_flag(word: &str) -> &str {
    word.strip_prefix('-')
        .and_then(|flag| flag.split_once('='))
        .map_or(word, |(_, value)| value)
}

/// Absolute on any platform, or below `{home}`.
pub fn is_absolute(path: &str) -> bool {
    path.starts_with('/')
        || path.starts_with(r"\\")
        || path.starts_with("{home}")
        || matches!(path.as_bytes(), [drive, b':', b'\\' | b'/', ..] if drive.is_ascii_alphabetic())
}

pub fn is_public_registry(address: &str) -> bool {
    let hosts = "registry.npmjs.org registry.yarnpkg.com pypi.org api.nuget.org proxy.golang.org";
    url::Url::parse(address).is_ok_and(|url| {
        url.scheme() == "https" && url.host_str().is_some_and(|host| listed(hosts, host))
    })
}

fn is_local(spec: &str) -> bool {
    let folders = "workspaceFolder workspaceRoot userHome HOME PWD USERPROFILE APPDATA LOCALAPPDATA \
        CLAUDE_PLUGIN_ROOT CLAUDE_PLUGIN_DATA CLAUDE_PROJECT_DIR extensionPath";
    is_absolute(spec)
        || spec.starts_with(['.', '~'])
        || spec.starts_with("file:")
        || references(spec).next().is_some_and(|first| {
            first.range.start == 0
                && first
                    .name
                    .split(':')
                    .next()
                    .is_some_and(|name| listed(folders, name))
        })
}

/// Whatever its variables hold, or unless one is set.
fn is_latest(spec: &str) -> bool {
    ["@latest", ":latest", ":-latest"]
        .iter()
        .any(|tag| spec.trim_end_matches('}').ends_with(tag))
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A SHA-1 or SHA-256 commit, in full.
fn is_commit(text: &str) -> bool {
    is_hex(text, 40) || is_hex(text, 64)
}
