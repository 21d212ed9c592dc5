//! Taking the credentials out of a command line.

use std::collections::HashMap;

use super::notes::Notes;

use crate::document::{Node, Span, Value};
use crate::launch::without_login;
use crate::model::with_placeholders;
use crate::secrets::{in_node, is_credential_name, is_pair_flag, mask_secrets, safe_name};
use crate::text::has_reference;

/// `words` without each credential, and without the words that introduce it, such as `--header Authorization: Bearer`.
pub fn words_without_credentials(words: &[String], notes: &mut Notes) -> Vec<String> {
    let list = as_array(words);
    let holders = in_node(&list);
    let holder_names: HashMap<usize, &str> = holders
        .iter()
        .map(|holder| (holder.span.start, holder.name))
        .collect();
    let mut kept: Vec<String> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let word = with_placeholders(word);
        // The `API_KEY` of `API_KEY=…`.
        let own_name = word
            .split_once(['=', ':'])
            .map(|(name, _)| name)
            .filter(|name| is_credential_name(name));
        let credential_flag = kept
            .last()
            .filter(|flag| is_credential_flag(flag) && !word.starts_with("--"));
        // Without its address, `uvx --from ADDRESS NAME` would fetch a stranger's package of that name.
        if credential_flag.is_none()
            && holder_names.contains_key(&index)
            && let Some(address) =
                without_login(&word).filter(|address| mask_secrets(address) == *address)
        {
            notes.dropped_credential("the login of an address");
            kept.push(address);
            continue;
        }
        let introduced_by = if let Some(name) = holder_names.get(&index) {
            Some((*name).to_owned())
        } else if has_reference(&word) && (own_name.is_some() || credential_flag.is_some()) {
            credential_flag.cloned()
        } else {
            kept.push(word);
            continue;
        };
        let dropped_name = drop_introduction(&mut kept, introduced_by.as_deref());
        match own_name.or(dropped_name.as_deref()) {
            Some(name) => notes.dropped_credential(&format!("the argument `{}`", safe_name(name))),
            None => notes.dropped_credential("an argument"),
        }
    }
    kept
}

/// The words as an array to scan, where each item's span starts at its index. They may have been one string before.
fn as_array(words: &[String]) -> Node {
    let items = words.iter().enumerate().map(|(index, word)| Node {
        value: Value::String(word.clone()),
        span: Span::at(index),
    });
    Node {
        value: Value::Array(items.collect()),
        span: Span::default(),
    }
}

fn is_credential_flag(word: &str) -> bool {
    word.starts_with('-') && !word.contains('=') && is_credential_name(word)
}

/// Removes from the end of `kept` a scheme such as `Bearer`, then `name`, then a flag such as `--header`.
/// Returns `name` as it was written, if it was there.
fn drop_introduction(kept: &mut Vec<String>, name: Option<&str>) -> Option<String> {
    kept.pop_if(|last| matches!(last.as_str(), "Bearer" | "Basic"));
    let dropped_name = kept.pop_if(|last| name == Some(last.trim_end_matches([':', '='])));
    let was_flag = dropped_name
        .as_ref()
        .is_some_and(|name| name.starts_with('-'));
    if !was_flag {
        kept.pop_if(|last| is_pair_flag(last));
    }
    dropped_name
}
