//! `inventory`: what the files of a check would run, and where.

mod cyclonedx;
mod items;

pub use cyclonedx::bill_of_materials;
pub use items::{Inventory, Item};
