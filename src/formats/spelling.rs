//! Reading keys as people, .NET and PowerShell save them.

use crate::document::{Node, Value};

/// A copy of `node` in which each of `keys` has its one spelling, and is dropped if its value is blank.
pub fn respell(node: &Node, keys: &[&str]) -> Node {
    let mut node = node.clone();
    let Value::Object(members) = &mut node.value else {
        return node;
    };
    let index_of = |written: &str| {
        keys.iter()
            .position(|key| key.eq_ignore_ascii_case(written))
    };
    let mut uses = vec![0; keys.len()];
    for member in members.iter_mut() {
        if let Some(index) = index_of(&member.key) {
            keys[index].clone_into(&mut member.key.value);
            uses[index] += 1;
        }
    }
    // A key that is set twice keeps even a blank value, so that the repetition is still reported.
    members.retain(|member| match index_of(&member.key) {
        Some(index) => !member.node.is_blank() || uses[index] > 1,
        None => true,
    });
    node
}
