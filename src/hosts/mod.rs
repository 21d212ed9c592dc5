//! The programs that keep MCP servers in files of their own.
//!
//! `host` defines what is known of one kind of file, and `known/` holds one host a file. `read` turns any of them
//! into entries and observations, and `write` goes the other way.

mod fields;
mod find;
mod host;
mod known;
mod locate;
mod observation;
mod read;
mod write;

pub use find::{by_content, by_id, by_path, ids, is_host_folder, user_files, writable};
pub use host::{Host, HostReading, Machine, Outgoing, Purpose};
pub use known::server_json::{is_record as is_registry_record, secret_inputs};
pub use observation::{Expected, Observation, Seen};
pub use read::read;
