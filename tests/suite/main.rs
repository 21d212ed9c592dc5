//! The built command and the library, used as their users would.
// Some helpers and imports serve only the tests that need Unix.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, unused_imports))]

mod approval;
#[cfg(unix)]
mod approval_variants;
mod approved;
mod audit;
mod call_log;
mod check;
mod convert_tree;
mod credential;
mod data;
mod denials;
mod docs;
mod draft;
mod editor;
mod emit;
#[cfg(target_os = "linux")]
mod escapes;
mod fix;
mod frozen;
mod gateway;
mod gateway_faults;
mod gateway_host;
mod host_files;
mod host_places;
mod hosts;
#[path = "../support/http.rs"]
mod http;
mod import;
mod launches;
mod layers;
mod lazy_start;
mod leaks;
mod library;
mod limits;
mod locked;
mod losses;
mod machine;
mod migrate;
mod package_registry;
mod pin;
mod places;
mod policy;
mod probe;
mod profile_secrets;
mod properties;
mod recovery;
mod registry;
mod revocation;
mod rules;
mod sandbox;
mod secrets;
mod servers;
mod sign_in;
mod sign_in_drafts;
mod sign_in_review;
mod staged_update;
mod sync;
mod tool_rules;
mod tool_rules_of_addresses;
mod update;
mod update_managers;
mod update_registries;
mod verdicts;
mod waivers;
mod workspace;
mod write;
