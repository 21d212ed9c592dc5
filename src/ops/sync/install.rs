//! Installing ahead, so that a first call does not wait for a download.

use futures_util::{StreamExt, stream};

use crate::approving::map::{Server, ServerMap};
use crate::approving::settings::Consent;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::{self, installs};

/// Each takes a package manager's memory.
const AT_ONCE: usize = 4;

/// The outcome for each server that is installed once. It needs consent, because install scripts run.
pub fn install_all(map: &ServerMap, _: Consent) -> Vec<(&Server, Result<(), ServerFault>)> {
    mcp::block_on(async {
        let install = async |server| match Box::pin(installs::install_ahead(server)).await {
            Ok(false) => None,
            outcome => Some((server, outcome.map(drop))),
        };
        let outcomes: Vec<_> = stream::iter(map.servers())
            .map(install)
            .buffered(AT_ONCE)
            .collect()
            .await;
        outcomes.into_iter().flatten().collect()
    })
}
