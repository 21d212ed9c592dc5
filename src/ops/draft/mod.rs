//! `draft`: a descriptor from a host's entry, a registry's record or a saved entry. It drops secrets and guesses nothing.

mod address;
mod arguments;
mod convert;
mod descriptor;
mod notes;
mod request;
mod sandbox;
mod tree;

pub use descriptor::{Draft, DraftError};
pub use request::{DraftRequest, draft_saved};
pub use tree::{DraftOutcome, Drafted, draft_tree};
