//! Telling what a file is: by its path, then by its content.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::config;
use crate::document::{Document, Node, Syntax};
use crate::hosts::{self, Host};
use crate::{policy, profile, settings};

/// A kind of file that `check` reads. It parses from the names that `--as` takes.
#[derive(Clone, Copy)]
pub struct FileKind(pub(crate) Kind);

#[derive(Clone, Copy)]
pub enum Kind {
    Descriptor,
    Settings,
    Policy,
    Config,
    Host(&'static Host),
}

impl FileKind {
    pub(crate) const DESCRIPTOR: Self = Self(Kind::Descriptor);

    pub(crate) fn host(host: &'static Host) -> Self {
        Self(Kind::Host(host))
    }

    pub(crate) fn as_host(self) -> Option<&'static Host> {
        match self.0 {
            Kind::Host(host) => Some(host),
            _ => None,
        }
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        ["descriptor", "settings", "policy"]
            .into_iter()
            .chain(hosts::ids())
    }

    pub(crate) fn name(self) -> &'static str {
        match self.0 {
            Kind::Descriptor => "descriptor",
            Kind::Settings => "settings",
            Kind::Policy => "policy",
            Kind::Config => "config",
            Kind::Host(host) => host.id,
        }
    }

    fn syntax(self) -> Syntax {
        match self.0 {
            Kind::Host(host) => host.syntax,
            Kind::Config => Syntax::Toml,
            _ => Syntax::Json,
        }
    }

    pub(crate) fn by_path(path: &Path) -> Option<Self> {
        match path.file_name()?.to_str()? {
            settings::FILE_NAME => Some(Self(Kind::Settings)),
            policy::SETTINGS_FILE => Some(Self(Kind::Policy)),
            name if name.ends_with(".json")
                && policy::is_fragment(path)
                && !policy::is_ignored_fragment(path) =>
            {
                Some(Self(Kind::Policy))
            }
            _ => hosts::by_path(path).map(Self::host),
        }
    }

    pub(crate) fn by_content(root: &Node, syntax: Syntax) -> Option<Self> {
        let is_json = syntax == Syntax::Json;
        let kind = match hosts::by_content(root, syntax) {
            _ if is_json && profile::is_descriptor(root) => Kind::Descriptor,
            _ if is_json && settings::is_settings(root) => Kind::Settings,
            Some(host) => Kind::Host(host),
            None if is_json && policy::is_policy(root) => Kind::Policy,
            None => return None,
        };
        Some(Self(kind))
    }
}

/// Parses a file and tells its kind. `path` is absolute, because a host's folder is part of the sign.
pub fn recognise(
    path: &Path,
    bytes: std::io::Result<Vec<u8>>,
    forced: Option<FileKind>,
) -> (Document, Option<FileKind>) {
    let by_path = FileKind::by_path(path).or_else(|| {
        path.ends_with(config::FILE_NAME)
            .then_some(FileKind(Kind::Config))
    });
    let syntax = forced.or(by_path).map_or_else(
        || guess_syntax(path, bytes.as_deref().unwrap_or_default()),
        FileKind::syntax,
    );
    let document = Document::from_read(bytes, syntax);
    let by_content = || FileKind::by_content(document.root.as_ref()?, syntax);
    let kind = match (forced, by_path) {
        // One host may have several kinds of file.
        (Some(forced), _) => by_path
            .into_iter()
            .chain(by_content())
            .find(|kind| kind.name() == forced.name())
            .or(Some(forced)),
        // People give these names to other things too.
        (None, Some(vague)) if matches!(vague.name(), "settings" | "generic") => {
            by_content().or(by_path)
        }
        (None, Some(_)) => by_path,
        (None, None) => by_content(),
    };
    (document, kind)
}

fn guess_syntax(path: &Path, bytes: &[u8]) -> Syntax {
    match path.extension().and_then(|ending| ending.to_str()) {
        Some("toml") => Syntax::Toml,
        Some("md") => Syntax::FrontMatter,
        Some("json" | "jsonc") => Syntax::Json,
        _ => match encoding_rs::UTF_8.decode(bytes).0.trim_start() {
            text if text.starts_with("---") => Syntax::FrontMatter,
            text if text.lines().any(|line| line.starts_with("[mcp_servers")) => Syntax::Toml,
            _ => Syntax::Json,
        },
    }
}

impl FromStr for FileKind {
    type Err = crate::error::Error;

    fn from_str(name: &str) -> Result<Self, Self::Err> {
        let own = [Kind::Descriptor, Kind::Settings, Kind::Policy]
            .map(Self)
            .into_iter()
            .find(|kind| kind.name() == name);
        let unknown = || {
            Self::Err::Unsuitable(format!(
                "the kinds are {}",
                Self::names().collect::<Vec<_>>().join(", ")
            ))
        };
        own.or_else(|| hosts::by_id(name).map(Self::host))
            .ok_or_else(unknown)
    }
}

impl fmt::Debug for FileKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}
