//! Deciding what `emit --write` does to each entry of a host's file.

use std::collections::{HashMap, HashSet};

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::gateway_command::GatewayCommand;
use crate::document::{Edit, Member, Node};
use crate::model::{DIALECT_VARIABLE, GatewayCall, POLICY_VARIABLE};
use crate::text::has_reference;

/// Keys that change what an entry starts or calls.
const LAUNCH_KEYS: &[&str] = &[
    "command",
    "args",
    "env",
    "environment",
    "transport",
    "envFile",
    "cwd",
    "url",
    "httpUrl",
    "serverUrl",
    "headers",
    "http_headers",
];
const VARIABLES_KEYS: [&str; 2] = ["env", "environment"];
/// Keys whose values are only mcpermit's suggestion, so a person's own value stays.
const SUGGESTED_KEYS: &[&str] = &["timeout", "startup_timeout_sec"];

/// What happens to an entry that cannot be updated without losing what a person wrote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflicts {
    Refuse,
    /// The entry stays as it is, and the others are still written.
    Skip,
    Replace,
}

/// What happens to this root's gateway entries for profiles that are not in the map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leftovers<'a> {
    Keep,
    /// All go but those of these IDs, which are in lower case.
    PruneExcept(&'a [String]),
}

#[derive(Debug, thiserror::Error)]
pub enum Conflict {
    #[error("it already has another entry named `{0}`")]
    OtherEntry(String),
    #[error(
        "its entry `{0}` gives the gateway arguments that would be lost, such as a policy or a lock"
    )]
    AddedArguments(String),
}

#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum EntryChange {
    Added,
    Updated,
    Removed,
}

pub struct Plan<'a> {
    map_path: &'a [&'a str],
    gateway: &'a GatewayCommand,
    conflicts: Conflicts,
    leftovers: Leftovers<'a>,
    pub edits: Vec<Edit>,
    /// Whether the edits change or remove anything, and do not only add.
    pub overwrites: bool,
    pub kept_leftovers: Vec<String>,
    pub widened: Vec<String>,
    pub skipped: Vec<Conflict>,
    /// By the entry's name.
    pub changes: IndexMap<String, EntryChange>,
}

impl<'a> Plan<'a> {
    pub fn new(
        map_path: &'a [&'a str],
        gateway: &'a GatewayCommand,
        conflicts: Conflicts,
        leftovers: Leftovers<'a>,
    ) -> Self {
        Self {
            map_path,
            gateway,
            conflicts,
            leftovers,
            edits: Vec::new(),
            overwrites: false,
            kept_leftovers: Vec::new(),
            widened: Vec::new(),
            skipped: Vec::new(),
            changes: IndexMap::new(),
        }
    }

    pub fn merge(
        &mut self,
        existing: &[Member],
        wanted: &IndexMap<String, Value>,
    ) -> Result<(), Conflict> {
        let wanted_ids: HashSet<String> = wanted.keys().map(|id| id.to_ascii_lowercase()).collect();
        for Member { key, node } in existing {
            let entry = node.to_json();
            // A person may have given the entry another name than its profile's.
            let served = self
                .gateway_call(&entry)
                .map(|call| call.id.to_ascii_lowercase());
            let Some(served) = served.filter(|_| !wanted.contains_key(&key.value)) else {
                continue;
            };
            if wanted_ids.contains(&served) && !key.eq_ignore_ascii_case(&served) {
                continue;
            }
            match self.leftovers {
                Leftovers::PruneExcept(spared) if !spared.contains(&served) => {
                    self.edits
                        .push(Edit::remove(&[self.map_path, &[key]].concat()));
                    self.changes.insert(key.value.clone(), EntryChange::Removed);
                    self.overwrites = true;
                }
                _ => self.kept_leftovers.push(key.value.clone()),
            }
        }
        let by_name: HashMap<&str, &Node> = existing
            .iter()
            .map(|member| (&*member.key, &member.node))
            .collect();
        for (name, entry) in wanted {
            let Some(node) = by_name.get(name.as_str()) else {
                self.changes.insert(name.clone(), EntryChange::Added);
                self.set(&[name], entry.clone());
                continue;
            };
            match self.merge_entry(name, node, entry) {
                Err(conflict) if self.conflicts == Conflicts::Skip => self.skipped.push(conflict),
                merged => merged?,
            }
        }
        Ok(())
    }

    fn merge_entry(&mut self, name: &str, existing: &Node, wanted: &Value) -> Result<(), Conflict> {
        let existing_json = existing.to_json();
        let may_lose = self.conflicts == Conflicts::Replace;
        match (
            self.own_gateway(name, &existing_json),
            self.own_gateway(name, wanted),
        ) {
            (Some(old), Some(new)) if may_lose || old.is_kept_by(&new) => {
                self.update(name, existing, wanted)
            }
            (Some(_), Some(_)) => return Err(Conflict::AddedArguments(name.to_owned())),
            _ if is_same_launch(existing, wanted) => {}
            (old, _) => {
                let plain = self.gateway.process(name).words();
                let plain = GatewayCall::parse(plain.iter().map(String::as_str));
                if !may_lose
                    && !old
                        .zip(plain)
                        .is_some_and(|(old, plain)| old.is_kept_by(&plain))
                {
                    return Err(Conflict::OtherEntry(name.to_owned()));
                }
                self.set(&[name], wanted.clone());
                self.overwrites = true;
            }
        }
        Ok(())
    }

    /// Sets the keys that mcpermit writes, and leaves those that a person added.
    fn update(&mut self, name: &str, existing: &Node, wanted: &Value) {
        for (key, value) in wanted.as_object().into_iter().flatten() {
            if VARIABLES_KEYS.contains(&key.as_str())
                && existing.get(key).is_some_and(Node::is_object)
            {
                continue;
            }
            let Some(old) = existing.get(key).map(Node::to_json) else {
                self.set(&[name, key], value.clone());
                continue;
            };
            // A person may have Codex pass on more variables than the gateway asks for.
            let value = if key == "env_vars" {
                union(&old, value)
            } else {
                value.clone()
            };
            if old == value || SUGGESTED_KEYS.contains(&key.as_str()) {
                continue;
            }
            let old_items = strings(&old);
            if !matches!(key.as_str(), "command" | "args")
                && strings(&value).iter().any(|item| !old_items.contains(item))
            {
                self.widened.push(format!("`{key}` of `{name}`"));
            }
            self.set(&[name, key], value);
            self.overwrites = true;
        }
        for key in VARIABLES_KEYS {
            if let Some(old) = existing.get(key).filter(|old| old.is_object()) {
                self.update_variables(&[name, key], old, &wanted[key]);
            }
        }
    }

    /// Sets mcpermit's own variables, and leaves the others.
    fn update_variables(&mut self, keys: &[&str], old: &Node, wanted: &Value) {
        for (variable, value) in wanted.as_object().into_iter().flatten() {
            let new = match (old.str_at(variable), value.as_str()) {
                (Some(old), Some(new)) if variable == "PATH" => {
                    let folders: IndexSet<&str> = new.split(':').chain(old.split(':')).collect();
                    Vec::from_iter(folders).join(":").into()
                }
                // A person may have named one project in the place of the editor's.
                (Some(_), Some(new)) if has_reference(new) => continue,
                _ => value.clone(),
            };
            if old.str_at(variable) != new.as_str() {
                self.overwrites |= old.get(variable).is_some();
                self.set(&[keys, &[variable]].concat(), new);
            }
        }
        for variable in [POLICY_VARIABLE, DIALECT_VARIABLE] {
            if old.get(variable).is_some() && wanted.get(variable).is_none() {
                self.edits
                    .push(Edit::remove(&[self.map_path, keys, &[variable]].concat()));
                self.overwrites = true;
            }
        }
    }

    fn set(&mut self, keys: &[&str], value: Value) {
        self.changes
            .entry(keys[0].to_owned())
            .or_insert(EntryChange::Updated);
        self.edits
            .push(Edit::set(&[self.map_path, keys].concat(), value));
    }

    /// Present if the entry starts this root's gateway for the profile that it is named after.
    fn own_gateway<'e>(&self, name: &str, entry: &'e Value) -> Option<GatewayCall<'e>> {
        self.gateway_call(entry).filter(|call| call.serves(name))
    }

    fn gateway_call<'e>(&self, entry: &'e Value) -> Option<GatewayCall<'e>> {
        let value_of = |variable: &str| {
            VARIABLES_KEYS
                .iter()
                .find_map(|key| entry[key][variable].as_str())
        };
        let call = GatewayCall::parse(command_line(entry))?.with_variables(value_of);
        self.gateway.is_on_this_root(&call).then_some(call)
    }
}

/// Whether `existing` has all of `wanted`, and adds nothing that changes the launch.
fn is_same_launch(existing: &Node, wanted: &Value) -> bool {
    let has = |(key, value): (&String, &Value)| match existing.get(key) {
        Some(found) => found.to_json() == *value || SUGGESTED_KEYS.contains(&key.as_str()),
        None => false,
    };
    let changes_launch =
        |member: &Member| LAUNCH_KEYS.contains(&&*member.key) && wanted.get(&*member.key).is_none();
    wanted.as_object().into_iter().flatten().all(has)
        && !existing.members().iter().any(changes_launch)
}

/// The program and its arguments. OpenCode has all of them in `command`.
fn command_line(entry: &Value) -> Vec<&str> {
    let program = entry["command"].as_str();
    program
        .into_iter()
        .chain(strings(&entry["command"]))
        .chain(strings(&entry["args"]))
        .collect()
}

fn strings(list: &Value) -> Vec<&str> {
    list.as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .collect()
}

fn union(old: &Value, new: &Value) -> Value {
    let items = [old, new].into_iter().filter_map(Value::as_array).flatten();
    items
        .collect::<IndexSet<_>>()
        .into_iter()
        .cloned()
        .collect()
}
