//! `sync`: making one user's settings and hosts agree with a folder of descriptors.
//!
//! The settings are saved in one step, and then each host's file in one step. Every step is worked out from what is
//! on disk, so a run that was cut off is finished by the next.

mod hosts;
mod install;
mod profiles;
mod run;

pub use hosts::SyncedHost;
pub use install::install_all;
pub use profiles::{NewProfiles, SwitchAfterSync, SyncedProfile};
pub use run::{Sync, Synced};
