//! Why a package got no version.

use crate::remote::retry::RequestError;

/// A registry's own words are never repeated, and nor is its address, which may hold a credential.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LookupError {
    #[error("the registry did not answer within the timeout")]
    TimedOut,
    #[error(
        "the registry could not be reached; check the address, the network, the proxy and the certificates"
    )]
    Unreachable,
    #[error("the registry does not have it")]
    NotFound,
    #[error("the registry does not have it, or wants a sign-in (HTTP {0})")]
    NeedsSignIn(u16),
    #[error("the registry answered HTTP {0}")]
    Status(u16),
    #[error("the registry's answer passes the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("the registry's answer is not what its protocol describes")]
    Shape,
    #[error("its address, or one that it leads to, is not https")]
    NotHttps,
    #[error("{0} cannot be read, so the registry is not known")]
    UnreadableSettings(String),
    #[error(
        "a registry in your own npm, uv or pip settings or variables is not an http or https address"
    )]
    BadRegistryAddress,
    #[error("its name is not one that a registry can have")]
    BadName,
    #[error("its version is neither a range nor a tag that the registry has")]
    BadRange,
    #[error("the registry gives no publication time for its release")]
    NoTimes,
    #[error("no stable release in its range is old enough, and neither yanked nor deprecated")]
    NoRelease,
    #[error("that is not a branch or a tag of the repository")]
    NoSuchReference,
    #[error("the repository has both a branch and a tag of that name")]
    AmbiguousReference,
    #[error("only npm and PyPI packages, images and Git repositories are looked up")]
    OtherSource,
}

impl RequestError for LookupError {
    const TIMED_OUT: Self = Self::TimedOut;

    fn may_be_temporary(&self) -> bool {
        matches!(
            self,
            Self::TimedOut | Self::Unreachable | Self::Status(429 | 500..)
        )
    }
}
