//! Finding the servers of a file, also where the host would not look for them.

use std::collections::HashSet;

use super::{Host, Purpose};
use crate::document::{Member, Node};
use crate::finding::Finding;
use crate::rules::host_format::RULE;
use crate::rules::inline_secret;
use crate::secrets::quote;
use crate::text::{listed, nearest};

pub fn looks_like_server(node: &Node) -> bool {
    ["command", "url", "serverUrl", "httpUrl", "Command", "Url"]
        .into_iter()
        .any(|key| node.get(key).is_some_and(|value| !looks_like_server(value)))
}

fn looks_like_map(node: &Node) -> bool {
    !looks_like_server(node)
        && node
            .members()
            .iter()
            .any(|member| looks_like_server(&member.node))
}

/// Every node at one of `paths`. A repeated key leads to each of its values.
pub fn at_paths<'a>(root: &'a Node, paths: &[&[&str]]) -> Vec<&'a Node> {
    let follow = |path: &&[&str]| {
        path.iter().fold(vec![root], |nodes, step| {
            let members = nodes.into_iter().flat_map(Node::members);
            members
                .filter(|member| *step == "*" || member.key.value == *step)
                .map(|member| &member.node)
                .collect()
        })
    };
    paths.iter().flat_map(follow).collect()
}

/// A server's key and value. One in an array is named by its `name`, or by the array's key.
pub enum Found<'a> {
    Member(&'a Member),
    Item(&'a Member, &'a Node),
}

pub fn servers<'a>(host: &Host, root: &'a Node, findings: &mut Vec<Finding>) -> Vec<Found<'a>> {
    let mut search = Search {
        host,
        servers: Vec::new(),
        findings,
    };
    let maps = at_paths(root, host.maps);
    maps.iter().for_each(|map| search.map(map));
    if !host.maps.contains(&&[][..]) {
        let visited: HashSet<_> = maps.iter().map(|map| map.span).collect();
        root.members()
            .iter()
            .for_each(|member| search.stray(member, &visited, Depth::Top));
    }
    search.servers
}

struct Search<'a, 'b> {
    host: &'b Host,
    servers: Vec<Found<'a>>,
    findings: &'b mut Vec<Finding>,
}

#[derive(Clone, Copy, PartialEq)]
enum Depth {
    Top,
    UnderMcp,
    Elsewhere,
}

impl<'a> Search<'a, '_> {
    fn map(&mut self, map: &'a Node) {
        let is_plugin_path = self.host.purpose == Purpose::Manifest
            && map.children().all(|item| item.as_str().is_some());
        if !map.is_object() && !map.is_null() && !is_plugin_path {
            let message = format!(
                "the servers are {}, and {} needs an object",
                map.kind(),
                self.host.conventions.title
            );
            self.findings.push(RULE.error(
                map.span,
                message,
                "write an object with each server under its name",
            ));
        }
        for member in map
            .members()
            .iter()
            .filter(|member| member.key.value != "$schema")
        {
            if looks_like_map(&member.node) && is_map_key(&member.key) {
                self.misplaced(member);
                self.servers
                    .extend(member.node.members().iter().map(Found::Member));
            } else {
                self.servers.push(Found::Member(member));
            }
        }
    }

    fn stray(
        &mut self,
        member: &'a Member,
        visited: &HashSet<crate::document::Span>,
        depth: Depth,
    ) {
        let Member { key, node } = member;
        let is_dedicated = self.host.purpose == Purpose::Servers && depth == Depth::Top;
        // Deep among other settings, `servers` can be any kind of server.
        let is_named = is_map_key(key) && (depth != Depth::Elsewhere || key.value != "servers");
        if is_named && node.items().iter().any(Node::is_object) {
            if !visited.contains(&node.span) {
                self.misplaced(member);
            }
            let (servers, others): (Vec<_>, Vec<_>) = node
                .items()
                .iter()
                .partition(|item| looks_like_server(item));
            self.servers
                .extend(servers.into_iter().map(|item| Found::Item(member, item)));
            for other in others {
                match looks_like_map(other) {
                    true => self
                        .servers
                        .extend(other.members().iter().map(Found::Member)),
                    false => self.findings.extend(inline_secret::in_part(other)),
                }
            }
        } else if visited.contains(&node.span) {
        } else if looks_like_map(node) && (is_named || is_dedicated) {
            self.misplaced(member);
            self.servers
                .extend(node.members().iter().map(Found::Member));
        } else if looks_like_server(node) && is_dedicated {
            self.misplaced(member);
            self.servers.push(Found::Member(member));
        } else if is_dedicated && listed("command url", key) {
            self.misplaced(member);
        } else {
            let depth = if is_named {
                Depth::UnderMcp
            } else {
                Depth::Elsewhere
            };
            node.members()
                .iter()
                .for_each(|inner| self.stray(inner, visited, depth));
        }
    }

    fn misplaced(&mut self, member: &Member) {
        let title = self.host.conventions.title;
        let help = match self.host.maps.first() {
            None => "move the servers to .mcp.json".to_owned(),
            Some([]) => {
                "put each server at the top level, or all of them in `mcpServers`".to_owned()
            }
            Some(path) => format!(
                "put each server under its name, directly in `{}`",
                path.join(".")
            ),
        };
        self.findings.push(RULE.error(
            member.key.span,
            format!(
                "{title} does not look for servers in {}",
                quote(&member.key)
            ),
            help,
        ));
    }
}

fn is_map_key(key: &str) -> bool {
    listed("mcp servers", key)
        || key.ends_with("mcp.servers")
        || (key.len() > 8 && nearest(key, ["mcpServers", "context_servers"]).is_some())
}
