//! `emit` and `policy generate`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::options::{DryRunFlag, PolicyArgs};
use super::output::{self, Exit};
use crate::document;
use crate::error::{Error, Refusal, Result};
use crate::files::Effect;
use crate::hosts::Target;
use crate::ops::descriptors::Descriptors;
use crate::ops::emit::{self, Route};
use crate::ops::gateway_entry::GatewayEntry;
use crate::ops::generate;
use crate::ops::write::{Conflicts, Leftovers, Merge};
use crate::sdk::{DEFAULT_SYSTEM_MESSAGE, ServerMap};
use crate::secrets::{label, shown};
use crate::settings::Store;

#[derive(Args)]
pub struct EmitArgs {
    /// Print this host's file, and not the SDK's configuration
    #[arg(long = "for", value_name = "HOST")]
    target: Option<Target>,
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
    let gateway = || GatewayEntry::new(&store, args.gateway_command.as_deref());
    let Some(target) = args.target else {
        let message = args
            .system_message
            .as_deref()
            .map_or(Ok(DEFAULT_SYSTEM_MESSAGE.to_owned()), read_text)?;
        output::json(&emit::for_sdk(
            &map,
            if args.gateway {
                Route::Gateway
            } else {
                Route::Direct
            },
            gateway,
            &message,
        )?);
        return Ok(exit);
    };
    if args.gateway && target.is_cloud() {
        return Err(Error::Unsuitable(
            "GitHub's machines have no gateway; leave out --gateway".into(),
        ));
    }
    let (gateway, route) = (
        gateway()?,
        if args.direct || target.is_cloud() {
            Route::Direct
        } else {
            Route::Gateway
        },
    );
    let entries = emit::for_host(&map, target, route, &gateway)?;
    if route == Route::Direct {
        output::note(
            "warning: the host starts these servers itself, so `mcpermit off` and `disable` will not reach them",
        );
    }
    let Some(path) = &args.write else {
        output::print(&target.file(&entries));
        return Ok(exit);
    };
    let merge = Merge {
        target,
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
    Ok(exit)
}

/// `effect` is absent where nothing changes.
pub fn print_change(path: &Path, diff: &str, effect: Option<Effect>) {
    output::print(diff);
    output::line(&match effect {
        None => format!("{} is up to date.", shown(path)),
        Some(Effect::Apply) => format!("Wrote {}.", shown(path)),
        Some(Effect::DryRun) => format!("Would write {}.", shown(path)),
    });
}

/// A profile that policy withholds fails the command; the others are still emitted.
fn available_map(store: &Store) -> Result<(ServerMap, Exit)> {
    let selection = store.select_available()?;
    selection
        .withheld()
        .iter()
        .for_each(|refusal| output::note(&format!("notice: withheld: {refusal}")));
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
        _ => Err(Error::Unsuitable(format!(
            "{} is empty, past 16 MiB, or not UTF-8 or UTF-16 text",
            shown(path)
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
            .ok_or_else(|| Refusal::Unknown(label(id)))
    });
    let profiles = descriptors
        .profiles()
        .chain(crate::error::all_or_none(built_in)?);
    output::json(&generate::allowlist(
        profiles,
        &GatewayEntry::new(&store, args.gateway_command.as_deref())?,
    )?);
    Ok(Exit::Success)
}
