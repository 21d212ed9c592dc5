//! How far away an IP address is.

use core::net::{IpAddr, Ipv4Addr};
use std::sync::LazyLock;

use ipnet::IpNet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// This machine, its link, and what is not one host's address. A cloud's metadata service is here.
    Local,
    /// An organisation's own network, and the ranges that are set aside.
    Private,
    Public,
}

/// From IANA's registries of special-purpose addresses. The first range that holds an address decides.
#[rustfmt::skip]
const RANGES: &[(Scope, &[&str])] = &[
    (Scope::Local, &[
        "0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3", "::/96", "fe80::/10", "ff00::/8",
        // The metadata services that lie outside the link-local ranges.
        "100.100.100.200/32", "168.63.129.16/32", "fd00:ec2::/32",
    ]),
    (Scope::Private, &[
        "10.0.0.0/8", "100.64.0.0/10", "172.16.0.0/12", "192.0.0.0/24", "192.0.2.0/24", "192.88.99.0/24",
        "192.168.0.0/16", "198.18.0.0/15", "198.51.100.0/24", "203.0.113.0/24", "2001::/23", "2001:db8::/32",
        "2002::/16", "3fff::/20",
    ]),
    (Scope::Public, &["0.0.0.0/0", "2000::/3"]),
];

impl Scope {
    pub fn of(address: IpAddr) -> Self {
        static PARSED: LazyLock<Vec<(Scope, IpNet)>> = LazyLock::new(|| {
            let mut parsed = Vec::new();
            for (scope, ranges) in RANGES {
                parsed.extend(
                    ranges
                        .iter()
                        .map(|range| (*scope, range.parse().expect("a range"))),
                );
            }
            parsed
        });
        let address = without_translation(address);
        let found = PARSED.iter().find(|(_, range)| range.contains(&address));
        found.map_or(Self::Private, |(scope, _)| *scope)
    }
}

/// An IPv6 address can stand for an IPv4 one, in this machine's kernel or at a NAT64 gateway.
fn without_translation(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V6(six) if matches!(six.segments(), [0x64, 0xff9b, 0, 0, 0, 0, ..]) => {
            Ipv4Addr::from_bits(six.to_bits() as u32).into()
        }
        _ => address.to_canonical(),
    }
}

#[test]
fn an_address_has_one_scope_however_it_is_written() {
    for (scope, addresses) in [
        (
            Scope::Local,
            "127.8.0.1 0.0.0.0 ::1 :: ::ffff:127.0.0.1 169.254.1.1 64:ff9b::a9fe:101 255.255.255.255 fe80::1",
        ),
        (
            Scope::Private,
            "10.1.2.3 172.31.0.1 ::ffff:192.168.0.1 100.64.0.1 fd12::1 2002:7f00:1::",
        ),
        (
            Scope::Public,
            "172.32.0.1 11.0.0.1 ::ffff:11.0.0.1 64:ff9b::b00:1 2a00::1",
        ),
    ] {
        for address in addresses.split(' ') {
            assert_eq!(Scope::of(address.parse().unwrap()), scope, "{address}");
        }
    }
}
