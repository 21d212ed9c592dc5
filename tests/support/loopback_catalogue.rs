//! The real command line, with the GitHub profile pointed at the loopback address in `TEST_GITHUB_URL`.

use mcpermit::test_seams::{catalogue_with_loopback, run_command_line};

fn main() -> std::process::ExitCode {
    run_command_line(|| {
        let url = std::env::var("TEST_GITHUB_URL").expect("TEST_GITHUB_URL is set");
        catalogue_with_loopback("github-review-context", &url)
    })
}
