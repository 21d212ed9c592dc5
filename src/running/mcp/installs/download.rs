//! Downloading the packages of a sandboxed launch.
//!
//! This runs outside the sandbox, with the user's own registries and sign-ins, so none of a package's code may run here.
//! npm is told to run no scripts, and the kernel keeps it from starting any program. uv is told to build nothing.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::locate::NpxReport;
use super::record::set_search_path;
use crate::approving::map::Server;
use crate::files::prepare_start_folder;
use crate::reading::launch::ToolRun;
use crate::reading::model::Process;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::process::{Feedback, Finished, ServerLaunch};
use crate::running::sandbox::Confinement;

/// They come last, and so beat the launch's flags and the user's settings.
const FOR_NPM: &str = "install --ignore-scripts --global=false --workspaces=false --package-lock --package-lock-only=false \
    --dry-run=false --bin-links --save --install-strategy=hoisted --omit-lockfile-registry-resolved --no-audit --no-fund \
    --no-update-notifier --allow-git=none --allow-file=none --allow-directory=none --allow-remote=none";
/// Compiling would start the environment's Python, which runs the packages' `.pth` files.
const FOR_UV: &str = "--no-build --no-compile-bytecode --link-mode=copy --no-progress";

/// The user's npm settings that say which install scripts may run.
const SCRIPT_SETTINGS: [&str; 3] = [
    "ignore-scripts",
    "allow-scripts",
    "dangerously-allow-all-scripts",
];

pub struct Download<'a> {
    /// Without its grants.
    pub server: &'a Server,
    pub run: &'a ToolRun<'a>,
    pub launcher: &'a Path,
    /// It has no folder that a server could have written to.
    pub search_path: &'a [PathBuf],
    /// Those that choose a release or a registry.
    pub flags: Vec<String>,
    /// Those that freeze the dependencies. The profile's own could load code, and are for the sandbox alone.
    pub variables: Vec<(String, String)>,
    /// A new folder for the install.
    pub folder: &'a Path,
    pub feedback: &'a Feedback,
}

impl Download<'_> {
    /// npx says which Node.js and npm it uses, since the one on the `PATH` may be a version manager's stand-in.
    pub async fn with_npm(&self) -> Result<NpxReport, ServerFault> {
        prepare_start_folder(self.folder).map_err(|_| ServerFault::NoFolder)?;
        let question = NpxReport::QUESTION.map(str::to_owned).into();
        let answer = self
            .launch(self.launcher, question, &[])?
            .run_to_end(self.feedback)
            .await?;
        let (npx, _) = NpxReport::read(&answer).ok_or(ServerFault::NotDownloaded)?;

        let words = self
            .flags
            .iter()
            .map(String::as_str)
            .chain(FOR_NPM.split_whitespace())
            .chain(["--"])
            .chain(self.run.specs.iter().copied());
        let install = self.npm(&npx, words).await?;
        match (
            install.is_success,
            ["spawn", "EALLOW"]
                .iter()
                .any(|word| install.stderr.contains(word)),
        ) {
            (true, _) => Ok(npx),
            (false, true) => Err(ServerFault::NeedsBuild),
            (false, false) => Err(ServerFault::NotDownloaded),
        }
    }

    /// The user's settings for install scripts, as the text of an `.npmrc`. The sandbox cannot read the user's own.
    pub async fn script_settings(&self, npx: &NpxReport) -> Result<String, ServerFault> {
        let words = self
            .flags
            .iter()
            .map(String::as_str)
            .chain(["config", "list", "--json"]);
        let settings: Value = serde_json::from_str(&self.npm(npx, words).await?.stdout)
            .map_err(|_| ServerFault::NotDownloaded)?;
        let as_text = |value: &Value| match value {
            Value::Bool(true) => Some("true".to_owned()),
            Value::Array(names) => Some(
                names
                    .iter()
                    .filter_map(Value::as_str)
                    .collect::<Vec<_>>()
                    .join(","),
            ),
            _ => value.as_str().map(str::to_owned),
        };
        Ok(SCRIPT_SETTINGS
            .iter()
            .filter_map(|name| {
                Some(format!(
                    "{name}={}\n",
                    as_text(&settings[name]).filter(|value| !value.is_empty())?
                ))
            })
            .collect())
    }

    async fn npm(
        &self,
        npx: &NpxReport,
        words: impl Iterator<Item = &str>,
    ) -> Result<Finished, ServerFault> {
        let args = [npx.npm.to_string_lossy().into_owned()]
            .into_iter()
            .chain(words.map(str::to_owned));
        let mut launch = self.launch(&npx.node, args.collect(), &[])?;
        launch.confinement = Some(Confinement::without_other_programs()?);
        launch.run_to_end(self.feedback).await
    }

    /// Returns the Python environment. `uv tool install` reads the same settings as uvx, and unlike uvx it starts nothing in the environment.
    pub async fn with_uv(&self) -> Result<PathBuf, ServerFault> {
        fs::create_dir_all(self.folder).map_err(|_| ServerFault::NoFolder)?;
        let (own, further) = self
            .run
            .specs
            .split_last()
            .ok_or(ServerFault::NotDownloaded)?;
        let mut args = vec!["tool".to_owned(), "install".to_owned()];
        args.extend(
            self.flags
                .iter()
                .filter(|flag| *flag != "--no-build")
                .cloned(),
        );
        args.extend(FOR_UV.split(' ').map(str::to_owned));
        args.extend(further.iter().map(|spec| format!("--with={spec}")));
        args.extend(["--".to_owned(), (*own).to_owned()]);

        let uv = fs::canonicalize(self.launcher)
            .map_err(|_| ServerFault::NoCommand)?
            .with_file_name("uv");
        let uv = if uv.exists() { &uv } else { Path::new("uv") };
        let places = [
            ("UV_TOOL_DIR", self.folder.join("tools")),
            ("UV_TOOL_BIN_DIR", self.folder.join("links")),
        ];
        let install = self
            .launch(uv, args, &places)?
            .run_to_end(self.feedback)
            .await?;

        let environment = self.folder.join("tools").join(&self.run.package);
        // It names the indexes, whose addresses can hold a sign-in.
        let is_clean = fs::remove_file(environment.join("uv-receipt.toml")).is_ok();
        let needs_build = ["--no-build", "usable wheels", "is disabled"]
            .iter()
            .any(|words| install.stderr.contains(words));
        match (install.is_success && is_clean, needs_build) {
            (true, _) => Ok(environment),
            (false, true) => Err(ServerFault::NeedsBuild),
            (false, false) => Err(ServerFault::NotDownloaded),
        }
    }

    fn launch(
        &self,
        program: &Path,
        args: Vec<String>,
        places: &[(&str, PathBuf)],
    ) -> Result<ServerLaunch, ServerFault> {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let places = places
            .iter()
            .map(|(name, place)| (name.to_string(), text(place)));
        let env = self.variables.iter().cloned().chain(places).collect();
        let mut process = Process {
            command: text(program),
            args,
            env,
            cwd: Some(text(self.folder)),
        };
        set_search_path(&mut process, self.search_path);
        ServerLaunch::prepare(self.server, &process, self.feedback)
    }
}
