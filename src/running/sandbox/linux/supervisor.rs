//! The thread that answers the system calls which the filter hands over.

use std::io::{self, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use libc::pid_t;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::net::{RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, recvmsg};

use super::connect::Network;
use super::entry::drop_capabilities;
use super::request::Request;
use super::ruleset::Places;
use super::system_calls::ON_METADATA;
use super::{metadata, processes};

pub struct Supervisor {
    pub places: Places,
    pub network: Network,
    pub _held: Vec<OwnedFd>,
}

/// What the server's process sends before its `exec`.
struct Introduction {
    listener: Arc<OwnedFd>,
    keeper: pid_t,
    /// Its entry in `/proc`, which must stay open for the rule about it to last.
    _own_entry: OwnedFd,
}

impl Supervisor {
    /// The thread ends with the last process of the sandbox. If it ends sooner, the kernel fails every call that it would have judged.
    pub fn start(self, from_server: OwnedFd) -> io::Result<()> {
        let runtime = tokio::runtime::Handle::current();
        let supervise = move || {
            let _tasks_go_there = runtime.enter();
            // It acts for the server, so it must be able to do no more than the server could.
            if let (Ok(()), Some(server)) =
                (drop_capabilities(), Introduction::receive(from_server))
            {
                self.answer_all(&server);
            }
        };
        std::thread::Builder::new()
            .name("supervisor".into())
            .spawn(supervise)
            .map(drop)
    }

    fn answer_all(&self, server: &Introduction) {
        loop {
            let mut waiting = [PollFd::new(&*server.listener, PollFlags::IN)];
            match poll(&mut waiting, None) {
                Ok(_) if waiting[0].revents().contains(PollFlags::IN) => {}
                Err(Errno::INTR) => continue,
                _ => return,
            }
            // This fails if the caller was interrupted meanwhile.
            if let Ok(request) = Request::receive(&server.listener) {
                self.answer(request, server.keeper);
            }
        }
    }

    fn answer(&self, request: Request, keeper: pid_t) {
        let reply = match request.number() {
            libc::SYS_connect => return self.network.connect(request),
            libc::SYS_socket => self.network.datagram_socket(&request),
            call if ON_METADATA.contains(&call) => metadata::act(&request, &self.places),
            _ => processes::judge(&request, keeper),
        };
        request.answer(reply);
    }
}

impl Introduction {
    /// `None` if the process never started.
    fn receive(from_server: OwnedFd) -> Option<Self> {
        let mut keeper = [0; size_of::<pid_t>()];
        let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(2))];
        let mut enclosed = RecvAncillaryBuffer::new(&mut space);
        rustix::io::retry_on_intr(|| {
            recvmsg(
                &from_server,
                &mut [IoSliceMut::new(&mut keeper)],
                &mut enclosed,
                RecvFlags::CMSG_CLOEXEC,
            )
        })
        .ok()?;

        let RecvAncillaryMessage::ScmRights(mut descriptors) = enclosed.drain().next()? else {
            return None;
        };
        Some(Self {
            listener: Arc::new(descriptors.next()?),
            _own_entry: descriptors.next()?,
            keeper: pid_t::from_ne_bytes(keeper),
        })
    }
}
