//! Gathering each package, program and endpoint with the places that use it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

use crate::document::Locator;
use crate::error::Result;
use crate::launch::{Package, Pin, Source};
use crate::lint::{Approval, KnownServer, LintedFile, Linter, Standing};
use crate::model::{Entry, Fingerprint};
use crate::ops::check::Check;
use crate::secrets::{mask_path, mask_suspects, safe_name};

pub struct Inventory {
    /// By kind, name and version.
    pub items: Vec<Item>,
    /// The files that may hold servers and could not be read.
    pub unread: Vec<PathBuf>,
}

/// Its texts hold no credential.
#[derive(Serialize)]
pub struct Item {
    #[serde(flatten)]
    pub what: What,
    /// That of its worst use.
    #[serde(rename = "approved")]
    pub approval: Verdict,
    pub uses: Vec<Use>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct What {
    pub kind: Kind,
    pub name: String,
    /// A version, range, reference or digest. It is empty if none is written.
    pub version: String,
    /// An image's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tag: Option<String>,
    /// Absent for what is not fetched.
    pub pinned: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Endpoint,
    Program,
    /// A gateway entry whose profile is not known here.
    Gateway,
    /// An entry that names no launch, such as an editor's extension.
    Other,
    #[serde(untagged)]
    Fetched(Source),
}

#[derive(Serialize)]
pub struct Use {
    pub path: String,
    pub line: usize,
    pub server: String,
    /// Whether the entry reaches it through the gateway.
    pub gateway: bool,
    #[serde(rename = "approved")]
    pub approval: Verdict,
}

/// Absent without an approved folder.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(into = "Option<bool>")]
pub struct Verdict(pub Option<Standing>);

impl From<Verdict> for Option<bool> {
    fn from(verdict: Verdict) -> Self {
        verdict.0.map(|standing| standing == Standing::Approved)
    }
}

impl Inventory {
    pub fn of(check: &Check) -> Result<Self> {
        let (files, linter) = check.read_files("no inventory was made")?;
        let mut uses: BTreeMap<What, Vec<Use>> = BTreeMap::new();
        for file in &files {
            add_file(file, &linter, &mut uses);
        }
        let item = |(what, uses): (What, Vec<Use>)| Item {
            what,
            approval: uses
                .iter()
                .map(|one| one.approval)
                .min()
                .unwrap_or_default(),
            uses,
        };
        let unread = files.iter().filter(|file| file.is_unread());
        Ok(Self {
            items: uses.into_iter().map(item).collect(),
            unread: unread.map(|file| file.path.clone()).collect(),
        })
    }
}

fn add_file(linted: &LintedFile, linter: &Linter, uses: &mut BTreeMap<What, Vec<Use>>) {
    let Some(file) = linted.read_again() else {
        return;
    };
    let (path, entries) = (mask_path(&linted.path), file.entries());
    let locator = Locator::new(
        &path,
        &file.document.text,
        entries.iter().map(|entry| entry.name.span),
    );
    let approved = linter.approved_for(&linted.path);
    for written in entries {
        let approval = approved
            .as_ref()
            .map(|(approved, place)| Approval::of(written, approved, place).standing());
        let entry = &written.masked();
        let call = entry.gateway_call();
        let whats = match &call {
            None => parts_of(&Fingerprint::of(entry), entry),
            Some(call) => match profile_behind(call.id, linter) {
                Some(profile) => parts_of(&profile.fingerprint, entry),
                None => vec![What::unversioned(Kind::Gateway, call.id)],
            },
        };
        for what in whats {
            uses.entry(what).or_default().push(Use {
                path: path.clone(),
                line: locator.locate(entry.name.span).line,
                server: safe_name(&entry.name),
                gateway: call.is_some(),
                approval: Verdict(approval),
            });
        }
    }
}

/// What a gateway really runs is the saved profile, where that is known.
fn profile_behind<'a>(id: &str, linter: &'a Linter) -> Option<&'a KnownServer> {
    let saved = linter
        .saved
        .as_ref()
        .and_then(|saved| saved.governed.with_id(id));
    saved.or_else(|| linter.approved.as_ref()?.with_id(id))
}

fn parts_of(fingerprint: &Fingerprint, entry: &Entry<'_>) -> Vec<What> {
    let mut parts: Vec<What> = fingerprint.packages.iter().map(What::fetched).collect();
    // Beside a package, a program is as a rule that package's own.
    if parts.is_empty() {
        let programs = fingerprint.programs.iter();
        parts.extend(programs.map(|words| What::unversioned(Kind::Program, &words.join(" "))));
    }
    parts.extend(
        fingerprint
            .endpoints
            .iter()
            .map(|address| What::unversioned(Kind::Endpoint, address)),
    );
    if parts.is_empty() {
        parts.push(match &entry.command {
            Some(command) => What::unversioned(Kind::Program, command),
            None => What::unversioned(Kind::Other, &entry.name),
        });
    }
    parts
}

impl What {
    fn fetched(package: &Package) -> Self {
        Self {
            kind: Kind::Fetched(package.source),
            name: mask_suspects(&package.name),
            version: safe_name(&package.version),
            tag: package.tag.as_deref().map(safe_name),
            pinned: Some(package.pin == Pin::Fixed),
        }
    }

    fn unversioned(kind: Kind, name: &str) -> Self {
        Self {
            kind,
            name: mask_suspects(name),
            version: String::new(),
            tag: None,
            pinned: None,
        }
    }
}
