//! What a rule consists of.

use super::approval::Approval;
use super::context::Context;
use super::file::File;
use super::known_servers::SavedProfiles;
use crate::formats::{ProfileReading, Requirement, Waiver};
use crate::model::{Conventions, Entry, Identity};
use crate::policy::Ruling;

pub struct Rule {
    pub id: &'static str,
    /// What is wrong when it fires, in one sentence.
    pub summary: &'static str,
    /// Why that matters, and where the rule's limits are.
    pub why: &'static str,
    pub example: Example,
    pub hooks: &'static [Hook],
}

/// A function of a rule, and what the engine calls it for.
pub enum Hook {
    /// Each server: a custom profile, or an entry of a host's file.
    Entry(fn(&Entry<'_>, &mut Context<'_>)),
    /// Each custom profile, in a descriptor or in the settings.
    Profile(fn(&Entry<'_>, &mut Context<'_>)),
    /// Each entry of a host's file, with what is known of that host.
    HostEntry(fn(&Entry<'_>, &Conventions, &mut Context<'_>)),
    /// Whatever stands in the place of a custom profile, even if it is no object, with what the schema says of it.
    Descriptor(fn(&ProfileReading, &mut Context<'_>)),
    /// Each descriptor file's profile, when the check's configuration requires this of it.
    Required(Requirement, fn(&Entry<'_>, &mut Context<'_>)),
    /// Each file as a whole.
    File(fn(&File<'_>, &mut Context<'_>)),
    /// What the policy says of each server, when the check has a policy.
    Ruling(fn(&Ruling, &mut Context<'_>)),
    /// Each entry of a host's file and how it stands to the approved folder, when the check has one.
    Approval(fn(&Entry<'_>, &Approval<'_>, &mut Context<'_>)),
    /// Each entry of a host's file, when the check has the user's saved profiles.
    Saved(fn(&Entry<'_>, &SavedProfiles, &mut Context<'_>)),
    /// The profiles that are used together: those of the settings, or of a set of descriptor files.
    ProfileSet(fn(&ProfileSet<'_>, &mut Context<'_>)),
    /// Each waiver that covered nothing, once all files have been checked.
    UnusedWaiver(fn(&Waiver, &mut Context<'_>)),
}

pub struct ProfileSet<'a> {
    /// A finding names one of these by its index, with [`Context::about_profile`].
    pub custom: &'a [&'a Identity],
    pub built_ins: &'a [Identity],
}

/// One file before and after the fix. The manual shows both, and the tests check both.
pub struct Example {
    pub file: &'static str,
    pub failing: &'static str,
    pub passing: &'static str,
}

/// The example in `fixtures/rules/RULE/fail/FILE` and `fixtures/rules/RULE/pass/FILE`.
macro_rules! example {
    ($rule:literal, $file:literal) => {
        $crate::lint::rule::Example {
            file: $file,
            failing: include_str!(concat!("../../../fixtures/rules/", $rule, "/fail/", $file)),
            passing: include_str!(concat!("../../../fixtures/rules/", $rule, "/pass/", $file)),
        }
    };
}
pub(super) use example;
