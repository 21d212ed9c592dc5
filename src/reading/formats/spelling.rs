//! Reading keys as people, .NET and PowerShell save them.

use crate::reading::document::{Member, Node, Value};

/// Gives each key that `schema` knows its one spelling, and drops it if its value is blank. `part` describes `node`.
pub fn respell(node: &mut Node, part: &serde_json::Value, schema: &serde_json::Value) {
    let reference = part["$ref"]
        .as_str()
        .and_then(|pointer| schema.pointer(pointer.trim_start_matches('#')));
    let part = reference.unwrap_or(part);
    match (
        &mut node.value,
        &part["additionalProperties"],
        part["properties"].as_object(),
    ) {
        (Value::Array(items), ..) => items
            .iter_mut()
            .for_each(|item| respell(item, &part["items"], schema)),
        // An object with fixed keys.
        (Value::Object(members), serde_json::Value::Bool(false), Some(properties)) => {
            respell_keys(members, properties);
            for Member { key, node } in members {
                respell(node, &part["properties"][&**key], schema);
            }
        }
        // A map, whose keys are the author's own.
        (Value::Object(members), values @ serde_json::Value::Object(_), _) => members
            .iter_mut()
            .for_each(|member| respell(&mut member.node, values, schema)),
        _ => {}
    }
}

fn respell_keys(
    members: &mut Vec<Member>,
    properties: &serde_json::Map<String, serde_json::Value>,
) {
    let keys = Vec::from_iter(properties.keys());
    let index_of = |written: &str| {
        keys.iter()
            .position(|key| key.eq_ignore_ascii_case(written))
    };
    let mut uses = vec![0; keys.len()];
    for member in members.iter_mut() {
        if let Some(index) = index_of(&member.key) {
            member.key.value.clone_from(keys[index]);
            uses[index] += 1;
        }
    }
    // Where the schema gives a key no plain type, as for `Sandbox` or a JSON Schema, `{}` means something.
    let says_nothing = |Member { key, node }: &Member| {
        if properties[&**key].get("type").is_none() {
            node.is_null()
        } else {
            node.is_blank()
        }
    };
    // A key that is set twice keeps even a blank value, so that the repetition is still reported.
    members.retain(|member| {
        index_of(&member.key).is_none_or(|index| !says_nothing(member) || uses[index] > 1)
    });
}
