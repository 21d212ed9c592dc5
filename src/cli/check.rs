//! `check`.

use std::path::PathBuf;

use clap::Args;

use super::failure::{Failure, Result};
use super::options::{ApprovedFlag, FileArgs, PolicyArgs};
use super::output::{self, Exit, note};
use crate::approving::settings::Store;
use crate::files::Effect;
use crate::ops::check::{Check, Fixed, FixedFile};
use crate::reading::diagnostic::Severity;
use crate::reading::lint::{AuditResults, Format, Report};
use crate::reading::secrets::safe_path;
use crate::text::counted;

#[derive(Args)]
pub struct CheckArgs {
    #[command(flatten)]
    files: FileArgs,
    /// How to print the findings
    #[arg(long, default_value = "text")]
    format: Format,
    /// Fail on a warning too
    #[arg(long)]
    strict: bool,
    /// Correct the findings whose correction is certain
    #[arg(long, group = "change")]
    fix: bool,
    /// Record today's findings as waivers in mcpermit.toml, with this reason
    #[arg(
        long,
        group = "change",
        value_name = "REASON",
        conflicts_with = "no_config"
    )]
    waive_existing: Option<String>,
    /// With --fix or --waive-existing, show what would change, and write nothing
    #[arg(long, requires = "change")]
    dry_run: bool,
    #[command(flatten)]
    approved: ApprovedFlag,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn check(
    store: impl FnOnce() -> Result<Store>,
    root: Option<PathBuf>,
    args: CheckArgs,
) -> Result<Exit> {
    if (args.fix || args.waive_existing.is_some()) && args.files.has_standard_input() {
        return Err(Failure::new(
            "standard input can be neither fixed nor waived; name the file",
        ));
    }
    let effect = if args.dry_run {
        Effect::DryRun
    } else {
        Effect::Apply
    };
    let check = Check {
        dialect: args.policy.dialect(),
        policies: args.policy.files,
        approved: args.approved.folder,
        ..args.files.into_check_with(store, root)?
    };
    let tell = beside_report(args.format);
    if let Some(reason) = &args.waive_existing {
        waive_existing(&check, reason, &mut None, effect, tell)?;
    }
    let (report, has_failed) = if args.fix {
        fix(&check, effect, tell)
    } else {
        (check.run(), false)
    };
    output::print(&report.render(args.format, output::colour(&std::io::stdout())));
    let failing = if args.strict {
        Severity::Warning
    } else {
        Severity::Error
    };
    let exit = Exit::success_if(!has_failed && !report.has(failing));
    // The process is about to end, and freeing a large report piece by piece would only delay that.
    std::mem::forget(report);
    Ok(exit)
}

/// The report of what is left, and whether a file could not be written.
fn fix(check: &Check, effect: Effect, tell: fn(&str)) -> (Report, bool) {
    let Fixed {
        files,
        errors,
        report,
    } = check.fix(effect);
    for FixedFile { path, diff } in files {
        match effect {
            Effect::Apply => tell(&format!("Fixed {}.\n", safe_path(&path))),
            Effect::DryRun => tell(&format!("Would fix {}:\n{diff}\n", safe_path(&path))),
        }
    }
    let has_failed = !errors.is_empty();
    for error in errors {
        output::fail(&error.into());
    }
    (report, has_failed)
}

/// Where to print what is not the report. In the other formats, standard output holds only that.
pub fn beside_report(format: Format) -> fn(&str) {
    if format == Format::Text {
        output::print
    } else {
        output::print_aside
    }
}

pub fn waive_existing(
    check: &Check,
    reason: &str,
    audit: &mut Option<AuditResults>,
    effect: Effect,
    tell: fn(&str),
) -> Result<()> {
    let waived = check.waive_existing(reason, audit, effect)?;
    let (waivers, path) = (counted(waived.count, "waiver"), safe_path(&waived.path));
    match effect {
        Effect::Apply => tell(&format!("Added {waivers} to {path}.\n")),
        Effect::DryRun => tell(&format!(
            "Would add {waivers} to {path}:\n{}\n",
            waived.diff
        )),
    }
    if waived.covers_secret {
        note!("warning: a waiver is for a credential, which stays valid until it is revoked");
    }
    Ok(())
}

pub fn serve_editor() -> Result<Exit> {
    let was_shut_down = crate::lsp::serve()
        .map_err(|error| Failure::new(format!("cannot write to the editor: {error}")))?;
    Ok(Exit::success_if(was_shut_down))
}
