//! `draft`: a descriptor from a host's entry or a registry's record. It drops secrets and guesses nothing.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::check::{Examiner, FileKind, recognise};
use crate::diagnostic::{Diagnostic, diagnose};
use crate::document::{self, Node, Span, Text};
use crate::entry::{Entry, Pair, Transport};
use crate::error::{Error, Result};
use crate::launch::{is_absolute, split_command_line, without_flag};
use crate::policy::Dialect;
use crate::reference::{has_reference, substitute};
use crate::secrets::{self, label, redact, shown};
use crate::text::{listed, printable_json};
use crate::{hosts, names, rules};

pub struct Draft {
    pub descriptor: String,
    /// What `check` says of the descriptor.
    pub findings: Vec<Diagnostic>,
    /// What was dropped or cannot work, and needs a person.
    pub to_do: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct Request<'a> {
    pub path: &'a Path,
    pub read_as: Option<FileKind>,
    pub server: Option<&'a str>,
    pub tools: &'a [String],
}

/// Keys by which hosts sign in, or read further variables.
const SIGN_IN_KEYS: &str = "oauth auth oauthClientId oauth_resource oidc headersHelper http_headers_helper \
    bearer_token bearer_token_env_var env_http_headers env_vars envFile authProviderType";

impl Request<'_> {
    pub fn draft(&self, bytes: std::io::Result<Vec<u8>>) -> Result<Draft> {
        let (document, kind) = recognise(
            &std::path::absolute(self.path).unwrap_or_default(),
            bytes,
            self.read_as,
        );
        if document.fault.is_some() {
            return Err(Error::invalid(
                "the file is not understood, so nothing was drafted",
                diagnose(self.path, &document, rules::check_text(&document)),
            ));
        }
        let not_a_host = || {
            Error::Unsuitable(format!(
                "{} is neither a host's file nor a registry's record; try --as HOST",
                shown(self.path)
            ))
        };
        let reading = hosts::read(
            kind.and_then(FileKind::as_host).ok_or_else(not_a_host)?,
            &document,
        );
        let is_record = document
            .root
            .as_ref()
            .is_some_and(hosts::is_registry_record);
        let entry = self.choose(&reading.entries, is_record)?;
        let mut drafter = Drafter {
            entry,
            secret_places: secrets::in_node(entry.node)
                .iter()
                .map(|holder| holder.span)
                .collect(),
            to_do: Vec::new(),
            warnings: Vec::new(),
        };
        let name = if is_record {
            entry
                .name
                .split('#')
                .next()
                .and_then(|name| name.rsplit('/').next())
                .unwrap_or_default()
        } else {
            &entry.name
        };
        let mut descriptor = json!({ "Id": names::suggested_id(&redact(name)) });
        drafter.launch(&mut descriptor);
        descriptor["Tools"] = json!(self.tools(entry));
        drafter.note_what_is_lost();
        let descriptor = printable_json(&descriptor);
        let examined = Examiner::new(None, Dialect::default()).examine(
            Path::new("<draft>"),
            Ok(descriptor.clone().into()),
            Some(FileKind::DESCRIPTOR),
        );
        if examined
            .diagnostics
            .iter()
            .any(|finding| finding.rule == rules::inline_secret::RULE.id)
        {
            return Err(Error::invalid(
                "the draft would still hold a credential; remove it from the entry first",
                examined.diagnostics,
            ));
        }
        Ok(Draft {
            descriptor,
            findings: examined.diagnostics,
            to_do: drafter.to_do,
            warnings: drafter.warnings,
        })
    }

    /// A record's entries are ways to launch one server, so the first that mcpermit can use will do.
    fn choose<'a, 'b>(&self, entries: &'a [Entry<'b>], is_record: bool) -> Result<&'a Entry<'b>> {
        let chosen = match (self.server, entries) {
            (Some(name), _) => entries.iter().rfind(|entry| entry.name.value == name),
            (None, [only]) => Some(only),
            (None, _) if is_record => entries
                .iter()
                .find(|entry| matches!(entry.transport, Transport::Stdio | Transport::Http))
                .or(entries.first()),
            (None, _) => None,
        };
        let names = || {
            entries
                .iter()
                .map(|entry| label(&entry.name))
                .collect::<Vec<_>>()
                .join(", ")
        };
        match chosen {
            Some(entry) if entry.command.is_some() || entry.url.is_some() => Ok(entry),
            Some(entry) => Err(Error::Unsuitable(format!(
                "`{}` has no command or address that a profile could use",
                label(&entry.name)
            ))),
            None if entries.is_empty() => Err(Error::Unsuitable(format!(
                "{} holds no server",
                shown(self.path)
            ))),
            None => Err(Error::Unsuitable(format!(
                "choose one with --server: {}",
                names()
            ))),
        }
    }

    /// Those asked for, or else the exact names that the host's entry already allows.
    fn tools(&self, entry: &Entry<'_>) -> Vec<String> {
        if !self.tools.is_empty() {
            return self.tools.iter().map(|tool| redact(tool.trim())).collect();
        }
        let hidden = ["excludeTools", "disabled_tools"]
            .into_iter()
            .flat_map(|key| entry.node.items_at(key));
        let hidden: HashSet<&str> = hidden.filter_map(|tool| tool.as_str()).collect();
        let allowed = entry.allowlist.iter().flat_map(|list| &list.tools);
        allowed
            .filter(|tool| !tool.contains('*') && !hidden.contains(&***tool))
            .map(|tool| redact(tool))
            .collect()
    }
}

struct Drafter<'a, 'b> {
    entry: &'a Entry<'b>,
    secret_places: HashSet<Span>,
    to_do: Vec<String>,
    warnings: Vec<String>,
}

impl Drafter<'_, '_> {
    fn launch(&mut self, descriptor: &mut Value) {
        let entry = self.entry;
        let mut set = |key: &str, value: Value| {
            if value != json!([]) && value != json!({}) && !value.is_null() {
                descriptor[key] = value;
            }
        };
        if let Some(command) = &entry.command {
            let split = split_command_line(command).unwrap_or_else(|| vec![command.value.clone()]);
            let mut words = self.words(
                split
                    .into_iter()
                    .chain(entry.args.iter().map(|word| word.value.clone()))
                    .collect(),
            );
            set("Transport", json!("stdio"));
            set(
                "Command",
                json!((!words.is_empty()).then(|| words.remove(0))),
            );
            set("Args", json!(words));
            set("Environment", json!(self.pairs(&entry.env, "variable")));
            set(
                "WorkingDirectory",
                json!(
                    entry
                        .cwd
                        .as_ref()
                        .map(|folder| if folder.value == "${workspaceFolder}" {
                            ".".to_owned()
                        } else {
                            redact(&with_home(folder))
                        })
                ),
            );
            if let Some(script) = words
                .iter()
                .find(|word| is_relative_path(word))
                .filter(|_| entry.cwd.is_none())
            {
                self.to_do.push(format!(
                    "`{}` is relative, and a profile starts in a private folder; make it absolute",
                    label(script)
                ));
            }
        } else if let Some(url) = &entry.url {
            set(
                "Transport",
                json!(if entry.transport == Transport::Sse {
                    "sse"
                } else {
                    "http"
                }),
            );
            set("Url", json!(self.address(url)));
            set("Headers", json!(self.pairs(&entry.headers, "header")));
        }
    }

    fn holds_secret(&self, text: &Text) -> bool {
        self.secret_places.contains(&text.span) || redact(text) != text.value
    }

    fn dropped_credential(&mut self, what: &str) {
        self.to_do.push(format!(
            "{what} was dropped: it is authentication, and a custom profile cannot hold a secret"
        ));
    }

    fn words(&mut self, words: Vec<String>) -> Vec<String> {
        // Scanned as the list that they will be, because several may have been one string.
        let items = words.iter().enumerate().map(|(place, word)| Node {
            value: document::Value::String(word.clone()),
            span: Span::at(place),
        });
        let list = Node {
            value: document::Value::Array(items.collect()),
            span: Span::default(),
        };
        let holders = secrets::in_node(&list);
        let names_by_place: HashMap<usize, &str> = holders
            .iter()
            .map(|holder| (holder.span.start, holder.name))
            .collect();
        let mut kept: Vec<String> = Vec::new();
        for (place, word) in words.into_iter().enumerate() {
            let word = with_home(&word);
            let own_name = word
                .split_once(['=', ':'])
                .map(|(name, _)| name)
                .filter(|name| secrets::is_credential_name(name));
            let credential_flag = kept.last().filter(|flag| {
                flag.starts_with('-')
                    && !flag.contains('=')
                    && !word.starts_with("--")
                    && secrets::is_credential_name(flag)
            });
            let refers_to_credential =
                (own_name.is_some() || credential_flag.is_some()) && has_reference(&word);
            let outer_name = match names_by_place.get(&place) {
                Some(name) => Some((*name).to_owned()),
                None if refers_to_credential => credential_flag.cloned(),
                None => {
                    kept.push(word);
                    continue;
                }
            };
            // The words that introduced the value go with it: `--header Authorization: Bearer`.
            kept.pop_if(|last| matches!(last.as_str(), "Bearer" | "Basic"));
            let name = kept
                .pop_if(|last| outer_name.as_deref() == Some(last.trim_end_matches([':', '='])));
            if !name.as_ref().is_some_and(|name| name.starts_with('-')) {
                kept.pop_if(|last| secrets::is_pair_flag(last));
            }
            match own_name.or(name.as_deref()) {
                Some(name) => self.dropped_credential(&format!("the argument `{}`", label(name))),
                None => self.dropped_credential("an argument"),
            }
        }
        kept
    }

    fn pairs(&mut self, pairs: &[Pair], noun: &str) -> IndexMap<String, String> {
        let mut kept = IndexMap::new();
        for Pair { name, value } in pairs {
            let (what, text) = (format!("the {noun} `{}`", label(name)), with_home(value));
            let is_sign_in = secrets::is_credential_name(name) && has_reference(&text);
            if self.holds_secret(value) || self.holds_secret(name) || is_sign_in {
                self.dropped_credential(&what);
            } else if has_reference(&text) {
                self.to_do.push(format!(
                    "{what} was dropped: its value comes from the host; write it out, unless it is a secret"
                ));
            } else {
                kept.insert(name.value.clone(), text);
            }
        }
        kept
    }

    fn address(&mut self, url: &Text) -> String {
        let (base, query) = url.split_once('?').unwrap_or((url, ""));
        let is_clean = |parameter: &&str| {
            redact(parameter) == **parameter
                && !parameter
                    .split('=')
                    .next()
                    .is_some_and(secrets::is_credential_name)
        };
        let parameters: Vec<&str> = query
            .split('&')
            .filter(|parameter| !parameter.is_empty())
            .filter(is_clean)
            .collect();
        let without_login = base.split_once("://").and_then(|(scheme, rest)| {
            let (login, _) = rest.split('/').next()?.rsplit_once('@')?;
            Some(format!("{scheme}://{}", &rest[login.len() + 1..]))
        });
        let base = without_login.unwrap_or_else(|| base.to_owned());
        let address = redact(&if parameters.is_empty() {
            base
        } else {
            format!("{base}?{}", parameters.join("&"))
        });
        if address.replace(['?', '&'], "") != url.replace(['?', '&'], "") {
            self.dropped_credential("a part of the address");
        }
        address
    }

    fn note_what_is_lost(&mut self) {
        let node = self.entry.node;
        for member in node.members().iter().filter(|member| {
            listed(SIGN_IN_KEYS, &member.key)
                && !member.node.is_blank()
                && member.node.scalar() != Some("false")
        }) {
            self.to_do.push(format!(
                "`{}` was dropped: a custom profile has no authentication, and no variables from the host",
                member.key.value
            ));
        }
        for (name, is_required) in hosts::secret_inputs(node) {
            let name = label(name);
            match is_required {
                true if self
                    .to_do
                    .iter()
                    .any(|note| note.contains(&format!("`{name}`"))) => {}
                true => self.to_do.push(format!(
                    "the server needs the secret `{name}`, and a custom profile cannot hold one"
                )),
                false => self
                    .warnings
                    .push(format!("the optional secret `{name}` is not carried over")),
            }
        }
        if node
            .get("transport")
            .and_then(|transport| transport.str_at("type"))
            .is_some_and(|kind| kind != "stdio")
            && self.entry.command.is_some()
        {
            self.to_do.push(
                "this package listens on HTTP once it is started, and a stdio profile cannot reach it".to_owned(),
            );
        }
        if node.is_true_at("sandboxEnabled") {
            self.warnings.push(
                "`sandboxEnabled` is not carried over: the server will run with all of the user's rights".to_owned(),
            );
        }
    }
}

fn with_home(text: &str) -> String {
    let text = match text.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{{home}}{rest}"),
        _ => text.replace("=~/", "={home}/"),
    };
    substitute(&text, |reference| {
        listed("userHome HOME USERPROFILE", reference.name).then(|| "{home}".to_owned())
    })
}

fn is_relative_path(word: &str) -> bool {
    let word = without_flag(word);
    let is_script = [
        ".js", ".mjs", ".cjs", ".ts", ".py", ".sh", ".jar", ".dll", ".csproj",
    ]
    .iter()
    .any(|ending| word.ends_with(ending));
    listed(". ..", word)
        || word.starts_with("./")
        || word.starts_with("../")
        || word.starts_with(".\\")
        || (is_script && !is_absolute(word) && !word.contains(['$', '=', ':']))
}
