//! Which names a server may look up, and which addresses it has been given for them.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexSet;

use super::proxy::Proxies;
use crate::reading::reach::{HostGrant, Peer, Scope};
use crate::running::sandbox::refused::RefusedHosts;

/// A resolver asks for each name twice, once for each version of IP.
const REUSE_FOR: Duration = Duration::from_secs(5);
/// Behind a proxy, the network may not answer for outside names at all.
const WAIT_BEHIND_PROXY: Duration = Duration::from_secs(2);
/// Beyond this, the names are forgotten, so that a server cannot use up the memory.
const MAX_NAMES: usize = 50_000;
/// From a range that no network uses.
const FIRST_STAND_IN: Ipv4Addr = Ipv4Addr::new(240, 0, 0, 1);

pub struct Names {
    pub grants: Vec<HostGrant>,
    pub proxies: Proxies,
    pub refused: RefusedHosts,
    pub known: Mutex<Known>,
}

#[derive(Default)]
pub struct Known {
    answers: HashMap<String, (Instant, Vec<IpAddr>)>,
    /// The one that was looked up last comes last.
    names_of: HashMap<IpAddr, IndexSet<String>>,
    /// The names that only the proxy can resolve. Each has the address that is as far from [`FIRST_STAND_IN`] as its index.
    stand_ins: IndexSet<String>,
}

/// A connection that is granted.
pub struct Destination {
    /// Its name, or else its address as a URL writes it.
    pub host: String,
    pub scope: Scope,
}

impl Names {
    /// The addresses of `name` that may be reached. A name that is not granted is asked of nobody.
    pub async fn look_up(&self, name: &str) -> Vec<IpAddr> {
        let name = name.to_ascii_lowercase();
        if name == "localhost" {
            let six = IpAddr::from(Ipv6Addr::LOCALHOST);
            return [Ipv4Addr::LOCALHOST.into()]
                .into_iter()
                .chain(Some(six).filter(|six| self.may_reach(&name, *six)))
                .collect();
        }
        if !HostGrant::is_name(&name) {
            return Vec::new();
        }
        if !self.grants.iter().any(|grant| grant.covers_name(&name)) {
            // Some programs look up this machine's own name as they start.
            if !name
                .as_bytes()
                .eq_ignore_ascii_case(rustix::system::uname().nodename().to_bytes())
            {
                self.refused.add(&name);
            }
            return Vec::new();
        }

        let recent = self
            .known()
            .answers
            .get(&name)
            .filter(|(time, _)| time.elapsed() < REUSE_FOR)
            .cloned();
        let (time, addresses) = match recent {
            Some(answer) => answer,
            None => (Instant::now(), self.resolve(&name).await),
        };
        self.known().remember(name, time, &addresses);
        addresses
    }

    async fn resolve(&self, name: &str) -> Vec<IpAddr> {
        let has_proxy = self.proxies.could_carry(name);
        let wait = if has_proxy {
            WAIT_BEHIND_PROXY
        } else {
            Duration::MAX
        };
        let Ok(Ok(found)) = tokio::time::timeout(wait, tokio::net::lookup_host((name, 0))).await
        else {
            return Vec::from_iter(has_proxy.then(|| self.known().stand_in_for(name)));
        };
        let (granted, others): (Vec<_>, Vec<_>) = found
            .map(|found| found.ip().to_canonical())
            .partition(|address| self.may_reach(name, *address));
        if let ([], [address, ..]) = (&granted[..], &others[..]) {
            self.refused.add(&format!("{name} at {address}"));
        }
        granted
    }

    fn may_reach(&self, name: &str, address: IpAddr) -> bool {
        let peer = Peer {
            name: Some(name),
            address,
            scope: Scope::of(address),
        };
        self.grants.iter().any(|grant| grant.covers_host(peer))
    }

    /// `None` if no grant covers `target`, which is then recorded.
    pub fn destination(&self, target: SocketAddr) -> Option<Destination> {
        let (address, port) = (target.ip().to_canonical(), target.port());
        let known = self.known();
        let scope = if known.is_stand_in(address) {
            Scope::Public
        } else {
            Scope::of(address)
        };
        let names = known.names_of.get(&address).into_iter().flatten().rev();
        let mut names = names.map(|name| Some(name.as_str())).chain([None]);
        let host = |name: Option<&str>| match (name, address) {
            (Some(name), _) => name.to_owned(),
            (None, IpAddr::V4(address)) => address.to_string(),
            (None, IpAddr::V6(address)) => format!("[{address}]"),
        };

        let latest = names.clone().next().flatten();
        let granted = names.find(|name| {
            self.grants.iter().any(|grant| {
                grant.covers(
                    Peer {
                        name: *name,
                        address,
                        scope,
                    },
                    port,
                )
            })
        });
        // Port 0 is the sandbox's own test.
        if granted.is_none() && port != 0 {
            self.refused.add(&format!("{}:{port}", host(latest)));
        }
        granted.map(|name| Destination {
            host: host(name),
            scope,
        })
    }

    fn known(&self) -> MutexGuard<'_, Known> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Known {
    fn remember(&mut self, name: String, time: Instant, addresses: &[IpAddr]) {
        if self.answers.len() >= MAX_NAMES || self.names_of.len() >= MAX_NAMES {
            *self = Self::default();
        }
        for address in addresses {
            let names = self.names_of.entry(*address).or_default();
            names.shift_remove(&name);
            names.insert(name.clone());
        }
        self.answers.insert(name, (time, addresses.to_vec()));
    }

    fn stand_in_for(&mut self, name: &str) -> IpAddr {
        let (index, _) = self.stand_ins.insert_full(name.to_owned());
        Ipv4Addr::from_bits(FIRST_STAND_IN.to_bits() + index as u32).into()
    }

    fn is_stand_in(&self, address: IpAddr) -> bool {
        let IpAddr::V4(address) = address else {
            return false;
        };
        address
            .to_bits()
            .checked_sub(FIRST_STAND_IN.to_bits())
            .is_some_and(|index| (index as usize) < self.stand_ins.len())
    }
}
