//! `audit`.

use std::path::PathBuf;

use clap::Args;

use super::check::{beside_report, waive_existing};
use super::failure::{Failure, Result};
use super::options::{FileArgs, RetryArgs};
use super::output::{self, Exit};
use super::update::describe_reason;
use crate::approving::settings::Store;
use crate::files::Effect;
use crate::ops::audit::Audit;
use crate::reading::advisories::Rating;
use crate::reading::diagnostic::Severity;
use crate::reading::lint::Format;
use crate::reading::model::is_https_or_loopback;
use crate::running::osv::AdvisorySource;

#[derive(Args)]
pub struct AuditArgs {
    #[command(flatten)]
    files: FileArgs,
    /// A folder with OSV's ECOSYSTEM/all.zip files, or the address of OSV's API or a mirror
    #[arg(long, value_name = "DIR|URL", default_value = "https://api.osv.dev", value_parser = advisory_source)]
    advisories: AdvisorySource,
    /// Only warn of a vulnerability below this severity
    #[arg(long, value_name = "SEVERITY", default_value = "low")]
    min_severity: Rating,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// Record today's vulnerabilities as waivers for 30 days in mcpermit.toml, with this reason
    #[arg(long, value_name = "REASON", conflicts_with = "no_config")]
    waive_existing: Option<String>,
    #[command(flatten)]
    retry: RetryArgs,
}

fn advisory_source(text: &str) -> Result<AdvisorySource, &'static str> {
    if !text.contains("://") {
        return Some(PathBuf::from(text))
            .filter(|folder| folder.is_dir())
            .map(AdvisorySource::Archives)
            .ok_or("there is no such folder");
    }
    text.parse()
        .ok()
        .filter(is_https_or_loopback)
        .map(AdvisorySource::Api)
        .ok_or("an address must use https")
}

pub fn audit(
    store: impl FnOnce() -> Result<Store>,
    root: Option<PathBuf>,
    args: AuditArgs,
) -> Result<Exit> {
    if args.files.has_standard_input() {
        return Err(Failure::new(
            "standard input cannot be audited; name the file",
        ));
    }
    let audit = Audit {
        files: Audit::with_profiles(args.files.into_check_with(store, root)?),
        source: args.advisories,
        min_severity: args.min_severity,
        retry_policy: args.retry.policy(),
        describe: describe_reason,
    };
    let progress = output::progress("auditing");
    let results = audit.run(|done, all| {
        progress.set_length(all as u64);
        progress.set_position(done as u64);
    });
    progress.finish_and_clear();

    let mut results = Some(results?);
    if let Some(reason) = &args.waive_existing {
        waive_existing(
            &audit.files,
            reason,
            &mut results,
            Effect::Apply,
            beside_report(args.format),
        )?;
    }
    let report = audit
        .files
        .report_audit(results.expect("waiving hands the results back"));
    output::print(&report.render(args.format, output::colour(&std::io::stdout())));
    Ok(Exit::success_if(!report.has(Severity::Error)))
}
