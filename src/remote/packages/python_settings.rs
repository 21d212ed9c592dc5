//! The Python indexes of uv's settings outside any project, or else of pip's.

use std::path::PathBuf;

use indexmap::IndexMap;
use url::Url;

use super::credential::Credential;
use super::error::LookupError;
use super::settings_file::{base_url, path_in_variable, read_if_present, unreadable, variable};
use crate::document::{Document, Node, Syntax};

const PUBLIC_INDEX: &str = "https://pypi.org/simple";

pub struct Index {
    pub url: Url,
    pub credential: Option<Credential>,
}

/// Each list is in the order of precedence.
#[derive(Default)]
struct Named {
    extra: Vec<Written>,
    default: Vec<Written>,
}

struct Written {
    /// It says which variables hold the index's login.
    name: Option<String>,
    address: String,
}

/// The indexes in the order in which they are asked. As in uv, the first that has a package is the only one for it.
pub fn indexes() -> Result<Vec<Index>, LookupError> {
    let mut named = Named::default();
    named.add_variables(
        &["UV_INDEX", "UV_EXTRA_INDEX_URL"],
        &["UV_DEFAULT_INDEX", "UV_INDEX_URL"],
    );
    for path in uv_files() {
        let document = Document::parse(read_if_present(&path)?.as_bytes(), Syntax::Toml);
        named.add_uv_file(document.sound_root().ok_or_else(|| unreadable(&path))?);
    }
    if named.extra.is_empty() && named.default.is_empty() {
        named.add_variables(&["PIP_EXTRA_INDEX_URL"], &["PIP_INDEX_URL"]);
        for path in pip_files() {
            named.add_pip_file(&read_if_present(&path)?);
        }
    }
    named.default.push(Written::of(PUBLIC_INDEX));
    let written = named.extra.iter().chain(named.default.first());
    written.map(Written::index).collect()
}

impl Named {
    fn add_variables(&mut self, extra: &[&str], default: &[&str]) {
        for (names, indexes) in [(extra, &mut self.extra), (default, &mut self.default)] {
            for list in names.iter().filter_map(|name| variable(name)) {
                indexes.extend(list.split_whitespace().map(Written::of));
            }
        }
    }

    fn add_uv_file(&mut self, root: &Node) {
        // An explicit index serves only the packages that a project assigns to it, and a flat one is a folder.
        let is_asked =
            |table: &&Node| !table.is_true_at("explicit") && table.str_at("format") != Some("flat");
        let tables = root.items_at("index").iter();
        for table in tables.filter(is_asked) {
            let written = Written {
                name: table.str_at("name").map(str::to_owned),
                address: table.str_at("url").unwrap_or_default().to_owned(),
            };
            if table.is_true_at("default") {
                self.default.push(written);
            } else {
                self.extra.push(written);
            }
        }
        let extra = root.texts_at("extra-index-url");
        self.extra.extend(extra.iter().map(|url| Written::of(url)));
        self.default
            .extend(root.str_at("index-url").map(Written::of));
    }

    fn add_pip_file(&mut self, text: &str) {
        let settings = ini_settings(text);
        for (key, indexes) in [
            ("index-url", &mut self.default),
            ("extra-index-url", &mut self.extra),
        ] {
            let in_section = |section| settings.get(&(section, key.to_owned()));
            let list = in_section("[install]").or(in_section("[global]"));
            indexes.extend(
                list.into_iter()
                    .flat_map(|list| list.split_whitespace())
                    .map(Written::of),
            );
        }
    }
}

/// Each value of a Python program's INI file, by its section and its key.
fn ini_settings(text: &str) -> IndexMap<(&str, String), String> {
    let mut settings: IndexMap<(&str, String), String> = IndexMap::new();
    // A line that is indented further than a key goes on with that key's value.
    let (mut section, mut key_indent) = ("", usize::MAX);
    for line in text.lines() {
        let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
        if line.is_empty() || line.starts_with(['#', ';']) {
            continue;
        }
        if indent > key_indent
            && let Some((_, value)) = settings.last_mut()
        {
            *value += &format!(" {line}");
        } else if line.starts_with('[') {
            (section, key_indent) = (line, usize::MAX);
        } else if let Some((key, value)) = line.split_once(['=', ':']) {
            key_indent = indent;
            settings.insert((section, key.trim().replace('_', "-")), value.to_owned());
        }
    }
    settings
}

impl Written {
    /// `ADDRESS` or `NAME=ADDRESS`.
    fn of(text: &str) -> Self {
        let (name, address) = match text.split_once('=') {
            Some((name, address)) if !name.contains(':') => (Some(name.to_owned()), address),
            _ => (None, text),
        };
        Self {
            name,
            address: address.to_owned(),
        }
    }

    fn index(&self) -> Result<Index, LookupError> {
        let mut url = base_url(&self.address)?;
        let in_netrc = Credential::in_netrc(&url);
        let has_password = url.password().is_some();
        let in_address = Credential::take_from(&mut url);
        let saved = if has_password {
            in_address
        } else {
            in_netrc.or(in_address)
        };
        let credential = self.login_in_variables().or(saved);
        Ok(Index { url, credential })
    }

    fn login_in_variables(&self) -> Option<Credential> {
        let name = self.name.as_ref()?.to_ascii_uppercase();
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let part = |part| variable(&format!("UV_INDEX_{name}_{part}"));
        match (part("USERNAME"), part("PASSWORD")) {
            (None, None) => None,
            (user, password) => {
                Credential::basic(&user.unwrap_or_default(), &password.unwrap_or_default())
            }
        }
    }
}

fn user_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        return path_in_variable("APPDATA");
    }
    path_in_variable("XDG_CONFIG_HOME").or_else(|| Some(std::env::home_dir()?.join(".config")))
}

fn machine_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        path_in_variable("PROGRAMDATA")
    } else {
        Some("/etc".into())
    }
}

fn uv_files() -> Vec<PathBuf> {
    if let Some(path) = path_in_variable("UV_CONFIG_FILE") {
        return vec![path];
    }
    if variable("UV_NO_CONFIG").is_some_and(|value| !matches!(&*value, "0" | "false")) {
        return Vec::new();
    }
    let shared = variable("XDG_CONFIG_DIRS").unwrap_or_else(|| "/etc/xdg".to_owned());
    let folders = user_folder()
        .into_iter()
        .chain(std::env::split_paths(&shared))
        .chain(machine_folder());
    folders.map(|folder| folder.join("uv/uv.toml")).collect()
}

fn pip_files() -> Vec<PathBuf> {
    let (own, machines) = if cfg!(windows) {
        ("pip/pip.ini", "pip/pip.ini")
    } else {
        ("pip/pip.conf", "pip.conf")
    };
    let in_home = |path| Some(std::env::home_dir()?.join(path));
    let files = [
        path_in_variable("PIP_CONFIG_FILE"),
        in_home("Library/Application Support/pip/pip.conf"),
        user_folder().map(|folder| folder.join(own)),
        in_home(".pip/pip.conf"),
        machine_folder().map(|folder| folder.join(machines)),
    ];
    files.into_iter().flatten().collect()
}
