//! `check`.

use std::path::PathBuf;

use clap::Args;

use super::failure::{Failure, Result};
use super::options::{PolicyArgs, file_kind};
use super::output::{self, Exit};
use crate::diagnostic::Severity;
use crate::files::Effect;
use crate::lint::{FileKind, Format, Report};
use crate::ops::check::{Check, ConfigSource, Fixed, FixedFile};
use crate::secrets::safe_path;
use crate::text::counted;

#[derive(Args)]
pub struct CheckArgs {
    /// Files, folders, or - for standard input [default: .]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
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
    /// Read each named file as this host's, or as this kind
    #[arg(long = "as", value_name = "HOST", value_parser = file_kind())]
    read_as: Option<FileKind>,
    /// Pass over named files that are not MCP configuration, as a walk does
    #[arg(long, conflicts_with = "read_as")]
    skip_others: bool,
    /// Add your own host files, from your home folder
    #[arg(long)]
    user: bool,
    /// Also check what .gitignore names
    #[arg(long)]
    no_ignore: bool,
    /// Exclusions and waivers [default: mcpermit.toml]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Exclude and waive nothing
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn check(args: CheckArgs) -> Result<Exit> {
    if (args.fix || args.waive_existing.is_some()) && args.paths.iter().any(|path| path == "-") {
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
        paths: args.paths,
        read_as: args.read_as,
        skip_others: args.skip_others,
        user_files: args.user,
        no_ignore: args.no_ignore,
        config: if args.no_config {
            ConfigSource::None
        } else {
            args.config.map_or(ConfigSource::Nearby, ConfigSource::File)
        },
        policies: args.policy.files,
        dialect: args.policy.dialect,
    };
    // In the other formats, standard output holds only the report.
    let tell = if args.format == Format::Text {
        output::print
    } else {
        output::print_aside
    };
    if let Some(reason) = &args.waive_existing {
        waive_existing(&check, reason, effect, tell)?;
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
    Ok(Exit::success_if(!has_failed && !report.has(failing)))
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

fn waive_existing(check: &Check, reason: &str, effect: Effect, tell: fn(&str)) -> Result<()> {
    let waived = check.waive_existing(reason, effect)?;
    let (waivers, path) = (counted(waived.count, "waiver"), safe_path(&waived.path));
    match effect {
        Effect::Apply => tell(&format!("Added {waivers} to {path}.\n")),
        Effect::DryRun => tell(&format!(
            "Would add {waivers} to {path}:\n{}\n",
            waived.diff
        )),
    }
    if waived.covers_secret {
        output::note(
            "warning: a waiver is for a credential, which stays valid until it is revoked",
        );
    }
    Ok(())
}
