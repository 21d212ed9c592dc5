//! Deciding what `emit --write` does to each entry of a host's file.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::Value;

use super::gateway_command::GatewayCommand;
use crate::document::{Edit, Member, Node};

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
/// Keys whose values are only mcpermit's suggestion, so a person's own value stays.
const SUGGESTED_KEYS: &[&str] = &["timeout", "startup_timeout_sec"];

/// What happens to an entry that cannot be updated without losing what a person wrote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Conflicts {
    Refuse,
    Replace,
}

/// What happens to this root's gateway entries for profiles that are not in the map.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leftovers {
    Keep,
    Prune,
}

#[derive(Debug, thiserror::Error)]
pub enum Conflict {
    #[error("it already has another entry named `{0}`")]
    OtherEntry(String),
    #[error("its entry `{0}` gives the gateway arguments that would be lost, such as a policy")]
    AddedArguments(String),
}

pub struct Plan<'a> {
    map_path: &'a [&'a str],
    gateway: &'a GatewayCommand,
    conflicts: Conflicts,
    leftovers: Leftovers,
    pub edits: Vec<Edit>,
    /// Whether the edits change or remove anything, and do not only add.
    pub overwrites: bool,
    pub kept_leftovers: Vec<String>,
    pub widened: Vec<String>,
}

impl<'a> Plan<'a> {
    pub fn new(
        map_path: &'a [&'a str],
        gateway: &'a GatewayCommand,
        conflicts: Conflicts,
        leftovers: Leftovers,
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
        }
    }

    pub fn merge(
        &mut self,
        existing: &[Member],
        wanted: &IndexMap<String, Value>,
    ) -> Result<(), Conflict> {
        for Member { key, node } in existing {
            if wanted.contains_key(&key.value) || !self.is_own_gateway(key, node) {
                continue;
            }
            match self.leftovers {
                Leftovers::Keep => self.kept_leftovers.push(key.value.clone()),
                Leftovers::Prune => {
                    self.edits
                        .push(Edit::remove(&[self.map_path, &[key]].concat()));
                    self.overwrites = true;
                }
            }
        }
        let by_name: HashMap<&str, &Node> = existing
            .iter()
            .map(|member| (&*member.key, &member.node))
            .collect();
        for (name, entry) in wanted {
            match by_name.get(name.as_str()) {
                None => self.set(&[name], entry.clone()),
                Some(node) => self.merge_entry(name, node, entry)?,
            }
        }
        Ok(())
    }

    fn merge_entry(&mut self, name: &str, existing: &Node, wanted: &Value) -> Result<(), Conflict> {
        let wanted_words = command_line(wanted);
        let wants_gateway = self.gateway.owns(name, &wanted_words);
        let existing_json = existing.to_json();
        let existing_arguments = command_line(&existing_json)
            .into_iter()
            .skip(1)
            .collect::<Vec<_>>();
        if wants_gateway && self.is_own_gateway(name, existing) {
            let keeps_arguments = existing_arguments
                .iter()
                .all(|word| wanted_words.contains(word));
            if !keeps_arguments && self.conflicts == Conflicts::Refuse {
                return Err(Conflict::AddedArguments(name.to_owned()));
            }
            self.update(name, existing, wanted);
        } else if !is_same_launch(existing, wanted) {
            let is_plain_gateway = self.is_own_gateway(name, existing)
                && existing_arguments == self.gateway.process(name).args;
            if !is_plain_gateway && self.conflicts == Conflicts::Refuse {
                return Err(Conflict::OtherEntry(name.to_owned()));
            }
            self.set(&[name], wanted.clone());
            self.overwrites = true;
        }
        Ok(())
    }

    /// Sets the keys that mcpermit writes, and leaves those that a person added.
    fn update(&mut self, name: &str, existing: &Node, wanted: &Value) {
        for (key, value) in wanted.as_object().into_iter().flatten() {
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
    }

    fn set(&mut self, keys: &[&str], value: Value) {
        self.edits
            .push(Edit::set(&[self.map_path, keys].concat(), value));
    }

    fn is_own_gateway(&self, name: &str, entry: &Node) -> bool {
        self.gateway.owns(name, &command_line(&entry.to_json()))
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
        .collect::<indexmap::IndexSet<_>>()
        .into_iter()
        .cloned()
        .collect()
}
