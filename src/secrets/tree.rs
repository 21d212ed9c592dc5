//! Finding credentials in a tree, where a key or a neighbour names each value.

use super::naming::{Naming, naming};
use super::values::looks_random;
use super::{Secret, in_prose, in_text};
use crate::document::{Member, Node, Span, Value};
use crate::text::listed;

/// A key or value that holds credentials.
pub struct Holder<'a> {
    pub span: Span,
    pub text: &'a str,
    /// The key or flag that it stands under.
    pub name: &'a str,
    pub secrets: Vec<Secret>,
}

/// Keys whose values are written for people, or are names that only mention credentials.
const PROSE_KEYS: &str = "description displayname title declaredcapabilities pinnedtools placeholder valuehint \
    tools includetools excludetools enabled_tools disabled_tools disabledtools alwaysallow autoapprove \
    headersecretrefs environmentsecretrefs env_http_headers reason id comment _comment note notes";

const NAME_VALUE_MAPS: &str = "env environment headers http_headers";

#[derive(Clone, Copy)]
enum Context<'a> {
    Prose(&'a str),
    Field(&'a str, Option<Naming>),
}

pub fn in_node(node: &Node) -> Vec<Holder<'_>> {
    let mut holders = Vec::new();
    visit(node, Context::Field("", None), &mut holders);
    holders
}

fn visit<'a>(node: &'a Node, context: Context<'a>, holders: &mut Vec<Holder<'a>>) {
    match &node.value {
        Value::String(text) | Value::Number(text) => inspect(text, node.span, context, holders),
        Value::Array(items) => {
            let mut flag = None;
            for item in items {
                // One key in 64 starts with a dash.
                let word = item.as_str().filter(|word| {
                    word.starts_with("--") || (word.starts_with('-') && !looks_random(word))
                });
                let context = match (context, flag) {
                    (Context::Field(..), Some(flag)) if word.is_none() => {
                        Context::Field(flag, naming(flag))
                    }
                    _ => context,
                };
                visit(item, context, holders);
                flag = word.filter(|word| !word.contains(['=', ' ']));
            }
        }
        Value::Object(members) => {
            let input = input_context(node);
            for member in members {
                inspect(
                    &member.key,
                    member.key.span,
                    Context::Field("", None),
                    holders,
                );
                visit(
                    &member.node,
                    member_context(member, context, input),
                    holders,
                );
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// Registry inputs and VS Code prompts name their value in a sibling: `{"name": …, "value": …}`.
fn input_context(object: &Node) -> Option<Context<'_>> {
    let name = ["name", "id", "key"]
        .into_iter()
        .find_map(|key| object.str_at(key));
    let is_marked = ["isSecret", "is_secret", "password"]
        .into_iter()
        .any(|key| object.is_true_at(key));
    let naming = name
        .and_then(naming)
        .max(is_marked.then_some(Naming::Token))?;
    Some(Context::Field(name.unwrap_or("value"), Some(naming)))
}

fn member_context<'a>(
    member: &'a Member,
    outer: Context<'a>,
    input: Option<Context<'a>>,
) -> Context<'a> {
    let key = &*member.key;
    let Context::Field(outer_name, _) = outer else {
        return outer;
    };
    let is_one_of = |list, name: &str| name.len() < 32 && listed(list, &name.to_ascii_lowercase());
    match input {
        Some(input) if key == "value" || key == "default" => input,
        _ if key == "value" => outer,
        _ if is_one_of(PROSE_KEYS, key) && !is_one_of(NAME_VALUE_MAPS, outer_name) => {
            Context::Prose(key)
        }
        _ => Context::Field(key, naming(key)),
    }
}

fn inspect<'a>(text: &'a str, span: Span, context: Context<'a>, holders: &mut Vec<Holder<'a>>) {
    let (name, secrets) = match context {
        Context::Prose(name) => (name, in_prose(text)),
        Context::Field(name, naming) => (name, in_text(naming, text)),
    };
    if !secrets.is_empty() {
        holders.push(Holder {
            span,
            text,
            name,
            secrets,
        });
    }
}
