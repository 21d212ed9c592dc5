//! From a tree to a profile: respelling, the schema, the rules.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Catalogue, Descriptor, Kind, Profile};
use crate::document::{Node, Span, Text, Value};
use crate::entry::{self, Entry, Origin, Transport};
use crate::finding::{Finding, attribute};
use crate::names::ProfileId;
use crate::plain_values::PlainValues;
use crate::rules::{self, duplicate_id, schema, tool_name_clash};
use crate::secrets::redact_tree;

#[jsonschema::validator(path = "schemas/descriptor.schema.json", methods = { validate = false, evaluate = false })]
struct Structure;

/// Gives an object's known keys their one spelling, and drops those that are blank.
pub fn respell(node: &Node, keys: &[&str]) -> Node {
    let mut node = node.clone();
    if let Value::Object(members) = &mut node.value {
        let mut uses = vec![0; keys.len()];
        for member in members.iter_mut() {
            if let Some(known) = keys
                .iter()
                .position(|key| key.eq_ignore_ascii_case(&member.key))
            {
                keys[known].clone_into(&mut member.key.value);
                uses[known] += 1;
            }
        }
        // A blank twin stays, to be reported as a duplicate.
        members.retain(|member| {
            !member.node.is_blank()
                || keys
                    .iter()
                    .position(|key| *key == member.key.value)
                    .is_none_or(|known| uses[known] > 1)
        });
    }
    node
}

/// A descriptor as .NET, PowerShell or a person saved it, in the spelling of the schema.
pub fn normalise(node: &Node) -> Node {
    let mut node = respell(node, &Descriptor::KEYS);
    if let Value::Object(members) = &mut node.value {
        for member in members
            .iter_mut()
            .filter(|member| member.key.value == "Transport")
        {
            if let Value::String(name) = &mut member.node.value {
                *name = match name.to_ascii_lowercase().as_str() {
                    "local" => "stdio".to_owned(),
                    "streamable-http" => "http".to_owned(),
                    other => other.to_owned(),
                };
            }
        }
    }
    node
}

pub struct Inspected<'a> {
    pub entry: Entry<'a>,
    pub findings: Vec<Finding>,
    /// Present when no finding is an error.
    pub profile: Option<Profile>,
}

/// Reports every problem of a normalised descriptor, as a custom profile.
pub fn inspect(node: &Node) -> Inspected<'_> {
    let entry = entry_of(node);
    let json = node.to_json();
    let mut findings = if Structure::is_valid(&json) {
        Vec::new()
    } else {
        schema::explain(node, Structure::iter_errors(&json), &Descriptor::KEYS)
    };
    attribute(&mut findings, &entry.name);
    if node.is_object() {
        findings.extend(rules::check_entry(&entry));
    } else {
        findings.extend(rules::inline_secret::in_part(node));
    }
    let mut profile = None;
    if !findings.iter().any(Finding::is_error) {
        profile = Descriptor::deserialize(json).ok().and_then(custom_profile);
        if profile.is_none() {
            findings.push(schema::RULE.error(
                node.span,
                "this is not a descriptor",
                "compare it with `mcpermit schema descriptor`",
            ));
        }
    }
    Inspected {
        entry,
        findings,
        profile,
    }
}

fn custom_profile(descriptor: Descriptor) -> Option<Profile> {
    let descriptor = Descriptor {
        schema: String::new(),
        enabled: None,
        is_built_in: false,
        ..descriptor
    };
    Some(Profile {
        id: ProfileId::new(&descriptor.id)?,
        kind: Kind::Custom,
        descriptor,
    })
}

fn entry_of(node: &Node) -> Entry<'_> {
    let opening = Span {
        start: node.span.start,
        end: node.span.start + 1,
    };
    let name = node
        .get("Id")
        .filter(|id| id.as_str().is_some())
        .and_then(Node::text);
    let mut entry = Entry::new(
        Origin::Profile,
        name.unwrap_or_else(|| Text::new("", opening)),
        node,
    );
    entry.transport = match node.str_at("Transport") {
        Some("stdio") => Transport::Stdio,
        Some("http") => Transport::Http,
        Some("sse") => Transport::Sse,
        _ => Transport::Unknown,
    };
    entry.command = entry::field(node, "Command");
    entry.args = entry::texts(node.items_at("Args"));
    entry.env = entry::pairs(node, "Environment");
    entry.cwd = entry::field(node, "WorkingDirectory");
    entry.url = entry::field(node, "Url");
    entry.headers = entry::pairs(node, "Headers");
    entry.allowlist = entry::allowlist(node, "Tools");
    entry.plain = plain_values(node);
    entry.read_launch();
    entry
}

fn plain_values(descriptor: &Node) -> PlainValues {
    PlainValues::new(
        descriptor
            .items_at("PlainValues")
            .iter()
            .filter_map(Node::as_str),
    )
}

/// An entry that broke the rules as a descriptor to repair: without its switch, and with suspected credentials masked.
pub fn for_repair(written: &Node) -> Node {
    let mut descriptor = normalise(written);
    if let Value::Object(members) = &mut descriptor.value {
        members.retain(|member| member.key.value != "Enabled");
    }
    redact_tree(&descriptor, &plain_values(&descriptor))
}

/// What of a profile can collide with another.
#[derive(Default)]
pub struct Identity {
    pub id: Text,
    pub tools: Vec<Text>,
}

impl Identity {
    /// A broken profile still claims its ID, but offers no tool that could clash.
    pub fn of_inspected(inspected: &Inspected<'_>) -> Self {
        let offered = inspected
            .entry
            .allowlist
            .as_ref()
            .filter(|_| inspected.profile.is_some());
        Self {
            id: inspected.entry.name.clone(),
            tools: offered.map(|list| list.tools.clone()).unwrap_or_default(),
        }
    }

    pub fn of_profile(profile: &Profile) -> Self {
        let text = |value: &str| Text::new(value, Span::default());
        Self {
            id: text(profile.id.as_str()),
            tools: profile.tools().iter().map(|tool| text(tool)).collect(),
        }
    }
}

/// The collisions of custom profiles with each other and with the built-ins, by index.
pub fn conflicts(profiles: &[&Identity]) -> BTreeMap<usize, Vec<Finding>> {
    let built_ins: Vec<Identity> = Catalogue::standard()
        .profiles()
        .iter()
        .map(Identity::of_profile)
        .collect();
    let all = profiles.iter().copied().chain(&built_ins);
    let mut found = tool_name_clash::among(
        &all.map(|profile| (&profile.id, profile.tools.as_slice()))
            .collect::<Vec<_>>(),
    );
    found.retain(|(index, _)| *index < profiles.len());
    found.extend(duplicate_id::among(
        &profiles
            .iter()
            .map(|profile| &profile.id)
            .collect::<Vec<_>>(),
    ));
    let mut by_profile: BTreeMap<usize, Vec<Finding>> = BTreeMap::new();
    for (index, finding) in found {
        by_profile.entry(index).or_default().push(finding);
    }
    for (index, findings) in &mut by_profile {
        attribute(findings, &profiles[*index].id);
    }
    by_profile
}

/// The keys that mark a descriptor. One of them may be missing or misspelt.
const SIGNATURE: [&[&str]; 4] = [
    &["Id"],
    &["Transport"],
    &["Command", "Url", "Args"],
    &["Tools"],
];

/// Two marks count when spelled as here; other programs' files have `id`, `url` and `tools` too.
fn has_signature(exactly: impl Fn(&str) -> bool, in_any_case: impl Fn(&str) -> bool) -> bool {
    let count = |has: &dyn Fn(&str) -> bool| {
        SIGNATURE
            .iter()
            .filter(|keys| keys.iter().any(|key| has(key)))
            .count()
    };
    let is_only_a_link = !["Transport", "Tools", "Command", "Args"]
        .into_iter()
        .any(&exactly);
    count(&in_any_case) >= 3 || (count(&exactly) >= 2 && !is_only_a_link)
}

pub fn is_descriptor(root: &Node) -> bool {
    let in_any_case = |key: &str| {
        root.members()
            .iter()
            .any(|member| member.key.eq_ignore_ascii_case(key))
    };
    root.str_at("$schema")
        .is_some_and(|schema| schema.ends_with("descriptor.schema.json"))
        || has_signature(|key| root.get(key).is_some(), in_any_case)
}

/// The same test for text that has not been parsed, or would not parse.
pub fn looks_like_broken_descriptor(text: &str) -> bool {
    let has_key = |text: &str, key: &str| {
        let is_key = |(at, _): (usize, &str)| {
            !text[..at].ends_with(char::is_alphanumeric)
                && text[at + key.len()..]
                    .trim_start_matches(['"', '\'', '”', ' '])
                    .starts_with(':')
        };
        text.match_indices(key).any(is_key)
    };
    let lower = text.to_ascii_lowercase();
    text.contains("descriptor.schema.json")
        || has_signature(
            |key| has_key(text, key),
            |key| has_key(&lower, &key.to_ascii_lowercase()),
        )
}
