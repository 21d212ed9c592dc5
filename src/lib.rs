//! Check, approve, prove and hand out MCP server configuration.
//!
//! The types follow one way through, and each is made only by the step before it:
//!
//! | Step | From | To |
//! |---|---|---|
//! | [`Descriptors::read`] | files | [`Profile`]s, which passed every rule |
//! | [`Store::import`], [`Store::enable`], [`Store::turn_on`] | profiles and [`Consent`] | saved [`Settings`] |
//! | [`Store::select_available`], [`Store::select`] | settings | a [`Selection`], which has consent and the policies' leave |
//! | [`ServerMap::new`] | a selection | the real launches, with the token bound in memory |
//! | [`ServerMap::session_config`], [`Runtime::probe`] | a map | the Copilot SDK's configuration, or proof that it works |
//!
//! [`Check`] lints any host's files by the same rules.
//!
//! ```
//! use mcpermit::{Consent, DEFAULT_SYSTEM_MESSAGE, Descriptors, Others, ServerMap, Store};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! # let root = tempfile::tempdir()?;
//! let store = Store::new(&root);
//! let descriptors = Descriptors::read(&["fixtures/team-notes.json".into()])?;
//! store.import(&descriptors, Others::Keep, Some(Consent::given()))?;
//! store.enable(&store.review(&["team-notes".into()])?, Consent::given())?;
//! store.turn_on(Consent::given())?;
//!
//! let map = ServerMap::new(store.select_available()?)?;
//! let session = map.session_config(DEFAULT_SYSTEM_MESSAGE)?;
//! assert_eq!(session["availableTools"][0], "mcp:team-notes-read_graph");
//! assert!(!map.allows_tool("team-notes-delete_entities"));
//! # Ok(())
//! # }
//! ```

mod cli;
mod connection;
mod diagnostic;
mod diff;
mod document;
mod entry;
mod error;
mod files;
mod finding;
mod hosts;
mod http;
mod launch;
mod names;
mod ops;
mod plain_values;
mod policy;
mod profile;
mod reference;
mod registry;
mod report;
mod rules;
mod runtime;
mod sdk;
mod secrets;
mod settings;
mod text;

/// What the targets under `fuzz/` call.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod internals {
    pub use crate::document::{Span, Text};
    pub use crate::launch::{CommandLine, Launch, Pin};
    pub use crate::ops::check::Examiner;
    pub use crate::plain_values::PlainValues;
    pub use crate::policy::{Match, copilot_matches, is_allowed, is_denied};
    pub use crate::report::{Colour, diagnostics};
    pub use crate::runtime::{Lines, Message};
    pub use crate::text::hidden_characters;
}

pub use cli::run_command_line;
pub use connection::{Connection, Endpoint, Process};
pub use diagnostic::Diagnostic;
pub use entry::Transport;
pub use error::{Error, KeyringUnavailable, Refusal, Result};
pub use files::Effect;
pub use finding::{Location, Severity};
pub use names::ProfileId;
pub use ops::check::{Check, ConfigSource, FileKind};
pub use ops::descriptors::Descriptors;
pub use ops::import::{Imported, Others};
pub use ops::migrate::{Migration, MigrationOutcome};
pub use policy::{Decision, Dialect, Enforcement, Policy, Provenance, Subject, Verdict};
pub use profile::{Catalogue, Kind, Profile};
pub use report::{CheckedFile, CheckedServer, Report};
pub use runtime::{
    ProbeOptions, ProbeReport, Reason, Runtime, ServerReport, Stage, ToolReport, ToolState,
};
pub use sdk::{
    DEFAULT_SYSTEM_MESSAGE, Permission, PermissionRequest, Server, ServerMap, options_update,
};
pub use secrecy::SecretString;
pub use settings::{
    Backup, Consent, Fate, Notice, Outcome, Saved, Selection, Settings, Store, Switch, Token, Vault,
};
