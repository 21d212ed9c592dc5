//! The real command line, with stand-ins for what a test may not touch.
//!
//! `TEST_GITHUB_URL` points the GitHub profile at a loopback address. `TEST_KEYRING` names a folder that takes the keyring's place.
//! `TEST_MANAGED` names one that takes the place of Claude Code's managed settings. `TEST_LANDLOCK` is the kernel's version of Landlock.

use std::path::PathBuf;
use std::sync::Arc;
use std::{env, fs};

use mcpermit::test_seams::{
    catalogue_with_loopback, run_command_line, with_catalogue, with_managed_folder,
};
use mcpermit::{KeyringUnavailable, SecretString, Vault};
use secrecy::ExposeSecret;

/// While the folder is missing, it is a keyring that does not answer.
struct Folder(PathBuf);

impl Folder {
    fn item(&self, name: &str) -> Result<PathBuf, KeyringUnavailable> {
        self.0
            .is_dir()
            .then(|| self.0.join(name))
            .ok_or(KeyringUnavailable)
    }
}

impl Vault for Folder {
    fn get(&self, name: &str) -> Result<Option<SecretString>, KeyringUnavailable> {
        Ok(fs::read_to_string(self.item(name)?).ok().map(Into::into))
    }

    fn set(&self, name: &str, secret: SecretString) -> Result<(), KeyringUnavailable> {
        fs::write(self.item(name)?, secret.expose_secret()).map_err(|_| KeyringUnavailable)
    }

    fn delete(&self, name: &str) -> Result<(), KeyringUnavailable> {
        let _ = fs::remove_file(self.item(name)?);
        Ok(())
    }
}

fn main() -> std::process::ExitCode {
    if let Ok(version) = env::var("TEST_LANDLOCK") {
        mcpermit::test_seams::pretend_landlock_version(version.parse().expect("a number"));
    }
    run_command_line(|mut store| {
        if let Ok(url) = env::var("TEST_GITHUB_URL") {
            store = with_catalogue(
                store,
                catalogue_with_loopback("github-review-context", &url),
            );
        }
        if let Some(folder) = env::var_os("TEST_MANAGED") {
            store = with_managed_folder(store, folder.into());
        }
        match env::var_os("TEST_KEYRING") {
            Some(folder) => store.with_vault(Arc::new(Folder(folder.into()))),
            None => store,
        }
    })
}
