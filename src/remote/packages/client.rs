//! Requests to package registries: bounded, repeated, and signed in only where the credential belongs.

use std::cell::RefCell;
use std::collections::HashMap;

use reqwest::Method;
use reqwest::header::{ACCEPT, AUTHORIZATION, HeaderMap, HeaderName, LOCATION};
use serde::de::DeserializeOwned;
use url::{Origin, Url};

use super::credential::Credential;
use super::error::LookupError;
use crate::model::is_loopback;
use crate::remote::http::{self, BodyError, MAX_REDIRECTS, Redirects};
use crate::remote::retry::RetryPolicy;

/// The most that is read of a list of releases. Packages with thousands of them have tens of MiB.
pub const LIST_LIMIT: usize = 128 << 20;

pub struct Client {
    retry_policy: RetryPolicy,
    by_origin: RefCell<HashMap<Origin, reqwest::Client>>,
}

#[derive(Clone)]
pub struct Request {
    pub method: Method,
    pub url: Url,
    pub accept: &'static str,
    pub credential: Option<Credential>,
    /// The most bytes of the body.
    pub limit: usize,
}

pub struct Response {
    pub status: u16,
    headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Client {
    pub fn new(retry_policy: RetryPolicy) -> Self {
        Self {
            retry_policy,
            by_origin: RefCell::default(),
        }
    }

    pub fn retry_policy(&self) -> RetryPolicy {
        self.retry_policy
    }

    /// A status that may be temporary is retried. The caller judges any other.
    pub async fn send(&self, request: &Request) -> Result<Response, LookupError> {
        self.retry_policy.run(|| self.send_once(request)).await
    }

    async fn send_once(&self, request: &Request) -> Result<Response, LookupError> {
        let mut url = request.url.clone();
        for _ in 0..=MAX_REDIRECTS {
            let mut builder = self
                .client_for(&url)?
                .request(request.method.clone(), url.clone())
                .header(ACCEPT, request.accept);
            if let Some(credential) = &request.credential
                && url.origin() == request.url.origin()
            {
                builder = builder.header(AUTHORIZATION, credential.header());
            }
            let response = builder.send().await.map_err(|_| LookupError::Unreachable)?;
            match response.headers().get(LOCATION) {
                Some(location) if response.status().is_redirection() => {
                    url = onward(&url, location.to_str().unwrap_or_default())?;
                }
                _ => return read(response, request.limit).await,
            }
        }
        Err(LookupError::Shape)
    }

    fn client_for(&self, url: &Url) -> Result<reqwest::Client, LookupError> {
        let mut clients = self.by_origin.borrow_mut();
        if let Some(client) = clients.get(&url.origin()) {
            return Ok(client.clone());
        }
        let builder = http::builder(url, Redirects::Never).gzip(true);
        let client = builder.build().map_err(|_| LookupError::Unreachable)?;
        clients.insert(url.origin(), client.clone());
        Ok(client)
    }
}

async fn read(response: reqwest::Response, limit: usize) -> Result<Response, LookupError> {
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let body = match status {
        429 | 500.. => return Err(LookupError::Status(status)),
        200..300 => http::read_body(response, limit).await,
        _ => Ok(Vec::new()),
    };
    match body {
        Ok(body) => Ok(Response {
            status,
            headers,
            body,
        }),
        Err(BodyError::TooLarge) => Err(LookupError::TooLarge(limit)),
        Err(BodyError::Broken) => Err(LookupError::Unreachable),
    }
}

/// An address that the server at `from` points to. It may not be less safe than `from`.
pub fn onward(from: &Url, reference: &str) -> Result<Url, LookupError> {
    let url = from.join(reference).map_err(|_| LookupError::Shape)?;
    let stays_here = url.origin() == from.origin() || (is_loopback(from) && is_loopback(&url));
    if url.scheme() == "https" || stays_here {
        Ok(url)
    } else {
        Err(LookupError::NotHttps)
    }
}

impl Response {
    pub fn if_successful(self) -> Result<Self, LookupError> {
        match self.status {
            200..300 => Ok(self),
            404 | 410 => Err(LookupError::NotFound),
            401 | 403 => Err(LookupError::NeedsSignIn(self.status)),
            other => Err(LookupError::Status(other)),
        }
    }

    pub fn header(&self, name: HeaderName) -> &str {
        let value = self.headers.get(name).and_then(|value| value.to_str().ok());
        value.unwrap_or_default()
    }

    pub fn json<T: DeserializeOwned>(&self) -> Result<T, LookupError> {
        serde_json::from_slice(&self.body).map_err(|_| LookupError::Shape)
    }
}
