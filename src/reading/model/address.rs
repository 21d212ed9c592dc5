//! Facts about addresses and headers.

/// An HTTP field name (RFC 9110).
pub fn is_header_name(name: &str) -> bool {
    !name.is_empty()
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c))
}

/// Whether every parser finds the same host in `url`. Some mend missing slashes, backslashes and spaces.
pub fn is_unambiguous_url(url: &str) -> bool {
    url.split_once(':')
        .and_then(|(_, rest)| rest.strip_prefix("//"))
        .is_some_and(|rest| !rest.starts_with('/'))
        && !url.contains(|c: char| c.is_control() || c == ' ' || c == '\\')
}

pub fn is_loopback(url: &url::Url) -> bool {
    match url.host() {
        Some(url::Host::Domain(name)) => name.trim_end_matches('.') == "localhost",
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        None => false,
    }
}

/// Whether nobody on the network can read what is sent there.
pub fn is_https_or_loopback(url: &url::Url) -> bool {
    url.scheme() == "https" || (url.scheme() == "http" && is_loopback(url))
}

/// Whether the header routes or frames a request, so that only the transport may set it.
pub fn is_transport_header(name: &str) -> bool {
    #[rustfmt::skip]
const NAMES: &[&str] = &[
        "host", "content-length", "transfer-encoding", "connection", "mcp-session-id", "mcp-protocol-version",
        "mcp-method", "mcp-name",
    ];
    NAMES.iter().any(|header| header.eq_ignore_ascii_case(name))
}
