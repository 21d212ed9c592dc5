//! The digest of an image's tag, by the OCI distribution API.

use reqwest::Method;
use reqwest::header::{HeaderName, WWW_AUTHENTICATE};
use serde_json::Value;
use sha2::{Digest, Sha256};
use url::Url;

use super::client::{Client, Request, onward};
use super::credential::Credential;
use super::docker_settings::login_for;
use super::error::LookupError;
use crate::launch::is_digest;
use crate::model::is_loopback;
use crate::text::hex;

/// The lists come first, because their digest holds on every platform.
const MANIFESTS: &str = "application/vnd.oci.image.index.v1+json, \
    application/vnd.docker.distribution.manifest.list.v2+json, application/vnd.oci.image.manifest.v1+json, \
    application/vnd.docker.distribution.manifest.v2+json";
/// The size of manifest that the specification asks every registry and client to take.
const LIMIT: usize = 4 << 20;
const DIGEST_HEADER: HeaderName = HeaderName::from_static("docker-content-digest");
const DOCKER_HUB: &str = "registry-1.docker.io";

/// `name` starts with its registry.
pub async fn digest_of(client: &Client, name: &str, tag: &str) -> Result<String, LookupError> {
    let (registry, repository) = name.split_once('/').ok_or(LookupError::BadName)?;
    // Docker Hub counts a GET as a pull, and a HEAD not.
    let mut request = Request {
        method: Method::HEAD,
        url: manifest_url(registry, repository, tag).ok_or(LookupError::BadName)?,
        accept: MANIFESTS,
        credential: None,
        limit: LIMIT,
    };
    let mut response = client.send(&request).await?;
    if response.status == 401 {
        let login = tokio::time::timeout(client.retry_policy().timeout, login_for(registry));
        request.credential = login.await.map_err(|_| LookupError::TimedOut)?;
        let challenge = response.header(WWW_AUTHENTICATE);
        if challenge.to_ascii_lowercase().starts_with("bearer ") {
            request.credential = token(client, &request, challenge, repository).await?;
        }
        response = client.send(&request).await?;
    }
    let response = response.if_successful()?;
    if is_digest(response.header(DIGEST_HEADER)) {
        return Ok(response.header(DIGEST_HEADER).to_owned());
    }
    request.method = Method::GET;
    let manifest = client.send(&request).await?.if_successful()?;
    if manifest.json::<Value>()?["schemaVersion"] != 2 {
        return Err(LookupError::Shape);
    }
    Ok(format!("sha256:{}", hex(&Sha256::digest(&manifest.body))))
}

fn manifest_url(registry: &str, repository: &str, tag: &str) -> Option<Url> {
    let is_word = |word: &str| {
        word.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
            && word
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    let mut words = registry
        .split(':')
        .chain(repository.split('/'))
        .chain([tag]);
    if !words.all(is_word) {
        return None;
    }
    let host = if registry == "docker.io" {
        DOCKER_HUB
    } else {
        registry
    };
    let mut url = Url::parse(&format!("https://{host}/v2/{repository}/manifests/{tag}")).ok()?;
    // As for Docker, a registry on this machine needs no certificate.
    if is_loopback(&url) {
        url.set_scheme("http").ok()?;
    }
    Some(url)
}

/// Trades the login of `refused`, if it has one, for a token that can pull `repository`.
async fn token(
    client: &Client,
    refused: &Request,
    challenge: &str,
    repository: &str,
) -> Result<Option<Credential>, LookupError> {
    let parameter = |name: &str| {
        let (_, rest) = challenge.split_once(&format!("{name}=\""))?;
        Some(rest.split_once('"')?.0)
    };
    let mut url = onward(&refused.url, parameter("realm").ok_or(LookupError::Shape)?)?;
    url.query_pairs_mut()
        .extend_pairs(parameter("service").map(|service| ("service", service)))
        .append_pair("scope", &format!("repository:{repository}:pull"));
    let mut request = Request {
        method: Method::GET,
        url,
        accept: "application/json",
        ..refused.clone()
    };
    if !is_own_token_service(&refused.url, &request.url) {
        request.credential = None;
    }
    let answer: Value = client.send(&request).await?.if_successful()?.json()?;
    let token = answer["token"].as_str().or(answer["access_token"].as_str());
    Ok(Credential::bearer(token.ok_or(LookupError::Shape)?))
}

/// A login goes only to the registry itself, to the domain above it as at GitLab, or to Docker Hub's own service.
fn is_own_token_service(registry: &Url, service: &Url) -> bool {
    let domain = registry.domain().unwrap_or_default();
    let other_domain = match domain {
        DOCKER_HUB => Some("auth.docker.io"),
        _ => domain.strip_prefix("registry."),
    };
    service.origin() == registry.origin()
        || other_domain.is_some_and(|other| service.domain() == Some(other))
}
