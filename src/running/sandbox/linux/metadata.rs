//! A file's mode, owner and times, and watching it. Landlock judges none of these.
//!
//! The supervisor opens the file, asks the kernel where that file is, and acts on the same open file.

use std::os::fd::{AsRawFd, OwnedFd};
use std::path::PathBuf;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW, c_int};
use rustix::fs::inotify::{self, WatchFlags};
use rustix::fs::{self, AtFlags, CWD, Gid, Mode, OFlags, ResolveFlags, Timespec, Timestamps, Uid};
use rustix::io::{Errno, Result};

use super::request::{Reply, Request};
use super::ruleset::Places;
use super::system_calls::SYS_FCHMODAT2;

/// Each holds the index of its first argument.
enum Change {
    Mode(usize),
    Owner(usize),
    Times(usize),
}

pub fn act(request: &Request, places: &Places) -> Result<Reply> {
    let integer = |argument| request.integer(argument);
    let by_descriptor = || request.descriptor(integer(0));
    let below_folder = |flags| find(request, integer(0), 1, flags);

    let (file, change) = match request.number() {
        libc::SYS_inotify_add_watch => return watch(request, places),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (find(request, AT_FDCWD, 0, 0)?, Change::Mode(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (find(request, AT_FDCWD, 0, 0)?, Change::Owner(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (
            find(request, AT_FDCWD, 0, AT_SYMLINK_NOFOLLOW)?,
            Change::Owner(1),
        ),
        libc::SYS_fchmod => (by_descriptor()?, Change::Mode(1)),
        libc::SYS_fchmodat => (below_folder(0)?, Change::Mode(2)),
        SYS_FCHMODAT2 => (below_folder(integer(3))?, Change::Mode(2)),
        libc::SYS_fchown => (by_descriptor()?, Change::Owner(1)),
        libc::SYS_fchownat => (below_folder(integer(4))?, Change::Owner(2)),
        libc::SYS_utimensat if request.pointer(1) == 0 => (by_descriptor()?, Change::Times(2)),
        libc::SYS_utimensat => (below_folder(integer(3))?, Change::Times(2)),
        _ => return Err(Errno::NOSYS),
    };
    refuse_outside(&file, places.write.iter())?;

    match change {
        Change::Mode(at) => fs::chmod(
            link_to(&file),
            Mode::from_raw_mode(integer(at).cast_unsigned()),
        )?,
        Change::Owner(at) => {
            let id = |argument| {
                Some(integer(argument))
                    .filter(|id| *id != -1)
                    .map(c_int::cast_unsigned)
            };
            fs::chownat(
                &file,
                c"",
                id(at).map(Uid::from_raw),
                id(at + 1).map(Gid::from_raw),
                AtFlags::EMPTY_PATH,
            )?;
        }
        Change::Times(at) => {
            fs::utimensat(CWD, link_to(&file), &times(request, at)?, AtFlags::empty())?
        }
    }
    Ok(Reply::Returned(0))
}

/// A watch tells the names of the files in a folder.
fn watch(request: &Request, places: &Places) -> Result<Reply> {
    let events = WatchFlags::from_bits_retain(request.integer(2).cast_unsigned());
    let flags = if events.contains(WatchFlags::DONT_FOLLOW) {
        AT_SYMLINK_NOFOLLOW
    } else {
        0
    };
    let file = find(request, AT_FDCWD, 1, flags)?;
    refuse_outside(&file, places.read.iter().chain(&places.write))?;

    let watcher = request.descriptor(request.integer(0))?;
    let number = inotify::add_watch(watcher, link_to(&file), events - WatchFlags::DONT_FOLLOW)?;
    Ok(Reply::Returned(number.into()))
}

/// The file that the caller's `path` names, starting from its descriptor `folder`.
fn find(request: &Request, folder: c_int, path: usize, flags: c_int) -> Result<OwnedFd> {
    let path = request.path(path)?;
    if path.is_empty() && flags & AT_EMPTY_PATH != 0 {
        return request.descriptor(folder);
    }
    // The C library names an open file in this way. Here, `self` would be mcpermit.
    if let Some(number) = path
        .to_str()
        .ok()
        .and_then(|path| path.strip_prefix("/proc/self/fd/")?.parse().ok())
    {
        return request.descriptor(number);
    }

    let mut how = OFlags::PATH | OFlags::CLOEXEC;
    how.set(OFlags::NOFOLLOW, flags & AT_SYMLINK_NOFOLLOW != 0);
    let start = request.descriptor(if path.to_bytes().starts_with(b"/") {
        AT_FDCWD
    } else {
        folder
    })?;
    fs::openat2(start, path, how, Mode::empty(), ResolveFlags::NO_MAGICLINKS)
}

/// A server cannot move a file out of its places, so the answer holds until the supervisor has acted.
fn refuse_outside<'a>(file: &OwnedFd, mut places: impl Iterator<Item = &'a PathBuf>) -> Result<()> {
    let real = std::fs::read_link(link_to(file)).map_err(|_| Errno::PERM)?;
    if places.any(|place| real.starts_with(place)) {
        Ok(())
    } else {
        Err(Errno::ACCESS)
    }
}

/// A path that leads to this very file, even if the file is a link.
fn link_to(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

/// No times mean now.
fn times(request: &Request, argument: usize) -> Result<Timestamps> {
    let numbers = match request.pointer(argument) {
        0 => [0, fs::UTIME_NOW, 0, fs::UTIME_NOW],
        address => {
            let bytes = request.memory(address, size_of::<[i64; 4]>())?;
            let words: [[u8; 8]; 4] = bytes.as_chunks().0.try_into().map_err(|_| Errno::FAULT)?;
            words.map(i64::from_ne_bytes)
        }
    };
    Ok(Timestamps {
        last_access: Timespec {
            tv_sec: numbers[0],
            tv_nsec: numbers[1],
        },
        last_modification: Timespec {
            tv_sec: numbers[2],
            tv_nsec: numbers[3],
        },
    })
}
