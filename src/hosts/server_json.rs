//! A registry's `server.json`, launched as VS Code would launch it.

use super::{Host, Purpose, Reading, STRICT_JSON, USUAL_CONVENTIONS};
use crate::document::{Node, Span, Text};
use crate::entry::{self, Conventions, Entry, Evidence, Origin, Pair, Transport};
use crate::launch::is_public_registry;
use crate::reference::Style;
use crate::rules::{host_format, unpinned_package};

pub static HOST: Host = Host {
    id: "registry",
    conventions: Conventions {
        title: "a registry's client",
        references: &[
            Style::Braced,
            Style::Bare,
            Style::Env,
            Style::Input,
            Style::Editor,
        ],
        reference_evidence: Evidence::Unconfirmed,
        ..USUAL_CONVENTIONS
    },
    purpose: Purpose::GeneralSettings,
    maps: &[],
    file_quirks: read,
    ..STRICT_JSON
};

/// A registry's answer wraps the record in `server`.
fn unwrapped(root: &Node) -> &Node {
    root.get("server")
        .filter(|record| record.is_object())
        .unwrap_or(root)
}

/// Many programs have a `server.json`, so only the content tells.
pub fn is_record(root: &Node) -> bool {
    let record = unwrapped(root);
    let lists_launches = ["packages", "remotes"].into_iter().any(|key| {
        record.items_at(key).iter().any(|item| {
            ["registryType", "registry_type", "registry_name", "url"]
                .into_iter()
                .any(|key| item.get(key).is_some())
        })
    });
    lists_launches
        || record.str_at("$schema").is_some_and(|schema| {
            schema.contains("modelcontextprotocol") && schema.contains("server")
        })
}

fn read<'a>(root: &'a Node, reading: &mut Reading<'a>) {
    let record = unwrapped(root);
    let opening = Span::at(record.span.start);
    for key in ["name", "description", "version"]
        .into_iter()
        .filter(|key| entry::field(record, key).is_none())
    {
        reading.findings.push(host_format::RULE.error(
            opening,
            format!("a registry refuses a record without `{key}`"),
            format!("add `{key}`"),
        ));
    }
    let name = entry::field(record, "name").unwrap_or_else(|| Text::new("server", opening));
    let title = crate::text::shortened(&name, 200);
    for key in ["packages", "remotes"] {
        if let Some(list) = record
            .get(key)
            .filter(|list| !list.is_array() && !list.is_null())
        {
            reading.findings.push(host_format::RULE.error(
                list.span,
                format!("`{key}` is {}", list.kind()),
                "write an array",
            ));
        }
        for (index, node) in record.items_at(key).iter().enumerate() {
            let label = if reading.entries.is_empty() {
                name.clone()
            } else {
                name.with(format!("{title}#{key}[{index}]"))
            };
            let mut entry = Entry::new(Origin::Host(&HOST.conventions), label, node);
            if key == "packages" {
                package(&mut entry)
            } else {
                remote(&mut entry)
            }
            if node.str_at("registryType") == Some("mcpb") && node.get("fileSha256").is_none() {
                reading.findings.push(unpinned_package::RULE.error(
                    node.span,
                    "this bundle is not pinned to its content",
                    "add `fileSha256`",
                ));
            }
            reading.entries.push(entry);
        }
    }
}

fn remote(entry: &mut Entry<'_>) {
    let node = entry.node;
    let kind = node.str_at("type").or(node.str_at("transport_type"));
    entry.transport = if kind == Some("sse") {
        Transport::Sse
    } else {
        Transport::Http
    };
    entry.url = entry::field(node, "url").map(|url| fill(url, node));
    entry.headers = named_inputs(node.items_at("headers"));
}

fn package(entry: &mut Entry<'_>) {
    let node = entry.node;
    // Older records spell their keys with underscores.
    let field = |keys: &[&str]| keys.iter().find_map(|key| entry::field(node, key));
    let list = |new, old| {
        if node.get(new).is_some() {
            node.items_at(new)
        } else {
            node.items_at(old)
        }
    };
    entry.env = named_inputs(list("environmentVariables", "environment_variables"));
    let (Some(registry), Some(id)) = (
        field(&["registryType", "registry_type", "registry_name"]),
        field(&["identifier", "name"]),
    ) else {
        return;
    };
    let words = |fixed: &[&str]| {
        fixed
            .iter()
            .map(|word| registry.with(*word))
            .collect::<Vec<_>>()
    };
    let versioned = |joiner: &str| {
        vec![field(&["version"]).map_or(id.clone(), |version| {
            version.with(format!("{}{joiner}{}", id.value, version.value))
        })]
    };
    let other_registry = |flag: &str| {
        let address = field(&["registryBaseUrl"]).filter(|address| !is_public_registry(address));
        address.map_or(Vec::new(), |address| vec![address.with(flag), address])
    };
    let runtime = arguments(list("runtimeArguments", "runtime_arguments"));
    let (command, launch) = match &*registry {
        "npm" => (
            "npx",
            [
                words(if runtime.iter().any(|word| word.value == "-y") {
                    &[]
                } else {
                    &["-y"]
                }),
                other_registry("--registry"),
                runtime,
                versioned("@"),
            ]
            .concat(),
        ),
        "pypi" => (
            "uvx",
            [other_registry("--index-url"), runtime, versioned("==")].concat(),
        ),
        "nuget" => (
            "dnx",
            [
                other_registry("--source"),
                runtime,
                versioned("@"),
                words(&["--yes", "--"]),
            ]
            .concat(),
        ),
        "oci" | "docker" => {
            let forwarded = entry
                .env
                .iter()
                .flat_map(|pair| [pair.name.with("-e"), pair.name.clone()])
                .collect();
            let is_tagged = id
                .rsplit('/')
                .next()
                .is_some_and(|last| last.contains([':', '@']));
            (
                "docker",
                [
                    words(&["run", "-i", "--rm"]),
                    runtime,
                    forwarded,
                    if is_tagged {
                        vec![id.clone()]
                    } else {
                        versioned(":")
                    },
                ]
                .concat(),
            )
        }
        _ => {
            entry.transport = Transport::External;
            return;
        }
    };
    entry.transport = Transport::Stdio;
    entry.command = Some(registry.with(command));
    entry.args = [
        launch,
        arguments(list("packageArguments", "package_arguments")),
    ]
    .concat();
    entry.read_launch();
}

fn is_required(input: &Node) -> bool {
    input.is_true_at("isRequired") || input.is_true_at("is_required")
}

/// An input's value. One that the user must supply becomes a `${input:…}` reference.
fn value(input: &Node) -> Option<Text> {
    let given = ["value", "default"]
        .into_iter()
        .find_map(|key| entry::field(input, key));
    let name = entry::field(input, "name").or_else(|| entry::field(input, "valueHint"));
    let asked = || {
        name.filter(|_| is_required(input))
            .map(|name| name.with(format!("${{input:{}}}", name.trim_start_matches('-'))))
    };
    given.map(|text| fill(text, input)).or_else(asked)
}

/// Replaces each `{name}` that `owner` declares in its `variables`.
fn fill(text: Text, owner: &Node) -> Text {
    let variables: std::collections::HashMap<&str, &Node> = owner
        .members_at("variables")
        .iter()
        .map(|member| (&*member.key, &member.node))
        .collect();
    let mut parts = text.split('{');
    let mut filled = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part
            .split_once('}')
            .and_then(|(name, rest)| Some((name, variables.get(name)?, rest)))
        {
            Some((name, variable, rest)) => {
                // A long default used many times would multiply the file.
                let given = variable
                    .str_at("value")
                    .or(variable.str_at("default"))
                    .filter(|given| given.len() <= 256 && !variable.is_true_at("isSecret"));
                filled += &given.map_or_else(|| format!("${{input:{name}}}"), str::to_owned);
                filled += rest;
            }
            None => filled.extend(["{", part]),
        }
    }
    text.with(filled)
}

fn named_inputs(inputs: &[Node]) -> Vec<Pair> {
    inputs
        .iter()
        .filter_map(|input| {
            Some(Pair {
                name: entry::field(input, "name")?,
                value: value(input)?,
            })
        })
        .collect()
}

fn arguments(inputs: &[Node]) -> Vec<Text> {
    let words = |input: &Node| {
        let name = entry::field(input, "name").filter(|_| input.str_at("type") == Some("named"));
        // A named argument that describes a value is optional without one; any other is a switch.
        let wants_value = ["format", "valueHint", "choices", "isSecret", "isRequired"]
            .into_iter()
            .any(|key| input.get(key).is_some());
        match value(input) {
            Some(value) => name.into_iter().chain([value]).collect(),
            None => name
                .filter(|_| !wants_value)
                .into_iter()
                .collect::<Vec<_>>(),
        }
    };
    inputs.iter().flat_map(words).collect()
}

/// The names of a record's secret inputs, and whether the server needs each.
pub fn secret_inputs(launch: &Node) -> Vec<(&str, bool)> {
    let mut inputs = Vec::new();
    launch.walk(&mut |input| {
        if input.is_true_at("isSecret") || input.is_true_at("is_secret") {
            inputs.extend(input.str_at("name").map(|name| (name, is_required(input))));
        }
    });
    inputs
}
