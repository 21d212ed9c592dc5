//! The logins of `docker login`.

use std::process::Stdio;

use serde_json::Value;
use tokio::io::AsyncWriteExt;

use super::credential::Credential;
use super::settings_file::{path_in_variable, read_if_present};

/// The name under which Docker keeps the login for its own registry.
const DOCKER_HUB_KEY: &str = "https://index.docker.io/v1/";

/// The user's login for exactly this registry, from Docker's settings or the helper that they name.
pub async fn login_for(registry: &str) -> Option<Credential> {
    let folder = path_in_variable("DOCKER_CONFIG")
        .or_else(|| Some(std::env::home_dir()?.join(".docker")))?;
    let settings: Value =
        serde_json::from_str(&read_if_present(&folder.join("config.json")).ok()?).ok()?;
    let key = if registry == "docker.io" {
        DOCKER_HUB_KEY
    } else {
        registry
    };
    let logins = &settings["auths"];
    let saved = logins.get(key).or(logins.get(format!("https://{key}")));
    // The general helper is asked only about a registry that the user has signed in to.
    let helper = settings["credHelpers"]
        .get(key)
        .or(saved.and(settings.get("credsStore")));
    match helper.and_then(Value::as_str) {
        Some(helper) if !helper.is_empty() => ask_helper(helper, key).await,
        _ => Credential::encoded_basic(saved?["auth"].as_str()?),
    }
}

async fn ask_helper(helper: &str, key: &str) -> Option<Credential> {
    let program = which::which_global(format!("docker-credential-{helper}")).ok()?;
    let mut child = tokio::process::Command::new(program)
        .arg("get")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()
        .ok()?;
    child.stdin.take()?.write_all(key.as_bytes()).await.ok()?;
    let output = child.wait_with_output().await.ok()?;
    let login: Value = serde_json::from_slice(&output.stdout).ok()?;
    Credential::basic(login["Username"].as_str()?, login["Secret"].as_str()?)
}
