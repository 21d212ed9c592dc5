//! The real command line, with the GitHub profile pointed at the loopback address in `TEST_GITHUB_URL`.

use mcpermit::Catalogue;

fn main() -> std::process::ExitCode {
    mcpermit::run_command_line(|| {
        let url = std::env::var("TEST_GITHUB_URL").expect("TEST_GITHUB_URL is set");
        Catalogue::standard()
            .with_loopback("github-review-context", &url)
            .expect("the address is loopback")
    })
}
