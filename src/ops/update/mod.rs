//! `update`: changing the versions in the files that a check takes.
//!
//! `run` finds the packages and has them looked up, `edit` makes each file's new text, `freeze` adds a descriptor's
//! date, and `repin` its tools.

mod edit;
mod freeze;
mod outcome;
mod repin;
mod run;
mod scope;

pub use outcome::{Cause, Problem, UpdatedFile};
pub use run::Update;
pub use scope::Scope;
