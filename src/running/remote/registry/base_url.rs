//! Refusing a registry's base URL that cannot work, before any request is made.

use url::Url;

use crate::reading::model::is_https_or_loopback;

/// What is wrong with a base URL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BaseUrlError {
    #[error("the base URL is not a whole address; start it with https://")]
    NotAbsolute,
    #[error("the base URL must use https")]
    NotHttps,
    #[error("the base URL cannot hold a sign-in, a query or a fragment")]
    ExtraParts,
    #[error(
        "the base URL has a suffix such as /v0.1/servers; remove it, because Copilot appends that itself"
    )]
    ApiSuffix,
    #[error(
        "an Azure API Center URL needs its workspace: https://SERVICE.data.REGION.azure-apicenter.ms/workspaces/default"
    )]
    NoAzureWorkspace,
}

pub fn parse(base: &str) -> Result<Url, BaseUrlError> {
    let url = Url::parse(base).map_err(|_| BaseUrlError::NotAbsolute)?;
    if !is_https_or_loopback(&url) {
        return Err(BaseUrlError::NotHttps);
    }
    let has_sign_in = !url.username().is_empty() || url.password().is_some();
    if has_sign_in || url.query().is_some() || url.fragment().is_some() {
        return Err(BaseUrlError::ExtraParts);
    }
    let segments: Vec<&str> = url
        .path()
        .split('/')
        .filter(|segment| !segment.is_empty())
        .collect();
    if matches!(
        segments[..],
        [.., "v0" | "v0.1"] | [.., "v0" | "v0.1", "servers"]
    ) {
        return Err(BaseUrlError::ApiSuffix);
    }
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let names_workspace = host.contains(".data.") && matches!(segments[..], ["workspaces", _]);
    if host.ends_with(".azure-apicenter.ms") && !names_workspace {
        return Err(BaseUrlError::NoAzureWorkspace);
    }
    Ok(url)
}

#[test]
fn an_azure_api_center_url_needs_its_workspace() {
    let is_refused = |rest: &str| parse(&format!("https://a.{rest}")).is_err();
    assert!(
        is_refused("data.eastus.azure-apicenter.ms")
            && is_refused("portal.eastus.azure-apicenter.ms/workspaces/default")
    );
    assert!(!is_refused(
        "data.eastus.azure-apicenter.ms/workspaces/default/"
    ));
}
