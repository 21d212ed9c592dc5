//! The seccomp filters. Each has one action, and the kernel takes the strictest that applies: an error, then the supervisor, then none.

use std::collections::BTreeMap;

use libc::*;
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

use super::support::SignalGuard;
use super::system_calls::{
    BY_ARGUMENTS, ON_ATTRIBUTES, ON_METADATA, ON_PROCESS, PLAIN, PLAIN_AND_OLD, SIGNALS,
};

const RETURN: u16 = (BPF_RET | BPF_K) as u16;
/// A socket's type without its flags.
const TYPE_BITS: c_int = 0xf;
const F_SETOWN_EX: c_int = 15;

/// They change nothing but the descriptor, or a file that is open for writing.
#[rustfmt::skip]
const HARMLESS_IOCTLS: [Ioctl; 11] = [
    FIONBIO, FIONREAD, FIOCLEX, FIONCLEX, FICLONE, FICLONERANGE, TCGETS, TCGETS2, TIOCGWINSZ, TIOCGPGRP, TIOCOUTQ,
];
#[rustfmt::skip]
const NAMESPACES: [c_int; 7] = [
    CLONE_NEWUSER, CLONE_NEWNS, CLONE_NEWNET, CLONE_NEWPID, CLONE_NEWIPC, CLONE_NEWUTS, CLONE_NEWCGROUP,
];
/// With these, a packet goes to a host of the sender's choice first.
#[rustfmt::skip]
const SOURCE_ROUTES: [(c_int, c_int); 4] = [
    (IPPROTO_IP, IP_OPTIONS), (IPPROTO_IPV6, IPV6_RTHDR), (IPPROTO_IPV6, IPV6_2292RTHDR), (IPPROTO_IPV6, IPV6_2292PKTOPTIONS),
];

pub struct Filters {
    /// The one that hands calls to the supervisor.
    pub supervised: BpfProgram,
    pub others: [BpfProgram; 4],
}

impl Filters {
    pub fn new(signals: SignalGuard) -> Self {
        // glibc's resolver gives up on a socket that lacks this option, as the stand-in for a UDP socket does.
        let mut pretended = Calls::default();
        pretended.when(SYS_setsockopt, [is(1, IPPROTO_IP), is(2, IP_RECVERR)]);
        let mut on_attributes = Calls::default();
        on_attributes.always(ON_ATTRIBUTES);

        Self {
            supervised: supervised(signals).handed_to_supervisor(),
            others: [
                pretended.failing_with(0),
                on_attributes.failing_with(EOPNOTSUPP),
                denied().failing_with(EACCES),
                known(signals).compile(SeccompAction::Allow, SeccompAction::Errno(ENOSYS as u32)),
            ],
        }
    }
}

fn known(signals: SignalGuard) -> Calls {
    let mut calls = Calls::default();
    for list in [
        PLAIN,
        PLAIN_AND_OLD,
        BY_ARGUMENTS,
        ON_METADATA,
        ON_ATTRIBUTES,
        ON_PROCESS,
        SIGNALS,
    ] {
        calls.always(list);
    }
    // Its target is a descriptor, which another thread could replace after the supervisor has looked.
    if signals == SignalGuard::Landlock {
        calls.always(&[SYS_pidfd_send_signal]);
    }
    calls
}

/// In each condition, the first number is the index of the call's argument.
fn denied() -> Calls {
    let mut calls = Calls::default();
    calls.always(&[SYS_bind, SYS_listen]);

    // TCP, and what `dns.rs` gives in the place of UDP.
    calls.when(SYS_socket, [is_not(0, AF_INET), is_not(0, AF_INET6)]);
    calls.when(
        SYS_socket,
        [is_not(2, 0), is_not(2, IPPROTO_TCP), is_not(2, IPPROTO_UDP)],
    );
    calls.when(SYS_socketpair, [is_not(0, AF_UNIX)]);
    for kind in 0..=TYPE_BITS {
        if ![SOCK_STREAM, SOCK_DGRAM].contains(&kind) {
            calls.when(SYS_socket, [has_type(kind)]);
        }
        // One of a pair of datagram sockets can send to any path.
        if ![SOCK_STREAM, SOCK_SEQPACKET].contains(&kind) {
            calls.when(SYS_socketpair, [has_type(kind)]);
        }
    }
    // With this flag, sending connects.
    for (call, flags) in [(SYS_sendto, 3), (SYS_sendmsg, 2), (SYS_sendmmsg, 3)] {
        calls.when(call, [has_flag(flags, MSG_FASTOPEN)]);
    }
    // An address has a length. No socket in the sandbox would heed one, so its sender is told.
    calls.when(SYS_sendto, [is_not(5, 0)]);
    for (level, option) in SOURCE_ROUTES {
        calls.when(SYS_setsockopt, [is(1, level), is(2, option)]);
    }

    calls.when(
        SYS_ioctl,
        HARMLESS_IOCTLS.map(|request| is_not(1, request as c_int)),
    );
    // With this mode, a file is opened neither to read nor to write, and Landlock lets any file be opened so.
    calls.when(SYS_openat, [has_flag(2, O_ACCMODE)]);
    #[cfg(target_arch = "x86_64")]
    calls.when(SYS_open, [has_flag(1, O_ACCMODE)]);
    // The owner of a descriptor gets signals from it, and a terminal chooses an owner by itself. A lease stalls other programs.
    for command in [F_SETOWN, F_SETOWN_EX, F_SETLEASE] {
        calls.when(SYS_fcntl, [is(1, command)]);
    }
    calls.when(SYS_fcntl, [is(1, F_SETFL), has_flag(2, O_ASYNC)]);
    calls.when(SYS_setpriority, [is_not(0, PRIO_PROCESS as c_int)]);
    for namespace in NAMESPACES {
        calls.when(SYS_clone, [has_flag(0, namespace)]);
    }
    // If mcpermit were killed, a listener of the server's own could answer in its place.
    calls.when(
        SYS_seccomp,
        [has_flag(1, SECCOMP_FILTER_FLAG_NEW_LISTENER as c_int)],
    );
    calls
}

fn supervised(signals: SignalGuard) -> Calls {
    let mut calls = Calls::default();
    calls.always(&[SYS_connect]);
    calls.always(ON_METADATA);
    calls.when(SYS_socket, [has_type(SOCK_DGRAM)]);
    calls.when(SYS_setpriority, [is_not(1, 0)]);

    let signals = if signals == SignalGuard::Supervisor {
        SIGNALS
    } else {
        &[]
    };
    for call in ON_PROCESS.iter().chain(signals) {
        calls.when(*call, [is_not(0, 0)]);
    }
    calls
}

/// Under it, a program can start threads, but no process.
pub fn without_new_processes() -> [BpfProgram; 2] {
    let mut forks = Calls::default();
    forks.when(SYS_clone, [masked(0, CLONE_THREAD, 0)]);
    #[cfg(target_arch = "x86_64")]
    forks.always(&[SYS_fork, SYS_vfork]);
    let mut opaque = Calls::default();
    opaque.always(&[SYS_clone3]);
    [forks.failing_with(EACCES), opaque.failing_with(ENOSYS)]
}

/// The calls that one filter acts on. seccompiler makes each filter kill a process that uses another architecture's calls.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<SeccompRule>>);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|call| (*call, Vec::new())));
    }

    /// When all of the `conditions` hold.
    fn when(&mut self, call: c_long, conditions: impl Into<Vec<SeccompCondition>>) {
        self.0
            .entry(call)
            .or_default()
            .push(SeccompRule::new(conditions.into()).expect("there is a condition"));
    }

    fn failing_with(self, error: c_int) -> BpfProgram {
        self.compile(
            SeccompAction::Errno(error.cast_unsigned()),
            SeccompAction::Allow,
        )
    }

    /// seccompiler has no action for this, so another holds its place.
    fn handed_to_supervisor(self) -> BpfProgram {
        let mut program = self.compile(SeccompAction::Trace(0), SeccompAction::Allow);
        for instruction in &mut program {
            if (instruction.code, instruction.k) == (RETURN, SECCOMP_RET_TRACE) {
                instruction.k = SECCOMP_RET_USER_NOTIF;
            }
        }
        program
    }

    fn compile(self, on_match: SeccompAction, otherwise: SeccompAction) -> BpfProgram {
        let architecture = std::env::consts::ARCH
            .try_into()
            .expect("seccompiler knows both architectures");
        SeccompFilter::new(self.0, otherwise, on_match, architecture)
            .and_then(BpfProgram::try_from)
            .expect("the filter is fixed, and short enough")
    }
}

/// Only the lower 32 bits are compared, because the kernel ignores the others in each of these arguments.
fn condition(argument: u8, test: SeccompCmpOp, value: c_int) -> SeccompCondition {
    SeccompCondition::new(
        argument,
        SeccompCmpArgLen::Dword,
        test,
        value.cast_unsigned().into(),
    )
    .expect("a call has six arguments")
}

fn is(argument: u8, value: c_int) -> SeccompCondition {
    condition(argument, SeccompCmpOp::Eq, value)
}

fn is_not(argument: u8, value: c_int) -> SeccompCondition {
    condition(argument, SeccompCmpOp::Ne, value)
}

fn masked(argument: u8, mask: c_int, value: c_int) -> SeccompCondition {
    condition(
        argument,
        SeccompCmpOp::MaskedEq(mask.cast_unsigned().into()),
        value,
    )
}

fn has_flag(argument: u8, flag: c_int) -> SeccompCondition {
    masked(argument, flag, flag)
}

fn has_type(kind: c_int) -> SeccompCondition {
    masked(1, TYPE_BITS, kind)
}
