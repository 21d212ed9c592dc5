//! `lsp`: `check` as a language server. It starts nothing, and uses no network.

mod editor;
mod open_file;
mod positions;
mod serve;

#[cfg(fuzzing)]
pub use editor::Editor;
pub use serve::serve;
