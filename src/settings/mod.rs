//! The saved profiles, their switches and their notices.

mod credential;
mod file;
mod load;
mod selection;
mod store;
mod switches;

pub use credential::{SystemKeyring, Token, Vault};
pub use file::{Notice, SettingsFile};
pub use load::{Fate, Outcome, is_settings, load};
pub use selection::{Consent, Selected, Selection};
pub use store::{Backup, FILE_NAME, Saved, Store};

use crate::document::{Node, Value};
use crate::error::Refusal;
use crate::profile::Profile;
use crate::secrets::label;

/// The master switch, or a profile's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// A person consented.
    On,
    /// Where everything starts.
    Off,
}

impl Switch {
    fn on_if(enabled: bool) -> Self {
        if enabled { Self::On } else { Self::Off }
    }
}

/// One item of `Servers`.
pub(crate) enum Slot {
    Kept(Box<Profile>, Switch),
    /// An entry that broke a rule. It stays in the file as it was written, and does nothing.
    LeftOut {
        id: String,
        written: Node,
    },
}

/// The settings as a load leaves them.
pub struct Settings {
    pub(crate) master: Switch,
    pub(crate) slots: Vec<Slot>,
    pub(crate) notices: Vec<Notice>,
    /// The file's own `$schema`, for editors.
    schema: String,
}

impl Slot {
    pub fn id(&self) -> &str {
        match self {
            Self::Kept(profile, _) => profile.id().as_str(),
            Self::LeftOut { id, .. } => id,
        }
    }
}

impl Settings {
    /// The master switch.
    pub fn master(&self) -> Switch {
        self.master
    }

    /// The profiles that passed the rules, built-ins included, each with its own switch.
    pub fn profiles(&self) -> impl Iterator<Item = (&Profile, Switch)> {
        self.slots.iter().filter_map(|slot| match slot {
            Slot::Kept(profile, switch) => Some((&**profile, *switch)),
            Slot::LeftOut { .. } => None,
        })
    }

    /// What awaits a person's review.
    pub fn notices(&self) -> &[Notice] {
        &self.notices
    }

    /// The entries of that ID which broke a rule, as they are written.
    pub(crate) fn left_out(&self, wanted: &str) -> Vec<&Node> {
        let written = self.slots.iter().filter_map(|slot| match slot {
            Slot::LeftOut { id, written } if id.eq_ignore_ascii_case(wanted) => Some(written),
            _ => None,
        });
        written.collect()
    }

    pub(crate) fn notice(&self, id: &str) -> Option<&Notice> {
        self.notices
            .iter()
            .find(|notice| notice.id.eq_ignore_ascii_case(id))
    }

    pub(crate) fn find(&self, id: &str) -> Result<(&Profile, Switch), Refusal> {
        self.profiles()
            .find(|(profile, _)| profile.id().is(id))
            .ok_or_else(|| {
                let owner = self
                    .profiles()
                    .find(|(profile, _)| profile.tools().iter().any(|tool| tool == id));
                match (self.notice(id), owner) {
                    (Some(notice), _) => notice.refusal(),
                    (None, Some((profile, _))) => Refusal::IsTool(label(id), profile.id().clone()),
                    (None, None) => Refusal::Unknown(label(id)),
                }
            })
    }

    pub(crate) fn set_switch(&mut self, id: &str, to: Switch) {
        for slot in self
            .slots
            .iter_mut()
            .filter(|slot| slot.id().eq_ignore_ascii_case(id))
        {
            match slot {
                Slot::Kept(_, switch) => *switch = to,
                // Or it would come back on when its typo is corrected.
                Slot::LeftOut {
                    written:
                        Node {
                            value: Value::Object(members),
                            ..
                        },
                    ..
                } => {
                    let switches = members
                        .iter_mut()
                        .filter(|member| member.key.eq_ignore_ascii_case("Enabled"));
                    switches.for_each(|member| member.node.value = Value::Bool(to == Switch::On));
                }
                Slot::LeftOut { .. } => {}
            }
        }
    }

    pub(crate) fn clear_notice(&mut self, id: &str) {
        self.notices
            .retain(|notice| !notice.id.eq_ignore_ascii_case(id));
    }

    /// Deletes every entry whose ID is chosen, and its notice.
    pub(crate) fn delete(&mut self, is_chosen: impl Fn(&str) -> bool) {
        self.slots.retain(|slot| !is_chosen(slot.id()));
        self.notices.retain(|notice| !is_chosen(&notice.id));
    }
}
