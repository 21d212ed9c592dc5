//! Any pattern is matched without a panic, and one host's pattern never surely admits another host.
#![no_main]

use mcpermit::internals::{Match, copilot_matches, is_allowed, is_denied};

type Matcher = fn(&str, &str) -> Match;

const MATCHERS: [Matcher; 3] = [
    copilot_matches,
    |pattern, address| is_allowed(pattern, address).into(),
    |pattern, address| is_denied(pattern, address).into(),
];

libfuzzer_sys::fuzz_target!(|lines: &str| {
    let (pattern, address) = lines.split_once('\n').unwrap_or(("*", lines));
    let parsed = url::Url::parse(address)
        .ok()
        .filter(|url| url.scheme() == "https");
    for matches in MATCHERS {
        matches(pattern, address);
        let Some(url) = &parsed else { continue };
        let host = url.host_str().unwrap_or_default();
        match matches("https://a.test/*", address) {
            Match::Yes => assert!(
                host.trim_end_matches('.') == "a.test",
                "an allowlist admits {url}"
            ),
            Match::No => assert!(
                !matches!(host, "a.test" | "a.test.") || url.port().is_some(),
                "a denylist misses {url}"
            ),
            Match::Unsettled => {}
        }
    }
});
