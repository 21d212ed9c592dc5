//! Edits, and the tree of changes that they make together.

use indexmap::IndexMap;
use serde_json::Value;

/// One change to a document. Its path is a list of keys, in which a number also stands for an item of an array.
///
/// It has no `Debug`, because its value may hold a secret.
pub struct Edit {
    path: Vec<String>,
    /// `None` removes what is there.
    value: Option<Value>,
}

impl Edit {
    /// Sets a value, and makes the objects on the way to it. Of a string, only the part that differs is rewritten.
    pub fn set(path: &[&str], value: Value) -> Self {
        Self {
            value: Some(value),
            ..Self::remove(path)
        }
    }

    /// Removes a member of an object. The comments around it stay.
    pub fn remove(path: &[&str]) -> Self {
        Self {
            path: path.iter().map(|key| (*key).to_owned()).collect(),
            value: None,
        }
    }
}

/// Why a file cannot take a change.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum EditError {
    #[error("an array has no such item")]
    NoSuchItem,
    #[error("it does not parse")]
    NotUnderstood,
    #[error("it has another kind of value where an object is needed")]
    NotAnObject,
    #[error("two changes overlap")]
    Overlap,
    #[error("its layout cannot take the change; make it by hand")]
    UnsupportedLayout,
}

/// What happens to one value.
pub enum Changes<'a> {
    Set(&'a Value),
    Remove,
    /// Only some of its members or items change.
    Inside(IndexMap<&'a str, Changes<'a>>),
}

impl<'a> Changes<'a> {
    pub fn of(edits: &'a [Edit]) -> Result<Self, EditError> {
        let mut root = Self::Inside(IndexMap::new());
        for edit in edits {
            let mut place = &mut root;
            for key in &edit.path {
                let Self::Inside(inner) = place else {
                    return Err(EditError::Overlap);
                };
                place = inner.entry(key).or_insert(Self::Inside(IndexMap::new()));
            }
            if edit.path.is_empty() || !matches!(place, Self::Inside(inner) if inner.is_empty()) {
                return Err(EditError::Overlap);
            }
            *place = edit.value.as_ref().map_or(Self::Remove, Self::Set);
        }
        Ok(root)
    }

    /// The value that these changes make of `old`, which is `None` where there is none yet.
    pub fn applied_to(&self, old: Option<Value>) -> Result<Value, EditError> {
        let inner = match self {
            Self::Set(value) => return Ok((*value).clone()),
            Self::Remove => return Err(EditError::NotAnObject),
            Self::Inside(inner) => inner,
        };
        match old.unwrap_or_else(|| Value::Object(serde_json::Map::new())) {
            Value::Object(mut members) => {
                members.retain(|key, _| !matches!(inner.get(key.as_str()), Some(Self::Remove)));
                for (key, changes) in inner
                    .iter()
                    .filter(|(_, changes)| !matches!(changes, Self::Remove))
                {
                    let value = changes.applied_to(members.get_mut(*key).map(Value::take))?;
                    members.insert((*key).to_owned(), value);
                }
                Ok(Value::Object(members))
            }
            Value::Array(mut items) => {
                for (index, changes) in inner {
                    let item = index
                        .parse()
                        .ok()
                        .and_then(|index: usize| items.get_mut(index));
                    let item = item.ok_or(EditError::NotAnObject)?;
                    *item = changes.applied_to(Some(item.take()))?;
                }
                Ok(Value::Array(items))
            }
            _ => Err(EditError::NotAnObject),
        }
    }
}

/// The members that `changes` add to an object for whose keys `exists` answers.
pub fn additions<'a>(
    changes: &IndexMap<&'a str, Changes<'_>>,
    exists: impl Fn(&str) -> bool,
) -> Result<Vec<(&'a str, Value)>, EditError> {
    let mut added = Vec::new();
    for (key, change) in changes {
        if !exists(key) && !matches!(change, Changes::Remove) {
            added.push((*key, change.applied_to(None)?));
        }
    }
    Ok(added)
}
