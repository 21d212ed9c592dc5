//! Choosing the entry to draft from.

use std::path::Path;

use super::descriptor::{Draft, DraftError, draft_entry, id_for};
use crate::error::Error;
use crate::hosts;
use crate::lint::{self, FileKind, Linter, recognise};
use crate::model::{Entry, Transport};
use crate::secrets::safe_name;

pub struct DraftRequest<'a> {
    pub path: &'a Path,
    pub read_as: Option<FileKind>,
    /// The entry's name, where the file has several.
    pub server: Option<&'a str>,
    /// Without any, the entry's own allowlist is used.
    pub tools: &'a [String],
}

impl DraftRequest<'_> {
    pub fn draft(&self, bytes: std::io::Result<Vec<u8>>) -> Result<Draft, DraftError> {
        let linter = Linter::plain();
        let (document, kind) = recognise(&linter.absolute(self.path), bytes, self.read_as);
        if document.fault.is_some() {
            let findings = lint::why_not_understood(self.path, &document);
            return Err(Error::invalid(
                "the file is not understood, so nothing was drafted",
                findings,
            )
            .into());
        }
        let host = kind
            .and_then(FileKind::as_host)
            .ok_or_else(|| DraftError::NotAHostFile(self.path.to_owned()))?;
        let entries = hosts::read(host, &document)
            .map_err(|limit| DraftError::PastLimit(self.path.to_owned(), limit))?
            .entries;
        let is_record = document
            .root
            .as_ref()
            .is_some_and(hosts::is_registry_record);
        let entry = self.choose(&entries, is_record)?;
        let name = if is_record {
            short_record_name(&entry.name)
        } else {
            &entry.name
        };

        draft_entry(entry, &id_for(name), self.tools, Path::new("<draft>"))
    }

    fn choose<'a, 'b>(
        &self,
        entries: &'a [Entry<'b>],
        is_record: bool,
    ) -> Result<&'a Entry<'b>, DraftError> {
        let chosen = match (self.server, entries) {
            (_, []) => return Err(DraftError::NoServer(self.path.to_owned())),
            // Where a name is repeated, hosts use the last.
            (Some(name), _) => entries.iter().rfind(|entry| entry.name.value == name),
            (None, [only]) => Some(only),
            // A record's entries are ways to launch one server, so the first that a profile can use will do.
            (None, [first, ..]) if is_record => entries
                .iter()
                .find(|entry| matches!(entry.transport, Transport::Stdio | Transport::Http))
                .or(Some(first)),
            (None, _) => None,
        };
        chosen.ok_or_else(|| {
            DraftError::NotChosen(entries.iter().map(|entry| safe_name(&entry.name)).collect())
        })
    }
}

/// `notes`, for the entry `com.example/notes#packages[1]`.
fn short_record_name(entry_name: &str) -> &str {
    let record_name = entry_name.split('#').next().unwrap_or_default();
    record_name.rsplit('/').next().unwrap_or_default()
}
