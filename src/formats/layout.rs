//! The keys and types of one of mcpermit's files, read from its published JSON Schema.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexMap;
use serde::Deserialize;

use super::violation::{JsonType, Place, Violation, ViolationKind};
use crate::document::Node;

pub static DESCRIPTOR: LazyLock<Layout> =
    LazyLock::new(|| Layout::parse(include_str!("../../schemas/descriptor.schema.json")));
pub static SETTINGS: LazyLock<Layout> =
    LazyLock::new(|| Layout::parse(include_str!("../../schemas/settings.schema.json")));
pub static CONFIG: LazyLock<Layout> =
    LazyLock::new(|| Layout::parse(include_str!("../../schemas/config.schema.json")));

/// A schema, or a part of one. Its lengths and choices are for editors, and are left out: the rules say more about those.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Layout {
    #[serde(rename = "type")]
    json_type: Option<JsonType>,
    properties: IndexMap<String, Layout>,
    required: Vec<String>,
    additional_properties: Allowed,
    items: Allowed,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    #[serde(rename = "$defs")]
    definitions: BTreeMap<String, Layout>,
}

/// What may stand in an array, or under a key that has no layout of its own.
#[derive(Deserialize)]
#[serde(untagged)]
enum Allowed {
    Anything(bool),
    Only(Box<Layout>),
}

impl Default for Allowed {
    fn default() -> Self {
        Self::Anything(true)
    }
}

impl Layout {
    fn parse(schema: &str) -> Self {
        serde_json::from_str(schema).expect("the tests read each schema")
    }

    /// Every key of `root` that is missing, unknown or of the wrong type.
    pub fn violations(&'static self, root: &Node) -> Vec<Violation> {
        let mut search = Search {
            definitions: &self.definitions,
            found: Vec::new(),
        };
        search.visit(root, Place::File, self);
        search.found
    }
}

struct Search {
    definitions: &'static BTreeMap<String, Layout>,
    found: Vec<Violation>,
}

impl Search {
    fn visit(&mut self, node: &Node, place: Place<&str>, layout: &'static Layout) {
        let layout = match &layout.reference {
            Some(name) => &self.definitions[name.trim_start_matches("#/$defs/")],
            None => layout,
        };
        if let Some(expected) = layout.json_type.filter(|wanted| !wanted.fits(node)) {
            let kind = ViolationKind::WrongType {
                place: place.owned(),
                found: Box::new(node.clone()),
                expected,
            };
            return self.found.push(kind.at(node.span));
        }
        if let Allowed::Only(of_item) = &layout.items {
            for item in node.items() {
                self.visit(item, place.item(), of_item);
            }
        }
        for member in node.members() {
            let place = Place::Key(&*member.key);
            match (
                layout.properties.get(&*member.key),
                &layout.additional_properties,
            ) {
                (Some(own), _) => self.visit(&member.node, place, own),
                (None, Allowed::Only(shared)) => self.visit(&member.node, place, shared),
                (None, Allowed::Anything(true)) => {}
                (None, Allowed::Anything(false)) => {
                    let kind = ViolationKind::UnknownKey {
                        key: member.key.value.clone(),
                        known: layout.properties.keys().map(String::as_str).collect(),
                    };
                    self.found.push(kind.at(member.key.span));
                }
            }
        }
        for key in layout.required.iter().filter(|key| node.get(key).is_none()) {
            self.found
                .push(ViolationKind::MissingKey(key).at(node.opening()));
        }
    }
}
