use jsonschema::ValidationError;
use jsonschema::error::{TypeKind, ValidationErrorKind};

use crate::document::{Node, Span, Value};
use crate::finding::{Check, Finding, Rule};
use crate::secrets::quote;
use crate::text::nearest;

pub static RULE: Rule = Rule {
    id: "schema",
    summary: "A key is missing, unknown or of the wrong type.",
    why: "A misspelt key would otherwise be ignored, and the server would run without it. `mcpermit schema` prints \
        the JSON Schemas, which editors can use too.",
    example: example!("schema", "descriptor.json"),
    check: Check::Reader,
};

/// Places the validator's errors in the file, and words them without quoting a value.
///
/// Patterns, lengths and choices in the schemas are for editors: other rules say more about those.
pub fn explain<'a>(
    root: &Node,
    errors: impl Iterator<Item = ValidationError<'a>>,
    keys: &[&'static str],
) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut index = Index::default();
    for error in errors {
        let (name, node) = index.follow(root, error.instance_path().as_str());
        match error.kind() {
            ValidationErrorKind::AdditionalProperties { unexpected } => {
                for key in unexpected {
                    let span = index
                        .member(node, key)
                        .map_or(node.span, |member| member.key.span);
                    let help = match nearest(key, keys.iter().copied())
                        .or_else(|| host_spelling(key, keys))
                    {
                        Some(near) => format!("did you mean `{near}`?"),
                        None => format!("remove it; the keys are {}", keys.join(", ")),
                    };
                    findings.push(RULE.error(span, format!("unknown key {}", quote(key)), help));
                }
            }
            ValidationErrorKind::Required { property } => {
                let key = property.as_str().unwrap_or_default();
                let opening = Span {
                    start: node.span.start,
                    end: node.span.end.min(node.span.start + 1),
                };
                if key != "Tools" {
                    findings.push(RULE.error(
                        opening,
                        format!("the required key `{key}` is missing or empty"),
                        format!("add `{key}`"),
                    ));
                }
            }
            ValidationErrorKind::Type { kind } => {
                let expected = match kind {
                    TypeKind::Single(only) => only.to_string(),
                    TypeKind::Multiple(several) => several
                        .iter()
                        .map(|one| one.to_string())
                        .collect::<Vec<_>>()
                        .join(" or "),
                };
                let article = if expected.starts_with(['a', 'i', 'o']) {
                    "an"
                } else {
                    "a"
                };
                let help = match (&node.value, expected.as_str()) {
                    (Value::Number(_) | Value::Bool(_), "string") => {
                        "put the value in double quotes".to_owned()
                    }
                    (Value::String(_), "array") => {
                        "write a list, with one word in each string: [\"a\", \"b\"]".to_owned()
                    }
                    (_, "boolean") => "write true or false, without quotes".to_owned(),
                    _ => format!("write {article} {expected} here"),
                };
                findings.push(RULE.error(
                    node.span,
                    format!(
                        "{name} is {}, and must be {article} {expected}",
                        node.kind()
                    ),
                    help,
                ));
            }
            _ => {}
        }
    }
    findings
}

fn host_spelling(key: &str, keys: &[&'static str]) -> Option<&'static str> {
    let ours = match key.to_ascii_lowercase().as_str() {
        "env" => "Environment",
        "cwd" => "WorkingDirectory",
        "type" => "Transport",
        "name" => "Id",
        "arguments" => "Args",
        _ => return None,
    };
    keys.contains(&ours).then_some(ours)
}

/// Members by name, so that thousands of errors in one object do not each search it.
#[derive(Default)]
struct Index<'a>(
    std::collections::HashMap<
        *const Node,
        std::collections::HashMap<&'a str, &'a crate::document::Member>,
    >,
);

impl<'a> Index<'a> {
    fn member(&mut self, object: &'a Node, key: &str) -> Option<&'a crate::document::Member> {
        let by_name = || {
            object
                .members()
                .iter()
                .map(|member| (&*member.key, member))
                .collect()
        };
        self.0
            .entry(object)
            .or_insert_with(by_name)
            .get(key)
            .copied()
    }

    /// The node at a JSON pointer, and what a message calls it.
    fn follow(&mut self, root: &'a Node, pointer: &str) -> (String, &'a Node) {
        pointer
            .split('/')
            .skip(1)
            .fold(("this value".to_owned(), root), |(name, node), step| {
                let key = step.replace("~1", "/").replace("~0", "~");
                match key
                    .parse()
                    .ok()
                    .and_then(|index: usize| node.items().get(index))
                {
                    Some(item) => (format!("an item of {name}"), item),
                    None => (
                        quote(&key),
                        self.member(node, &key).map_or(node, |member| &member.node),
                    ),
                }
            })
    }
}
