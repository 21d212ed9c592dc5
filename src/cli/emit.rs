//! `emit` and `policy generate`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::failure::{Failure, Result, describe_refusal, refuse_folder};
use super::options::{DryRunFlag, PolicyArgs, writable_host};
use super::output::{self, Exit};
use crate::document;
use crate::emit::{Conflicts, DEFAULT_SYSTEM_MESSAGE, GatewayCommand, Leftovers, Merge, ServerMap};
use crate::error::{Error, Refusal, all_or_none};
use crate::files::Effect;
use crate::hosts::{Host, Machine};
use crate::ops::emit::{self, Route};
use crate::ops::generate;
use crate::profile::Descriptors;
use crate::secrets::{safe_name, safe_path};
use crate::settings::Store;

#[derive(Args)]
pub struct EmitArgs {
    /// Print this host's file, and not the SDK's configuration
    #[arg(long = "for", value_name = "HOST", value_parser = writable_host())]
    target: Option<&'static Host>,
    /// Launch every profile through the gateway, in the SDK too
    #[arg(long)]
    gateway: bool,
    /// Write each server's own launch, which `mcpermit off` cannot reach
    #[arg(long, requires = "target", conflicts_with = "gateway")]
    direct: bool,
    /// How the host starts mcpermit [default: this executable's path]
    #[arg(long, value_name = "COMMAND")]
    gateway_command: Option<String>,
    /// The text that replaces the SDK's system message
    #[arg(long, value_name = "FILE", conflicts_with = "target")]
    system_message: Option<PathBuf>,
    /// Merge the entries into this JSON or TOML file
    #[arg(long, value_name = "FILE", requires = "target")]
    write: Option<PathBuf>,
    /// Replace an entry of the same name that someone else wrote or restricted, after a backup
    #[arg(long, requires = "write")]
    replace: bool,
    /// Remove this root's gateway entries for profiles that are not in the map, after a backup
    #[arg(long, requires = "write")]
    prune: bool,
    #[command(flatten)]
    dry_run: DryRunFlag,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn emit(store: Store, args: &EmitArgs) -> Result<Exit> {
    let store = args.policy.apply(store);
    let (map, exit) = match available_map(&store) {
        // Whoever reads the output without its status still gets a session with everything closed.
        Err(error) if args.write.is_none() => (ServerMap::default(), output::fail(&error)),
        available => available?,
    };
    match args.target {
        None => print_for_sdk(&map, &store, args)?,
        Some(host) => emit_for_host(&map, host, &store, args)?,
    }
    Ok(exit)
}

fn gateway_command(store: &Store, program: Option<&str>) -> Result<GatewayCommand, Error> {
    match program {
        Some(program) => GatewayCommand::new(store, program),
        None => GatewayCommand::of_this_executable(store),
    }
}

fn print_for_sdk(map: &ServerMap, store: &Store, args: &EmitArgs) -> Result<()> {
    let message = match &args.system_message {
        Some(path) => read_text(path)?,
        None => DEFAULT_SYSTEM_MESSAGE.to_owned(),
    };
    let route = if args.gateway {
        Route::Gateway
    } else {
        Route::Direct
    };
    let gateway = || gateway_command(store, args.gateway_command.as_deref());
    output::json(&emit::for_sdk(map, route, gateway, &message)?);
    Ok(())
}

fn emit_for_host(
    map: &ServerMap,
    host: &'static Host,
    store: &Store,
    args: &EmitArgs,
) -> Result<()> {
    let is_cloud = host.machine() == Machine::Cloud;
    if args.gateway && is_cloud {
        return Err(Failure::new(
            "GitHub's machines have no gateway; leave out --gateway",
        ));
    }
    let gateway = gateway_command(store, args.gateway_command.as_deref())?;
    let route = if args.direct || is_cloud {
        Route::Direct
    } else {
        Route::Gateway
    };
    let entries = emit::for_host(map, host, route, &gateway)?;
    if route == Route::Direct {
        output::note(
            "warning: the host starts these servers itself, so `mcpermit off` and `disable` will not reach them",
        );
    }
    let Some(path) = &args.write else {
        output::print(&host.file(&entries));
        return Ok(());
    };
    let usual_file = host
        .files
        .first()
        .map_or(String::new(), |file| format!(", such as {file}"));
    refuse_folder(
        path,
        &format!("give --write the host's own file{usual_file}"),
    )?;
    let merge = Merge {
        host,
        entries: &entries,
        gateway: &gateway,
        conflicts: if args.replace {
            Conflicts::Replace
        } else {
            Conflicts::Refuse
        },
        leftovers: if args.prune {
            Leftovers::Prune
        } else {
            Leftovers::Keep
        },
    };
    let saved = merge.write(path, args.dry_run.effect())?;
    print_change(
        path,
        &saved.value.diff,
        saved.changed.then_some(args.dry_run.effect()),
    );
    for list in &saved.value.widened {
        output::note(&format!("warning: {list} allows more than it did"));
    }
    if !saved.value.leftovers.is_empty() {
        let names = saved.value.leftovers.join(", ");
        output::note(&format!(
            "notice: these gateway entries are not in the map, and stay without --prune: {names}"
        ));
    }
    output::backup(saved.backup.as_ref());
    Ok(())
}

/// `effect` is absent where nothing changes.
pub fn print_change(path: &Path, diff: &str, effect: Option<Effect>) {
    output::print(diff);
    output::line(&match effect {
        None => format!("{} is up to date.", safe_path(path)),
        Some(Effect::Apply) => format!("Wrote {}.", safe_path(path)),
        Some(Effect::DryRun) => format!("Would write {}.", safe_path(path)),
    });
}

/// A profile that policy withholds fails the command; the others are still emitted.
fn available_map(store: &Store) -> Result<(ServerMap, Exit)> {
    let selection = store.select_available()?;
    for refusal in selection.withheld() {
        output::note(&format!("notice: withheld: {}", describe_refusal(refusal)));
    }
    let exit = Exit::success_if(
        !selection
            .withheld()
            .iter()
            .any(|refusal| matches!(refusal, Refusal::Policy(..))),
    );
    let map = ServerMap::new(selection)?;
    if map.servers().is_empty() {
        output::note("notice: the map is empty; `mcpermit status` shows what is on");
    }
    Ok((map, exit))
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = document::read_file(path).map_err(Error::io("read", path))?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) if bytes.len() <= document::MAX_BYTES && !text.trim().is_empty() => {
            Ok(text.into_owned())
        }
        _ => Err(Failure::new(format!(
            "{} is empty, past 16 MiB, or not UTF-8 or UTF-16 text",
            safe_path(path)
        ))),
    }
}

#[derive(Args)]
pub struct GenerateArgs {
    /// Descriptors, or folders of them
    #[arg(value_name = "DESCRIPTOR", required_unless_present = "built_in")]
    paths: Vec<PathBuf>,
    /// Admit this built-in profile too; repeatable
    #[arg(long, value_name = "ID")]
    built_in: Vec<String>,
    /// How hosts start mcpermit, as given to `emit` [default: this executable's path]
    #[arg(long, value_name = "COMMAND")]
    gateway_command: Option<String>,
    #[command(flatten)]
    policy: PolicyArgs,
}

pub fn generate(store: Store, args: &GenerateArgs) -> Result<Exit> {
    let store = args.policy.apply(store);
    let descriptors = Descriptors::read(&args.paths)?;
    output::diagnostics(descriptors.warnings());
    let built_in = args.built_in.iter().map(|id| {
        store
            .catalogue
            .find(id)
            .ok_or_else(|| Refusal::Unknown(safe_name(id)))
    });
    let profiles = descriptors.profiles().chain(all_or_none(built_in)?);
    output::json(&generate::allowlist(
        profiles,
        &gateway_command(&store, args.gateway_command.as_deref())?,
    )?);
    Ok(Exit::Success)
}
