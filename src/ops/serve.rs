//! `serve`: the gateway, asking the settings and the policies before each call.

use std::path::PathBuf;
use std::time::Duration;

use crate::approving::map::{Server, ServerMap};
use crate::approving::profile::repository_of;
use crate::approving::settings::Store;
use crate::approving::sign_in::Locker;
use crate::error::{Error, Misfit, Refusal, Result};
use crate::files::Watch;
use crate::reading::launch::HOME;
use crate::reading::model::{Connection, Expected, data_folder};
use crate::reading::secrets::mask_path;
use crate::reading::tool_rules::{Folders, ToolRules};
use crate::running::call_log::CallLog;
use crate::running::gateway;
use crate::running::gateway::Guard;
use crate::running::mcp;
use crate::running::sandbox::protection_of;

/// Returns whether the server ran without a fault and was closed.
///
/// `describe` words a refusal for the host, and `notify` gets lines for a person.
pub fn serve(
    store: &Store,
    id: &str,
    expected: Option<Expected<'_>>,
    timeout: Duration,
    describe: fn(&Error) -> String,
    notify: impl Fn(&str) + Sync,
) -> Result<bool> {
    // Read before the selection, so that a change in between is seen at the first call.
    let mut approved_bytes = store.read_bytes()?;
    let map = ServerMap::new(store.select(&[id.to_owned()])?)?;
    let server = &map.servers()[0];
    server.refuse_without_workspace()?;
    let digest = server.profile.digest();
    refuse_unless_expected(store, server, &digest, expected)?;
    let protection =
        protection_of(&server.profile).map_err(|fault| server.unfit(Misfit::NoSandbox(fault)))?;
    if let Some(warning) = protection.warning() {
        notify(&format!("it {warning}"));
    }

    let mut admitted: Option<Watch> = None;
    let mut was_signed_in = server.sign_in.has_stored();
    let mut gate = || {
        if !admitted.as_ref().is_some_and(Watch::is_unchanged) {
            admitted = None;
            let watch = Watch::of(
                [store.file().to_owned()]
                    .into_iter()
                    .chain(server.sign_in.locker().map(Locker::list_file))
                    .chain(store.enforcement.sources()),
            );
            may_go_on(store, server, &digest, &mut approved_bytes)
                .and_then(|()| refuse_unless_expected(store, server, &digest, expected))
                .and_then(|()| refuse_changed_sign_in(server, &mut was_signed_in))
                .map_err(|error| describe(&error))?;
            admitted = watch;
        }
        Ok(())
    };
    let guard = Guard {
        server,
        gate: &mut gate,
        ended_because: None,
        rules: tool_rules(store, server)?,
        log: CallLog::in_root(store.root()),
        digest: &digest,
        workspace: store
            .workspace
            .as_deref()
            .and_then(|folder| dunce::canonicalize(folder).ok())
            .map(|folder| mask_path(&folder)),
        protection,
        notify: &notify,
    };
    Ok(mcp::block_on(async {
        gateway::serve(guard, timeout, mcp::interruption()).await
    }))
}

fn refuse_unless_expected(
    store: &Store,
    server: &Server,
    digest: &str,
    expected: Option<Expected<'_>>,
) -> Result<()> {
    let misfit = match expected {
        Some(Expected::Digest(expected)) if expected != digest => Misfit::OtherDigest,
        Some(Expected::Managed)
            if !store.policies().machine_lists(server.id().as_str(), digest) =>
        {
            Misfit::NotInManagedPolicy
        }
        _ => return Ok(()),
    };
    Err(server.unfit(misfit).into())
}

/// A selection has made sure of the workspace, if the rules name it.
fn tool_rules(store: &Store, server: &Server) -> Result<ToolRules, Refusal> {
    let real = |folder: Option<PathBuf>| folder.and_then(|folder| dunce::canonicalize(folder).ok());
    let home = real(std::env::home_dir());
    if home.is_none() && server.profile.uses(HOME) {
        return Err(server.unfit(Misfit::UnusableHome));
    }
    let workspace = real(store.workspace.clone()).unwrap_or_default();
    let folders = Folders {
        home: home.unwrap_or_default(),
        repository: repository_of(&workspace).unwrap_or_default(),
        workspace,
        data: data_folder(store.root(), server.id().as_str()),
    };
    ToolRules::new(server.profile.descriptor(), &folders)
        .map_err(|_| server.unfit(Misfit::BreaksRules))
}

/// A local server got its values at its start. An HTTP server gets whatever is stored now, so a new sign-in needs no restart.
fn refuse_changed_sign_in(running: &Server, was_signed_in: &mut bool) -> Result<()> {
    let now = running.sign_in.listed_again();
    *was_signed_in |= now.has_stored();
    match running.connection() {
        _ if *was_signed_in && !now.has_stored() => {
            Err(running.unfit(Misfit::SignInForgotten).into())
        }
        Connection::Stdio(_) if now != running.sign_in => {
            Err(running.unfit(Misfit::ChangedSinceStart).into())
        }
        _ => Ok(()),
    }
}

/// The settings are judged again only when their bytes have changed.
fn may_go_on(
    store: &Store,
    running: &Server,
    digest: &str,
    approved_bytes: &mut Option<Vec<u8>>,
) -> Result<()> {
    let bytes = store.read_bytes()?;
    if bytes != *approved_bytes {
        let selection = store.select(&[running.id().to_string()])?;
        if !selection
            .servers
            .iter()
            .all(|now| now.profile == running.profile && now.token == running.token)
        {
            return Err(Refusal::Unfit(running.id().clone(), Misfit::ChangedSinceStart).into());
        }
        *approved_bytes = bytes;
    }
    store
        .policies()
        .permit(running.id(), digest, running.connection())?;
    Ok(())
}
