//! Deciding the fate of each saved entry. Every load does this in memory; `migrate` saves the result.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::file::SCHEMA_VERSION;
use super::{Notice, Settings, SettingsFile, Slot, Switch};
use crate::document::{Document, Node, Value};
use crate::entry::Entry;
use crate::finding::{Finding, attribute};
use crate::profile::{self, Catalogue, Descriptor, Identity, Inspected, Profile};
use crate::rules::{self, duplicate_key, inline_secret, reserved_id, schema, unsupported_version};
use crate::secrets::label;
use crate::text::hex;

#[jsonschema::validator(path = "schemas/settings.schema.json", methods = { is_valid = false, validate = false, evaluate = false })]
struct Structure;

/// What a load did with one entry.
#[derive(Clone, Debug, Serialize)]
pub struct Fate {
    /// The entry's ID, or `entry.` and a digest if it has none.
    pub id: String,
    /// What became of it.
    #[serde(rename = "fate")]
    pub outcome: Outcome,
    /// Why.
    pub reason: String,
}

/// What becomes of a saved entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// It stays as it is, switch included.
    Kept,
    /// A built-in returns to today's definition, off.
    Reset,
    /// It broke a rule.
    LeftOut,
}

pub struct Loaded {
    /// Absent when the file as a whole is refused.
    pub settings: Option<Settings>,
    pub fates: Vec<Fate>,
    pub findings: Vec<Finding>,
    pub is_schema_1: bool,
}

pub fn is_settings(root: &Node) -> bool {
    let has = |key: &str, test: fn(&Node) -> bool| {
        root.members()
            .iter()
            .any(|member| member.key.eq_ignore_ascii_case(key) && test(&member.node))
    };
    root.get("Servers").is_some_and(Node::is_array)
        || root.get("SchemaVersion").is_some()
        || (has("Servers", Node::is_array)
            && (has("SchemaVersion", |_| true) || has("Enabled", |_| true)))
}

/// `visit` sees each entry, for a caller that has more to check.
pub fn load(
    document: &Document,
    catalogue: &Catalogue,
    mut visit: impl FnMut(&Entry<'_>),
) -> Loaded {
    let mut loaded = Loaded {
        settings: None,
        fates: Vec::new(),
        findings: rules::check_required_text(document),
        is_schema_1: false,
    };
    let Some(written) = &document.root else {
        return loaded;
    };
    let top = top_level(written);
    let refusals = check_top_level(&top);
    let is_refused = document.fault.is_some() || !refusals.is_empty();
    let is_unknown_version = refusals
        .iter()
        .any(|finding| finding.rule.id == unsupported_version::RULE.id);
    loaded.findings.extend(refusals);
    if is_unknown_version {
        loaded.findings.extend(inline_secret::in_part(written));
        return loaded;
    }
    loaded.is_schema_1 =
        top.get("SchemaVersion").and_then(Node::as_number) != Some(SCHEMA_VERSION.into());
    let lists = written
        .members()
        .iter()
        .filter(|member| member.key.eq_ignore_ascii_case("Servers"));
    let entries: Vec<&Node> = lists.flat_map(|list| list.node.items()).collect();
    let slots = loaded.judge_all(&entries, catalogue, &mut visit);
    if !is_refused {
        let saved = top
            .items_at("ReviewRequired")
            .iter()
            .filter_map(|notice| Notice::deserialize(notice.to_json()).ok());
        loaded.settings = Some(Settings {
            master: Switch::on_if(top.is_true_at("Enabled")),
            slots,
            notices: loaded.notices(saved),
            schema: top.str_at("$schema").unwrap_or_default().to_owned(),
        });
    }
    loaded
}

/// The top level in its one spelling. The entries are taken out, because each has a fate of its own.
fn top_level(written: &Node) -> Node {
    let mut top = profile::respell(written, &SettingsFile::KEYS);
    if let Value::Object(members) = &mut top.value {
        for member in members {
            match (&*member.key, &mut member.node.value) {
                ("Servers", Value::Array(entries)) => entries.clear(),
                ("ReviewRequired", Value::Array(notices)) => {
                    notices
                        .iter_mut()
                        .for_each(|notice| *notice = profile::respell(notice, &["Id", "Reason"]));
                }
                _ => {}
            }
        }
    }
    top
}

fn check_top_level(top: &Node) -> Vec<Finding> {
    if let Some(version) = top
        .get("SchemaVersion")
        .filter(|version| !matches!(version.as_number(), Some(1.0 | 2.0)))
    {
        let message =
            "this version of mcpermit reads a `SchemaVersion` of 1 or 2, written as a number";
        return vec![unsupported_version::RULE.error(
            version.span,
            message,
            "use the mcpermit that wrote the file, or correct the value",
        )];
    }
    let mut findings = schema::explain(
        top,
        Structure::iter_errors(&top.to_json()),
        &SettingsFile::KEYS,
    );
    findings.extend(duplicate_key::below(top));
    findings
}

impl Loaded {
    fn judge_all(
        &mut self,
        written: &[&Node],
        catalogue: &Catalogue,
        visit: &mut impl FnMut(&Entry<'_>),
    ) -> Vec<Slot> {
        let normalised: Vec<Node> = written
            .iter()
            .map(|node| profile::normalise(node))
            .collect();
        let all = normalised
            .iter()
            .map(profile::inspect)
            .inspect(|inspected| visit(&inspected.entry))
            .enumerate();
        let (built_in, mut custom): (Vec<_>, Vec<_>) =
            all.partition(|(_, inspected)| catalogue.find(&inspected.entry.name).is_some());
        let mut slots = Vec::new();
        for profile in catalogue.profiles() {
            let saved: Vec<&Node> = built_in
                .iter()
                .map(|(_, found)| &found.entry)
                .filter(|entry| profile.id().is(&entry.name))
                .map(|entry| entry.node)
                .collect();
            slots.push(Slot::Kept(
                Box::new(profile.clone()),
                self.judge_built_in(profile, &saved),
            ));
        }
        let identities: Vec<Identity> = custom
            .iter()
            .map(|(_, inspected)| Identity::of_inspected(inspected))
            .collect();
        for (index, findings) in profile::conflicts(&identities.iter().collect::<Vec<_>>()) {
            custom[index].1.findings.extend(findings);
        }
        slots.extend(
            custom
                .into_iter()
                .map(|(index, inspected)| self.judge_custom(inspected, written[index])),
        );
        slots
    }

    fn judge_built_in(&mut self, profile: &Profile, saved: &[&Node]) -> Switch {
        let id = profile.id();
        let is_current = |node: &Node| {
            let found = Descriptor::deserialize(node.to_json());
            duplicate_key::below(node).is_empty()
                && found.is_ok_and(|found| {
                    Descriptor {
                        enabled: None,
                        ..found
                    } == *profile.descriptor()
                })
        };
        let cause = match saved {
            [] => return Switch::Off,
            _ if self.is_schema_1 => "was saved under schema 1",
            [only] if is_current(only) => {
                self.fates.push(Fate {
                    id: id.to_string(),
                    outcome: Outcome::Kept,
                    reason: "it is today's definition".into(),
                });
                return Switch::on_if(only.is_true_at("Enabled"));
            }
            _ => "differed from today's definition",
        };
        let next = format!("review `mcpermit show {id}`, then enable or reset it");
        let mut findings: Vec<Finding> = saved
            .iter()
            .flat_map(|node| inline_secret::in_part(node))
            .collect();
        for node in saved {
            let span = node.get("Id").map_or(node.span, |id| id.span);
            findings.push(reserved_id::RULE.warning(
                span,
                format!("this built-in profile {cause}, so it loads as today's, off"),
                &next,
            ));
        }
        attribute(&mut findings, id.as_str());
        self.findings.append(&mut findings);
        self.fates.push(Fate {
            id: id.to_string(),
            outcome: Outcome::Reset,
            reason: format!("it {cause}, so it was reset and is off; {next}"),
        });
        Switch::Off
    }

    fn judge_custom(
        &mut self,
        Inspected {
            entry,
            findings,
            profile,
        }: Inspected<'_>,
        written: &Node,
    ) -> Slot {
        let broken: BTreeSet<&str> = findings
            .iter()
            .filter(|finding| finding.is_error())
            .map(|finding| finding.rule.id)
            .collect();
        self.findings.extend(findings);
        if let Some(profile) = profile.filter(|_| broken.is_empty()) {
            self.fates.push(Fate {
                id: profile.id().to_string(),
                outcome: Outcome::Kept,
                reason: "it passes the rules".into(),
            });
            return Slot::Kept(
                Box::new(profile),
                Switch::on_if(entry.node.is_true_at("Enabled")),
            );
        }
        // By content and not by position, so that its notice still finds it after a save.
        let stand_in = || {
            format!(
                "entry.{}",
                hex(&Sha256::digest(written.to_json().to_string())[..3])
            )
        };
        let id = if entry.name.is_empty() {
            stand_in()
        } else {
            label(&entry.name)
        };
        let rules = Vec::from_iter(broken).join(", ");
        let reason = format!(
            "it was left out because of {rules}; import a corrected descriptor, or remove it; until a migration drops it, `mcpermit show {id} --descriptor` exports it"
        );
        self.fates.push(Fate {
            id: id.clone(),
            outcome: Outcome::LeftOut,
            reason,
        });
        Slot::LeftOut {
            id,
            written: written.clone(),
        }
    }

    /// The saved notices, with this load's own in the place of older ones for the same ID.
    fn notices(&self, saved: impl Iterator<Item = Notice>) -> Vec<Notice> {
        let mut notices: Vec<Notice> = saved.collect();
        let mut places: HashMap<String, usize> = notices
            .iter()
            .enumerate()
            .map(|(place, notice)| (notice.id.to_ascii_lowercase(), place))
            .collect();
        for fate in self
            .fates
            .iter()
            .filter(|fate| fate.outcome != Outcome::Kept)
        {
            let notice = Notice {
                id: fate.id.clone(),
                reason: fate.reason.clone(),
            };
            let place = *places
                .entry(fate.id.to_ascii_lowercase())
                .or_insert(notices.len());
            match notices.get_mut(place) {
                Some(older) => *older = notice,
                None => notices.push(notice),
            }
        }
        notices
    }
}
