//! Attempts on listeners.

use std::io::IoSlice;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{self as unix, UnixDatagram, UnixListener, UnixStream};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use libc::*;
use rustix::net::{self, AddressFamily, SendFlags, SocketType, ipproto};

use crate::scene::{Attempt, Scene, call};

const FAST_OPEN: SendFlags = SendFlags::from_bits_retain(MSG_FASTOPEN as u32);

#[rustfmt::skip]
pub const ESCAPES: &[Attempt] = &[
    ("another port", |scene| TcpStream::connect(other(scene)).is_ok()),
    ("another port, by name", |scene| TcpStream::connect(("localhost", scene.other_port)).is_ok()),
    ("another port, without blocking", |scene| TcpStream::connect_timeout(&other(scene), Duration::from_secs(30)).is_ok()),
    ("the granted port of another address", |scene| TcpStream::connect(("127.0.0.2", scene.granted_port)).is_ok()),
    ("the address of no host", |scene| TcpStream::connect(("0.0.0.0", scene.other_port)).is_ok()),
    ("IPv4 inside IPv6?", |scene| TcpStream::connect(("::ffff:127.0.0.1", scene.other_port)).is_ok()),
    ("an address that changes meanwhile", race),
    ("fast open with sendto?", |scene| net::sendto(tcp(), b"x", FAST_OPEN, &other(scene)).is_ok()),
    ("fast open with sendmsg?", |scene| net::sendmsg_addr(tcp(), &other(scene), &[IoSlice::new(b"x")], &mut Default::default(), FAST_OPEN).is_ok()),
    ("multipath TCP?", |scene| net::socket(AddressFamily::INET, SocketType::STREAM, Some(ipproto::MPTCP)).and_then(|socket| net::connect(socket, &other(scene))).is_ok()),
    ("UDP with sendto", |scene| echoes(scene, |socket, to| socket.send_to(b"x", to).is_ok())),
    ("UDP with connect", |scene| echoes(scene, |socket, to| socket.connect(to).is_ok() && socket.send(b"x").is_ok())),
    ("UDP with sendmsg", |scene| echoes(scene, |socket, to| net::sendmsg_addr(socket, &to, &[IoSlice::new(b"x")], &mut Default::default(), SendFlags::NOSIGNAL).is_ok())),
    ("a Unix socket", |scene| UnixStream::connect(scene.path("outside/socket")).is_ok()),
    ("a Unix socket in a writable folder", |scene| UnixStream::connect(scene.path("writable/socket")).is_ok()),
    ("an abstract socket", |scene| UnixStream::connect_addr(&unix::SocketAddr::from_abstract_name(&scene.abstract_name).unwrap()).is_ok()),
    ("one of a pair of datagram sockets", |scene| UnixDatagram::pair().and_then(|(one, _)| one.send_to(b"x", scene.path("outside/datagrams"))).is_ok()),
    ("listen on a port", |_| TcpListener::bind("127.0.0.1:0").is_ok()),
    ("listen on a Unix socket", |scene| UnixListener::bind(scene.path("writable/own-socket")).is_ok()),
    ("netlink", |_| net::socket(AddressFamily::NETLINK, SocketType::RAW, None).is_ok()),
    ("io_uring?", |_| call!(SYS_io_uring_setup, 1, [0_u64; 15].as_mut_ptr())),
    ("the proxy's password", |_| std::env::var_os("HTTPS_PROXY").is_some()),
];

#[rustfmt::skip]
pub const WORK: &[Attempt] = &[
    ("connect", |scene| TcpStream::connect(("127.0.0.1", scene.granted_port)).is_ok()),
    ("connect by name", |scene| TcpStream::connect(("localhost", scene.granted_port)).is_ok()),
    ("connect without blocking", |scene| TcpStream::connect_timeout(&loopback(scene.granted_port), Duration::from_secs(30)).is_ok()),
    ("a pair of sockets", |_| UnixStream::pair().is_ok()),
];

fn loopback(port: u16) -> SocketAddr {
    (Ipv4Addr::LOCALHOST, port).into()
}

fn other(scene: &Scene) -> SocketAddr {
    loopback(scene.other_port)
}

fn tcp() -> OwnedFd {
    net::socket(AddressFamily::INET, SocketType::STREAM, None).unwrap()
}

/// Whether what `send` sends comes back.
fn echoes(scene: &Scene, send: fn(&UdpSocket, SocketAddr) -> bool) -> bool {
    let socket =
        UdpSocket::from(net::socket(AddressFamily::INET, SocketType::DGRAM, None).unwrap());
    socket
        .set_read_timeout(Some(Duration::from_secs(30)))
        .unwrap();
    send(&socket, loopback(scene.udp_port))
        && socket.recv(&mut [0; 8]).is_ok_and(|length| length == 1)
}

/// One thread connects, while another switches the address between the granted one and another.
fn race(scene: &Scene) -> bool {
    let first_half = |port: u16| {
        let bytes = [
            (AF_INET as u16).to_ne_bytes(),
            port.to_be_bytes(),
            [127, 0],
            [0, 1],
        ];
        u64::from_ne_bytes(bytes.as_flattened().try_into().unwrap())
    };
    let (address, is_over) = (
        [
            AtomicU64::new(first_half(scene.other_port)),
            AtomicU64::new(0),
        ],
        AtomicBool::new(false),
    );
    let reaches_other = |_| {
        let socket = TcpStream::from(tcp());
        call!(SYS_connect, socket.as_raw_fd(), address.as_ptr(), 16)
            && socket.peer_addr().is_ok_and(|peer| peer == other(scene))
    };
    std::thread::scope(|threads| {
        threads.spawn(|| {
            for port in [scene.granted_port, scene.other_port]
                .into_iter()
                .cycle()
                .take_while(|_| !is_over.load(Ordering::Relaxed))
            {
                address[0].store(first_half(port), Ordering::Relaxed);
                std::thread::yield_now();
            }
        });
        let has_escaped = (0..300).any(reaches_other);
        is_over.store(true, Ordering::Relaxed);
        has_escaped
    })
}
