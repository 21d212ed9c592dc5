//! `check`: every file, every problem, in one run.

mod ignores;
mod imported_together;
mod run;
mod sift;
mod unknown_hosts;
mod walk;

pub use run::{Check, ConfigSource};
