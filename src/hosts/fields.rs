//! The types and units of a server's fields.

use super::Host;
use crate::document::{Member, Node, Value};
use crate::finding::{Finding, Severity};
use crate::rules::host_format::RULE;
use crate::secrets::quote;
use crate::text::{listed, nearest};

pub const URL_KEYS: [&str; 3] = ["url", "serverUrl", "httpUrl"];

#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Text,
    Switch,
    Words,
    TextMap,
    /// Strings, numbers or null.
    LooseMap,
    Milliseconds,
    Seconds {
        most: f64,
    },
}

/// More seconds than this were almost surely meant as milliseconds.
pub const SECONDS: Shape = Shape::Seconds { most: 9_999.0 };

pub fn check(host: &Host, server: &Node, findings: &mut Vec<Finding>) {
    let title = host.conventions.title;
    let usual = [
        ("type", Shape::Text),
        ("command", Shape::Text),
        ("args", Shape::Words),
        ("cwd", Shape::Text),
        (host.env_key, Shape::TextMap),
        (host.headers_key, Shape::TextMap),
    ];
    let addresses = host.url_keys.iter().map(|key| (*key, Shape::Text));
    let known = || {
        host.fields
            .iter()
            .copied()
            .chain(usual)
            .chain(addresses.clone())
            .chain(
                host.conventions
                    .allowlist_key
                    .map(|key| (key, Shape::Words)),
            )
    };
    for Member { key, node } in server.members() {
        if let Some((_, shape)) = known().find(|(name, _)| *name == key.value) {
            check_shape(host, key, node, shape, findings);
            continue;
        }
        let ours = match &**key {
            "env" | "environment" => Some(host.env_key),
            "headers" | "http_headers" => Some(host.headers_key),
            other if URL_KEYS.contains(&other) => host.url_keys.last().copied(),
            _ => None,
        };
        let ignored = format!("{title} ignores {}", quote(key));
        if let Some(ours) = ours {
            findings.push(RULE.at(
                host.format_evidence.into(),
                key.span,
                ignored,
                format!("write `{ours}`"),
            ));
        } else if listed("tools includeTools enabled_tools", key) && restricts(node) {
            let help = match host.conventions.allowlist_key {
                Some(ours) => format!("write `{ours}`"),
                None => "this host cannot hide tools; `mcpermit emit --for` puts a gateway in front of the server"
                    .to_owned(),
            };
            findings.push(RULE.warning(
                key.span,
                format!("{ignored}, so every tool is offered"),
                help,
            ));
        } else if let Some(near) = nearest(key, known().map(|(name, _)| name)) {
            // Hosts add fields often, so only a near miss of a known one is reported.
            findings.push(RULE.warning(key.span, ignored, format!("did you mean `{near}`?")));
        }
    }
}

fn restricts(list: &Node) -> bool {
    list.is_array()
        && list
            .items()
            .iter()
            .all(|tool| tool.as_str().is_some_and(|name| name != "*"))
}

fn check_shape(host: &Host, key: &str, node: &Node, shape: Shape, findings: &mut Vec<Finding>) {
    let title = host.conventions.title;
    let severity: Severity = host.format_evidence.into();
    let mut mismatch = |name: &str, value: &Node, expected: &str| {
        let help = match (&value.value, value.scalar()) {
            (Value::Number(_) | Value::Bool(_), Some(text)) if expected == "a string" => {
                format!("write {}", quote(&format!("\"{text}\"")))
            }
            _ => format!("write {expected} here"),
        };
        findings.push(RULE.at(
            severity,
            value.span,
            format!("{name} is {}, and {title} needs {expected}", value.kind()),
            help,
        ));
    };
    let name = format!("`{key}`");
    match (shape, &node.value) {
        (Shape::Any, _) | (Shape::Text, Value::String(_)) | (Shape::Switch, Value::Bool(_)) => {}
        (Shape::Text, _) => mismatch(&name, node, "a string"),
        (Shape::Switch, _) => mismatch(&name, node, "true or false"),
        (Shape::Words, Value::Array(items)) => {
            items
                .iter()
                .filter(|item| item.as_str().is_none())
                .for_each(|item| mismatch(&format!("an item of {name}"), item, "a string"));
        }
        (Shape::Words, _) => mismatch(&name, node, "an array of strings"),
        (Shape::TextMap | Shape::LooseMap, Value::Object(members)) => {
            let is_loose = |value: &Node| {
                matches!(
                    (shape, &value.value),
                    (Shape::LooseMap, Value::Number(_) | Value::Null)
                )
            };
            let wrong = members
                .iter()
                .filter(|member| member.node.as_str().is_none() && !is_loose(&member.node));
            wrong.for_each(|member| mismatch(&quote(&member.key), &member.node, "a string"));
        }
        (Shape::TextMap | Shape::LooseMap, _) => mismatch(&name, node, "an object of strings"),
        (Shape::Milliseconds | Shape::Seconds { .. }, _) => {
            let Some(amount) = node.as_number() else {
                return mismatch(&name, node, "a number");
            };
            let (unit, meant) = match shape {
                Shape::Milliseconds if amount > 0.0 && amount < 1000.0 => {
                    ("milliseconds", amount * 1000.0)
                }
                Shape::Seconds { most } if amount > most => ("seconds", amount / 1000.0),
                _ => return,
            };
            findings.push(RULE.at(
                severity,
                node.span,
                format!("{title} counts {name} in {unit}"),
                format!("did you mean {meant}?"),
            ));
        }
    }
}
