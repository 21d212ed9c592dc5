//! Profiles: the built-in ones, and those that descriptors become when they pass the rules.

mod catalogue;
mod checked;
mod descriptors;
mod disclosure;
mod folder;
mod placeholders;

pub use catalogue::Catalogue;
pub use checked::{Kind, Profile};
pub(crate) use descriptors::DescriptorFile;
pub use descriptors::Descriptors;
pub use disclosure::Disclosure;
pub use folder::{DescriptorFolder, could_be_descriptor, is_set_apart};
pub use placeholders::{cache_folder, trial_cache_folder};
