//! `serve`: the gateway, asking the settings and the policies before each call.

use std::time::Duration;

use crate::error::{Refusal, Result};
use crate::runtime;
use crate::sdk::{Server, ServerMap};
use crate::settings::Store;

/// Returns whether the server ran without a fault and was closed.
pub fn serve(store: &Store, id: &str, timeout: Duration, notify: impl Fn(&str)) -> Result<bool> {
    // Read before the selection, so that a change in between is seen at the first call.
    let mut approved_bytes = store.read_bytes()?;
    let map = ServerMap::new(store.select(&[id.to_owned()])?)?;
    let server = &map.servers()[0];
    let gate =
        || may_go_on(store, server, &mut approved_bytes).map_err(|refusal| refusal.to_string());
    Ok(runtime::block_on(async {
        runtime::serve(server, timeout, gate, notify, runtime::interruption()).await
    }))
}

fn may_go_on(store: &Store, running: &Server, approved_bytes: &mut Option<Vec<u8>>) -> Result<()> {
    let bytes = store.read_bytes()?;
    if bytes != *approved_bytes {
        let selection = store.select(&[running.id().to_string()])?;
        if !selection
            .members
            .iter()
            .all(|now| now.profile == running.profile && now.token == running.token)
        {
            return Err(Refusal::Unfit(
                running.id().clone(),
                "has changed since this gateway started; restart it in the host".into(),
            )
            .into());
        }
        *approved_bytes = bytes;
    }
    Ok(store
        .policies()
        .permit(running.id(), running.connection())?)
}
