//! Choosing a version for each of many packages, with one look-up for each name.

use std::cell::OnceCell;
use std::collections::HashMap;

use futures_util::StreamExt;
use indexmap::{IndexMap, IndexSet};
use jiff::Timestamp;

use super::client::Client;
use super::error::LookupError;
use super::git::References;
use super::npm::NpmReleases;
use super::npm_settings::NpmSettings;
use super::oci;
use super::python::PythonReleases;
use super::python_settings::{Index, indexes};
use super::release::Release;
use crate::launch::{Package, Source};
use crate::remote::retry::RetryPolicy;

const LOOKUPS_AT_ONCE: usize = 32;

pub struct Resolver {
    client: Client,
    /// A release must have been published by then. Without it, any age will do.
    cut_off: Option<Timestamp>,
    npm: OnceCell<Result<NpmSettings, LookupError>>,
    python: OnceCell<Result<Vec<Index>, LookupError>>,
}

/// What one look-up asks for.
#[derive(PartialEq, Eq, Hash)]
struct Question<'a> {
    source: Source,
    name: &'a str,
    tag: Option<&'a str>,
}

enum Answer {
    Npm(NpmReleases),
    Python(PythonReleases),
    Git(References),
    Digest(String),
}

impl Resolver {
    pub fn new(retry_policy: RetryPolicy, cut_off: Option<Timestamp>) -> Self {
        Self {
            client: Client::new(retry_policy),
            cut_off,
            npm: OnceCell::new(),
            python: OnceCell::new(),
        }
    }

    /// `progress` gets the number of look-ups that are done, and of all.
    pub async fn resolve<'a>(
        &self,
        packages: impl Iterator<Item = &'a Package>,
        progress: impl Fn(usize, usize),
    ) -> HashMap<Package, Result<Release, LookupError>> {
        let mut questions: IndexMap<Question<'a>, IndexSet<&Package>> = IndexMap::new();
        for package in packages {
            let question = Question {
                source: package.source,
                name: &package.name,
                tag: package.tag.as_deref(),
            };
            questions.entry(question).or_default().insert(package);
        }
        let mut answers = futures_util::stream::iter(&questions)
            .map(async |(question, packages)| (self.ask(question).await, packages))
            .buffer_unordered(LOOKUPS_AT_ONCE)
            .enumerate();
        let mut chosen = HashMap::new();
        progress(0, questions.len());
        while let Some((index, (answer, packages))) = answers.next().await {
            for &package in packages {
                let answer = answer.as_ref().map_err(LookupError::clone);
                let release = answer.and_then(|answer| self.choose(answer, package));
                chosen.insert(package.clone(), release);
            }
            progress(index + 1, questions.len());
        }
        chosen
    }

    async fn ask(&self, question: &Question<'_>) -> Result<Answer, LookupError> {
        let (client, name) = (&self.client, question.name);
        Ok(match question.source {
            Source::Npm => {
                let settings = self.npm.get_or_init(NpmSettings::read);
                let settings = settings.as_ref().map_err(LookupError::clone)?;
                Answer::Npm(NpmReleases::fetch(client, settings, name).await?)
            }
            Source::PyPi => {
                let indexes = self.python.get_or_init(indexes);
                let indexes = indexes.as_ref().map_err(LookupError::clone)?;
                Answer::Python(PythonReleases::fetch(client, indexes, name).await?)
            }
            Source::Git => Answer::Git(References::fetch(client, name).await?),
            Source::Image => {
                let tag = question.tag.unwrap_or("latest");
                Answer::Digest(oci::digest_of(client, name, tag).await?)
            }
            Source::Jsr | Source::NuGet | Source::Go | Source::Download => {
                return Err(LookupError::OtherSource);
            }
        })
    }

    fn choose(&self, answer: &Answer, package: &Package) -> Result<Release, LookupError> {
        let undated = |version| Release {
            version,
            published: None,
            pinned: None,
        };
        match answer {
            Answer::Npm(releases) => releases.choose(package, self.cut_off),
            Answer::Python(releases) => releases.choose(package, self.cut_off),
            Answer::Git(references) => references.commit_of(&package.version).map(undated),
            Answer::Digest(digest) => Ok(undated(digest.clone())),
        }
    }
}
