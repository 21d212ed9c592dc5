//! Landlock's rules for one sandbox.

use std::os::fd::{AsFd, OwnedFd};
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, BitFlags, CompatLevel, Compatible, PathBeneath, Ruleset,
    RulesetAttr, RulesetCreated, RulesetCreatedAttr, RulesetError, Scope,
};
use rustix::fs::{CWD, FileType, Mode, OFlags, ResolveFlags, fstat, openat2};

use super::places::WRITABLE_DEVICES;
use super::support::SignalGuard;

/// What later versions add for files and sockets, the filter denies on every kernel.
const RIGHTS_OF: ABI = ABI::V4;

/// The places of a sandbox, each without a link in its path.
pub struct Places {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

pub struct Rules {
    pub ruleset: RulesetCreated,
    /// A rule belongs to an inode, and `/proc` and `/sys` make a new one for a file that nobody holds open.
    pub held: Vec<OwnedFd>,
}

pub fn reading() -> BitFlags<AccessFs> {
    AccessFs::from_read(RIGHTS_OF)
}

impl Rules {
    /// Any right that the kernel lacks is an error. A place that is missing grants nothing.
    pub fn new(places: &Places, signals: SignalGuard) -> Result<Self, RulesetError> {
        // No port is granted, since only the supervisor connects. That stands behind the filter.
        let mut ruleset = Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_all(RIGHTS_OF))?
            .handle_access(AccessNet::from_all(RIGHTS_OF))?;
        if signals == SignalGuard::Landlock {
            ruleset = ruleset.scope(Scope::Signal | Scope::AbstractUnixSocket)?;
        }
        let mut rules = Self {
            ruleset: ruleset.create()?,
            held: Vec::new(),
        };

        let writing = AccessFs::from_all(RIGHTS_OF) & !(AccessFs::MakeChar | AccessFs::MakeBlock);
        for place in &places.read {
            rules.grant(place, reading())?;
        }
        for place in places
            .write
            .iter()
            .map(PathBuf::as_path)
            .chain(WRITABLE_DEVICES.iter().map(Path::new))
        {
            rules.grant(place, writing)?;
        }
        Ok(rules)
    }

    /// A link in `place` would have been put there since it was judged.
    fn grant(&mut self, place: &Path, mut rights: BitFlags<AccessFs>) -> Result<(), RulesetError> {
        let Ok(opened) = openat2(
            CWD,
            place,
            OFlags::PATH | OFlags::CLOEXEC,
            Mode::empty(),
            ResolveFlags::NO_SYMLINKS,
        ) else {
            return Ok(());
        };
        if !fstat(&opened).is_ok_and(|found| FileType::from_raw_mode(found.st_mode).is_dir()) {
            rights &= AccessFs::from_file(RIGHTS_OF);
        }
        (&mut self.ruleset).add_rule(PathBeneath::new(opened.as_fd(), rights))?;
        if place.starts_with("/proc") || place.starts_with("/sys") {
            self.held.push(opened);
        }
        Ok(())
    }
}
