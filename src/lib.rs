//! Check, approve, prove and hand out MCP server configuration.
//!
//! The types follow one way through, and each is made only by the step before it:
//!
//! | Step | From | To |
//! |---|---|---|
//! | [`Descriptors::read`] | files | [`Profile`]s, which passed every rule |
//! | [`Store::import`], [`Store::enable`], [`Store::turn_on`] | profiles and [`Consent`] | saved [`Settings`] |
//! | [`Store::select_available`], [`Store::select`] | settings | a [`Selection`], which has consent and which the policies admit |
//! | [`ServerMap::new`] | a selection | the real launches, with the token bound in memory |
//! | [`ServerMap::session_config`], [`Runtime::probe`] | a map | the Copilot SDK's configuration, or proof that it works |
//!
//! [`Profile::disclose`] gives what to show before asking for consent, and [`Store::status`] what is saved and ready.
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

// Some code of the lower layers, such as the editor, has no caller but the command line.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

mod approving;
#[cfg(feature = "cli")]
mod cli;
mod error;
mod files;
#[cfg(feature = "cli")]
mod lsp;
mod ops;
mod reading;
mod running;
#[cfg(feature = "test-seams")]
#[doc(hidden)]
pub mod test_seams;
mod text;

/// Makes `cargo test` compile and run the examples of the manual's page.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct LibraryPage;

/// What the targets under `fuzz/` call.
#[cfg(fuzzing)]
#[doc(hidden)]
pub mod internals {
    pub use crate::lsp::Editor;
    pub use crate::reading::document::{Span, Text};
    pub use crate::reading::launch::{CommandLine, Launch, Pin};
    pub use crate::reading::plain_values::PlainValues;
    pub use crate::reading::policy::{Match, copilot_matches, is_allowed, is_denied};
    pub use crate::reading::tool_rules::{
        CommandRule, Folders, PathRule, PathUse, UrlRule, why_malformed,
    };
    pub use crate::running::mcp::envelope::Envelope;
    pub use crate::running::mcp::framing::{Line, Lines};
    pub use crate::running::mcp::message::Message;
    pub use crate::text::hidden_characters;
}

pub use approving::emit::{
    DEFAULT_SYSTEM_MESSAGE, GatewayCommand, Permission, PermissionRequest, options_update,
};
pub use approving::map::{Selection, Server, ServerMap};
pub use approving::profile::{Catalogue, Descriptors, Disclosure, Kind, Profile};
pub use approving::settings::{
    Backup, Consent, Fate, Outcome, Saved, Settings, Store, Switch, Token,
};
pub use approving::sign_in::{StoredCredential, Vault};
#[cfg(feature = "cli")]
pub use cli::run_command_line;
pub use error::{
    Error, KeyringUnavailable, Misfit, Refusal, Result, SandboxFault, UnfitCredential,
};
pub use files::Effect;
pub use ops::check::{Check, ConfigSource, Fixed, FixedFile};
pub use ops::import::{Imported, Others};
pub use ops::migrate::{Migration, MigrationOutcome};
pub use ops::status::{NoticeStatus, ProfileStatus, Readiness, Status};
pub use reading::diagnostic::{Diagnostic, Severity};
pub use reading::document::Location;
pub use reading::find::FileKind;
pub use reading::formats::{Notice, TransportName};
pub use reading::lint::{CheckedFile, CheckedServer, Colour, Format, Report, render_diagnostics};
pub use reading::model::{Connection, CredentialKind, Endpoint, Process, ProfileId, Transport};
pub use reading::policy::{Decision, Dialect, Enforcement, Policy, Provenance, Subject, Verdict};
pub use running::mcp::fault::{Reason, Stage};
pub use running::mcp::tools::ToolState;
pub use running::probe::{ProbeOptions, ProbeReport, Runtime, ServerReport, ToolReport};
pub use secrecy::SecretString;
