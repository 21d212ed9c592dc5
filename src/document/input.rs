//! Reading a file's bytes, within the size limit.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub const MAX_BYTES: usize = 16 << 20;

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_bounded(File::open(path)?)
}

/// For a file that was found and not named. Opening a pipe or a device could wait for ever.
pub fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_file(path)
}

/// `-` is standard input.
pub fn read_file_or_input(path: &Path) -> io::Result<Vec<u8>> {
    if path == "-" {
        read_bounded(io::stdin())
    } else {
        read_file(path)
    }
}

/// Reads one byte past the limit at most, so that an endless input is refused and not held.
fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
