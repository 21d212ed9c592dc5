//! Where a file departs from its layout.

use serde::Deserialize;

use crate::document::{Node, Span, Value};

pub struct Violation {
    pub span: Span,
    pub kind: ViolationKind,
}

pub enum ViolationKind {
    UnknownKey {
        key: String,
        known: Vec<&'static str>,
    },
    MissingKey(&'static str),
    WrongType {
        place: Place<String>,
        found: Box<Node>,
        expected: JsonType,
    },
    /// The layout passes it, and it still cannot be read.
    Unreadable,
}

impl ViolationKind {
    pub(super) fn at(self, span: Span) -> Violation {
        Violation { span, kind: self }
    }
}

/// Where a value stands, by the nearest key above it.
#[derive(Clone, Copy)]
pub enum Place<Key> {
    File,
    Key(Key),
    ItemOf(Key),
}

impl Place<&str> {
    /// The place of an item in the array that stands here.
    pub(super) fn item(self) -> Self {
        match self {
            Self::Key(key) => Self::ItemOf(key),
            other => other,
        }
    }

    pub(super) fn owned(self) -> Place<String> {
        match self {
            Self::File => Place::File,
            Self::Key(key) => Place::Key(key.to_owned()),
            Self::ItemOf(key) => Place::ItemOf(key.to_owned()),
        }
    }
}

/// The types that the layouts ask for.
#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JsonType {
    Array,
    Boolean,
    Integer,
    Object,
    String,
}

impl JsonType {
    pub(super) fn fits(self, node: &Node) -> bool {
        match self {
            Self::Array => node.is_array(),
            Self::Boolean => matches!(node.value, Value::Bool(_)),
            Self::Integer => node.as_number().is_some_and(|number| number.fract() == 0.0),
            Self::Object => node.is_object(),
            Self::String => node.as_str().is_some(),
        }
    }

    /// As a message names it.
    pub fn with_article(self) -> &'static str {
        match self {
            Self::Array => "an array",
            Self::Boolean => "a boolean",
            Self::Integer => "an integer",
            Self::Object => "an object",
            Self::String => "a string",
        }
    }
}
