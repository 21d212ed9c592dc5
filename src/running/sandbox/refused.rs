//! The hosts that a sandbox kept its server from reaching.

use indexmap::IndexSet;
use tokio::sync::watch;

use crate::reading::secrets::mask_suspects;

/// A server chooses these, so it must not be able to fill the log with them.
const MAX_HOSTS: usize = 100;

/// Each host once, in order. Its copies share one list.
#[derive(Clone, Default)]
pub struct RefusedHosts(watch::Sender<IndexSet<String>>);

impl RefusedHosts {
    /// `host` is a plain name or an address, perhaps with a port.
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "only a sandbox refuses a host")
    )]
    pub fn add(&self, host: &str) {
        self.0
            .send_if_modified(|hosts| hosts.len() < MAX_HOSTS && hosts.insert(mask_suspects(host)));
    }

    /// All but the first `known`.
    pub fn after(&self, known: usize) -> Vec<String> {
        self.0.borrow().iter().skip(known).cloned().collect()
    }

    /// Resolves once there are more than `known`.
    pub async fn grown_past(&self, known: usize) {
        let _ = self
            .0
            .subscribe()
            .wait_for(|hosts| hosts.len() > known)
            .await;
    }
}
