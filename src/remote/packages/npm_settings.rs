//! npm's settings, as they are outside any project: variables, then the user's `.npmrc`, then the machine's.

use std::collections::HashMap;
use std::path::PathBuf;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use url::Url;

use super::credential::Credential;
use super::error::LookupError;
use super::settings_file::{base_url, path_in_variable, read_if_present};
use crate::text::substitute;

const PUBLIC_REGISTRY: &str = "https://registry.npmjs.org";

pub struct NpmSettings(HashMap<String, String>);

impl NpmSettings {
    pub fn read() -> Result<Self, LookupError> {
        let mut settings = Self(from_variables());
        let in_home = || Some(std::env::home_dir()?.join(".npmrc"));
        settings.add_file(settings.path("userconfig").or_else(in_home))?;
        let prefix = settings.path("prefix").or_else(default_prefix);
        let in_prefix = prefix.map(|prefix| prefix.join("etc/npmrc"));
        settings.add_file(settings.path("globalconfig").or(in_prefix))?;
        Ok(settings)
    }

    fn path(&self, key: &str) -> Option<PathBuf> {
        let path = self.0.get(key)?;
        match path.strip_prefix("~/") {
            Some(rest) => Some(std::env::home_dir()?.join(rest)),
            None => Some(path.into()),
        }
    }

    /// What is set already wins. Within the file, the last line does.
    fn add_file(&mut self, path: Option<PathBuf>) -> Result<(), LookupError> {
        let Some(path) = path else { return Ok(()) };
        let text = read_if_present(&path)?;
        let lines = text.lines().map(str::trim);
        let before_any_section: Vec<&str> =
            lines.take_while(|line| !line.starts_with('[')).collect();
        for line in before_any_section.into_iter().rev() {
            if let Some((key, value)) = line.split_once('=') {
                self.0.entry(ini_text(key)).or_insert(ini_text(value));
            }
        }
        Ok(())
    }

    /// The address of a package's record, and what signs in to it.
    pub fn address_of(&self, name: &str) -> Result<(Url, Option<Credential>), LookupError> {
        let scope = name.split_once('/').map(|(scope, _)| scope);
        let registry = scope
            .and_then(|scope| self.0.get(&format!("{scope}:registry")))
            .or(self.0.get("registry"))
            .map_or(PUBLIC_REGISTRY, String::as_str);
        let mut url = base_url(registry)?
            .join(&name.replace('/', "%2f"))
            .map_err(|_| LookupError::BadName)?;
        let login = Credential::take_from(&mut url);
        let credential = self.credential_for(&url).or(login);
        Ok((url, credential))
    }

    /// A credential's key starts with the address that it is for, without a scheme. The longest that fits wins.
    fn credential_for(&self, url: &Url) -> Option<Credential> {
        let address = &url[url::Position::BeforeHost..url::Position::AfterPath];
        let mut ends = address.rmatch_indices('/').flat_map(|(at, _)| [at + 1, at]);
        ends.find_map(|end| {
            let value = |key: &str| self.0.get(&format!("//{}:{key}", &address[..end]));
            let user_and_password = || {
                let password = BASE64_STANDARD.decode(value("_password")?).ok()?;
                Credential::basic(value("username")?, &String::from_utf8_lossy(&password))
            };
            value("_authToken")
                .and_then(|token| Credential::bearer(token))
                .or_else(|| Credential::encoded_basic(value("_auth")?))
                .or_else(user_and_password)
        })
    }
}

fn from_variables() -> HashMap<String, String> {
    const PREFIX: &str = "npm_config_";
    let mut settings = HashMap::new();
    for (name, value) in std::env::vars_os() {
        let (name, value) = (name.to_string_lossy(), value.to_string_lossy());
        if let Some((prefix, key)) = name.split_at_checked(PREFIX.len())
            && prefix.eq_ignore_ascii_case(PREFIX)
            && !value.is_empty()
        {
            let key = if key.starts_with("//") {
                key.to_owned()
            } else {
                key.to_ascii_lowercase().replace('_', "-")
            };
            settings.insert(key, with_variables(&value));
        }
    }
    settings
}

/// A key or a value without its quotes or its comment, and with `${NAME}` filled in.
fn ini_text(written: &str) -> String {
    let written = written.trim();
    let unquoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| written.strip_prefix(quote)?.strip_suffix(quote));
    let text = unquoted.unwrap_or_else(|| written.split([';', '#']).next().unwrap_or_default());
    with_variables(text.trim_end())
}

fn with_variables(text: &str) -> String {
    // `${NAME?}` differs only while the variable is not set, and then neither form signs in.
    let text = text.replace("?}", "}");
    substitute(&text, |reference| {
        let is_braced = text[reference.range.clone()].starts_with("${");
        is_braced.then(|| std::env::var(reference.name).unwrap_or_default())
    })
}

/// Where npm installs for the whole machine.
fn default_prefix() -> Option<PathBuf> {
    if cfg!(windows) {
        return Some(path_in_variable("APPDATA")?.join("npm"));
    }
    path_in_variable("PREFIX").or_else(|| {
        let node = which::which_global("node").ok()?.canonicalize().ok()?;
        Some(node.parent()?.parent()?.to_owned())
    })
}
