//! All that must happen before a server's process starts.

use std::fs::File;

use super::cache::mark_in_use;
use super::carry::carry_over;
use super::cool_down::within_cool_down;
use super::{frozen, sandboxed};
use crate::approving::map::Server;
use crate::reading::launch::Launch;
use crate::reading::model::Connection;
use crate::reading::secrets::safe_path;
use crate::running::mcp::fault::ServerFault;
use crate::running::mcp::process::Feedback;
use crate::running::sandbox::{Protection, protection_of};

pub struct Ready {
    /// With the process that is really started, and with grants only if it gets a sandbox.
    pub server: Server,
    /// These keep its install from being cleared away.
    pub in_use: Vec<File>,
}

/// `notify` gets what a person should be told of the server's files.
pub async fn make_ready(
    server: &Server,
    feedback: &Feedback,
    notify: &(dyn Fn(&str) + Sync),
) -> Result<Ready, ServerFault> {
    if protection_of(&server.profile)? == Protection::Sandboxed {
        for place in server.missing_grants() {
            notify(&format!(
                "its sandbox grants {}, which does not exist",
                safe_path(place)
            ));
        }
        let (server, in_use) = sandboxed::install(server, feedback).await?;
        return Ok(Ready {
            server,
            in_use: Vec::from_iter(in_use),
        });
    }

    let server = server.without_sandbox();
    let mut in_use = Vec::from_iter(mark_in_use(&server));
    let installed = frozen::install(&server, feedback).await;
    let server = match &installed {
        Some((record, _)) => {
            in_use.extend(frozen::hold_uv_cache(record).await);
            server
        }
        None => within_cool_down(&server).await.unwrap_or(server),
    };
    for notice in carry_over(
        &server,
        installed.as_ref().map(|(record, _)| &*record.folder),
    )
    .await?
    {
        notify(&notice);
    }
    Ok(Ready {
        server: installed.map_or(server, |(_, direct)| direct),
        in_use,
    })
}

/// Installs what a first start would, and starts no server. It returns whether the launch is of a kind that is installed once.
pub async fn install_ahead(server: &Server) -> Result<bool, ServerFault> {
    let feedback = Feedback::default();
    let Connection::Stdio(process) = server.connection() else {
        return Ok(false);
    };
    if protection_of(&server.profile)? == Protection::Sandboxed {
        return Ok(sandboxed::install(server, &feedback).await?.1.is_some());
    }
    let launch = Launch::of_words(&process.words()).unwrap_or_default();
    if frozen::tool_run(server, process, &launch).is_none()
        || server.refuse_without_workspace().is_err() && !server.profile.starts_privately()
    {
        return Ok(false);
    }
    let _in_use = mark_in_use(server);
    frozen::install(&server.without_sandbox(), &feedback)
        .await
        .map(|_| true)
        .ok_or(ServerFault::NotDownloaded)
}
