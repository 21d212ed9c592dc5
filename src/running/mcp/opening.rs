//! Which request a server gets first, and the gateway's memory of that.
//!
//! An old server may ignore `server/discover`, or exit on it. Finding that out costs a second or a second start, which
//! is worth paying only once.

use std::fs;
use std::path::PathBuf;

use crate::approving::map::Server;
use crate::approving::profile::cache_folder;
use crate::files::{create_private_folder, private_file};
use crate::reading::model::Connection;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Discover,
    Handshake,
}

impl Opening {
    pub fn recall(server: &Server) -> Self {
        match mark_of(server) {
            Some(mark) if mark.exists() => Self::Handshake,
            _ => Self::Discover,
        }
    }

    /// If this fails, the next start is only slower.
    pub fn remember(self, server: &Server) -> Option<()> {
        let mark = mark_of(server)?;
        match self {
            Self::Discover => fs::remove_file(mark).ok(),
            Self::Handshake => {
                create_private_folder(mark.parent()?).ok()?;
                private_file().create(true).open(mark).ok().map(drop)
            }
        }
    }
}

/// An empty file. A remote server has none, since it can change at any time.
fn mark_of(server: &Server) -> Option<PathBuf> {
    let Connection::Stdio(_) = server.connection() else {
        return None;
    };
    let name = server.profile.digest().replace(':', "-");
    Some(cache_folder()?.join("handshake-first").join(name))
}
