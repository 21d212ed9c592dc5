//! `inspect`: starting a descriptor's server to hear what it says about its tools.

use std::path::Path;

use crate::document::{Document, Syntax};
use crate::error::{Error, Result};
use crate::formats::ToolKeys;
use crate::mcp;
use crate::mcp::tools::{Listing, ToolScope};
use crate::policy::Enforcement;
use crate::probe::{ProbeOptions, Runtime, ServerReport};
use crate::profile::Descriptors;
use crate::settings::Consent;

/// One descriptor whose server is about to be asked for its tools.
pub struct Inspection {
    pub descriptors: Descriptors,
    scope: ToolScope,
}

#[derive(Debug)]
pub enum InspectError {
    /// The server did not give a usable list.
    Failed(Box<ServerReport>),
    Other(Error),
}

impl Inspection {
    /// The old pins are never read. Nor is the allowlist where all tools are listed, because it is yet to be chosen.
    pub fn read(path: &Path, scope: ToolScope) -> Result<Self> {
        let tool_keys = match scope {
            ToolScope::All => ToolKeys::Neither,
            ToolScope::Allowlisted => ToolKeys::AllowlistOnly,
        };
        let document = Document::read(path, Syntax::Json);
        Ok(Self {
            descriptors: Descriptors::check(vec![(path.to_owned(), document)], tool_keys)?,
            scope,
        })
    }

    pub fn list_tools(
        &self,
        enforcement: &Enforcement,
        options: &ProbeOptions,
        consent: Consent,
    ) -> Result<Listing, InspectError> {
        let map = self
            .descriptors
            .server_map(enforcement, consent)
            .map_err(InspectError::Other)?;
        let surveys = mcp::block_on(async {
            Runtime::default()
                .survey(&map, options, self.scope, mcp::interruption(), |_| {})
                .await
        });
        let (report, listing) = surveys
            .map_err(InspectError::Other)?
            .pop()
            .expect("one descriptor makes one server");
        if report.passed {
            Ok(listing)
        } else {
            Err(InspectError::Failed(Box::new(report)))
        }
    }
}
