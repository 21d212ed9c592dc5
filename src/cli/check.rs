//! `check`.

use std::path::PathBuf;

use clap::Args;

use super::options::{PolicyArgs, file_kind};
use super::output::{self, Exit};
use crate::diagnostic::Severity;
use crate::lint::{FileKind, Format};
use crate::ops::check::{Check, ConfigSource};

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

pub fn check(args: CheckArgs) -> Exit {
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
    let report = check.run();
    output::print(&report.render(args.format, output::colour(&std::io::stdout())));
    let failing = if args.strict {
        Severity::Warning
    } else {
        Severity::Error
    };
    Exit::success_if(!report.has(failing))
}
