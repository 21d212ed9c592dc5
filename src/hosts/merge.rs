//! Putting entries into a host's existing file, and leaving the rest of it as it is.

use indexmap::IndexMap;
use jsonc_parser::cst::CstRootNode;
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table};

use super::Host;
use crate::document::{Document, Member, Node, Syntax, parse_for_editing, to_editable};

#[derive(Debug, thiserror::Error)]
pub enum MergeError {
    #[error("it does not hold its servers in an object under `{0}`")]
    NoMap(String),
    #[error("only JSON and TOML files can be merged into")]
    Unsupported,
}

/// What to do with the entry of one name.
pub enum Change {
    /// Sets these keys, and keeps the others that the user added.
    Update(Value),
    Replace(Value),
    Remove,
}

impl Host {
    /// This host's kind of file at `path`, where it has several.
    pub fn for_path(&'static self, path: &std::path::Path) -> &'static Self {
        std::path::absolute(path)
            .ok()
            .and_then(|path| super::by_path(&path))
            .filter(|found| found.id == self.id)
            .unwrap_or(self)
    }
    /// The keys that lead to the map that entries are written to.
    pub fn map_path(&self, document: &Document) -> &'static [&'static str] {
        let host = document
            .root
            .as_ref()
            .and_then(self.variant)
            .unwrap_or(self);
        host.maps.first().copied().unwrap_or(&["mcpServers"])
    }

    pub fn written_entries<'a>(&self, document: &'a Document) -> &'a [Member] {
        let map = document.root.as_ref().and_then(|root| {
            self.map_path(document)
                .iter()
                .try_fold(root, |node, key| node.get(key))
        });
        map.map_or(&[], Node::members)
    }
}

/// The text of `document`, which must have parsed, after `changes`.
pub fn merge(
    host: &Host,
    document: &Document,
    changes: &IndexMap<String, Change>,
) -> Result<String, MergeError> {
    let path = host.map_path(document);
    let merged = match host.syntax {
        Syntax::Json => {
            let gone = changes
                .iter()
                .filter(|(_, change)| matches!(change, Change::Remove));
            let text = gone.fold(document.text.clone(), |text, (name, _)| {
                without_json_entry(host, text, name)
            });
            parse_for_editing(&text).and_then(|root| merge_json(&root, path, changes))
        }
        Syntax::Toml => merge_toml(&document.text, path[0], changes),
        Syntax::FrontMatter => return Err(MergeError::Unsupported),
    };
    merged.ok_or_else(|| MergeError::NoMap(path.join(".")))
}

pub fn new_toml(host: &Host, entries: &IndexMap<String, Value>) -> String {
    let changes = entries
        .iter()
        .map(|(name, entry)| (name.clone(), Change::Replace(entry.clone())))
        .collect();
    merge_toml("", host.maps[0][0], &changes).expect("an empty document takes any entry")
}

/// Cuts the entry out of the text, because the editor would take the comments above it too.
fn without_json_entry(host: &Host, mut text: String, name: &str) -> String {
    let document = Document::json(&text);
    let entries = host.written_entries(&document);
    let Some(place) = entries.iter().position(|member| member.key.value == name) else {
        return text;
    };
    let comma_after = |member: &Member| {
        let rest = document.text[member.node.span.end..].trim_start();
        rest.starts_with(',')
            .then_some(document.text.len() - rest.len())
    };
    let (own_comma, entry) = (comma_after(&entries[place]), &entries[place]);
    let (mut start, mut end) = (
        entry.key.span.start,
        own_comma.map_or(entry.node.span.end, |at| at + 1),
    );
    let indent = text[..start].trim_end_matches([' ', '\t']);
    if let Some(line_end) = ["\r\n", "\n"]
        .into_iter()
        .find(|ending| indent.ends_with('\n') && text[end..].starts_with(ending))
    {
        (start, end) = (indent.len(), end + line_end.len());
    }
    text.replace_range(start..end, "");
    if let Some(comma) = entries[..place]
        .last()
        .and_then(comma_after)
        .filter(|_| own_comma.is_none())
    {
        text.remove(comma);
    }
    text
}

fn merge_json(
    root: &CstRootNode,
    path: &[&str],
    changes: &IndexMap<String, Change>,
) -> Option<String> {
    let map = path
        .iter()
        .try_fold(root.object_value_or_create()?, |object, key| {
            object.object_value_or_create(key)
        })?;
    for (name, change) in changes {
        match (change, map.get(name)) {
            (Change::Remove, _) => {}
            (Change::Update(entry) | Change::Replace(entry), None) => {
                drop(map.append(name, to_editable(entry)))
            }
            (Change::Replace(entry), Some(existing)) => existing.set_value(to_editable(entry)),
            (Change::Update(entry), Some(existing)) => {
                let object = existing.object_value()?;
                for (key, value) in entry.as_object()? {
                    match object.get(key) {
                        Some(field)
                            if Document::json(&field.value()?.to_string()).root?.to_json()
                                == *value => {}
                        Some(field) => field.set_value(to_editable(value)),
                        None => drop(object.append(key, to_editable(value))),
                    }
                }
            }
        }
    }
    Some(root.to_string())
}

fn merge_toml(text: &str, key: &str, changes: &IndexMap<String, Change>) -> Option<String> {
    let mut document: DocumentMut = text.parse().ok()?;
    let mut new_map = Table::new();
    new_map.set_implicit(!changes.is_empty());
    let map = document.entry(key).or_insert(Item::Table(new_map));
    let mut orphaned_comments = String::new();
    let is_inline = map.is_inline_table();
    let map = map.as_table_like_mut()?;
    for (name, change) in changes {
        let (Change::Update(entry) | Change::Replace(entry)) = change else {
            let removed = map.remove(name);
            let above = removed
                .as_ref()
                .and_then(|entry| entry.as_table()?.decor().prefix()?.as_str());
            orphaned_comments.extend(above.filter(|lines| lines.contains('#')));
            continue;
        };
        let blank = if is_inline {
            toml_edit::value(toml_edit::InlineTable::new())
        } else {
            toml_edit::table()
        };
        if map
            .get(name)
            .is_none_or(|existing| !existing.is_table_like())
        {
            map.insert(name, blank);
        }
        let table = map.get_mut(name)?.as_table_like_mut()?;
        if matches!(change, Change::Replace(_)) {
            table.clear();
        }
        for (key, value) in entry.as_object()? {
            match table.get_mut(key).and_then(Item::as_value_mut) {
                // In place, which keeps the comments above and after it.
                Some(old) => {
                    let decor = old.decor().clone();
                    *old = to_toml(value);
                    *old.decor_mut() = decor;
                }
                None => drop(table.insert(key, Item::Value(to_toml(value)))),
            }
        }
    }
    document.set_trailing(orphaned_comments + document.trailing().as_str().unwrap_or_default());
    // The editor writes LF everywhere but in multi-line strings.
    let merged = document.to_string();
    Some(if text.contains("\r\n") {
        merged.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        merged
    })
}

fn to_toml(value: &Value) -> toml_edit::Value {
    match value {
        Value::Array(items) => items.iter().map(to_toml).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (key, to_toml(value)))
            .collect(),
        Value::Number(number) => number.as_i64().unwrap_or_default().into(),
        other => other.as_str().unwrap_or_default().into(),
    }
}
