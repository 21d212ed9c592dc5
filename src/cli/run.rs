//! `test` and `serve`.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use serde_json::json;

use super::credential::point_to_sign_in;
use super::failure::{Failure, Result, describe_error, flag_for};
use super::options::{Output, PolicyArgs, StartArgs, WorkspaceFlag, seconds};
use super::output::{self, Exit, disclose, note, say};
use crate::approving::map::ServerMap;
use crate::approving::profile::Descriptors;
use crate::approving::settings::Store;
use crate::ops;
use crate::reading::model::{DIALECT_VARIABLE, Expected, IdKey, POLICY_VARIABLE};
use crate::reading::policy::{Dialect, Enforcement};
use crate::running::mcp::tools::ToolState;
use crate::running::probe::{ProbeOptions, ProbeReport, ServerReport};
use crate::text::{counted, variant_name};

const CLOSED_PROBE: &str = "This describes a probe that has been closed, not a live connection.";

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
        say!(
            "{passed} of {} passed. {CLOSED_PROBE}",
            counted(report.servers.len(), "server")
        );
    }
    Ok(Exit::success_if(report.passed()))
}

fn select(store: impl FnOnce() -> Result<Store>, args: &TestArgs) -> Result<ServerMap> {
    let workspace = args.start.workspace.or_current();
    if args.from.is_empty() {
        if !args.start.credentials.given.is_empty() {
            return Err(Failure::new(
                "--credential is for descriptors, which --from names",
            ));
        }
        return Ok(ops::test::saved_servers(
            args.start.policy.apply(store()?),
            &args.ids,
            &workspace,
        )?);
    }
    let descriptors = Descriptors::read(&args.from)?.with_workspace(workspace);
    output::diagnostics(descriptors.warnings());
    let sign_ins = args.start.credentials.sign_ins(store().ok())?;
    sign_ins.refuse_unknown_ids(&descriptors)?;
    let Some(consent) = args.start.consent.given() else {
        if args.format == Output::Text {
            for profile in descriptors.profiles() {
                say!("Would start {}.", profile.id());
                disclose(&sign_ins.disclose(profile));
            }
        }
        return Err(Failure::new(
            "nothing was started; add --consent to agree to running these descriptors",
        ));
    };
    Ok(sign_ins.server_map(&descriptors, &args.start.policy.enforcement(), consent)?)
}

fn probe(map: &ServerMap, options: &ProbeOptions) -> Result<ProbeReport> {
    let progress = output::progress("probing");
    progress.set_length(map.servers().len() as u64);
    let report = ops::test::probe(map, options, || progress.inc(1));
    progress.finish_and_clear();
    let report = report?;
    // Many servers list their tools without a token, and fail only at the first call. A failure has its own advice.
    let passed: HashSet<IdKey> = report
        .servers
        .iter()
        .filter(|server| server.passed)
        .map(|server| server.id.key())
        .collect();
    map.servers()
        .iter()
        .filter(|server| passed.contains(&server.id().key()))
        .for_each(|server| point_to_sign_in(server, &server.sign_in));
    Ok(report)
}

fn print_server(server: &ServerReport) {
    let time = format!("{:.2} s", server.milliseconds as f64 / 1000.0);
    match &server.message {
        None => {
            let version = server.protocol_version.unwrap_or_default();
            say!(
                "pass  {}: {} ready, protocol {version}, {time}",
                server.id,
                counted(server.tools.len(), "tool")
            );
        }
        Some(message) => {
            say!(
                "FAIL  {}: {} at {}, {time}",
                server.id,
                variant_name(server.reason),
                variant_name(server.stage)
            );
            for tool in server
                .tools
                .iter()
                .filter(|tool| tool.state != ToolState::Ready)
            {
                say!("      {}: {}", tool.name, variant_name(tool.state));
            }
            say!("      {message}");
            if let Some(flag) = flag_for(server) {
                say!("      {flag}");
            }
        }
    }
    for host in &server.refused_hosts {
        say!("      its sandbox refused {host}");
    }
    for notice in &server.notices {
        say!("      {notice}");
    }
    if server.stray_lines > 0 {
        say!(
            "      skipped {} on its standard output",
            counted(server.stray_lines, "stray line")
        );
    }
}

#[derive(Args)]
pub struct ServeArgs {
    /// The profile
    id: String,
    /// Refuse any profile but the one with this digest
    #[arg(long, value_name = "DIGEST")]
    expect: Option<String>,
    /// Refuse any profile whose digest this machine's managed policy does not list
    #[arg(long, conflicts_with = "expect")]
    managed: bool,
    #[command(flatten)]
    workspace: WorkspaceFlag,
    /// The deadline for starting the server and listing its tools
    #[arg(long, value_name = "SECONDS", default_value = "90", value_parser = seconds)]
    timeout: Duration,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn serve(store: Store, args: &ServeArgs) -> Result<Exit> {
    let notify = |message: &str| note!("mcpermit: {}: {message}", args.id);
    let enforcement = with_named_policies(store.enforcement.clone(), &args.policy)?;
    let expected = args
        .expect
        .as_deref()
        .map(Expected::Digest)
        .or(args.managed.then_some(Expected::Managed));
    let has_ended_well = ops::serve::serve(
        &store
            .with_enforcement(enforcement)
            .with_workspace(args.workspace.or_current()),
        &args.id,
        expected,
        args.timeout,
        describe_error,
        notify,
    )?;
    Ok(Exit::success_if(has_ended_well))
}

/// An entry whose words a policy fixes names further policies in its variables.
fn with_named_policies(machine: Enforcement, args: &PolicyArgs) -> Result<Enforcement> {
    let mut files = args.files.clone();
    let named = std::env::var_os(POLICY_VARIABLE).unwrap_or_default();
    files.extend(std::env::split_paths(&named).filter(|file| file != ""));
    // As with the root and the workspace, a flag wins over its variable.
    let dialect = match (args.named_dialect, std::env::var(DIALECT_VARIABLE)) {
        (None, Ok(name)) => Dialect::from_str(&name, false)
            .map_err(|_| Failure::new(format!("{DIALECT_VARIABLE} names no dialect")))?,
        _ => args.dialect(),
    };
    Ok(machine.with_files(dialect, files))
}
