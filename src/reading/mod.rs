//! The first wing: reading files and judging them. Nothing here starts a process or uses the network.

pub mod advisories;
pub mod diagnostic;
pub mod diff;
pub mod document;
pub mod find;
pub mod formats;
pub mod hosts;
pub mod instructions;
pub mod launch;
pub mod lint;
pub mod model;
pub mod plain_values;
pub mod policy;
pub mod reach;
pub mod secrets;
pub mod tool_rules;
