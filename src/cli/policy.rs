//! `policy generate`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::failure::Result;
use super::options::{PolicyArgs, WorkspaceFlag, gateway_command};
use super::output::{self, Exit};
use crate::error::{Refusal, all_or_none};
use crate::ops::generate::{self, Launches};
use crate::profile::Descriptors;
use crate::secrets::safe_name;
use crate::settings::Store;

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
    /// Also admit each server's own launch, with which a host gets all of its tools
    #[arg(long)]
    direct: bool,
    #[command(flatten)]
    workspace: WorkspaceFlag,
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
    let gateway = gateway_command(&store, args.gateway_command.as_deref())?;
    let launches = if args.direct {
        Launches::Direct(args.workspace.named.as_deref())
    } else {
        Launches::None
    };
    output::json(&generate::allowlist(
        profiles,
        &gateway,
        launches,
        args.policy.dialect,
    )?);
    let is_in_home =
        |word: &String| std::env::home_dir().is_some_and(|home| Path::new(word).starts_with(home));
    if gateway.process("").words().iter().any(is_in_home) {
        output::note(
            "warning: these entries name your own home folder; for every user, give --gateway-command and no --root",
        );
    }
    Ok(Exit::Success)
}
