//! `draft`: a descriptor from a host's entry or a registry's record. It drops secrets and guesses nothing.

mod address;
mod arguments;
mod convert;
mod notes;
mod paths;
mod request;

pub use request::{DraftError, DraftRequest};
