//! A throwaway home, root and working folder, with no keyring.

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const MCPERMIT: &str = env!("CARGO_BIN_EXE_mcpermit");
pub const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

/// What clap prints after each usage error.
const USAGE_HINT: &str = "try '--help'";

pub struct Machine {
    _folder: TempDir,
    path: PathBuf,
    has_keyring: bool,
}

pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Machine {
    pub fn new() -> Self {
        let folder = tempfile::TempDir::with_prefix("mcpermit-").unwrap();
        Self {
            path: dunce::canonicalize(folder.path()).unwrap(),
            _folder: folder,
            has_keyring: false,
        }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.path
            .join(relative.replace('/', std::path::MAIN_SEPARATOR_STR))
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn write_json(&self, relative: &str, value: &Value) -> PathBuf {
        self.write(relative, format!("{value:#}\n"))
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap()
    }

    pub fn settings(&self) -> Value {
        serde_json::from_str(&self.read("root/mcp-servers.json")).unwrap()
    }

    pub fn saved(&self, id: &str) -> Value {
        self.settings()["Servers"]
            .as_array()
            .unwrap()
            .iter()
            .find(|server| server["Id"] == id)
            .cloned()
            .unwrap_or_default()
    }

    /// What the backups of files outside the root hold, in the order of their names.
    pub fn backups(&self) -> Vec<String> {
        let files = self.root_files().into_iter();
        files
            .filter(|(path, _)| path.parent() == Some(&self.path("root/backups")))
            .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
            .collect()
    }

    /// Every file and folder under the root, with its bytes.
    pub fn root_files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        self.files_in("root")
    }

    pub fn files_in(&self, folder: &str) -> BTreeMap<PathBuf, Vec<u8>> {
        fn visit(path: &Path, files: &mut BTreeMap<PathBuf, Vec<u8>>) {
            files.extend(
                path.exists()
                    .then(|| (path.to_owned(), fs::read(path).unwrap_or_default())),
            );
            fs::read_dir(path)
                .into_iter()
                .flatten()
                .for_each(|entry| visit(&entry.unwrap().path(), files));
        }
        let mut files = BTreeMap::new();
        visit(&self.path(folder), &mut files);
        files
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command
            .env_clear()
            .env("PATH", "/usr/bin:/bin")
            .env("HOME", self.path("home"))
            .env("TMPDIR", &self.path)
            .env("MCPERMIT_ROOT", self.path("root"));
        command.env(
            "DBUS_SESSION_BUS_ADDRESS",
            format!("unix:path={}", self.path("no-bus").display()),
        );
        if cfg!(windows) {
            let system = std::env::var("SystemRoot").unwrap();
            command
                .env("PATH", format!(r"{system}\System32"))
                .env("SystemRoot", system)
                .env("USERPROFILE", self.path("home"))
                .env("APPDATA", self.path("home/AppData/Roaming"))
                .env("LOCALAPPDATA", self.path("home/AppData/Local"))
                .env("TMP", &self.path)
                // Where this is Wine, a program cannot start another without them.
                .envs(std::env::vars().filter(|(name, _)| name.starts_with("WINE")));
        }
        command
            .current_dir(&self.path)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command
    }

    /// From now on, each command has a folder in the place of the keyring, and takes `managed/` for Claude Code's managed settings.
    pub fn with_keyring(self) -> Self {
        fs::create_dir(self.path("keyring")).unwrap();
        Self {
            has_keyring: true,
            ..self
        }
    }

    /// `line` is split at spaces.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(if self.has_keyring {
            crate::servers::example("with-stand-ins")
        } else {
            MCPERMIT.into()
        });
        if self.has_keyring {
            command
                .env("TEST_KEYRING", self.path("keyring"))
                .env("TEST_MANAGED", self.path("managed"));
        }
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        self.command(line).output().unwrap().into()
    }

    pub fn run_with_input(&self, line: &str, input: &str) -> Run {
        let mut child = self.command(line).stdin(Stdio::piped()).spawn().unwrap();
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        child.wait_with_output().unwrap().into()
    }

    #[track_caller]
    pub fn ok(&self, line: &str) -> Run {
        self.run(line).passes()
    }

    /// Writes, imports and enables a descriptor, with the master switch on.
    #[track_caller]
    pub fn approve(&self, descriptor: &Value) {
        let id = descriptor["Id"].as_str().unwrap();
        self.write_json(&format!("{id}.json"), descriptor);
        self.ok(&format!("import {id}.json --consent"));
        self.ok(&format!("enable {id} --consent"));
        self.ok("on --consent");
    }

    /// The IDs in the emitted server map.
    pub fn mapped(&self) -> Vec<String> {
        self.run("emit").json()["sessionConfig"]["mcpServers"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect()
    }

    /// The rules that `check` reports, in order. A warning ends in `?`.
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        rules_of(&self.run(&format!("check --format json {arguments}")).json())
    }
}

pub fn rules_of(report: &Value) -> Vec<String> {
    let name = |finding: &Value| {
        format!(
            "{}{}",
            finding["rule"].as_str().unwrap(),
            if finding["severity"] == "warning" {
                "?"
            } else {
                ""
            }
        )
    };
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(name)
        .collect()
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

impl Run {
    pub fn all(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON:\n{}", self.all()))
    }

    #[track_caller]
    pub fn passes(self) -> Self {
        assert_eq!(self.code, Some(0), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn fails(self) -> Self {
        assert!(
            !self.stderr.contains(USAGE_HINT),
            "the command did not run:\n{}",
            self.stderr
        );
        assert!(!self.stderr.contains("has a bug"), "{}", self.stderr);
        assert_eq!(self.code, Some(1), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn fails_at_usage(self) -> Self {
        assert!(self.stderr.contains(USAGE_HINT), "{}", self.all());
        assert_eq!(self.code, Some(1), "{}", self.all());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(
            self.all().contains(words),
            "{words:?} is not in:\n{}",
            self.all()
        );
        self
    }

    #[track_caller]
    pub fn never_says(self, words: &str) -> Self {
        assert!(
            !self.all().is_empty(),
            "nothing was printed, so the absence proves nothing"
        );
        assert!(
            !self.stderr.contains(USAGE_HINT),
            "the command did not run:\n{}",
            self.stderr
        );
        self.never_echoes(words)
    }

    /// [`Run::never_says`], for a run that is meant to be a usage error or silent.
    #[track_caller]
    pub fn never_echoes(self, words: &str) -> Self {
        assert!(
            !self.all().contains(words),
            "{words:?} is in:\n{}",
            self.all()
        );
        self
    }
}

/// A path as mcpermit prints it.
pub fn shown(path: impl AsRef<Path>) -> String {
    path.as_ref()
        .to_str()
        .unwrap()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The part of a made-up token that must never be shown.
pub fn token_body() -> String {
    "q7Zk2Lp9Vx4T".repeat(3)
}

pub fn classic_token() -> String {
    format!("ghp_{}", token_body())
}

pub fn fine_grained_token() -> String {
    format!(
        "github_pat_{}_{}{}",
        &token_body()[..22],
        token_body(),
        &token_body()[..23]
    )
}

/// A valid descriptor that is never started.
pub fn local(id: &str) -> Value {
    json!({ "Id": id, "Transport": "stdio", "Command": "npx", "Args": ["-y", "notes-mcp@1.4.2"], "Tools": ["search"] })
}

pub fn remote(id: &str, url: &str) -> Value {
    json!({ "Id": id, "Transport": "http", "Url": url, "Tools": ["read", "page.get"] })
}

pub fn with(mut object: Value, changes: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    object
}

#[cfg(unix)]
pub fn mode(path: impl AsRef<Path>) -> u32 {
    std::os::unix::fs::PermissionsExt::mode(&fs::metadata(path).unwrap().permissions()) & 0o777
}

/// Windows has no modes, so there the path must only exist.
#[track_caller]
pub fn assert_mode(path: impl AsRef<Path>, expected: u32) {
    assert!(path.as_ref().exists());
    #[cfg(unix)]
    assert_eq!(mode(path), expected);
    #[cfg(not(unix))]
    let _ = expected;
}

/// Of a mode, Windows keeps only whether the owner may write.
pub fn set_mode(path: impl AsRef<Path>, mode: u32) {
    let mut permissions = fs::metadata(&path).unwrap().permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    #[cfg(unix)]
    std::os::unix::fs::PermissionsExt::set_mode(&mut permissions, mode);
    fs::set_permissions(path, permissions).unwrap();
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(2026);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        max_shrink_iters: 64,
        ..Default::default()
    }
}
