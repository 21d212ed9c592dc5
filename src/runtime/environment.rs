//! A server's environment, which is built and not inherited.

use std::ffi::OsString;

use crate::connection::Process;
use crate::names::{AZURE, ProfileId};

const TO_RUN: &str = "PATH HOME USER LOGNAME SHELL LANG LANGUAGE LC_ALL LC_CTYPE TZ TMPDIR TEMP TMP XDG_CACHE_HOME \
    XDG_CONFIG_HOME XDG_DATA_HOME XDG_RUNTIME_DIR __CF_USER_TEXT_ENCODING JAVA_HOME DOTNET_ROOT GOROOT GOPATH \
    PYENV_ROOT NVM_DIR VOLTA_HOME ASDF_DIR ASDF_DATA_DIR DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG";

const WINDOWS: &str = "SystemRoot SystemDrive windir ComSpec PATHEXT USERPROFILE USERNAME HOMEDRIVE HOMEPATH APPDATA \
    LOCALAPPDATA ProgramData ProgramFiles ProgramFiles(x86) ProgramW6432 CommonProgramFiles PROCESSOR_ARCHITECTURE \
    NUMBER_OF_PROCESSORS OS";

const NETWORK: &str = "HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy \
    NODE_USE_ENV_PROXY SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS NODE_USE_SYSTEM_CA REQUESTS_CA_BUNDLE \
    CURL_CA_BUNDLE GIT_SSL_CAINFO";

/// Named one by one: npm's other variables can hold tokens, or choose another package.
const MIRRORS: &str = "NPM_CONFIG_REGISTRY npm_config_registry NPM_CONFIG_USERCONFIG npm_config_userconfig \
    NPM_CONFIG_CACHE npm_config_cache NPM_CONFIG_CAFILE npm_config_cafile NPM_CONFIG_OFFLINE npm_config_offline \
    NPM_CONFIG_PROXY npm_config_proxy NPM_CONFIG_HTTPS_PROXY npm_config_https_proxy COREPACK_NPM_REGISTRY \
    YARN_NPM_REGISTRY_SERVER BUN_CONFIG_REGISTRY PIP_INDEX_URL PIP_EXTRA_INDEX_URL PIP_FIND_LINKS PIP_NO_INDEX \
    PIP_CERT PIP_CONFIG_FILE UV_INDEX UV_INDEX_URL UV_DEFAULT_INDEX UV_EXTRA_INDEX_URL UV_FIND_LINKS UV_NATIVE_TLS \
    UV_SYSTEM_CERTS UV_CACHE_DIR UV_OFFLINE UV_CONFIG_FILE GOPROXY GOPRIVATE GONOSUMDB GOSUMDB NUGET_PACKAGES";

const AZURE_IDENTITY: &str = "AZURE_TENANT_ID AZURE_CLIENT_ID AZURE_CLIENT_SECRET AZURE_CLIENT_CERTIFICATE_PATH \
    AZURE_CLIENT_CERTIFICATE_PASSWORD AZURE_FEDERATED_TOKEN_FILE AZURE_AUTHORITY_HOST AZURE_SUBSCRIPTION_ID \
    AZURE_CONFIG_DIR AZURE_TOKEN_CREDENTIALS AZURE_MCP_COLLECT_TELEMETRY IDENTITY_ENDPOINT IDENTITY_HEADER \
    MSI_ENDPOINT MSI_SECRET";

/// The Secret Service is found through this.
const KEYRING: &str = "DBUS_SESSION_BUS_ADDRESS";

fn passed_on(id: &ProfileId) -> impl Iterator<Item = &'static str> {
    let tables = [
        TO_RUN,
        if cfg!(windows) { WINDOWS } else { "" },
        NETWORK,
        MIRRORS,
        if id.is(AZURE) { AZURE_IDENTITY } else { "" },
    ];
    tables.into_iter().flat_map(str::split_ascii_whitespace)
}

/// What a host must pass to the gateway, for its server and for the keyring.
pub fn variables_for_gateway(id: &ProfileId) -> Vec<&'static str> {
    passed_on(id).chain([KEYRING]).collect()
}

/// The profile's own variables come last, and so win.
pub fn build(
    id: &ProfileId,
    process: &Process,
    own: impl Iterator<Item = (OsString, OsString)>,
) -> Vec<(OsString, OsString)> {
    let is_passed_on = |name: &str| {
        let lower = name.to_ascii_lowercase();
        name.starts_with("LC_")
            || (lower.starts_with("npm_config_@") && lower.ends_with(":registry"))
            || passed_on(id)
                .any(|known| known == name || (cfg!(windows) && known.eq_ignore_ascii_case(name)))
    };
    let inherited = own.filter(|(name, _)| name.to_str().is_some_and(is_passed_on));
    inherited
        .chain(
            process
                .env
                .iter()
                .map(|(name, value)| (name.into(), value.into())),
        )
        .collect()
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
