//! The private folder in which servers start.

use std::path::Path;

use super::private::create_private_folder;
use super::replace::{Access, Replacement};
use crate::error::{Error, Result};

/// Makes `path` a folder in which a server can start without a project's files defeating its pin.
pub fn prepare_start_folder(path: &Path) -> Result<()> {
    create_private_folder(path)?;
    // npm looks upwards for a project, and would obey that project's `.npmrc` and `node_modules`.
    let boundary = &path.join("package.json");
    if boundary.exists() {
        return Ok(());
    }
    let new = b"{ \"private\": true }\n";
    match (Replacement {
        path: boundary,
        old: None,
        new,
        access: Access::OwnerOnly,
        backups: None,
    })
    .apply()
    {
        // Another process has just made it.
        Ok(_) | Err(Error::ChangedMeanwhile(_)) => Ok(()),
        Err(error) => Err(error),
    }
}
