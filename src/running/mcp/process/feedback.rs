//! Where a server's process leaves word for the person who runs it.

use std::fs::File;
use std::sync::Arc;

use crate::running::sandbox::RefusedHosts;

#[derive(Clone, Default)]
pub struct Feedback {
    /// It gets the standard error of the server, and of its install.
    pub log: Option<Arc<File>>,
    pub refused: RefusedHosts,
}
