//! Picking MCP files out of a crowd: host files by name, and descriptors by content.

use std::fs::FileType;
use std::io::ErrorKind;
use std::path::Path;

use super::{FileKind, recognise};
use crate::document::{self, Document, Syntax};
use crate::{hosts, profile};

/// How much of a file past the size limit is looked at.
const OPENING: usize = 4096;

pub enum Sifted {
    /// Without a kind where it could not be read far enough to tell.
    Ours(Box<Document>, Option<FileKind>),
    /// JSON with no sign of being ours.
    Stranger,
}

pub fn is_candidate(path: &Path) -> bool {
    profile::could_be_descriptor(path) || FileKind::by_path(path).is_some()
}

/// `path` is absolute, and a candidate.
pub fn sift(path: &Path, listed_as: Option<FileType>) -> Sifted {
    let is_listed_as_file = listed_as.is_some_and(|kind| kind.is_file());
    let bytes = if is_listed_as_file {
        document::read_file(path)
    } else {
        document::read_regular_file(path)
    };
    if FileKind::by_path(path).is_some() {
        let (document, kind) = recognise(path, bytes, None);
        return Sifted::Ours(Box::new(document), kind);
    }
    let is_server_json = path.ends_with("server.json");
    // What the file is taken for if it does not parse.
    let presumed = match &bytes {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Some(None),
        Err(_) => None,
        Ok(bytes) => {
            let text = encoding_rs::UTF_8
                .decode(if bytes.len() > document::MAX_BYTES {
                    &bytes[..OPENING]
                } else {
                    bytes
                })
                .0;
            let is_record = is_server_json
                && (text.contains("modelcontextprotocol") || text.contains("registryType"));
            profile::looks_like_broken_descriptor(&text)
                .then_some(Some(FileKind::DESCRIPTOR))
                .or(is_record.then_some(None))
        }
    };
    if presumed.is_none() && !is_server_json {
        return Sifted::Stranger;
    }
    let document = Document::from_read(bytes, Syntax::Json);
    let kind = match &document.root {
        Some(root)
            if profile::is_descriptor(root)
                || (is_server_json && hosts::is_registry_record(root)) =>
        {
            Some(FileKind::by_content(root, Syntax::Json))
        }
        Some(_) => None,
        None => presumed,
    };
    kind.map_or(Sifted::Stranger, |kind| {
        Sifted::Ours(Box::new(document), kind)
    })
}
