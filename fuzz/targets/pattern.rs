//! Any pattern is matched without a panic, and one host's pattern never surely admits another host.
#![no_main]

use mcpermit::Dialect;
use mcpermit::internals::{Match, url_matches};

libfuzzer_sys::fuzz_target!(|lines: &str| {
    let (pattern, address) = lines.split_once('\n').unwrap_or(("*", lines));
    let parsed = url::Url::parse(address)
        .ok()
        .filter(|url| url.scheme() == "https");
    for dialect in [Dialect::Copilot, Dialect::ClaudeCode] {
        url_matches(dialect, pattern, address);
        let Some(url) = &parsed else { continue };
        let is_that_host = url
            .host_str()
            .is_some_and(|host| host.trim_end_matches('.') == "a.test");
        match url_matches(dialect, "https://a.test/*", address) {
            Match::Yes => assert!(is_that_host, "an allowlist admits {url}"),
            Match::No => assert!(
                !is_that_host || url.port().is_some(),
                "a denylist misses {url}"
            ),
            Match::Unsettled => {}
        }
    }
});
