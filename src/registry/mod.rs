//! A client for MCP registries that speak the v0.1 API.

mod audit;

use std::time::Duration;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::Method;
use reqwest::header::{ACCEPT, HeaderMap, ORIGIN};
use serde_json::Value;
use url::Url;

use crate::document::MAX_BYTES;
use crate::http::{self, BodyError, Redirects};
use crate::names::is_loopback;

const SEGMENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'.')
    .remove(b'-')
    .remove(b'_')
    .remove(b'~');

/// What each request may cost.
#[derive(Clone, Copy, Debug)]
pub struct Patience {
    pub timeout: Duration,
    pub retries: u8,
}

/// Why a registry gave nothing usable. Its own words are never repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("{0}")]
    BaseUrl(&'static str),
    #[error("it did not answer within the timeout")]
    TimedOut,
    #[error(
        "it could not be reached; check the address, the network, the proxy and the certificates"
    )]
    Unreachable,
    #[error("it answered HTTP {0}, and hosts read a registry without signing in")]
    NeedsAuth(u16),
    #[error("it answered HTTP {0}")]
    Status(u16),
    #[error("its answer passes the limit of {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("it answered with HTML, not JSON; is this a portal or a sign-in page?")]
    Html,
    #[error("its answer is not the JSON that the v0.1 API describes")]
    Shape,
    #[error("it answered with another server or version than was asked for")]
    OtherRecord,
}

pub struct Registry {
    base: String,
    client: reqwest::Client,
    patience: Patience,
}

struct Answer {
    headers: HeaderMap,
    body: Vec<u8>,
}

impl Registry {
    /// Refuses a base URL that cannot work, before any request.
    pub fn new(base: &str, patience: Patience) -> Result<Self, RegistryError> {
        let url = Url::parse(base).map_err(|_| {
            RegistryError::BaseUrl("the base URL is not a whole address; start it with https://")
        })?;
        if let Some(problem) = base_problem(&url) {
            return Err(RegistryError::BaseUrl(problem));
        }
        let client =
            http::client(&url, Redirects::SameOrigin).map_err(|_| RegistryError::Unreachable)?;
        Ok(Self {
            base: url.as_str().trim_end_matches('/').to_owned(),
            client,
            patience,
        })
    }

    /// The record of one version, or of `latest`, as the registry sent it.
    pub async fn record(&self, name: &str, version: &str) -> Result<Vec<u8>, RegistryError> {
        let answer = self
            .fetch(Method::GET, &version_path(name, version))
            .await?;
        answer.confirm_record(name, version)?;
        Ok(answer.body)
    }

    async fn fetch(&self, method: Method, path: &str) -> Result<Answer, RegistryError> {
        let mut attempt = 0;
        loop {
            let outcome =
                tokio::time::timeout(self.patience.timeout, self.fetch_once(method.clone(), path))
                    .await;
            match outcome.unwrap_or(Err(RegistryError::TimedOut)) {
                Err(
                    RegistryError::TimedOut
                    | RegistryError::Unreachable
                    | RegistryError::Status(429 | 500..),
                ) if attempt < self.patience.retries => {
                    attempt += 1;
                    tokio::time::sleep(Duration::from_millis(200) * attempt.into()).await;
                }
                outcome => return outcome,
            }
        }
    }

    async fn fetch_once(&self, method: Method, path: &str) -> Result<Answer, RegistryError> {
        let is_preflight = method == Method::OPTIONS;
        // Many servers send CORS headers only to a request that names an origin.
        let mut request = self
            .client
            .request(method, format!("{}{path}", self.base))
            .header(ACCEPT, "application/json")
            .header(ORIGIN, "https://github.com");
        if is_preflight {
            request = request
                .header("Access-Control-Request-Method", "GET")
                .header(
                    "Access-Control-Request-Headers",
                    "authorization,content-type",
                );
        }
        let response = request
            .send()
            .await
            .map_err(|_| RegistryError::Unreachable)?;
        match response.status().as_u16() {
            200..300 => {}
            status @ (401 | 403) => return Err(RegistryError::NeedsAuth(status)),
            status => return Err(RegistryError::Status(status)),
        }
        let headers = response.headers().clone();
        match http::read_body(response).await {
            Ok(body) => Ok(Answer { headers, body }),
            Err(BodyError::TooLarge) => Err(RegistryError::TooLarge),
            Err(BodyError::Broken) => Err(RegistryError::Unreachable),
        }
    }
}

impl Answer {
    fn confirm_record(&self, name: &str, version: &str) -> Result<(), RegistryError> {
        let record = &self.json()?["server"];
        match record["name"].as_str() {
            Some(answered)
                if answered == name && (version == "latest" || record["version"] == version) =>
            {
                Ok(())
            }
            Some(_) => Err(RegistryError::OtherRecord),
            None => Err(RegistryError::Shape),
        }
    }
    fn json(&self) -> Result<Value, RegistryError> {
        serde_json::from_slice(&self.body).map_err(|_| {
            if self.body.trim_ascii_start().starts_with(b"<") {
                RegistryError::Html
            } else {
                RegistryError::Shape
            }
        })
    }
}

fn encoded(text: &str) -> impl std::fmt::Display {
    utf8_percent_encode(text, SEGMENT)
}

fn version_path(name: &str, version: &str) -> String {
    format!(
        "/v0.1/servers/{}/versions/{}",
        encoded(name),
        encoded(version)
    )
}

fn base_problem(url: &Url) -> Option<&'static str> {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let segments: Vec<&str> = url
        .path()
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback(url)) {
        Some("the base URL must use https")
    } else if !url.username().is_empty()
        || url.password().is_some()
        || url.query().is_some()
        || url.fragment().is_some()
    {
        Some("the base URL cannot hold a sign-in, a query or a fragment")
    } else if matches!(
        segments[..],
        [.., "v0" | "v0.1"] | [.., "v0" | "v0.1", "servers"]
    ) {
        Some(
            "the base URL has a suffix such as /v0.1/servers; remove it, because Copilot appends that itself",
        )
    } else if host.ends_with(".azure-apicenter.ms")
        && !(host.contains(".data.") && matches!(segments[..], ["workspaces", _]))
    {
        Some(
            "an Azure API Center URL needs its workspace: https://SERVICE.data.REGION.azure-apicenter.ms/workspaces/default",
        )
    } else {
        None
    }
}

#[test]
fn an_azure_api_center_url_needs_its_workspace() {
    let is_refused =
        |rest: &str| base_problem(&Url::parse(&format!("https://a.{rest}")).unwrap()).is_some();
    assert!(
        is_refused("data.eastus.azure-apicenter.ms")
            && is_refused("portal.eastus.azure-apicenter.ms/workspaces/default")
    );
    assert!(!is_refused(
        "data.eastus.azure-apicenter.ms/workspaces/default/"
    ));
}
