//! What a probe found.

use serde::Serialize;

use crate::approving::map::Server;
use crate::reading::model::ProfileId;
use crate::running::mcp::fault::{Reason, ServerFault, Stage};
use crate::running::mcp::tools::ToolState;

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
    /// The hosts that its sandbox kept it from reaching.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub refused_hosts: Vec<String>,
    /// What else a person should know, such as that it ran without its optional sandbox.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<String>,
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
    pub(super) fn fail(&mut self, server: &Server, stage: Stage, fault: ServerFault) {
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
