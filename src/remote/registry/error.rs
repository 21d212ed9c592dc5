//! How a request to a registry can fail.

use super::base_url::BaseUrlError;
use crate::document::MAX_BYTES;
use crate::remote::retry::RequestError;

/// Why a registry gave nothing usable. Its own words are never repeated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error(transparent)]
    BaseUrl(#[from] BaseUrlError),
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

impl RequestError for RegistryError {
    const TIMED_OUT: Self = Self::TimedOut;

    fn may_be_temporary(&self) -> bool {
        matches!(
            self,
            Self::TimedOut | Self::Unreachable | Self::Status(429 | 500..)
        )
    }
}
