//! `serve`: the gateway, asking the settings and the policies before each call.

use std::time::Duration;

use crate::emit::{Server, ServerMap};
use crate::error::{Error, Misfit, Refusal, Result};
use crate::settings::Store;
use crate::{gateway, mcp};

/// Returns whether the server ran without a fault and was closed.
///
/// `describe` words a refusal for the host, and `notify` gets lines for a person.
pub fn serve(
    store: &Store,
    id: &str,
    expected_digest: Option<&str>,
    timeout: Duration,
    describe: fn(&Error) -> String,
    notify: impl Fn(&str),
) -> Result<bool> {
    // Read before the selection, so that a change in between is seen at the first call.
    let mut approved_bytes = store.read_bytes()?;
    let map = ServerMap::new(store.select(&[id.to_owned()])?)?;
    let server = &map.servers()[0];
    server.refuse_without_workspace()?;
    let digest = server.profile.digest();
    if expected_digest.is_some_and(|expected| expected != digest) {
        return Err(server.unfit(Misfit::OtherDigest).into());
    }
    let gate =
        || may_go_on(store, server, &digest, &mut approved_bytes).map_err(|error| describe(&error));
    Ok(mcp::block_on(async {
        gateway::serve(server, timeout, gate, notify, mcp::interruption()).await
    }))
}

/// The settings are judged again only when their bytes have changed. The policies are read every time.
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
            .members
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
