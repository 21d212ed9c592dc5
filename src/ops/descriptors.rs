//! Reading descriptor files for a command that uses them: all of them, or none.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::check::FileKind;
use crate::diagnostic::{Diagnostic, diagnose};
use crate::document::{Document, Node, Span, Syntax};
use crate::error::{Error, Result};
use crate::finding::Finding;
use crate::names::ProfileId;
use crate::policy::Enforcement;
use crate::profile::{self, DescriptorFolder, Identity, Profile};
use crate::rules::{self, unknown_format};
use crate::sdk::ServerMap;
use crate::secrets::shown;
use crate::settings::{Consent, Selection};

/// Descriptor files that passed every rule, alone and together.
pub struct Descriptors {
    pub(crate) files: Vec<DescriptorFile>,
    /// The JSON files of a folder that are not descriptors.
    passed_over: Vec<(PathBuf, Document)>,
    warnings: Vec<Diagnostic>,
}

pub(crate) struct DescriptorFile {
    pub path: PathBuf,
    pub document: Document,
    pub identity: Identity,
    pub profile: Profile,
}

impl Descriptors {
    /// Reads files, and the descriptors in and below folders. The error holds every problem.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let (mut documents, mut passed_over) = (Vec::new(), Vec::new());
        for path in paths {
            if path.is_dir() {
                let folder = DescriptorFolder::read(path, |_| true)?;
                if folder.descriptors.is_empty() {
                    return Err(Error::Unsuitable(format!(
                        "the folder {} holds no descriptor",
                        shown(path)
                    )));
                }
                documents.extend(folder.descriptors);
                passed_over.extend(folder.others);
            } else {
                documents.push((path.clone(), Document::read(path, Syntax::Json)));
            }
        }
        let mut seen = HashSet::new();
        documents
            .retain(|(path, _)| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
        Ok(Self {
            passed_over,
            ..Self::check(documents, |_| {})?
        })
    }

    /// A file with so many mistakes that it was not recognised must not cost its profile in a prune.
    pub(crate) fn refuse_if_mentioned(&self, id: &ProfileId) -> Result<()> {
        let quoted = format!("\"{id}\"").to_ascii_lowercase();
        match self
            .passed_over
            .iter()
            .find(|(_, document)| document.text.to_ascii_lowercase().contains(&quoted))
        {
            Some((path, _)) => Err(Error::Unsuitable(format!(
                "{} names `{id}` but is not a descriptor, so nothing was pruned; correct it or move it",
                shown(path)
            ))),
            None => Ok(()),
        }
    }

    pub(crate) fn passed_over(&self) -> impl Iterator<Item = &Path> {
        self.passed_over.iter().map(|(path, _)| path.as_path())
    }

    /// `adjust` changes each normalised tree before the rules see it.
    pub(crate) fn check(
        documents: Vec<(PathBuf, Document)>,
        adjust: impl Fn(&mut Node),
    ) -> Result<Self> {
        let mut judged: Vec<_> = documents
            .iter()
            .map(|(_, document)| judge(document, &adjust))
            .collect();
        let identities: Vec<&Identity> = judged.iter().map(|(identity, ..)| identity).collect();
        for (index, findings) in profile::conflicts(&identities) {
            judged[index].2.extend(findings);
        }
        let (mut files, mut diagnostics) = (Vec::new(), Vec::new());
        for ((path, document), (identity, profile, findings)) in documents.into_iter().zip(judged) {
            diagnostics.extend(diagnose(&path, &document, findings));
            files.extend(profile.map(|profile| DescriptorFile {
                path,
                document,
                identity,
                profile,
            }));
        }
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Error::invalid(
                "a descriptor breaks the rules, so none was used",
                diagnostics,
            ));
        }
        Ok(Self {
            files,
            passed_over: Vec::new(),
            warnings: diagnostics,
        })
    }

    /// The profiles, in the order of their files.
    pub fn profiles(&self) -> impl Iterator<Item = &Profile> {
        self.files.iter().map(|file| &file.profile)
    }

    /// What the rules warned of.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// A map for one run of these descriptors, without settings or a keyring.
    pub fn server_map(&self, enforcement: &Enforcement, consent: Consent) -> Result<ServerMap> {
        ServerMap::new(Selection::of_descriptors(
            self.profiles().cloned().collect(),
            enforcement,
            consent,
        )?)
    }
}

fn judge(
    document: &Document,
    adjust: impl Fn(&mut Node),
) -> (Identity, Option<Profile>, Vec<Finding>) {
    let mut findings = rules::check_required_text(document);
    let Some(root) = &document.root else {
        return (Identity::default(), None, findings);
    };
    if let Some(other) = FileKind::by_content(root, Syntax::Json)
        .filter(|kind| kind.name() != FileKind::DESCRIPTOR.name())
    {
        let help = if other.as_host().is_some() {
            "`mcpermit draft` makes a descriptor from it"
        } else {
            "name a descriptor"
        };
        findings.push(unknown_format::RULE.error(
            Span::at(root.span.start),
            format!("this is a {} file, not a descriptor", other.name()),
            help,
        ));
        return (Identity::default(), None, findings);
    }
    let mut root = profile::normalise(root);
    adjust(&mut root);
    let mut inspected = profile::inspect(&root);
    findings.append(&mut inspected.findings);
    (
        Identity::of_inspected(&inspected),
        inspected.profile,
        findings,
    )
}
