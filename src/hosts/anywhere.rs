//! Finding the servers of a file whose layout is not known.
//!
//! No host says where they belong, so this is strict about what counts: a key that says MCP, and below it an object
//! whose command or address is text. A schema or a translation has such keys too, but not such values.

use super::fields::URL_KEYS;
use super::locate::FoundServer;
use crate::document::{Member, Node, Text};

pub fn has_servers(root: &Node) -> bool {
    !servers(root).is_empty()
}

pub fn servers(root: &Node) -> Vec<FoundServer<'_>> {
    let mut found = Vec::new();
    search(root, &mut found);
    found
}

fn search<'a>(node: &'a Node, found: &mut Vec<FoundServer<'a>>) {
    for item in node.items() {
        search(item, found);
    }
    for Member { key, node } in node.members() {
        if says_mcp(key) {
            collect(key, node, found);
        } else if key.value != "examples" {
            search(node, found);
        }
    }
}

/// `mcp`, `mcp_servers`, `amp.mcpServers` and their like.
fn says_mcp(key: &str) -> bool {
    let letters: String = key
        .chars()
        .filter(char::is_ascii_alphabetic)
        .collect::<String>()
        .to_ascii_lowercase();
    matches!(
        letters.as_str(),
        "mcp" | "mcps" | "mcpconfig" | "mcpclients" | "contextservers"
    ) || letters.ends_with("mcpservers")
}

/// Adds the servers of the map or array under `key`.
fn collect<'a>(key: &Text, group: &'a Node, found: &mut Vec<FoundServer<'a>>) {
    for Member { key, node } in group.members() {
        if is_server(node) {
            found.push(FoundServer {
                name: key.clone(),
                node,
                is_misplaced_item: false,
            });
        } else if says_mcp(key) || key.ends_with("servers") || key.ends_with("Servers") {
            collect(key, node, found);
        }
    }
    for node in group.items() {
        if is_server(node) {
            let name = node
                .text_at("name")
                .or_else(|| node.text_at("id"))
                .unwrap_or_else(|| key.with(""));
            found.push(FoundServer {
                name,
                node,
                is_misplaced_item: false,
            });
        } else {
            collect(key, node, found);
        }
    }
}

fn is_server(node: &Node) -> bool {
    let has_launch = |node: &Node| {
        let has_command = node
            .str_at("command")
            .or(node.items_at("command").first().and_then(Node::as_str))
            .is_some_and(|command| !command.is_empty());
        has_command
            || target(node).is_some()
            || image(node).is_some()
            || URL_KEYS.iter().any(|key| {
                node.str_at(key)
                    .is_some_and(|url| url.contains("://") || url.starts_with('$'))
            })
    };
    has_launch(node) || node.get("transport").is_some_and(has_launch)
}

/// Some hosts write a whole command line or an address as one `target`.
pub fn target(server: &Node) -> Option<Text> {
    server
        .text_at("target")
        .filter(|target| target.contains(' ') || target.contains("://"))
}

/// Others name only a container's image, and start it themselves.
pub fn image(server: &Node) -> Option<Text> {
    server
        .text_at("container")
        .or_else(|| server.text_at("image"))
        .filter(|image| {
            image.contains(['/', ':']) && !image.contains("://") && !image.starts_with(['.', '/'])
        })
}
