//! A server's connections. The supervisor connects the server's own socket, so most of its data never passes through mcpermit.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::os::fd::OwnedFd;
use std::sync::Arc;
use std::time::Duration;

use rustix::fs::{OFlags, fcntl_getfl};
use rustix::io::{Errno, Result, ioctl_fionbio};
use rustix::net::{self, AddressFamily, SocketFlags, SocketType, sockopt};
use tokio::net::{TcpListener, TcpStream, UnixDatagram};

use super::dns;
use super::names::Names;
use super::proxy::{Passage, Proxies};
use super::request::{Reply, Request};
use crate::reading::reach::{HostGrant, Scope};
use crate::running::sandbox::refused::RefusedHosts;

const DNS_PORT: u16 = 53;
const ACCEPT_WITHIN: Duration = Duration::from_secs(10);

pub struct Network(Arc<Names>);

enum Route {
    Direct,
    /// The socket leads there already.
    NameServer,
    Proxy(Box<Passage>),
}

impl Network {
    pub fn new(grants: Vec<HostGrant>, refused: RefusedHosts) -> Self {
        Self(Arc::new(Names {
            grants,
            proxies: Proxies::of_user(),
            refused,
            known: Default::default(),
        }))
    }

    /// A real UDP socket could send anywhere. This one keeps messages apart as well, and leads only to the sandbox's name server.
    pub fn datagram_socket(&self, request: &Request) -> Result<Reply> {
        let asked = SocketFlags::from_bits_truncate(request.integer(1).cast_unsigned());
        let (own, servers) = net::socketpair(
            AddressFamily::UNIX,
            SocketType::SEQPACKET,
            SocketFlags::CLOEXEC | SocketFlags::NONBLOCK,
            None,
        )?;
        ioctl_fionbio(&servers, asked.contains(SocketFlags::NONBLOCK))?;
        let own = UnixDatagram::from_std(own.into()).map_err(|_| Errno::NOMEM)?;
        tokio::spawn(dns::serve(own, self.0.clone()));

        let flags = if asked.contains(SocketFlags::CLOEXEC) {
            OFlags::CLOEXEC
        } else {
            OFlags::empty()
        };
        Ok(Reply::Descriptor(servers, flags))
    }

    pub fn connect(&self, request: Request) {
        let finish = |request: Request, result: Result<()>| {
            request.answer(result.map(|()| Reply::Returned(0)))
        };
        let routed = socket_and_target(&request)
            .and_then(|(socket, target)| Ok((self.route(&socket, target)?, socket, target)));
        match routed {
            Err(error) => finish(request, Err(error)),
            Ok((Route::NameServer, ..)) => finish(request, Ok(())),
            Ok((Route::Proxy(passage), socket, target)) => {
                finish(request, self.connect_to_relay(&socket, target, passage))
            }
            Ok((Route::Direct, socket, target))
                if fcntl_getfl(&socket).is_ok_and(|flags| flags.contains(OFlags::NONBLOCK)) =>
            {
                finish(request, net::connect(socket, &target));
            }
            // Other calls must be answered meanwhile.
            Ok((Route::Direct, socket, target)) => drop(tokio::task::spawn_blocking(move || {
                finish(request, net::connect(socket, &target))
            })),
        }
    }

    fn route(&self, socket: &OwnedFd, target: SocketAddr) -> Result<Route> {
        match sockopt::socket_domain(socket)? {
            AddressFamily::INET | AddressFamily::INET6 => {}
            AddressFamily::UNIX if target.port() == DNS_PORT && target.ip().is_loopback() => {
                return Ok(Route::NameServer);
            }
            _ => return Err(Errno::ACCESS),
        }
        let destination = self.0.destination(target).ok_or(Errno::ACCESS)?;
        // A database driver would not have used the proxy for a host of the organisation's own.
        let passage = self
            .0
            .proxies
            .passage_to(&destination.host, target.port())
            .filter(|_| destination.scope == Scope::Public);
        match passage {
            Some(passage) => Ok(Route::Proxy(Box::new(passage))),
            // The address stands in for a name that only the proxy can resolve.
            None if destination.scope != Scope::of(target.ip()) => Err(Errno::NETUNREACH),
            None => Ok(Route::Direct),
        }
    }

    /// Connects the server's `socket` to a loopback port that takes no other connection. Connected to the proxy itself, the
    /// server could ask it for any host.
    fn connect_to_relay(
        &self,
        socket: &OwnedFd,
        target: SocketAddr,
        passage: Box<Passage>,
    ) -> Result<()> {
        let loopback: IpAddr = match target.ip() {
            IpAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(six) if six.to_ipv4_mapped().is_some() => {
                Ipv4Addr::LOCALHOST.to_ipv6_mapped().into()
            }
            IpAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        };
        let listen = || {
            let listener = std::net::TcpListener::bind((loopback.to_canonical(), 0))?;
            listener.set_nonblocking(true)?;
            Ok((
                listener.local_addr()?.port(),
                TcpListener::from_std(listener)?,
            ))
        };
        let (port, listener) = listen().map_err(|_: std::io::Error| Errno::NETUNREACH)?;

        let connected = net::connect(socket, &SocketAddr::new(loopback, port));
        if let Ok(()) | Err(Errno::INPROGRESS) = connected {
            let server = SocketAddr::try_from(net::getsockname(socket)?)?;
            let server = SocketAddr::new(server.ip().to_canonical(), server.port());
            tokio::spawn(relay(listener, server, passage, self.0.refused.clone()));
        }
        connected
    }
}

/// The address is built anew from its host and port, so the kernel gets nothing that was not judged.
fn socket_and_target(request: &Request) -> Result<(OwnedFd, SocketAddr)> {
    let length = (request.integer(2).cast_unsigned() as usize).min(size_of::<libc::sockaddr_in6>());
    let bytes = request.memory(request.pointer(1), length)?;
    let field = |at: usize| bytes.get(at..).unwrap_or_default();

    let address = match field(0)
        .first_chunk()
        .map(|family| AddressFamily::from_raw(u16::from_ne_bytes(*family)))
    {
        Some(AddressFamily::INET) => field(4).first_chunk::<4>().copied().map(IpAddr::from),
        Some(AddressFamily::INET6) => field(8).first_chunk::<16>().copied().map(IpAddr::from),
        _ => None,
    };
    let port = field(2).first_chunk().copied().map(u16::from_be_bytes);
    let target = address.zip(port).ok_or(Errno::ACCESS)?;
    Ok((request.descriptor(request.integer(0))?, target.into()))
}

async fn accept_only(listener: TcpListener, server: SocketAddr) -> std::io::Result<TcpStream> {
    loop {
        let (stream, peer) = listener.accept().await?;
        if peer == server {
            return stream.set_nodelay(true).map(|()| stream);
        }
    }
}

async fn relay(
    listener: TcpListener,
    server: SocketAddr,
    passage: Box<Passage>,
    refused: RefusedHosts,
) -> std::io::Result<()> {
    let mut server = tokio::time::timeout(ACCEPT_WITHIN, accept_only(listener, server)).await??;
    let Some(mut proxy) = passage.open().await else {
        refused.add(&format!("{} by the proxy", passage.target));
        return Ok(());
    };
    proxy.set_nodelay(true)?;
    tokio::io::copy_bidirectional(&mut server, &mut proxy)
        .await
        .map(drop)
}
