//! A profile as it is written. The doc comments here become the schema's descriptions.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One MCP server: how it is reached, and which of its tools are allowed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct Descriptor {
    /// Where an editor finds this schema.
    #[serde(rename = "$schema", default, skip_serializing_if = "String::is_empty")]
    pub schema: String,
    /// Up to 48 letters, digits, _ and -, starting with a letter or digit. Compared without case.
    #[schemars(length(min = 1, max = 48))]
    pub id: String,
    /// A name for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub display_name: String,
    /// What the server does, for people.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    /// What its author says that it can do. This grants nothing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub declared_capabilities: Vec<String>,
    /// The profile's switch in the settings. An import always saves it off.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "bool")]
    pub enabled: Option<bool>,
    /// Accepted and never believed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_built_in: bool,
    pub transport: TransportName,
    /// stdio: a bare name or an absolute path. No shell is involved. {home} is the user's home,
    /// {workspace} the project's folder, {repository} the top of its Git work tree, and {data} a lasting folder of the profile's own.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub command: String,
    /// stdio: one word in each string. A package needs an exact version.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub args: Vec<String>,
    /// stdio: variables for the server, without credentials.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub environment: IndexMap<String, String>,
    /// stdio: an absolute folder, or "." for the host's own. By default, a private folder of mcpermit's.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub working_directory: String,
    /// stdio: an RFC 3339 time. npx and uvx then choose every dependency from what had been published by then.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub dependencies_as_of: String,
    /// stdio: all that the server may reach. {} is the tightest: its own programs, {data}, and a private home and temporary folder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Sandbox")]
    pub sandbox: Option<Sandbox>,
    /// http: the Streamable HTTP endpoint. Plain http is for loopback only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub url: String,
    /// http: fixed headers, without credentials.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub headers: IndexMap<String, String>,
    /// For built-in profiles only.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub header_secret_refs: IndexMap<String, String>,
    /// For built-in profiles only.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub environment_secret_refs: IndexMap<String, String>,
    /// Variables, headers and flags whose values only look like a credential or a launch, and are neither.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub plain_values: Vec<String>,
    /// The allowlist: exact names, without wildcards.
    #[schemars(length(min = 1))]
    pub tools: Vec<String>,
    /// Limits on arguments: for a tool, then for one of its arguments, one rule.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub tool_rules: WrittenToolRules,
    /// The approved definitions of the tools, as `mcpermit pin` writes them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pinned_tools: Vec<PinnedTool>,
    /// Start the server with the gateway. Otherwise one whose tools are all pinned is started at the first call.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub start_at_once: bool,
}

/// A key of a [`Descriptor`], for the code that works on a descriptor's text. A new field gets a variant here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, strum::EnumString, strum::IntoStaticStr, strum::VariantArray)]
#[rustfmt::skip]
pub enum Key {
    #[strum(serialize = "$schema")]
    Schema,
    Id, DisplayName, Description, DeclaredCapabilities, Enabled, IsBuiltIn, Transport,
    Command, Args, Environment, WorkingDirectory, DependenciesAsOf, Sandbox, Url, Headers,
    HeaderSecretRefs, EnvironmentSecretRefs, PlainValues, Tools, ToolRules, PinnedTools, StartAtOnce,
}

impl Key {
    pub const ALL: &[Self] = <Self as strum::VariantArray>::VARIANTS;

    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The only transport that takes this key, if there is one.
    pub fn transport(self) -> Option<TransportName> {
        match self {
            Self::Command
            | Self::Args
            | Self::Environment
            | Self::WorkingDirectory
            | Self::DependenciesAsOf
            | Self::Sandbox => Some(TransportName::Stdio),
            Self::Url | Self::Headers => Some(TransportName::Http),
            _ => None,
        }
    }

    /// Whether only the gateway enforces it, so that no host may start such a profile itself.
    pub fn needs_gateway(self) -> bool {
        matches!(self, Self::Sandbox | Self::ToolRules | Self::PinnedTools)
    }
}

impl Descriptor {
    /// Every text in which placeholders such as `{home}` stand for folders.
    pub fn texts_with_placeholders(&self) -> impl Iterator<Item = &String> {
        let rules = self.tool_rules.values().flat_map(IndexMap::values);
        [&self.command, &self.working_directory]
            .into_iter()
            .chain(&self.args)
            .chain(self.environment.values())
            .chain(rules.flat_map(|rule| &rule.paths))
            .chain(
                self.sandbox
                    .iter()
                    .flat_map(|sandbox| sandbox.read.iter().chain(&sandbox.write)),
            )
    }
}

/// What a local server may reach, besides its own programs and folders.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct Sandbox {
    /// Folders and files that it may read and run, such as {workspace}.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub read: Vec<String>,
    /// Folders and files that it may also change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub write: Vec<String>,
    /// Hosts that it may connect to, such as api.example.com, *.example.com:8443 or 127.0.0.1:5432. Without a port, it is 443. * alone is any public address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub network: Vec<String>,
    /// Where the system cannot enforce the sandbox, run the server with all of the user's rights instead of refusing it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
}

/// By tool, then by argument.
pub type WrittenToolRules = IndexMap<String, IndexMap<String, ArgumentRule>>;

/// One list of what is allowed, or one schema. An entry of a list that starts with ! denies, and beats every other.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "PascalCase", deny_unknown_fields)]
pub struct ArgumentRule {
    /// Patterns such as {workspace}/** and !**/.env, for the place that an absolute path leads to.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// The words that a command line may start with, such as "git status".
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    /// Exact strings, numbers or booleans.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<serde_json::Value>,
    /// Patterns such as `https://*.example.com/docs/**`, for the scheme, host, port and path of an address.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub urls: Vec<String>,
    /// A JSON Schema for the whole value, with no reference to anything outside it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<serde_json::Value>,
    /// The argument may be absent.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub optional: bool,
    /// The call log records this argument, with any credential in it masked.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub log: bool,
    /// With Paths: the tool changes nothing at this path, so it may be given a folder above a denied place.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub read_only: bool,
}

/// How the server is reached.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[expect(
    missing_docs,
    reason = "a variant's description would change the schema from a list of names"
)]
pub enum TransportName {
    #[default]
    Stdio,
    Http,
}

/// A tool's whole definition, as its server lists it.
#[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct PinnedTool {
    pub name: String,
    #[serde(flatten)]
    pub definition: serde_json::Map<String, serde_json::Value>,
}

impl PinnedTool {
    pub fn only_reads(&self) -> bool {
        self.definition
            .get("annotations")
            .is_some_and(|hints| hints["readOnlyHint"] == true)
    }
}

/// The JSON Schema of `T`, as the files under `schemas/` hold it.
pub fn schema_of<T: JsonSchema>() -> String {
    crate::text::printable_json(&schemars::schema_for!(T))
}

#[test]
fn each_field_has_its_key() {
    let schema = schemars::schema_for!(Descriptor);
    let fields = schema.as_value()["properties"].as_object().unwrap().keys();
    assert!(fields.eq(Key::ALL.iter().map(|key| key.name())));
}
