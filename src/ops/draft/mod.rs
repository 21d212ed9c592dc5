//! `draft`: a descriptor from a host's entry or a registry's record. It drops secrets and guesses nothing.

mod address;
mod arguments;
mod convert;
mod descriptor;
mod notes;
mod request;
mod tree;

pub use descriptor::{Draft, DraftError};
pub use request::DraftRequest;
pub use tree::{Drafted, Outcome, draft_tree};
