//! A JSON Schema validator's errors, placed in the file.

use std::collections::HashMap;

use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind};

use super::descriptor::ArgumentRule;
use crate::document::{Member, Node, Span};

pub struct Violation {
    pub span: Span,
    pub kind: ViolationKind,
}

pub enum ViolationKind {
    UnknownKey {
        key: String,
        known: &'static [&'static str],
    },
    MissingKey(String),
    WrongType {
        /// The nearest key above the value. The whole file has none.
        key: Option<String>,
        /// Whether the value is an item of the array under that key.
        is_item: bool,
        found: Box<Node>,
        /// The schema's name for the type, such as `string`.
        expected: String,
    },
    /// The schema passes it, and it still cannot be read.
    Unreadable,
}

impl Violation {
    /// Patterns, lengths and choices in the schemas are for editors, and are left out: the rules say more about those.
    pub fn all<'a>(
        root: &Node,
        errors: impl Iterator<Item = ValidationError<'a>>,
        known: &'static [&'static str],
    ) -> Vec<Self> {
        let mut violations = Vec::new();
        let mut index = MemberIndex::default();
        for error in errors {
            let Pointee { key, is_item, node } = index.follow(root, error.instance_path().as_str());
            match error.kind() {
                ValidationErrorKind::AdditionalProperties { unexpected } => {
                    let is_in_rule = error.instance_path().as_str().starts_with("/ToolRules/");
                    let known = if is_in_rule {
                        &ArgumentRule::KEYS
                    } else {
                        known
                    };
                    for key in unexpected {
                        let span = index
                            .member(node, key)
                            .map_or(node.span, |member| member.key.span);
                        violations.push(Self {
                            span,
                            kind: ViolationKind::UnknownKey {
                                key: key.clone(),
                                known,
                            },
                        });
                    }
                }
                ValidationErrorKind::Required { property } => {
                    let key = property.as_str().unwrap_or_default().to_owned();
                    violations.push(Self {
                        span: node.opening(),
                        kind: ViolationKind::MissingKey(key),
                    });
                }
                ValidationErrorKind::Type { kind } => {
                    let kind = ViolationKind::WrongType {
                        key,
                        is_item,
                        found: Box::new(node.clone()),
                        expected: type_name(kind),
                    };
                    violations.push(Self {
                        span: node.span,
                        kind,
                    });
                }
                _ => {}
            }
        }
        violations
    }
}

fn type_name(kind: &TypeKind) -> String {
    match kind {
        TypeKind::Single(only) => only.to_string(),
        TypeKind::Multiple(several) => several
            .iter()
            .map(|one| one.to_string())
            .collect::<Vec<_>>()
            .join(" or "),
    }
}

/// Where a JSON pointer leads.
struct Pointee<'a> {
    key: Option<String>,
    is_item: bool,
    node: &'a Node,
}

/// Each object's members by name, so that thousands of errors in one object do not each search it.
#[derive(Default)]
struct MemberIndex<'a> {
    by_object: HashMap<*const Node, HashMap<&'a str, &'a Member>>,
}

impl<'a> MemberIndex<'a> {
    fn member(&mut self, object: &'a Node, key: &str) -> Option<&'a Member> {
        let by_name = || {
            object
                .members()
                .iter()
                .map(|member| (&*member.key, member))
                .collect()
        };
        self.by_object
            .entry(object)
            .or_insert_with(by_name)
            .get(key)
            .copied()
    }

    fn follow(&mut self, root: &'a Node, pointer: &str) -> Pointee<'a> {
        let mut target = Pointee {
            key: None,
            is_item: false,
            node: root,
        };
        for step in pointer.split('/').skip(1) {
            let key = step.replace("~1", "/").replace("~0", "~");
            if let Some(item) = key
                .parse()
                .ok()
                .and_then(|index: usize| target.node.items().get(index))
            {
                target = Pointee {
                    is_item: true,
                    node: item,
                    ..target
                };
            } else if let Some(member) = self.member(target.node, &key) {
                target = Pointee {
                    key: Some(key),
                    is_item: false,
                    node: &member.node,
                };
            }
        }
        target
    }
}
