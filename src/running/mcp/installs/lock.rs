//! Taking turns with other gateways. A lock ends with its process, so a killed one leaves none behind.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use crate::files::{create_private_folder, private_file};

pub async fn alone(path: &Path) -> Option<File> {
    take(path, File::try_lock).await
}

pub async fn shared(path: &Path) -> Option<File> {
    take(path, File::try_lock_shared).await
}

/// It polls, so that the host is answered meanwhile.
async fn take(path: &Path, try_lock: fn(&File) -> Result<(), TryLockError>) -> Option<File> {
    create_private_folder(path.parent()?).ok()?;
    let file = private_file().read(true).create(true).open(path).ok()?;
    while let Err(TryLockError::WouldBlock) = try_lock(&file) {
        tokio::time::sleep(Duration::from_millis(25)).await;
    }
    Some(file)
}
