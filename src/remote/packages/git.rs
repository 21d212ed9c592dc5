//! A repository's branches and tags, by Git's smart HTTP protocol.

use std::collections::HashMap;

use reqwest::Method;
use url::Url;

use super::client::{Client, Request};
use super::credential::Credential;
use super::error::LookupError;
use crate::launch::is_commit;
use crate::model::is_loopback;

/// Forges also list every pull request.
const LIMIT: usize = 32 << 20;

/// The commit of each reference, by its full name.
pub struct References(HashMap<String, String>);

impl References {
    pub async fn fetch(client: &Client, repository: &str) -> Result<Self, LookupError> {
        let repository = repository.trim_end_matches('/');
        let url = Url::parse(&format!("{repository}/info/refs?service=git-upload-pack"))
            .map_err(|_| LookupError::BadName)?;
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(&url)) {
            return Err(LookupError::NotHttps);
        }
        let mut request = Request {
            method: Method::GET,
            url,
            accept: "*/*",
            credential: None,
            limit: LIMIT,
        };
        let mut response = client.send(&request).await?;
        if response.status == 401
            && let Some(login) = Credential::in_netrc(&request.url)
        {
            request.credential = Some(login);
            response = client.send(&request).await?;
        }
        Self::parse(&response.if_successful()?.body).ok_or(LookupError::Shape)
    }

    /// Each line starts with its length in four hex digits. A length of zero ends a section.
    fn parse(mut rest: &[u8]) -> Option<Self> {
        let mut commits = HashMap::new();
        // An answer that was cut off could lack the commit behind a tag.
        if !rest.ends_with(b"0000") {
            return None;
        }
        while !rest.is_empty() {
            let length = usize::from_str_radix(str::from_utf8(rest.get(..4)?).ok()?, 16).ok()?;
            let (line, after) = rest.split_at_checked(length.max(4))?;
            rest = after;
            let line = String::from_utf8_lossy(&line[4..]);
            if let Some((commit, name)) = line.split(['\0', '\n']).next()?.split_once(' ')
                && is_commit(commit)
            {
                // `NAME^{}` follows an annotated tag, and has the commit that the tag points to.
                commits.insert(name.trim_end_matches("^{}").to_owned(), commit.to_owned());
            }
        }
        Some(Self(commits))
    }

    /// An empty `reference` is the default branch.
    pub fn commit_of(&self, reference: &str) -> Result<String, LookupError> {
        let name = if reference.is_empty() {
            "HEAD"
        } else {
            reference
        };
        let mut commits = ["", "refs/", "refs/tags/", "refs/heads/"]
            .into_iter()
            .filter_map(|prefix| self.0.get(&format!("{prefix}{name}")));
        let commit = commits.next().ok_or(LookupError::NoSuchReference)?;
        if commits.any(|other| other != commit) {
            return Err(LookupError::AmbiguousReference);
        }
        Ok(commit.clone())
    }
}
