//! A file that has been parsed, and whose kind has been told.

use std::io;
use std::path::{Path, PathBuf};

use super::kind::{FileKind, recognise};
use crate::reading::document::Document;

pub struct FoundFile {
    /// As it was given, or as a walk came to it.
    pub path: PathBuf,
    /// The same from the current folder.
    pub absolute: PathBuf,
    pub document: Document,
    /// `None` if no reader knows it.
    pub kind: Option<FileKind>,
    pub kind_source: KindSource,
}

/// How the kind of a file is known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KindSource {
    /// A person said, or it is one of the user's own files.
    Told,
    /// By its path, or else by its content.
    Recognised,
}

impl FoundFile {
    /// Takes `bytes` as the content of `path`, which need not exist. Without `read_as`, the kind is recognised.
    pub fn parse(path: &Path, bytes: io::Result<Vec<u8>>, read_as: Option<FileKind>) -> Self {
        let (document, kind) = recognise(&absolute(path), bytes, read_as);
        let kind_source = read_as.map_or(KindSource::Recognised, |_| KindSource::Told);
        Self {
            kind_source,
            ..Self::recognised(path, document, kind)
        }
    }

    pub fn recognised(path: &Path, document: Document, kind: Option<FileKind>) -> Self {
        Self {
            path: path.to_owned(),
            absolute: absolute(path),
            document,
            kind,
            kind_source: KindSource::Recognised,
        }
    }

    pub fn with_known_kind(path: &Path, document: Document, kind: FileKind) -> Self {
        Self {
            kind_source: KindSource::Told,
            ..Self::recognised(path, document, Some(kind))
        }
    }
}

/// `path` from the current folder. No link is followed, because the folders that a path names show its host.
pub fn absolute(path: &Path) -> PathBuf {
    if path.is_absolute() {
        path.to_owned()
    } else {
        std::env::current_dir().unwrap_or_default().join(path)
    }
}
