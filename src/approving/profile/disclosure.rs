//! What a person is told before they consent to a profile.

use std::fmt;

use serde::Serialize;
use serde_json::json;

use super::checked::{Kind, Profile};
use crate::reading::formats::{ArgumentRule, Sandbox, TransportName, WrittenToolRules};
use crate::reading::model::{AZURE, Connection, GITHUB_REVIEW_CONTEXT, ProfileId};
use crate::reading::reach::{HostGrant, holds_what_others_run};
use crate::reading::secrets::mask_prose;
use crate::text::printable;

/// What a person is told before they consent. `Display` gives it as lines that are safe to print.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Disclosure {
    /// The author's name for it.
    pub display_name: String,
    /// The author's description.
    pub description: String,
    /// What the author says that it can do. Nothing enforces this.
    pub declared_capabilities: Vec<String>,
    /// Whether `destination` is started or called.
    #[serde(skip)]
    pub transport: TransportName,
    /// The command line or the address.
    pub destination: String,
    /// Absent where it starts in mcpermit's private folder.
    pub working_directory: Option<String>,
    /// The time as of which its dependencies are frozen, if they are.
    pub dependencies_as_of: Option<String>,
    /// What its sandbox lets it reach, a line for each kind. It is empty without a sandbox.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sandbox: Vec<String>,
    /// By name only.
    pub variables: Vec<String>,
    /// A custom profile's by name only.
    pub headers: Vec<String>,
    /// The person's own credentials that would go to it, by name only. [`Store::disclose`](crate::Store::disclose) fills this in.
    #[serde(skip)]
    pub sign_in: Vec<String>,
    /// The names whose values the author declared to be neither a credential nor a launch.
    pub plain_values: Vec<String>,
    /// The allowlist.
    #[serde(skip)]
    pub tools: Vec<String>,
    /// One line for each argument that `ToolRules` limits.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tool_rules: Vec<String>,
    /// Whether the tools' definitions are pinned.
    pub pinned: bool,
    /// The sentences of [`Profile::disclosure`].
    pub scope: Vec<&'static str>,
}

impl Profile {
    /// Everything to show to the person who is asked for consent.
    pub fn disclose(&self) -> Disclosure {
        let written = self.descriptor();
        let fixed_headers = written
            .headers
            .iter()
            .map(|(name, value)| match self.kind() {
                Kind::BuiltIn => format!("{name}: {value}"),
                Kind::Custom => name.clone(),
            });
        let bound_headers = written
            .header_secret_refs
            .keys()
            .map(|name| format!("{name} (from the keyring)"));
        Disclosure {
            display_name: written.display_name.clone(),
            description: written.description.clone(),
            declared_capabilities: written.declared_capabilities.clone(),
            transport: written.transport,
            destination: match self.written_connection() {
                Connection::Stdio(process) => process
                    .words()
                    .iter()
                    .map(|word| quoted_if_needed(word))
                    .collect::<Vec<_>>()
                    .join(" "),
                Connection::Http(endpoint) => endpoint.url,
            },
            working_directory: Some(written.working_directory.clone())
                .filter(|folder| !folder.is_empty()),
            dependencies_as_of: self.dependencies_as_of().map(|time| time.to_string()),
            sandbox: written.sandbox.iter().flat_map(describe_sandbox).collect(),
            variables: written.environment.keys().cloned().collect(),
            headers: fixed_headers.chain(bound_headers).collect(),
            sign_in: Vec::new(),
            plain_values: written.plain_values.clone(),
            tools: written.tools.clone(),
            tool_rules: describe_rules(&written.tool_rules),
            pinned: !written.pinned_tools.is_empty(),
            scope: self.disclosure(),
        }
    }

    /// What a person agrees to by enabling it, in a few sentences.
    pub fn disclosure(&self) -> Vec<&'static str> {
        let mut sentences = match self.kind() {
            Kind::BuiltIn => built_in_scope(self.id()).to_vec(),
            Kind::Custom => vec![
                "mcpermit does not certify a custom profile as read-only: its tools may change things.",
            ],
        };
        match (self.descriptor().transport, &self.descriptor().sandbox) {
            (TransportName::Http, _) => {}
            (_, None) => sentences.push("A local server runs with all of your rights."),
            (_, Some(sandbox)) => {
                sentences.push("A server in a sandbox has the system's programs, its own package and folders, and only what its sandbox adds.");
                if sandbox.optional {
                    sentences.push("Where the system cannot enforce an optional sandbox, the server runs with all of your rights.");
                }
            }
        }
        sentences.push("What its tools return reaches the model's provider, and even read-only data can be sensitive.");
        sentences
    }
}

fn describe_sandbox(sandbox: &Sandbox) -> Vec<String> {
    let listed = |verb: &str, items: &[String], nothing: &str| match items {
        [] => format!("{verb} {nothing}"),
        _ => format!("{verb} {}", items.join(", ")),
    };
    let hosts = sandbox
        .network
        .iter()
        .filter_map(|host| host.parse::<HostGrant>().ok());
    let hosts: Vec<String> = hosts.map(|host| host.to_string()).collect();
    let mut lines = vec![
        listed(
            "reads",
            &[&sandbox.read[..], &sandbox.write].concat(),
            "none of your files",
        ),
        listed("changes", &sandbox.write, "none of your files"),
        listed("connects to", &hosts, "nothing"),
    ];
    for place in sandbox
        .write
        .iter()
        .filter(|place| holds_what_others_run(place))
    {
        lines.push(format!("warning: other programs run what is in {place}, such as Git's hooks or a host's settings, so it could leave code there that runs outside the sandbox"));
    }
    lines
}

fn describe_rules(rules: &WrittenToolRules) -> Vec<String> {
    let mut lines = Vec::new();
    for (tool, arguments) in rules {
        for (argument, rule) in arguments {
            let (kind, entries) = match rule {
                ArgumentRule { paths, .. } if !paths.is_empty() => ("paths", json!(paths)),
                ArgumentRule { commands, .. } if !commands.is_empty() => {
                    ("commands", json!(commands))
                }
                ArgumentRule { urls, .. } if !urls.is_empty() => ("addresses", json!(urls)),
                ArgumentRule {
                    schema: Some(schema),
                    ..
                } => ("schema", schema.clone()),
                ArgumentRule { values, .. } => ("values", json!(values)),
            };
            let remarks = [
                (rule.read_only, ", which it is said only to read"),
                (rule.optional, ", if it is given"),
                (rule.log, "; its value is logged"),
            ];
            let remark: String = remarks
                .iter()
                .filter(|(applies, _)| *applies)
                .map(|(_, text)| *text)
                .collect();
            lines.push(format!(
                "{argument} of {tool}, to the {kind} {entries}{remark}"
            ));
        }
    }
    lines
}

/// The quotes only show where the word ends. No shell ever reads the line.
fn quoted_if_needed(word: &str) -> String {
    if word.is_empty() || word.contains([' ', '"', '\'']) {
        json!(word).to_string()
    } else {
        word.to_owned()
    }
}

fn built_in_scope(id: &ProfileId) -> &'static [&'static str] {
    match id.as_str() {
        AZURE => &[
            "It needs Node.js and an Azure sign-in, and npx may download its package.",
            "Requests go to Azure as you; the names and IDs of your subscriptions and resource groups come back.",
        ],
        GITHUB_REVIEW_CONTEXT => &[
            "Your token and the model's requests go to GitHub; files, issues and pull requests come back, private ones too.",
            "Limit the token to chosen repositories, and to reading Contents, Issues, Pull requests and Metadata.",
        ],
        _ => &[
            "The model's queries, which may quote your work, go to Microsoft; public documentation comes back.",
        ],
    }
}

impl fmt::Display for Disclosure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.transport {
            TransportName::Stdio => "Runs:",
            TransportName::Http => "Calls:",
        };
        let mut unchecked = self.plain_values.join(", ");
        if !unchecked.is_empty() {
            unchecked += " (`PlainValues`: declared to be neither a credential nor a launch)";
        }
        let dependencies = match (&self.dependencies_as_of, self.transport) {
            (Some(time), _) => format!("dependencies frozen as of {time}"),
            (None, TransportName::Stdio) => "dependencies not frozen".to_owned(),
            (None, TransportName::Http) => String::new(),
        };
        let rows = [
            ("Name:", self.display_name.clone()),
            (
                "About:",
                self.description
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            ("Declares:", self.declared_capabilities.join(", ")),
            (verb, self.destination.clone()),
            (
                "Starts in:",
                self.working_directory.clone().unwrap_or_default(),
            ),
            ("Packages:", dependencies),
            ("Variables:", self.variables.join(", ")),
            ("Headers:", self.headers.join("; ")),
            ("Also gets:", self.sign_in.join("; ")),
            ("Unchecked:", unchecked),
            (
                "Tools:",
                self.tools.join(", ") + if self.pinned { " (pinned)" } else { "" },
            ),
        ];
        let sandbox = self.sandbox.iter().map(|line| ("Sandbox:", line.clone()));
        let limits = self.tool_rules.iter().map(|rule| ("Limits:", rule.clone()));
        for (heading, value) in rows
            .into_iter()
            .chain(limits)
            .chain(sandbox)
            .filter(|(_, value)| !value.is_empty())
        {
            writeln!(formatter, "{heading:11}{}", printable(&mask_prose(&value)))?;
        }
        self.scope
            .iter()
            .try_for_each(|sentence| writeln!(formatter, "{sentence}"))
    }
}
