//! Reading the settings file, and saving it under a lock.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use etcetera::BaseStrategy;

use super::{Fate, Outcome, Settings, Slot, SystemKeyring, Vault, load};
use crate::diagnostic::diagnose;
use crate::document::{self, Document, Syntax};
use crate::error::{Error, Result};
use crate::files::{self, Access, Effect, Lock, Replacement};
use crate::policy::{Enforcement, Policies};
use crate::profile::Catalogue;
use crate::rules::inline_secret;
use crate::secrets::shown;

pub const FILE_NAME: &str = "mcp-servers.json";
const NO_FILE: &[u8] = br#"{"SchemaVersion": 2}"#;

/// One settings root, with the catalogue, keyring and policies that go with it.
#[derive(Clone)]
pub struct Store {
    root: PathBuf,
    file: PathBuf,
    pub(crate) catalogue: Catalogue,
    pub(crate) vault: Arc<dyn Vault>,
    pub(crate) enforcement: Enforcement,
}

/// The result of a change.
#[derive(Debug)]
pub struct Saved<T> {
    /// What the change has to tell.
    pub value: T,
    /// Whether the settings changed, or in a dry run would.
    pub changed: bool,
    /// The old file, where the save dropped something that was not asked for.
    pub backup: Option<Backup>,
}

/// An owner-only copy of a file as it was.
#[derive(Debug, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    /// Where it is.
    #[serde(serialize_with = "serialize_path")]
    pub path: PathBuf,
    /// Whether a credential is written in it.
    pub holds_secret: bool,
}

fn serialize_path<S: serde::Serializer>(path: &Path, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&path.to_string_lossy())
}

/// The file at one moment.
pub(crate) struct Snapshot {
    /// `None` if there is no file yet.
    pub bytes: Option<Vec<u8>>,
    pub document: Document,
    pub settings: Settings,
    pub fates: Vec<Fate>,
    pub holds_secret: bool,
    pub is_schema_1: bool,
    /// Set by a change that must be saved with a backup, whatever else it does.
    pub needs_rewrite: bool,
}

impl Snapshot {
    /// Where two entries share an ID that is about to go, the user may have meant only one.
    pub fn back_up_twins_of(&mut self, is_chosen: impl Fn(&str) -> bool) {
        let mut seen = HashSet::new();
        let mut chosen = self
            .settings
            .slots
            .iter()
            .map(Slot::id)
            .filter(|id| is_chosen(id));
        self.needs_rewrite |= chosen.any(|id| !seen.insert(id.to_ascii_lowercase()));
    }
    /// Whether a save would drop text that nobody asked to drop.
    fn loses_text(&self) -> bool {
        self.needs_rewrite
            || self.is_schema_1
            || self.document.comment.is_some()
            || self.fates.iter().any(|fate| fate.outcome == Outcome::Reset)
    }
}

impl Store {
    /// The settings in `root`, with the standard catalogue, the system's keyring and this machine's policies.
    pub fn new(root: impl AsRef<Path>) -> Self {
        let root = std::path::absolute(&root).unwrap_or_else(|_| root.as_ref().to_owned());
        Self {
            file: root.join(FILE_NAME),
            root,
            catalogue: Catalogue::standard(),
            vault: Arc::new(SystemKeyring),
            enforcement: Enforcement::machine(),
        }
    }

    /// The platform's local configuration folder for mcpermit.
    pub fn default_root() -> Result<PathBuf> {
        let folders = etcetera::base_strategy::choose_native_strategy();
        let folders = folders.map_err(|_| {
            Error::Unsuitable(
                "the home folder is unknown; name the settings' folder with --root".into(),
            )
        })?;
        // Windows calls its local, non-roaming folder the cache, and macOS keeps such files with the data.
        let base = match std::env::consts::OS {
            "windows" => folders.cache_dir(),
            "macos" => folders.data_dir(),
            _ => folders.config_dir(),
        };
        Ok(base.join("mcpermit"))
    }

    /// Uses other built-in profiles.
    #[must_use]
    pub fn with_catalogue(self, catalogue: Catalogue) -> Self {
        Self { catalogue, ..self }
    }

    /// Keeps the token somewhere other than the system's keyring.
    #[must_use]
    pub fn with_vault(self, vault: Arc<dyn Vault>) -> Self {
        Self { vault, ..self }
    }

    /// Obeys these policies.
    #[must_use]
    pub fn with_enforcement(self, enforcement: Enforcement) -> Self {
        Self {
            enforcement,
            ..self
        }
    }

    /// A settings file somewhere other than this root.
    pub(crate) fn with_file(self, file: &Path) -> Self {
        Self {
            file: file.to_owned(),
            ..self
        }
    }

    /// The policies as they are now.
    pub(crate) fn policies(&self) -> Policies {
        self.enforcement.read(Some(&self.root))
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn file(&self) -> &Path {
        &self.file
    }

    fn is_in_root(&self) -> bool {
        self.file == self.root.join(FILE_NAME)
    }

    pub(crate) fn start_folder(&self) -> PathBuf {
        self.root.join("work")
    }

    /// The folder that an SDK session gets in place of the user's Copilot folder, unless it could start something.
    pub(crate) fn session_folder(&self) -> Option<PathBuf> {
        const STARTS_SOMETHING: &[&str] = &[
            "mcp-config.json",
            "lsp-config.json",
            "settings.json",
            "config.json",
            "hooks",
            "extensions",
            "agents",
            "installed-plugins",
        ];
        let folder = self.root.join("copilot-session");
        // The runtime itself makes some of these as empty folders.
        let holds = |name: &&str| match folder.join(name).read_dir() {
            Ok(mut entries) => entries.next().is_some(),
            Err(error) => error.kind() != ErrorKind::NotFound,
        };
        let is_safe = !folder.is_symlink()
            && !files::is_world_writable(&folder)
            && !STARTS_SOMETHING.iter().any(holds);
        is_safe.then_some(folder)
    }

    /// Reads the settings afresh. It writes nothing, and does not touch the keyring.
    pub fn load(&self) -> Result<Settings> {
        Ok(self.snapshot()?.settings)
    }

    /// The file's bytes, or `None` for a root that has no settings yet.
    pub(crate) fn read_bytes(&self) -> Result<Option<Vec<u8>>> {
        if self.is_in_root() {
            let own = [self.root.clone(), self.file.clone(), self.start_folder()];
            let mut guarded = own
                .into_iter()
                .chain(files::folders_along_links(&self.file));
            if let Some(path) = guarded.find(|path| files::is_world_writable(path)) {
                return Err(Error::WorldWritable { path });
            }
        }
        match document::read_regular_file(&self.file) {
            Ok(bytes) => Ok(Some(bytes)),
            // A link that leads nowhere is a file that is out of reach, not a fresh start.
            Err(error)
                if error.kind() == ErrorKind::NotFound
                    && self.is_in_root()
                    && !self.file.is_symlink() =>
            {
                Ok(None)
            }
            Err(error) => Err(Error::io("read", &self.file)(error)),
        }
    }

    pub(crate) fn snapshot(&self) -> Result<Snapshot> {
        let bytes = self.read_bytes()?;
        let document = Document::parse(bytes.as_deref().unwrap_or(NO_FILE), Syntax::Json);
        let loaded = load(&document, &self.catalogue, |_| {});
        let Some(settings) = loaded.settings else {
            let outcome = format!(
                "{} cannot be used, so it enables nothing and is left as it is",
                shown(&self.file)
            );
            return Err(Error::invalid(
                outcome,
                diagnose(&self.file, &document, loaded.findings),
            ));
        };
        let holds_secret = loaded
            .findings
            .iter()
            .any(|finding| finding.rule.id == inline_secret::RULE.id);
        Ok(Snapshot {
            bytes,
            document,
            settings,
            fates: loaded.fates,
            holds_secret,
            is_schema_1: loaded.is_schema_1,
            needs_rewrite: false,
        })
    }

    pub(crate) fn update<T>(
        &self,
        effect: Effect,
        change: impl Fn(&mut Settings) -> Result<T>,
    ) -> Result<Saved<T>> {
        self.rewrite(effect, |snapshot| change(&mut snapshot.settings))
    }

    /// Tries `change` first without the lock, so that a refused or empty change creates no file.
    pub(crate) fn rewrite<T>(
        &self,
        effect: Effect,
        change: impl Fn(&mut Snapshot) -> Result<T>,
    ) -> Result<Saved<T>> {
        let attempt = || -> Result<_> {
            let mut snapshot = self.snapshot()?;
            let before = snapshot.settings.to_json();
            let value = change(&mut snapshot)?;
            let after = Some(snapshot.settings.to_json())
                .filter(|after| *after != before || snapshot.needs_rewrite);
            if let Some(fault) = after.as_ref().and_then(|after| Document::json(after).fault) {
                return Err(Error::Unsuitable(format!(
                    "the settings would no longer load, so nothing was saved: {}",
                    fault.message
                )));
            }
            Ok((value, snapshot, after))
        };
        let (value, _, after) = attempt()?;
        if after.is_none() || effect == Effect::DryRun {
            return Ok(Saved {
                value,
                changed: after.is_some(),
                backup: None,
            });
        }
        let _lock = Lock::beside(&self.file)?;
        let (value, snapshot, after) = attempt()?;
        let mut saved = Saved {
            value,
            changed: after.is_some(),
            backup: None,
        };
        if let Some(text) = after {
            if self.is_in_root() {
                files::prepare_start_folder(&self.start_folder())?;
            }
            let replacement = Replacement {
                path: &self.file,
                old: snapshot.bytes.as_deref(),
                new: text.as_bytes(),
                access: Access::OwnerOnly,
                keeps_backup: snapshot.loses_text(),
            };
            saved.backup = replacement.apply()?.map(|path| Backup {
                path,
                holds_secret: snapshot.holds_secret,
            });
        }
        Ok(saved)
    }
}
