//! Which package manager chooses a launch's versions, and which of the launch's settings take part in that choice.

use indexmap::IndexMap;

use super::facts::{Cause, Fetch, Launch, Risk, Source};
use super::flag::{Flag, Role};
use super::program::Program;
use super::variables::as_flag;
use crate::reading::document::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Manager {
    /// It also stands in for pnpm, yarn, bun and deno.
    Npm,
    Uv,
    Pipx,
}

/// A package manager, with settings that are safe to give it although a checked file chose them.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Setup {
    pub manager: Manager,
    /// Each flag with its value, which is empty for a switch.
    pub flags: Vec<(&'static str, String)>,
}

/// A setting of a launch that mcpermit does not hand on. The package may come from elsewhere than the user's registry.
pub struct OwnSetting(pub String);

impl Manager {
    pub fn program(self) -> &'static str {
        match self {
            Self::Npm => "npm",
            Self::Uv => "uv",
            Self::Pipx => "pipx",
        }
    }

    /// The flags that change which release is chosen, and cannot name a registry, a file or a program.
#[rustfmt::skip]
    fn choosing_flags(self) -> &'static [&'static str] {
    match self {
        Self::Npm => &["--before", "--min-release-age", "--tag", "--engine-strict", "--legacy-peer-deps", "--force"],
        Self::Uv => &[
            "--python", "--python-preference", "--managed-python", "--no-managed-python", "--prerelease",
            "--prerelease-package", "--resolution", "--exclude-newer", "--exclude-newer-package",
            "--index-strategy", "--no-config", "--no-index", "--isolated",
        ],
        Self::Pipx => &["--python", "--backend", "--cooldown", "--pre", "--no-index"],
    }
}

    /// The one spelling of the flag `name`, if it chooses a release.
    fn choosing_flag(self, name: &str) -> Option<&'static str> {
        let name = match (self, name) {
            (Self::Uv, "-p") | (Self::Pipx, "--default-python") => "--python",
            (Self::Pipx, "--default-backend") => "--backend",
            (_, name) => name,
        };
        self.choosing_flags()
            .iter()
            .copied()
            .find(|known| *known == name)
    }

    pub(super) fn chooses_with(self, flag: &str) -> bool {
        self.choosing_flag(flag).is_some()
    }

    fn reads_variable(self, name: &str) -> bool {
        let prefix = match self {
            Self::Npm => "NPM_CONFIG_",
            Self::Uv => "UV_",
            Self::Pipx => "PIP",
        };
        name.to_ascii_uppercase().starts_with(prefix)
    }
}

impl Fetch {
    pub fn manager(&self) -> Option<Manager> {
        match (self.source, self.launcher) {
            (Source::Npm, _) => Some(Manager::Npm),
            (Source::PyPi, Some(Program::Pipx)) => Some(Manager::Pipx),
            (Source::PyPi, _) => Some(Manager::Uv),
            _ => None,
        }
    }

    /// Whether its launcher reads the settings of the project that it starts in. uvx and pipx do not.
    pub fn follows_project(&self, launch: &Launch) -> bool {
        self.source == Source::Npm
            || (self.launcher == Some(Program::Uv) && launch.runs_local_project)
    }

    /// The file in which its launcher can be given a registry that npm does not see.
    pub fn other_settings_file(&self) -> Option<&'static str> {
        match self.launcher? {
            Program::Yarn => Some(".yarnrc.yml"),
            Program::Bun | Program::Bunx => Some("bunfig.toml"),
            Program::Pnpm | Program::Pnpx => Some("pnpm-workspace.yaml"),
            _ => None,
        }
    }
}

impl Launch {
    /// The settings that the launch gives through `variables` and its flags, in rising precedence.
    pub fn settings<'a>(
        &self,
        manager: Manager,
        variables: impl Iterator<Item = (&'a Text, &'a Text)>,
    ) -> Vec<Flag> {
        let as_flags = variables.filter_map(|(name, value)| {
            as_flag(name, value)
                .filter(|flag| flag.role == Role::Registry || manager.reads_variable(name))
        });
        as_flags.chain(self.flags.iter().cloned()).collect()
    }

    /// A flag or a variable that gives the launcher other settings than the user's.
    pub fn other_settings<'a>(
        &self,
        mut variables: impl Iterator<Item = &'a Text>,
    ) -> Option<OwnSetting> {
        let mut obstacles = self.obstacles.iter();
        if let Some(obstacle) = obstacles
            .find(|obstacle| matches!(obstacle.cause, Cause::ReplacesPin | Cause::UnknownFlag))
        {
            return Some(OwnSetting(obstacle.word.value.clone()));
        }
        let is_folder = |name: &&Text| self.risks.contains(&(Risk::OtherSettingsFolder, name.span));
        variables
            .find(is_folder)
            .map(|name| OwnSetting(name.value.clone()))
    }
}

impl Setup {
    /// With the user's settings alone.
    pub fn plain(manager: Manager) -> Self {
        Self {
            manager,
            flags: Vec::new(),
        }
    }

    /// Takes those of `settings` that choose a release. A later one wins.
    pub fn with(manager: Manager, settings: &[Flag]) -> Result<Self, OwnSetting> {
        let mut flags = IndexMap::new();
        for setting in settings {
            let Some(name) = manager.choosing_flag(&setting.name) else {
                continue;
            };
            let value = setting.value.as_deref().unwrap_or("true");
            // These flags are given once for each package.
            let package = value.split_once('=').filter(|_| name.ends_with("-package"));
            let key = (name, package.map(|(package, _)| package));
            match setting.role {
                Role::Switch if matches!(value, "false" | "0" | "") => flags.shift_remove(&key),
                Role::Switch => flags.insert(key, String::new()),
                _ if is_harmless(name, value) => flags.insert(key, value.to_owned()),
                _ => return Err(OwnSetting(name.to_owned())),
            };
        }
        let flags = flags
            .into_iter()
            .map(|((name, _), value)| (name, value))
            .collect();
        Ok(Self { manager, flags })
    }

    pub fn value(&self, flag: &str) -> Option<&str> {
        let (_, value) = self.flags.iter().find(|(name, _)| *name == flag)?;
        Some(value)
    }

    /// The flags as words of a command line, apart from those in `left_out`.
    pub fn words(&self, left_out: &[&str]) -> Vec<String> {
        let word = |(name, value): &(&str, String)| match value.as_str() {
            "" => (*name).to_owned(),
            value => format!("{name}={value}"),
        };
        let is_kept = |(name, _): &&(&str, String)| !left_out.contains(name);
        self.flags.iter().filter(is_kept).map(word).collect()
    }
}

/// `--python` also takes a program, which would then be run. So only a version is handed on.
fn is_harmless(flag: &str, value: &str) -> bool {
    let has_only = |text: &str, is_plain: fn(char) -> bool, signs: &str| {
        text.chars().all(|c| is_plain(c) || signs.contains(c))
    };
    if flag == "--python" {
        let version = value
            .trim_start_matches("cpython")
            .trim_start_matches("python");
        return has_only(version, |c| c.is_ascii_digit(), ".<>=~,@-") && !version.starts_with('.');
    }
    !value.is_empty() && has_only(value, |c| c.is_ascii_alphanumeric(), ".-_+:= ")
}
