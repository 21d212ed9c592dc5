//! mcpermit's own files: descriptors, settings and `mcpermit.toml`. Each has a schema, and a reader that says what
//! it saw. Judging that is left to the rules.

mod config;
mod descriptor;
mod descriptor_reader;
mod digest;
mod schema;
mod settings;
mod settings_reader;
mod spelling;
mod violation;

pub use config::{CONFIG_FILE, ConfigFile, ConfigMistake, ConfigReading, Requirement, Waiver};
pub use descriptor::{
    ArgumentRule, Descriptor, Key, PinnedTool, Sandbox, TransportName, WrittenToolRules, schema_of,
};
pub use descriptor_reader::{
    ProfileReading, ToolKeys, for_repair, is_descriptor, looks_like_descriptor,
};
pub use settings::{Notice, SCHEMA_VERSION, SETTINGS_FILE, SavedEntry, SettingsFile};
pub use settings_reader::{SavedBuiltIn, SettingsReading, is_settings, saved_entries};
pub use violation::{Place, Violation, ViolationKind};
