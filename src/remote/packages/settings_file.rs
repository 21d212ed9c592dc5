//! Reading other programs' settings.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use url::Url;

use super::error::LookupError;
use crate::document::read_regular_file;
use crate::secrets::safe_path;

/// A variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

pub fn path_in_variable(name: &str) -> Option<PathBuf> {
    variable(name).map(PathBuf::from)
}

/// A file that does not exist is empty. Any other failure is an error, or a private name would go to a public registry.
pub fn read_if_present(path: &Path) -> Result<String, LookupError> {
    match read_regular_file(path) {
        Ok(bytes) => Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned()),
        // People name the null device to turn a file off.
        Err(error) if error.kind() == ErrorKind::NotFound || path == "/dev/null" => {
            Ok(String::new())
        }
        Err(_) => Err(unreadable(path)),
    }
}

pub fn unreadable(path: &Path) -> LookupError {
    LookupError::UnreadableSettings(safe_path(path))
}

/// A registry's address, ending in a slash so that names can be joined to it.
pub fn base_url(address: &str) -> Result<Url, LookupError> {
    Url::parse(&format!("{}/", address.trim_end_matches('/')))
        .ok()
        .filter(|url| matches!(url.scheme(), "http" | "https"))
        .ok_or(LookupError::BadRegistryAddress)
}
