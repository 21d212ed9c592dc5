//! One entry of `Network`: a host and a port.

use core::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::fmt;
use std::str::FromStr;

use super::scope::Scope;

const DEFAULT_PORT: u16 = 443;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostGrant {
    hosts: Hosts,
    /// `None` for any.
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Hosts {
    AnyPublic,
    Localhost,
    Name(String),
    /// Every name below this one.
    Below(String),
    Address(IpAddr),
}

/// A host that a server wants to reach.
#[derive(Clone, Copy)]
pub struct Peer<'a> {
    /// In lower case. It is the name that led to `address`, if one did.
    pub name: Option<&'a str>,
    pub address: IpAddr,
    pub scope: Scope,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum HostError {
    #[error("it has a scheme or a path, and only a host and a port can be enforced")]
    IsUrl,
    #[error("its port is neither a number from 1 to 65535 nor *")]
    Port,
    #[error("its host is not a plain name, `*.` and a name, or an IP address in its usual form")]
    Host,
}

impl FromStr for HostGrant {
    type Err = HostError;

    fn from_str(written: &str) -> Result<Self, HostError> {
        if written.contains('/') {
            return Err(HostError::IsUrl);
        }
        let (host, port) = match written.rsplit_once(':') {
            _ if written == "*" => (written, None),
            Some((host, "*")) => (host, None),
            Some((host, digits)) if !written.ends_with(']') => (host, Some(port_of(digits)?)),
            _ => (written, Some(DEFAULT_PORT)),
        };
        Ok(Self {
            hosts: hosts_of(&host.to_ascii_lowercase()).ok_or(HostError::Host)?,
            port,
        })
    }
}

fn port_of(digits: &str) -> Result<u16, HostError> {
    match digits.parse::<u16>() {
        Ok(port) if port != 0 && port.to_string() == digits => Ok(port),
        _ => Err(HostError::Port),
    }
}

fn hosts_of(host: &str) -> Option<Hosts> {
    if let Some(inside) = host.strip_prefix('[') {
        let address: Ipv6Addr = inside.strip_suffix(']')?.parse().ok()?;
        return Some(Hosts::Address(address.to_canonical()));
    }
    if let Ok(address) = host.parse::<Ipv4Addr>() {
        return Some(Hosts::Address(address.into()));
    }
    match (host, host.strip_prefix("*.")) {
        ("*", _) => Some(Hosts::AnyPublic),
        ("localhost", _) => Some(Hosts::Localhost),
        (_, Some(name)) => HostGrant::is_name(name).then(|| Hosts::Below(name.to_owned())),
        (name, None) => HostGrant::is_name(name).then(|| Hosts::Name(name.to_owned())),
    }
}

impl HostGrant {
    /// Whether `text` is a host's name in plain ASCII, which no resolver would take for an IP address.
    pub fn is_name(text: &str) -> bool {
        let is_label = |label: &str| {
            (1..64).contains(&label.len())
                && label
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        text.len() < 254
            && text.split('.').all(is_label)
            && matches!(url::Host::parse(text), Ok(url::Host::Domain(_)))
    }

    /// Whether `name`, in lower case, may be looked up.
    pub fn covers_name(&self, name: &str) -> bool {
        match &self.hosts {
            Hosts::AnyPublic => true,
            Hosts::Name(own) => own == name,
            Hosts::Below(own) => name
                .strip_suffix(own)
                .is_some_and(|labels| labels.ends_with('.')),
            Hosts::Localhost | Hosts::Address(_) => false,
        }
    }

    /// Whoever owns a name chooses its address, so no name but `localhost` may lead to this machine.
    pub fn covers_host(&self, peer: Peer<'_>) -> bool {
        match &self.hosts {
            Hosts::AnyPublic => peer.scope == Scope::Public,
            Hosts::Localhost => {
                peer.address == Ipv4Addr::LOCALHOST || peer.address == Ipv6Addr::LOCALHOST
            }
            Hosts::Address(own) => *own == peer.address,
            Hosts::Name(_) | Hosts::Below(_) => {
                peer.scope != Scope::Local && peer.name.is_some_and(|name| self.covers_name(name))
            }
        }
    }

    pub fn covers(&self, peer: Peer<'_>, port: u16) -> bool {
        port != 0 && self.port.is_none_or(|own| own == port) && self.covers_host(peer)
    }
}

/// In plain words.
impl fmt::Display for HostGrant {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hosts {
            Hosts::AnyPublic => write!(formatter, "any public address"),
            Hosts::Localhost => write!(formatter, "this machine"),
            Hosts::Name(name) => write!(formatter, "{name}"),
            Hosts::Below(name) => write!(formatter, "any name below {name}"),
            Hosts::Address(address) => write!(formatter, "{address}"),
        }?;
        match self.port {
            Some(port) => write!(formatter, " on port {port}"),
            None => write!(formatter, " on any port"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_covers_its_own_hosts_and_ports() {
        for (entry, name, address, port, expected) in [
            ("API.example.com", "api.example.com", "11.0.0.1", 443, true),
            ("api.example.com", "api.example.com", "11.0.0.1", 80, false),
            (
                "api.example.com",
                "x.api.example.com",
                "11.0.0.1",
                443,
                false,
            ),
            ("db:5432", "db", "10.0.0.1", 5432, true),
            ("db:5432", "db", "127.0.0.1", 5432, false),
            ("*.example.com", "a.b.example.com", "11.0.0.1", 443, true),
            ("*.example.com", "example.com", "11.0.0.1", 443, false),
            ("*.example.com", "badexample.com", "11.0.0.1", 443, false),
            ("*.example.com:*", "a.example.com", "169.254.1.1", 80, false),
            ("*", "any", "11.0.0.1", 80, true),
            ("*", "any", "11.0.0.1", 0, false),
            ("*:443", "any", "11.0.0.1", 80, false),
            ("*", "any", "10.0.0.1", 443, false),
            ("localhost:80", "any", "::1", 80, true),
            ("127.0.0.1:80", "any", "127.0.0.2", 80, false),
            ("[::1]", "any", "::1", 443, true),
        ] {
            let address = address.parse().unwrap();
            let peer = Peer {
                name: Some(name),
                address,
                scope: Scope::of(address),
            };
            assert_eq!(
                entry.parse::<HostGrant>().unwrap().covers(peer, port),
                expected,
                "{entry} {name} {address} {port}"
            );
        }
    }

    #[test]
    fn what_could_be_read_in_two_ways_is_refused() {
        let entries = "https://a.test a.test/x a.test:0 a.test:080 a.test: a.test:1-9 ::1 127.1 0x7f000001 2130706433 \
            a*.test *.*.test a..test a.test. me@a.test bücher.test 10.0.0.0/8 !a.test";
        for entry in entries.split(' ').chain([""]) {
            assert!(entry.parse::<HostGrant>().is_err(), "{entry}");
        }
    }
}
