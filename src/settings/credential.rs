//! The GitHub token, and the keyring that holds it.

use std::sync::mpsc;
use std::time::Duration;

use secrecy::{ExposeSecret, SecretString};
use sha2::{Digest, Sha256};

use super::{Saved, Store, Switch};
use crate::error::{Error, KeyringUnavailable, Refusal, Result};
use crate::files::{self, Effect};
use crate::names::GITHUB_REVIEW_CONTEXT;
use crate::profile::Profile;

/// A fine-grained GitHub token. `Debug` does not show it.
#[derive(Clone, Debug)]
pub struct Token(SecretString);

impl Token {
    /// Checks the token's shape, and ignores space around it.
    pub fn new(text: &SecretString) -> Result<Self> {
        let text = text.expose_secret().trim();
        let body = text.strip_prefix("github_pat_").unwrap_or_default();
        if (40..=255).contains(&body.len())
            && body.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        {
            Ok(Self(text.into()))
        } else {
            Err(Error::Unsuitable(
                "that is not a whole fine-grained GitHub token, which starts with github_pat_"
                    .into(),
            ))
        }
    }

    pub(crate) fn expose(&self) -> &str {
        self.0.expose_secret()
    }
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.expose() == other.expose()
    }
}

/// Where secrets are kept. No call may wait without bound.
pub trait Vault: Send + Sync {
    /// The secret of that name, if there is one.
    fn get(&self, name: &str) -> Result<Option<SecretString>, KeyringUnavailable>;
    /// Stores or replaces it.
    fn set(&self, name: &str, secret: SecretString) -> Result<(), KeyringUnavailable>;
    /// Deletes it. One that is not there counts as deleted.
    fn delete(&self, name: &str) -> Result<(), KeyringUnavailable>;
}

/// Credential Manager, Keychain or the Secret Service.
pub struct SystemKeyring;

impl SystemKeyring {
    /// A locked keyring can wait for a dialog that nobody sees, so each call has a thread to give up on.
    fn call<T: Send + 'static>(
        name: &str,
        action: impl FnOnce(keyring::Entry) -> keyring::Result<T> + Send + 'static,
    ) -> Result<Option<T>, KeyringUnavailable> {
        let (sender, receiver) = mpsc::channel();
        let name = name.to_owned();
        std::thread::spawn(move || {
            sender
                .send(keyring::Entry::new("mcpermit", &name).and_then(action))
                .is_ok()
        });
        match receiver.recv_timeout(Duration::from_secs(10)) {
            Ok(Ok(value)) => Ok(Some(value)),
            Ok(Err(keyring::Error::NoEntry | keyring::Error::BadEncoding(_))) => Ok(None),
            _ => Err(KeyringUnavailable),
        }
    }
}

impl Vault for SystemKeyring {
    fn get(&self, name: &str) -> Result<Option<SecretString>, KeyringUnavailable> {
        Self::call(name, |entry| entry.get_password().map(SecretString::from))
    }

    fn set(&self, name: &str, secret: SecretString) -> Result<(), KeyringUnavailable> {
        Self::call(name, move |entry| {
            entry.set_password(secret.expose_secret())
        })?
        .ok_or(KeyringUnavailable)
    }

    fn delete(&self, name: &str) -> Result<(), KeyringUnavailable> {
        Self::call(name, |entry| entry.delete_credential()).map(drop)
    }
}

impl Store {
    /// The keyring's name for a secret of this root.
    fn vault_name(&self, secret: &str) -> String {
        let root = self
            .root()
            .canonicalize()
            .unwrap_or_else(|_| self.root().to_owned());
        let digest = Sha256::digest(root.as_os_str().as_encoded_bytes());
        format!("{secret}@{}", crate::text::hex(&digest[..12]))
    }

    /// The ID is not echoed, because a token may have been typed in its place.
    fn secret_of(&self, id: &str) -> Result<&str> {
        let secret = self.catalogue.find(id).and_then(Profile::secret_name);
        secret.ok_or_else(|| {
            Error::Unsuitable(format!("only `{GITHUB_REVIEW_CONTEXT}` has a credential"))
        })
    }

    /// The profile's token, or `None` if it needs none.
    pub(crate) fn token(&self, profile: &Profile) -> Result<Option<Token>, Refusal> {
        let Some(secret) = profile.secret_name() else {
            return Ok(None);
        };
        let id = profile.id().clone();
        match self.vault.get(&self.vault_name(secret)) {
            Ok(stored) => stored
                .and_then(|text| Token::new(&text).ok())
                .map(Some)
                .ok_or(Refusal::NoCredential(id)),
            Err(unavailable) => Err(Refusal::Keyring(id, unavailable)),
        }
    }

    /// Stores or replaces a profile's token, and leaves the profile off.
    ///
    /// `ask` is called only once the settings and the keyring are known to be usable.
    pub fn store_credential(
        &self,
        id: &str,
        ask: impl FnOnce() -> Result<Token>,
    ) -> Result<Saved<()>> {
        let secret = self.secret_of(id)?;
        self.load()?;
        self.vault.get(&self.vault_name(secret))?;
        let token = ask()?;
        // The keyring's name comes from the root's real path, so the root has to exist.
        files::create_private_folder(self.root())?;
        let saved = self.switch_off(id)?;
        self.vault.set(&self.vault_name(secret), token.0)?;
        Ok(saved)
    }

    /// Turns the profile off and deletes its token. The token stays valid at GitHub.
    pub fn forget_credential(&self, id: &str) -> Result<Saved<()>> {
        let secret = self.secret_of(id)?;
        // Settings that cannot be saved are no reason to keep a token.
        let saved = self.switch_off(id);
        self.vault.delete(&self.vault_name(secret))?;
        saved
    }

    fn switch_off(&self, id: &str) -> Result<Saved<()>> {
        self.update(Effect::Apply, |settings| {
            settings.set_switch(id, Switch::Off);
            Ok(())
        })
    }
}
