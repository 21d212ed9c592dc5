//! Knowing that files have not changed, without reading them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Some file systems keep times in steps of two seconds, so a second change within one step would not show.
const SETTLING_TIME: Duration = Duration::from_secs(3);

/// Files and folders as they were at one moment.
pub struct Watch(Vec<(PathBuf, Stamp)>);

#[derive(PartialEq)]
enum Stamp {
    Absent,
    Present {
        changed: SystemTime,
        length: u64,
        file_number: u64,
    },
}

impl Watch {
    /// `None` if one of them has changed too recently, or cannot be looked at. Make it before the files are read.
    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Option<Self> {
        let settled_before = SystemTime::now() - SETTLING_TIME;
        let stamped = paths.into_iter().map(|path| match Stamp::of(&path)? {
            Stamp::Present { changed, .. } if changed > settled_before => None,
            stamp => Some((path, stamp)),
        });
        stamped.collect::<Option<_>>().map(Self)
    }

    pub fn is_unchanged(&self) -> bool {
        self.0
            .iter()
            .all(|(path, stamp)| Stamp::of(path).as_ref() == Some(stamp))
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let found = match path.symlink_metadata() {
            Ok(link) if link.is_symlink() => path.metadata().ok()?,
            Ok(found) => found,
            Err(error) => return (error.kind() == ErrorKind::NotFound).then_some(Self::Absent),
        };
        // A program can set the time of modification back, but not this one.
        #[cfg(unix)]
        let (changed, file_number) = {
            use std::os::unix::fs::MetadataExt;
            let since_1970 = Duration::new(
                found.ctime().try_into().ok()?,
                found.ctime_nsec().try_into().ok()?,
            );
            (SystemTime::UNIX_EPOCH + since_1970, found.ino())
        };
        #[cfg(not(unix))]
        let (changed, file_number) = (found.modified().ok()?.max(found.created().ok()?), 0);
        Some(Self::Present {
            changed,
            length: found.len(),
            file_number,
        })
    }
}
