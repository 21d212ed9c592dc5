//! The releases of an npm package, and which of them a specifier gets.

use std::collections::HashMap;

use jiff::Timestamp;
use nodejs_semver::{Range, Version};
use reqwest::Method;
use serde::Deserialize;
use serde_json::Value;

use super::client::{Client, LIST_LIMIT, Request};
use super::error::LookupError;
use super::npm_settings::NpmSettings;
use super::release::{Listed, Release, eligible, raised};
use crate::launch::{Package, Pin, is_npm_name};

pub struct NpmReleases {
    listed: Vec<Listed<Version>>,
    tags: HashMap<String, Version>,
}

/// The registry's record of a package. Only this full form has the times.
#[derive(Deserialize)]
struct Packument {
    versions: HashMap<String, Manifest>,
    #[serde(default, rename = "dist-tags")]
    tags: HashMap<String, Value>,
    #[serde(default)]
    time: HashMap<String, Value>,
}

#[derive(Deserialize)]
struct Manifest {
    /// A message. An empty one takes a deprecation back.
    #[serde(default)]
    deprecated: Value,
}

impl NpmReleases {
    pub async fn fetch(
        client: &Client,
        settings: &NpmSettings,
        name: &str,
    ) -> Result<Self, LookupError> {
        if !is_npm_name(name) || name.starts_with('.') {
            return Err(LookupError::BadName);
        }
        let (url, credential) = settings.address_of(name)?;
        let request = Request {
            method: Method::GET,
            url,
            accept: "application/json",
            credential,
            limit: LIST_LIMIT,
        };
        let packument: Packument = client.send(&request).await?.if_successful()?.json()?;
        let listed = packument.versions.iter().filter_map(|(version, manifest)| {
            let time = packument.time.get(version).and_then(Value::as_str);
            let message = manifest.deprecated.as_str().unwrap_or_default();
            Some(Listed {
                version: Version::parse(version).ok()?,
                published: time.and_then(|time| time.parse().ok()),
                is_withdrawn: manifest.deprecated == true || !message.is_empty(),
            })
        });
        let tags = packument.tags.iter().filter_map(|(tag, version)| {
            Some((tag.clone(), Version::parse(version.as_str()?).ok()?))
        });
        Ok(Self {
            listed: listed.collect(),
            tags: tags.collect(),
        })
    }

    pub fn choose(
        &self,
        package: &Package,
        cut_off: Option<Timestamp>,
    ) -> Result<Release, LookupError> {
        let eligible = eligible(&self.listed, cut_off)?;
        let newest = |fits: &dyn Fn(&Version) -> bool| {
            let mut releases = eligible.iter().copied();
            releases.find(|release| fits(&release.version))
        };
        // What is above `latest` was published under another tag, and npm does not give it by default.
        let latest = self.tags.get("latest");
        let is_default = |version: &Version| {
            !version.is_prerelease() && latest.is_none_or(|latest| version <= latest)
        };
        let selector = package.version.as_str();
        if package.pin == Pin::Fixed {
            let pinned = Version::parse(selector).map_err(|_| LookupError::BadRange)?;
            return Ok(raised(
                &self.listed,
                (&pinned, selector),
                newest(&is_default),
            ));
        }
        let chosen = if matches!(selector, "" | "latest") {
            newest(&is_default)
        } else if let Some(tagged) = self.tags.get(selector) {
            // Whoever wrote `@next` asked for that pre-release. As in npm, an earlier version stands in for a young one.
            let range = Range::parse(format!("<={tagged}")).map_err(|_| LookupError::Shape)?;
            newest(&|version| range.satisfies(version))
        } else {
            let range = Range::parse(selector).map_err(|_| LookupError::BadRange)?;
            newest(&|version| range.satisfies(version) && is_default(version))
                .or_else(|| newest(&|version| range.satisfies(version) && !version.is_prerelease()))
        };
        chosen.map(Listed::release).ok_or(LookupError::NoRelease)
    }
}
