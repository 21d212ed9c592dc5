//! What looks like a credential, and how it is kept out of every output.

mod addresses;
mod locations;
mod mask;
mod naming;
mod placeholder;
mod randomness;
mod redact;
mod scan;
mod secret;
mod shapes;
#[cfg(test)]
mod tests;
mod tree;
mod values;

pub use mask::{Mask, Reveal};
pub use naming::is_credential_name;
pub use randomness::looks_generated;
pub use redact::{MASK, label, quote, redact, redact_prose, redact_tree, shown, veil};
pub use scan::{in_prose, in_text, is_pair_flag};
pub use secret::{Secret, Verdict};
pub use tree::{Holder, in_node};
