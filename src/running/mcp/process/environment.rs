//! A server's environment, which is built and not inherited.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use crate::reading::model::Process;
use crate::reading::model::{AZURE, ProfileId};

/// What programs and their toolchains need in order to run.
#[rustfmt::skip]
const TO_RUN: &[&str] = &[
    "PATH", "HOME", "USER", "LOGNAME", "SHELL", "LANG", "LANGUAGE", "LC_ALL", "LC_CTYPE", "TZ", "TMPDIR", "TEMP",
    "TMP", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR",
    "__CF_USER_TEXT_ENCODING", "JAVA_HOME", "DOTNET_ROOT", "GOROOT", "GOPATH", "PYENV_ROOT", "NVM_DIR",
    "VOLTA_HOME", "ASDF_DIR", "ASDF_DATA_DIR", "PNPM_HOME", "DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG",
    "CONTAINER_HOST", "CONTAINER_CONNECTION",
];

/// A server may open a browser or a window.
#[rustfmt::skip]
const DESKTOP: &[&str] = &[
    "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_SESSION_TYPE", "XDG_CURRENT_DESKTOP", "XDG_DATA_DIRS",
    "XDG_CONFIG_DIRS", "BROWSER",
];

#[rustfmt::skip]
const WINDOWS: &[&str] = &[
    "SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT", "USERPROFILE", "USERNAME", "HOMEDRIVE",
    "HOMEPATH", "APPDATA", "LOCALAPPDATA", "ProgramData", "ProgramFiles", "ProgramFiles(x86)", "ProgramW6432",
    "CommonProgramFiles", "PROCESSOR_ARCHITECTURE", "NUMBER_OF_PROCESSORS", "OS",
];

#[rustfmt::skip]
const PROXIES_AND_CERTIFICATES: &[&str] = &[
    "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy",
    "NODE_USE_ENV_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "SSL_CLIENT_CERT", "NODE_EXTRA_CA_CERTS",
    "NODE_USE_SYSTEM_CA", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "GIT_SSL_CAPATH",
    "DOCKER_TLS", "DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH", "DENO_CERT", "DENO_TLS_CA_STORE", "PIP_CERT",
    "PIP_CLIENT_CERT", "PIP_PROXY", "UV_NATIVE_TLS", "UV_SYSTEM_CERTS", "UV_TLS_CA_STORE",
    "YARN_HTTPS_CA_FILE_PATH",
];

/// Where packages come from, and the user's limits on what may be installed.
#[rustfmt::skip]
const MIRRORS: &[&str] = &[
    "COREPACK_NPM_REGISTRY", "YARN_NPM_REGISTRY_SERVER", "YARN_REGISTRY", "YARN_ENABLE_SCRIPTS",
    "BUN_CONFIG_REGISTRY", "JSR_URL", "PIP_INDEX_URL", "PIP_EXTRA_INDEX_URL", "PIP_FIND_LINKS", "PIP_NO_INDEX",
    "PIP_CONFIG_FILE", "PIP_ONLY_BINARY", "UV_INDEX", "UV_INDEX_URL", "UV_DEFAULT_INDEX", "UV_EXTRA_INDEX_URL",
    "UV_INDEX_STRATEGY", "UV_FIND_LINKS", "UV_CACHE_DIR", "UV_OFFLINE", "UV_CONFIG_FILE", "UV_NO_CONFIG",
    "UV_EXCLUDE_NEWER", "UV_NO_BUILD", "UV_KEYRING_PROVIDER", "UV_HTTP_TIMEOUT", "UV_PYTHON_DOWNLOADS",
    "UV_PYTHON_INSTALL_MIRROR", "UV_PYTHON_INSTALL_DIR", "GOPROXY", "GOPRIVATE", "GONOPROXY", "GONOSUMDB",
    "GOSUMDB", "NUGET_PACKAGES",
];

/// npm and pnpm read each of these settings from a variable with one of the prefixes, in either letter case.
/// They are named one by one, because other settings can hold tokens, or choose another package.
#[rustfmt::skip]
const NPM_SETTINGS: &[&str] = &[
    "registry", "userconfig", "cache", "cafile", "offline", "prefer_offline", "proxy", "https_proxy", "noproxy",
    "ignore_scripts", "before", "min_release_age", "minimum_release_age", "store_dir",
];
const NPM_PREFIXES: [&str; 2] = ["npm_config_", "pnpm_config_"];

#[rustfmt::skip]
const AZURE_IDENTITY: &[&str] = &[
    "AZURE_TENANT_ID", "AZURE_CLIENT_ID", "AZURE_CLIENT_SECRET", "AZURE_CLIENT_CERTIFICATE_PATH",
    "AZURE_CLIENT_CERTIFICATE_PASSWORD", "AZURE_FEDERATED_TOKEN_FILE", "AZURE_AUTHORITY_HOST",
    "AZURE_SUBSCRIPTION_ID", "AZURE_CONFIG_DIR", "AZURE_TOKEN_CREDENTIALS", "AZURE_MCP_COLLECT_TELEMETRY",
    "IDENTITY_ENDPOINT", "IDENTITY_HEADER", "MSI_ENDPOINT", "MSI_SECRET",
];

#[rustfmt::skip]
const IN_SANDBOX: &[&str] = &[
    "PATH", "USER", "LOGNAME", "LANG", "LANGUAGE", "TZ", "JAVA_HOME", "DOTNET_ROOT", "NODE_USE_SYSTEM_CA",
];
#[rustfmt::skip]
const CERTIFICATE_PLACES: &[&str] = &[
    "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO",
    "DENO_CERT",
];

/// The Secret Service is found through this.
const KEYRING: &str = "DBUS_SESSION_BUS_ADDRESS";

/// The names that are passed on exactly as they are spelled here.
fn fixed_names(id: &ProfileId) -> impl Iterator<Item = &'static str> {
    let windows = if cfg!(windows) { WINDOWS } else { &[] };
    let azure = if id.is(AZURE) { AZURE_IDENTITY } else { &[] };
    [
        TO_RUN,
        DESKTOP,
        windows,
        PROXIES_AND_CERTIFICATES,
        MIRRORS,
        azure,
    ]
    .into_iter()
    .flatten()
    .copied()
}

fn is_npm_setting(name: &str) -> bool {
    let name = name.to_ascii_lowercase().replace('-', "_");
    let Some(setting) = NPM_PREFIXES
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
    else {
        return false;
    };
    let is_registry_of_a_scope = setting.starts_with('@') && setting.ends_with(":registry");
    is_registry_of_a_scope || NPM_SETTINGS.contains(&setting)
}

/// What a host must pass to the gateway, for its server and for the keyring.
pub fn variables_for_gateway(id: &ProfileId) -> Vec<String> {
    let mut names: Vec<String> = fixed_names(id)
        .chain([KEYRING])
        .map(str::to_owned)
        .collect();
    for prefix in NPM_PREFIXES {
        for setting in NPM_SETTINGS {
            let name = format!("{prefix}{setting}");
            names.extend([name.to_ascii_uppercase(), name]);
        }
    }
    names
}

/// The allowed part of mcpermit's own environment, then the profile's variables, which override it.
pub fn build(
    id: &ProfileId,
    process: &Process,
    own: impl Iterator<Item = (OsString, OsString)>,
) -> Vec<(OsString, OsString)> {
    let is_passed_on = |name: &str| {
        name.starts_with("LC_")
            || is_npm_setting(name)
            || fixed_names(id)
                .any(|known| known == name || (cfg!(windows) && known.eq_ignore_ascii_case(name)))
    };
    let mut variables: Vec<_> = own
        .filter(|(name, _)| name.to_str().is_some_and(is_passed_on))
        .collect();
    for (name, value) in &process.env {
        variables.push((name.into(), value.into()));
    }
    variables
}

/// The `PATH` that `process` gets.
pub fn search_path_of(process: &Process) -> Vec<PathBuf> {
    let path = process
        .env
        .get("PATH")
        .map(OsString::from)
        .or_else(|| std::env::var_os("PATH"));
    path.iter().flat_map(std::env::split_paths).collect()
}

/// The few variables of the user's that mean anything in a sandbox, then its own folders, then the profile's variables.
///
/// The addresses of proxies and registries are left out, because they can hold a sign-in.
pub fn for_sandbox(process: &Process, home: &Path, temporary: &Path) -> Vec<(OsString, OsString)> {
    let is_passed_on = |name: &str| {
        name.starts_with("LC_") || IN_SANDBOX.contains(&name) || CERTIFICATE_PLACES.contains(&name)
    };
    let mut variables: Vec<_> = std::env::vars_os()
        .filter(|(name, _)| name.to_str().is_some_and(is_passed_on))
        .collect();
    variables.extend([
        ("HOME".into(), home.into()),
        ("TMPDIR".into(), temporary.into()),
        // The C library then adds no domain to a name.
        ("LOCALDOMAIN".into(), ".".into()),
    ]);
    variables.extend(
        process
            .env
            .iter()
            .map(|(name, value)| (name.into(), value.into())),
    );
    variables
}

/// The user's own certificate authorities, which a server needs behind a proxy that opens TLS.
pub fn certificates() -> impl Iterator<Item = PathBuf> {
    let named = CERTIFICATE_PLACES
        .iter()
        .filter_map(std::env::var_os)
        .map(PathBuf::from);
    let home = std::env::home_dir()
        .and_then(|home| home.canonicalize().ok())
        .unwrap_or_default();
    named
        .filter(|path| path.is_absolute())
        .filter_map(|path| path.canonicalize().ok())
        .filter(move |path| !home.starts_with(path))
}

#[test]
fn only_the_azure_profile_gets_the_azure_identity() {
    let names = |id: &str| {
        let own = [
            "PATH",
            "AZURE_CLIENT_SECRET",
            "AZURE_OPENAI_API_KEY",
            "npm_config_package",
        ]
        .map(|name| (name.into(), "x".into()));
        build(
            &ProfileId::new(id).unwrap(),
            &Process::default(),
            own.into_iter(),
        )
        .into_iter()
        .map(|(name, _)| name)
        .collect::<Vec<_>>()
    };
    assert_eq!(names("azure"), ["PATH", "AZURE_CLIENT_SECRET"]);
    assert_eq!(names("other"), ["PATH"]);
}
