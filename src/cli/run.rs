//! The commands that start a server: `test`, `inspect`, `pin` and `serve`.

use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};

use super::emit::print_change;
use super::failure::{Failure, Result, describe_error, flag_for, refuse_folder};
use super::options::{ConsentFlag, DryRunFlag, Output, PolicyArgs, seconds};
use super::output::{self, Exit, disclose};
use crate::emit::ServerMap;
use crate::mcp;
use crate::mcp::tools::{Listing, ToolScope, ToolState};
use crate::ops;
use crate::ops::inspect::Inspection;
use crate::probe::{ProbeOptions, ProbeReport, Runtime, ServerReport};
use crate::profile::Descriptors;
use crate::settings::Store;
use crate::text::{counted, shortened, variant_name};

const CLOSED_PROBE: &str = "This describes a probe that has been closed, not a live connection.";

#[derive(Args)]
struct StartArgs {
    /// The deadline for starting and listing; closing may take 4 s more
    #[arg(long, value_name = "SECONDS", default_value = "90", value_parser = seconds)]
    timeout: Duration,
    /// Save the standard error of custom stdio servers here
    #[arg(long, value_name = "DIR")]
    server_log: Option<PathBuf>,
    #[command(flatten)]
    consent: ConsentFlag,
    #[command(flatten)]
    policy: PolicyArgs,
}

impl StartArgs {
    fn options(&self) -> ProbeOptions {
        ProbeOptions {
            timeout: self.timeout,
            server_log: self.server_log.clone(),
        }
    }
}

#[derive(Args)]
pub struct TestArgs {
    /// The profiles [default: all that are on]
    #[arg(value_name = "ID", conflicts_with = "from")]
    ids: Vec<String>,
    /// Probe these descriptors or folders, without settings; needs --consent
    #[arg(long, value_name = "PATH", num_args = 1..)]
    from: Vec<PathBuf>,
    /// How to print the report
    #[arg(long, default_value = "text")]
    format: Output,
    #[command(flatten)]
    start: StartArgs,
}

pub fn test(store: impl FnOnce() -> Result<Store>, args: &TestArgs) -> Result<Exit> {
    let report = match select(store, args).and_then(|map| probe(&map, &args.start.options())) {
        Err(error) if args.format == Output::Json => {
            return Ok(output::fail_as_json(&error, json!({ "servers": [] })));
        }
        report => report?,
    };
    if args.format == Output::Json {
        output::json(
            &json!({ "passed": report.passed(), "servers": report.servers, "note": CLOSED_PROBE }),
        );
    } else {
        report.servers.iter().for_each(print_server);
        let passed = report.servers.iter().filter(|server| server.passed).count();
        output::line(&format!(
            "{passed} of {} passed. {CLOSED_PROBE}",
            counted(report.servers.len(), "server")
        ));
    }
    Ok(Exit::success_if(report.passed()))
}

fn select(store: impl FnOnce() -> Result<Store>, args: &TestArgs) -> Result<ServerMap> {
    if args.from.is_empty() {
        return Ok(ServerMap::new(
            args.start.policy.apply(store()?).select(&args.ids)?,
        )?);
    }
    let descriptors = Descriptors::read(&args.from)?;
    output::diagnostics(descriptors.warnings());
    let Some(consent) = args.start.consent.given() else {
        if args.format == Output::Text {
            for profile in descriptors.profiles() {
                output::line(&format!("Would start {}.", profile.id()));
                disclose(profile);
            }
        }
        return Err(Failure::new(
            "nothing was started; add --consent to agree to running these descriptors",
        ));
    };
    Ok(descriptors.server_map(&args.start.policy.enforcement(), consent)?)
}

fn probe(map: &ServerMap, options: &ProbeOptions) -> Result<ProbeReport> {
    // The bar draws only on a terminal.
    let style = ProgressStyle::with_template("{spinner} probing: {pos} of {len} done, {elapsed}")
        .expect("the template is well formed");
    let progress = ProgressBar::new(map.servers().len() as u64).with_style(style);
    if !progress.is_hidden() {
        progress.enable_steady_tick(Duration::from_millis(100));
    }
    let report = mcp::block_on(async {
        Runtime::default()
            .probe(map, options, mcp::interruption(), |_| progress.inc(1))
            .await
    });
    progress.finish_and_clear();
    Ok(report?)
}

fn print_server(server: &ServerReport) {
    let time = format!("{:.2} s", server.milliseconds as f64 / 1000.0);
    match &server.message {
        None => {
            let version = server.protocol_version.unwrap_or_default();
            output::line(&format!(
                "pass  {}: {} ready, protocol {version}, {time}",
                server.id,
                counted(server.tools.len(), "tool")
            ));
        }
        Some(message) => {
            output::line(&format!(
                "FAIL  {}: {} at {}, {time}",
                server.id,
                variant_name(server.reason),
                variant_name(server.stage)
            ));
            for tool in server
                .tools
                .iter()
                .filter(|tool| tool.state != ToolState::Ready)
            {
                output::line(&format!(
                    "      {}: {}",
                    tool.name,
                    variant_name(tool.state)
                ));
            }
            output::line(&format!("      {message}"));
            if let Some(flag) = flag_for(server) {
                output::line(&format!("      {flag}"));
            }
        }
    }
    if server.stray_lines > 0 {
        output::line(&format!(
            "      skipped {} on its standard output",
            counted(server.stray_lines, "stray line")
        ));
    }
}

#[derive(Args)]
pub struct InspectArgs {
    /// The descriptor
    file: PathBuf,
    #[command(flatten)]
    start: StartArgs,
}

impl InspectArgs {
    /// `None` without consent.
    fn list(&self, scope: ToolScope) -> Result<Option<(Inspection, Listing)>> {
        refuse_folder(
            &self.file,
            "name one descriptor, or try them all with `mcpermit test --from DIR`",
        )?;
        let inspection = Inspection::read(&self.file, scope)?;
        output::diagnostics(inspection.descriptors.warnings());
        let Some(consent) = self.start.consent.given() else {
            for profile in inspection.descriptors.profiles() {
                output::line(&format!(
                    "Would start {}, and list its tools.",
                    profile.id()
                ));
                disclose(profile);
            }
            return Ok(None);
        };
        let listing = inspection.list_tools(
            &self.start.policy.enforcement(),
            &self.start.options(),
            consent,
        )?;
        Ok(Some((inspection, listing)))
    }
}

pub fn inspect(args: &InspectArgs) -> Result<Exit> {
    let Some((_, listing)) = args.list(ToolScope::All)? else {
        return Ok(output::needs_consent());
    };
    for (name, tool) in &listing.by_name {
        let definition: Value = serde_json::from_str(tool.definition.get()).unwrap_or_default();
        let remark = match tool.state {
            ToolState::Ready if definition["annotations"]["readOnlyHint"] == true => {
                " (calls itself read-only)".to_owned()
            }
            ToolState::Ready => String::new(),
            state => format!(" ({})", variant_name(state)),
        };
        output::line(&format!("{}{remark}", shortened(name, 200)));
        definition["description"]
            .as_str()
            .unwrap_or_default()
            .lines()
            .for_each(|line| output::line(&format!("    | {line}")));
    }
    output::line(&format!(
        "{}. Names and descriptions are the server's own words.",
        counted(listing.by_name.len(), "tool")
    ));
    Ok(Exit::Success)
}

#[derive(Args)]
pub struct PinArgs {
    #[command(flatten)]
    inspection: InspectArgs,
    #[command(flatten)]
    dry_run: DryRunFlag,
}

pub fn pin(args: &PinArgs) -> Result<Exit> {
    let Some((inspection, listing)) = args.inspection.list(ToolScope::Allowlisted)? else {
        return Ok(output::needs_consent());
    };
    let saved = ops::pin::pin(&inspection, &listing, args.dry_run.effect())?;
    print_change(
        &args.inspection.file,
        &saved.value,
        saved.changed.then_some(args.dry_run.effect()),
    );
    Ok(Exit::Success)
}

#[derive(Args)]
pub struct ServeArgs {
    /// The profile
    id: String,
    /// The deadline for starting the server and listing its tools
    #[arg(long, value_name = "SECONDS", default_value = "90", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn serve(store: Store, args: &ServeArgs) -> Result<Exit> {
    let notify = |message: &str| output::note(&format!("mcpermit: {}: {message}", args.id));
    let has_ended_well = ops::serve::serve(
        &args.policy.apply(store),
        &args.id,
        args.timeout,
        describe_error,
        notify,
    )?;
    Ok(Exit::success_if(has_ended_well))
}
