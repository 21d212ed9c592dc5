//! The same names as `unix`. On Windows a file takes the access list of its folder, which in a user's profile is
//! private.

use std::fs::{File, Metadata};
use std::path::Path;

pub fn is_world_writable(_: &Path) -> bool {
    false
}

pub fn keep_owner(_: &File, _: &Metadata) {}

pub fn exchange(_: &Path, _: &Path) -> std::io::Result<()> {
    Err(std::io::ErrorKind::Unsupported.into())
}

pub fn sync_folder(_: &Path) -> std::io::Result<()> {
    Ok(())
}
