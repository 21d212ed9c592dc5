//! One user task a file, made from the layers below.

pub mod check;
pub mod descriptors;
pub mod draft;
pub mod emit;
pub mod gateway_entry;
pub mod generate;
pub mod import;
pub mod migrate;
pub mod pin;
pub mod serve;
pub mod status;
pub mod write;
mod write_plan;
