//! The releases of a Python package, from the simple repository API in JSON or HTML.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use pep440_rs::{Version, VersionSpecifiers};
use reqwest::Method;
use reqwest::header::CONTENT_TYPE;
use serde::Deserialize;
use serde_json::Value;

use super::client::{Client, LIST_LIMIT, Request, Response};
use super::error::LookupError;
use super::python_settings::Index;
use super::release::{Listed, Release, eligible, raised};
use crate::launch::{Package, Pin, is_python_name};

const ACCEPT: &str = "application/vnd.pypi.simple.v1+json, application/vnd.pypi.simple.v1+html;q=0.2, text/html;q=0.01";
/// A release's files are uploaded one by one. One that comes later than this is an addition, such as for a new Python.
const UPLOAD_WINDOW: SignedDuration = SignedDuration::from_hours(24);

pub struct PythonReleases(Vec<Listed<Version>>);

#[derive(Deserialize)]
struct Project {
    files: Vec<File>,
}

#[derive(Deserialize)]
struct File {
    filename: String,
    #[serde(rename = "upload-time")]
    upload_time: Option<String>,
    /// `true`, or the reason.
    #[serde(default)]
    yanked: Value,
}

impl PythonReleases {
    pub async fn fetch(
        client: &Client,
        indexes: &[Index],
        name: &str,
    ) -> Result<Self, LookupError> {
        if !is_python_name(name) {
            return Err(LookupError::BadName);
        }
        for index in indexes {
            let url = index.url.join(&format!("{name}/"));
            let request = Request {
                method: Method::GET,
                url: url.map_err(|_| LookupError::BadName)?,
                accept: ACCEPT,
                credential: index.credential.clone(),
                limit: LIST_LIMIT,
            };
            // After any other failure, a later index could answer with a stranger's package of the same name.
            match client.send(&request).await?.if_successful() {
                Err(LookupError::NotFound) => {}
                answer => return Ok(Self::of(&files_in(&answer?)?)),
            }
        }
        Err(LookupError::NotFound)
    }

    fn of(files: &[File]) -> Self {
        let mut by_version: BTreeMap<Version, Vec<&File>> = BTreeMap::new();
        for file in files {
            if let Some(version) = file.version() {
                by_version.entry(version).or_default().push(file);
            }
        }
        let listed = by_version.into_iter().map(|(version, files)| Listed {
            version,
            published: published(&files),
            is_withdrawn: files.iter().all(|file| file.is_yanked()),
        });
        Self(listed.collect())
    }

    pub fn choose(
        &self,
        package: &Package,
        cut_off: Option<Timestamp>,
    ) -> Result<Release, LookupError> {
        let mut stable = eligible(&self.0, cut_off)?
            .into_iter()
            .filter(|release| release.version.is_stable() && !release.version.is_local());
        let selector = package.version.as_str();
        if package.pin == Pin::Fixed {
            let pinned = selector.parse().map_err(|_| LookupError::BadRange)?;
            return Ok(raised(&self.0, (&pinned, selector), stable.next()));
        }
        let bounds = if selector == "latest" { "" } else { selector };
        let bounds: VersionSpecifiers = bounds.parse().map_err(|_| LookupError::BadRange)?;
        let chosen = stable.find(|release| bounds.contains(&release.version));
        chosen.map(Listed::release).ok_or(LookupError::NoRelease)
    }
}

/// When the upload was complete.
fn published(files: &[&File]) -> Option<Timestamp> {
    let times = files
        .iter()
        .filter_map(|file| file.upload_time.as_ref()?.parse::<Timestamp>().ok());
    let first = times.clone().min()?;
    times
        .filter(|time| time.duration_since(first) <= UPLOAD_WINDOW)
        .max()
}

impl File {
    fn is_yanked(&self) -> bool {
        self.yanked == true || self.yanked.is_string()
    }

    /// From `NAME-VERSION-TAGS.whl`, or from `NAME-VERSION.tar.gz`, whose name may have dashes.
    fn version(&self) -> Option<Version> {
        let version = match self.filename.strip_suffix(".whl") {
            Some(wheel) => wheel.split('-').nth(1)?,
            None => {
                let archive = self.filename.strip_suffix(".tar.gz");
                archive
                    .or(self.filename.strip_suffix(".zip"))?
                    .rsplit('-')
                    .next()?
            }
        };
        version.parse().ok()
    }
}

fn files_in(response: &Response) -> Result<Vec<File>, LookupError> {
    if !response.header(CONTENT_TYPE).contains("html") {
        return Ok(response.json::<Project>()?.files);
    }
    let html = String::from_utf8_lossy(&response.body);
    let page = tl::parse(&html, tl::ParserOptions::default()).map_err(|_| LookupError::Shape)?;
    let tags = page.nodes().iter().filter_map(tl::Node::as_tag);
    let files = tags
        .filter(|tag| tag.name().as_bytes().eq_ignore_ascii_case(b"a"))
        .map(|link| {
            let time = link.attributes().get("data-upload-time").flatten();
            File {
                filename: link.inner_text(page.parser()).trim().to_owned(),
                upload_time: time.map(|time| time.as_utf8_str().into_owned()),
                yanked: link.attributes().contains("data-yanked").into(),
            }
        });
    let files: Vec<File> = files.filter(|file| file.version().is_some()).collect();
    // A portal's sign-in page is HTML too.
    if files.is_empty() {
        return Err(LookupError::Shape);
    }
    Ok(files)
}
