//! Requests to one registry, with timeouts and retries.

use std::time::Duration;

use reqwest::Method;
use reqwest::header::{ACCEPT, HeaderMap, ORIGIN};
use serde_json::Value;

use super::error::RegistryError;
use super::{base_url, routes};
use crate::document::MAX_BYTES;
use crate::remote::http::{self, BodyError, Redirects};
use crate::remote::retry::RetryPolicy;

/// A client for the registry at one base URL.
pub struct Registry {
    base: String,
    client: reqwest::Client,
    retry_policy: RetryPolicy,
}

/// A response with a success status.
pub(super) struct RegistryResponse {
    pub headers: HeaderMap,
    body: Vec<u8>,
}

impl Registry {
    /// Refuses a base URL that cannot work, before any request.
    pub fn new(base: &str, retry_policy: RetryPolicy) -> Result<Self, RegistryError> {
        let url = base_url::parse(base)?;
        let client =
            http::client(&url, Redirects::SameOrigin).map_err(|_| RegistryError::Unreachable)?;
        Ok(Self {
            base: url.as_str().trim_end_matches('/').to_owned(),
            client,
            retry_policy,
        })
    }

    /// The record of one version, or of `latest`, as the registry sent it.
    pub async fn record(&self, name: &str, version: &str) -> Result<Vec<u8>, RegistryError> {
        let response = self
            .fetch(Method::GET, &routes::record(name, version))
            .await?;
        response.confirm_record(name, version)?;
        Ok(response.body)
    }

    pub(super) fn timeout(&self) -> Duration {
        self.retry_policy.timeout
    }

    /// Sends one request, and repeats it after a failure that may be temporary.
    pub(super) async fn fetch(
        &self,
        method: Method,
        path: &str,
    ) -> Result<RegistryResponse, RegistryError> {
        self.retry_policy
            .run(|| self.fetch_once(method.clone(), path))
            .await
    }

    async fn fetch_once(
        &self,
        method: Method,
        path: &str,
    ) -> Result<RegistryResponse, RegistryError> {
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
        match http::read_body(response, MAX_BYTES).await {
            Ok(body) => Ok(RegistryResponse { headers, body }),
            Err(BodyError::TooLarge) => Err(RegistryError::TooLarge),
            Err(BodyError::Broken) => Err(RegistryError::Unreachable),
        }
    }
}

impl RegistryResponse {
    /// Checks that this is the record that was asked for.
    pub fn confirm_record(&self, name: &str, version: &str) -> Result<(), RegistryError> {
        let record = &self.json()?["server"];
        let answered_name = record["name"].as_str().ok_or(RegistryError::Shape)?;
        let is_right_version = version == "latest" || record["version"] == version;
        if answered_name == name && is_right_version {
            Ok(())
        } else {
            Err(RegistryError::OtherRecord)
        }
    }

    pub fn json(&self) -> Result<Value, RegistryError> {
        serde_json::from_slice(&self.body).map_err(|_| {
            if self.body.trim_ascii_start().starts_with(b"<") {
                RegistryError::Html
            } else {
                RegistryError::Shape
            }
        })
    }
}
