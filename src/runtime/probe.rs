//! The probe: connect, list, judge, close. It never calls a tool.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::join_all;
use serde::Serialize;
use tokio::time::{Instant, timeout_at};

use super::client::Client;
use super::fault::{Fault, Reason, Stage};
use super::link::Closing;
use super::{Listing, Runtime, Scope, ToolState};
use crate::connection::Connection;
use crate::error::{Error, Result};
use crate::files;
use crate::names::ProfileId;
use crate::sdk::{Server, ServerMap};

/// How to probe.
#[derive(Clone, Debug)]
pub struct ProbeOptions {
    /// For the whole run. Closing may take four seconds more.
    pub timeout: Duration,
    /// A folder for the standard error of custom stdio servers.
    pub server_log: Option<PathBuf>,
}

impl Default for ProbeOptions {
    fn default() -> Self {
        Self {
            timeout: Duration::from_secs(90),
            server_log: None,
        }
    }
}

/// The record of a probe that has ended. It describes no live connection.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ProbeReport {
    /// In the map's order.
    pub servers: Vec<ServerReport>,
}

/// How one server fared.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServerReport {
    /// The profile's ID.
    pub id: ProfileId,
    /// Whether every allowlisted tool was ready, and closing was confirmed.
    pub passed: bool,
    /// Where it failed.
    pub stage: Option<Stage>,
    /// Why it failed.
    pub reason: Option<Reason>,
    /// What happened and the next step, in mcpermit's words.
    pub message: Option<String>,
    /// The version that was agreed.
    pub protocol_version: Option<&'static str>,
    /// Whether nothing of the server is known to be running.
    pub closed: bool,
    /// Each allowlisted tool, once the whole list has been read.
    pub tools: Vec<ToolReport>,
    /// Lines on the server's standard output that were not protocol.
    pub stray_lines: usize,
    /// From start to close.
    pub milliseconds: u128,
}

/// One allowlisted tool.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ToolReport {
    /// Its name in the allowlist.
    pub name: String,
    /// What the probe found.
    pub state: ToolState,
}

impl ProbeReport {
    /// Whether every server passed.
    pub fn passed(&self) -> bool {
        self.servers.iter().all(|server| server.passed)
    }
}

impl ServerReport {
    fn fail(&mut self, server: &Server, stage: Stage, fault: Fault) {
        self.passed = false;
        self.stage = Some(if fault.reason() == Reason::NeedsAuth {
            Stage::Authentication
        } else {
            stage
        });
        self.reason = Some(fault.reason());
        self.message = Some(fault.explain(server));
    }
}

impl Runtime {
    /// Probes every server of `map` at once, and calls `on_end` as each one ends.
    ///
    /// Once `cancel` resolves, nothing passes. Await the result to its end: it closes the servers.
    pub async fn probe(
        &self,
        map: &ServerMap,
        options: &ProbeOptions,
        cancel: impl Future<Output = ()>,
        on_end: impl Fn(&ServerReport),
    ) -> Result<ProbeReport> {
        let surveys = self
            .survey(map, options, Scope::Allowlisted, cancel, on_end)
            .await?;
        Ok(ProbeReport {
            servers: surveys.into_iter().map(|(report, _)| report).collect(),
        })
    }

    /// The probe, with what each server listed.
    pub(crate) async fn survey(
        &self,
        map: &ServerMap,
        options: &ProbeOptions,
        scope: Scope,
        cancel: impl Future<Output = ()>,
        on_end: impl Fn(&ServerReport),
    ) -> Result<Vec<(ServerReport, Listing)>> {
        let logs: Vec<_> = map
            .servers()
            .iter()
            .map(|server| open_log(server, options.server_log.as_deref()))
            .collect::<Result<_>>()?;
        let deadline = Instant::now() + options.timeout;
        let cancel = cancel.shared();
        let surveys = map.servers().iter().zip(logs).map(async |(server, log)| {
            let survey = survey_one(
                Client::new(self, server, log),
                scope,
                deadline,
                cancel.clone(),
            )
            .await;
            on_end(&survey.0);
            survey
        });
        let mut surveys = join_all(surveys).await;
        // A signal that arrived a moment ago is seen only after the executor has polled for it.
        tokio::task::yield_now().await;
        if cancel.now_or_never().is_some() {
            for (server, (report, _)) in map
                .servers()
                .iter()
                .zip(&mut surveys)
                .filter(|(_, (report, _))| report.passed)
            {
                report.fail(server, Stage::Shutdown, Fault::Cancelled);
            }
        }
        Ok(surveys)
    }
}

impl Client<'_> {
    /// Connects and lists. An answer after the deadline counts for nothing.
    pub async fn open(&mut self, scope: Scope, deadline: Instant) -> Result<Listing, Fault> {
        let work = async {
            self.connect().await?;
            self.list_tools(scope).await
        };
        timeout_at(deadline, work)
            .await
            .ok()
            .filter(|_| Instant::now() <= deadline)
            .unwrap_or(Err(Fault::TimedOut))
    }
}

async fn survey_one(
    mut client: Client<'_>,
    scope: Scope,
    deadline: Instant,
    cancel: impl Future<Output = ()>,
) -> (ServerReport, Listing) {
    let (server, started) = (client.server, Instant::now());
    let listed = tokio::select! {
        biased;
        () = cancel => Err(Fault::Cancelled),
        listed = client.open(scope, deadline) => listed,
    };
    let closed = client.close().await == Closing::Confirmed;
    let judge = |listing: &Listing| {
        server
            .tools()
            .iter()
            .map(|name| ToolReport {
                name: name.clone(),
                state: listing.state(name),
            })
            .collect()
    };
    let mut report = ServerReport {
        id: server.id().clone(),
        passed: true,
        stage: None,
        reason: None,
        message: None,
        protocol_version: client.era.map(super::era::Era::version),
        closed,
        tools: listed
            .as_ref()
            .ok()
            .filter(|_| scope == Scope::Allowlisted)
            .map(judge)
            .unwrap_or_default(),
        stray_lines: client.stray_lines(),
        milliseconds: started.elapsed().as_millis(),
    };
    match &listed {
        _ if !closed => report.fail(server, Stage::Shutdown, Fault::Unconfirmed),
        Err(fault) => report.fail(server, client.stage, *fault),
        Ok(_)
            if report
                .tools
                .iter()
                .any(|tool| tool.state != ToolState::Ready) =>
        {
            report.fail(server, Stage::Discovery, Fault::ToolsNotReady)
        }
        Ok(_) => {}
    }
    (report, listed.unwrap_or_default())
}

/// A built-in's log could hold the user's identity, so only custom servers get one.
fn open_log(server: &Server, folder: Option<&Path>) -> Result<Option<File>> {
    let Some(folder) = folder
        .filter(|_| server.is_custom() && matches!(server.connection(), Connection::Stdio(_)))
    else {
        return Ok(None);
    };
    files::create_private_folder(folder)?;
    let path = folder.join(format!("{}.log", server.id()));
    // A new file, because an old one may be readable by others, or be a link.
    let _ = std::fs::remove_file(&path);
    files::private_file()
        .create_new(true)
        .open(&path)
        .map(Some)
        .map_err(Error::io("write the log", &path))
}
