//! A launch that is npx or uvx itself, taken apart so that its packages can be installed first and run later.

use super::facts::{Launch, Source};
use super::flag::{Flag, Role};
use super::python_spec::{split_name, without_extras};
use super::setup::{Manager, OwnSetting, Setup};
use crate::reading::document::Text;

/// The flags that change nothing about what is installed.
#[rustfmt::skip]
const WITHOUT_EFFECT: &[&str] = &[
    "-q", "--quiet", "-s", "--silent", "-v", "--verbose", "--loglevel", "--no-progress", "--no-color",
    "--no-audit", "--no-fund", "--no-update-notifier", "--from", "--node-options",
];

/// The flags that a download can take as they are, besides those that choose a release or a registry.
#[rustfmt::skip]
const FOR_DOWNLOAD: &[&str] = &[
    "--ignore-scripts", "--offline", "--prefer-offline", "--prefer-online", "--omit", "--include", "--no-optional",
    "--no-build", "--native-tls", "--system-certs", "--no-python-downloads", "--torch-backend",
];

pub struct ToolRun<'a> {
    pub manager: Manager,
    /// As they are written. uvx's own package is the last, after those of `--with`.
    pub specs: Vec<&'a str>,
    /// The name of the package that the program comes from.
    pub package: String,
    /// `None` where npx takes it from the package's manifest.
    pub program: Option<&'a str>,
    pub arguments: Vec<String>,
    /// The launcher's own.
    pub flags: &'a [Flag],
}

impl Launch {
    /// `None` unless the command is npx or uvx, is understood, and takes every package from a registry.
    pub fn tool_run(&self) -> Option<ToolRun<'_>> {
        let command = self
            .tool_command
            .as_ref()
            .filter(|_| self.obstacles.is_empty())?;
        let (first, arguments) = command.words.split_first()?;
        let fetches = &self.fetches[..command.fetches];
        if !fetches
            .iter()
            .all(|fetch| matches!(fetch.source, Source::Npm | Source::PyPi))
        {
            return None;
        }
        let own = fetches.last()?;
        let manager = own.manager()?;
        let flags = &self.flags[..command.flags];
        // A package that is a local folder is no fetch.
        let named_by_flags = flags
            .iter()
            .filter(|flag| flag.role == Role::Package)
            .count();
        let has_own_word = manager == Manager::Uv || !command.names_program;
        if has_own_word == own.is_from_flag
            || fetches.len() < named_by_flags + usize::from(has_own_word)
        {
            return None;
        }
        let program = match manager {
            _ if command.names_program => Some(&**first),
            Manager::Npm => None,
            _ => Some(without_extras(split_name(first).0)),
        };
        Some(ToolRun {
            manager,
            specs: fetches.iter().map(|fetch| &*fetch.spec).collect(),
            package: own.package().name,
            program,
            arguments: arguments.iter().map(|word| word.value.clone()).collect(),
            flags,
        })
    }

    /// The flags for a download that runs outside the sandbox, from the launcher's flags and from `variables`.
    ///
    /// The error is a flag that could make the download run something, or that would be lost.
    pub fn download_flags<'a>(
        &self,
        run: &ToolRun<'_>,
        variables: impl Iterator<Item = (&'a Text, &'a Text)>,
    ) -> Result<Vec<String>, OwnSetting> {
        let is_passed_on = |flag: &&Flag| {
            (flag.role == Role::Registry && flag.name.value != "--config-file")
                || FOR_DOWNLOAD.contains(&&*flag.name)
        };
        let is_understood = |flag: &Flag| {
            is_passed_on(&flag)
                || flag.role == Role::Package
                || WITHOUT_EFFECT.contains(&&*flag.name)
                || matches!(&*flag.spelling(), "-y" | "--yes" | "--yes=true")
                || run.manager.chooses_with(&flag.name)
        };
        if let Some(flag) = run.flags.iter().find(|flag| !is_understood(flag)) {
            return Err(OwnSetting(flag.name.value.clone()));
        }
        let mut settings = self.settings(run.manager, variables);
        settings.truncate(settings.len() - (self.flags.len() - run.flags.len()));
        let mut words = Setup::with(run.manager, &settings)?.words(&["--isolated"]);
        words.extend(settings.iter().filter(is_passed_on).map(Flag::spelling));
        Ok(words)
    }
}
