//! What signs a request in.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use reqwest::header::HeaderValue;
use url::Url;

use super::settings_file::{path_in_variable, read_if_present};

/// The value of `Authorization`. It has no `Debug`.
#[derive(Clone)]
pub struct Credential(HeaderValue);

impl Credential {
    pub fn bearer(token: &str) -> Option<Self> {
        Self::new("Bearer", token)
    }

    pub fn basic(user: &str, password: &str) -> Option<Self> {
        Self::encoded_basic(&BASE64_STANDARD.encode(format!("{user}:{password}")))
    }

    /// From `user:password` in Base64.
    pub fn encoded_basic(encoded: &str) -> Option<Self> {
        Self::new("Basic", encoded)
    }

    fn new(scheme: &str, value: &str) -> Option<Self> {
        let mut header = HeaderValue::try_from(format!("{scheme} {value}")).ok()?;
        header.set_sensitive(true);
        (!value.is_empty()).then_some(Self(header))
    }

    /// Removes the login from `url`, and returns it.
    pub fn take_from(url: &mut Url) -> Option<Self> {
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        let (user, password) = (decoded(url.username()), url.password().map(decoded));
        if user.is_empty() && password.is_none() {
            return None;
        }
        url.set_username("").and(url.set_password(None)).ok()?;
        Self::basic(&user, &password.unwrap_or_default())
    }

    /// The login that the user's `.netrc` has for exactly this host. Its `default` login would go to any host.
    pub fn in_netrc(url: &Url) -> Option<Self> {
        let path = path_in_variable("NETRC").or_else(|| Some(std::env::home_dir()?.join(".netrc")));
        let text = read_if_present(&path?).ok()?;
        let lines = text.lines().filter(|line| !line.trim().starts_with('#'));
        let words: Vec<&str> = lines.flat_map(str::split_whitespace).collect();
        let host = url.host_str()?;
        let entry = words
            .split(|word| matches!(*word, "machine" | "default"))
            .find(|entry| entry.first() == Some(&host))?;
        let value = |key| {
            let pair = entry[1..].chunks_exact(2).find(|pair| pair[0] == key)?;
            Some(pair[1].trim_matches('"'))
        };
        Self::basic(value("login").unwrap_or_default(), value("password")?)
    }

    pub fn header(&self) -> HeaderValue {
        self.0.clone()
    }
}
