//! What is known of one kind of file that a host reads, and what reading such a file gives.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::observation::{Observation, Seen};
use crate::document::{Node, Span, Syntax};
use crate::model::{Connection, Conventions, Entry, Evidence, Transport};

/// One kind of file that a host reads. Start from [`Host::USUAL`], and set what differs.
pub struct Host {
    /// The name for `--as`, for `--for` and for reports. A host's kinds of file share it.
    pub id: &'static str,
    pub conventions: Conventions,

    /// How the file's path ends. The last part may start with `*`.
    pub files: &'static [&'static str],
    /// The user's own files: below `~/`, or else below the platform's folder for application settings.
    pub user_files: &'static [&'static str],
    /// A variable that moves a folder of `user_files`, and that folder.
    pub home_variable: Option<(&'static str, &'static str)>,
    pub by_content: ByContent,
    /// Another kind to read the file as, where its content calls for one.
    pub variant: fn(&Node) -> Option<&'static Host>,

    pub syntax: Syntax,
    pub allows_comments: bool,
    pub allows_trailing_commas: bool,
    pub allows_empty: bool,
    pub purpose: Purpose,
    /// Whether the file may also hold Claude Code's `allowedMcpServers` and `deniedMcpServers`.
    pub holds_policy: bool,
    /// The keys that lead to a server map, where `*` is any key. An empty path is a bare map. The first is written to.
    pub maps: &'static [&'static [&'static str]],

    /// How well the fields and their types are known.
    pub format_evidence: Evidence,
    /// The values of `type`: the usual local one first, then the usual remote one. A host without any has no such key.
    pub types: &'static [(&'static str, Transport)],
    pub needs_type: NeedsType,
    /// The keys that hold an address. Where several are set, the first wins. The last is the one to suggest.
    pub url_keys: &'static [&'static str],
    pub env_key: &'static str,
    pub headers_key: &'static str,
    /// The host's own fields, and those that it types differently from other hosts.
    pub fields: &'static [(&'static str, Shape)],

    /// Corrects an entry, and observes what the fields above cannot express.
    pub server_quirks: fn(&mut Entry<'_>, &mut Observer),
    /// The same for the file as a whole, after its servers have been read.
    pub file_quirks: for<'a> fn(&'a Node, &mut HostReading<'a>),
    /// Present if mcpermit can write for this host.
    pub writer: Option<Writer>,
}

/// How a file whose path says nothing is known to be of this kind. The variants are tried in this order.
#[derive(Clone, Copy)]
pub enum ByContent {
    /// The test is sure.
    Signature(fn(&Node) -> bool),
    /// It has an object at one of the `maps`.
    ServerMap,
    /// The test is only a guess.
    Resemblance(fn(&Node) -> bool),
    Never,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Anything in the file that looks like a server is meant as one.
    Servers,
    /// The same, under a name that many programs use, so that the file's content decides what it is.
    UnknownHost,
    GeneralSettings,
    /// A plugin's manifest, which may give paths in the place of a server map.
    Manifest,
    /// What the host keeps for itself, its own sign-in included.
    OwnState,
}

impl Purpose {
    pub fn is_servers_only(self) -> bool {
        matches!(self, Self::Servers | Self::UnknownHost)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NeedsType {
    Never,
    WithUrl,
    Always,
}

/// The type of a server's field.
#[derive(Clone, Copy)]
pub enum Shape {
    Any,
    Text,
    Switch,
    TextList,
    TextMap,
    /// A map of strings, numbers or null.
    LooseMap,
    Milliseconds,
    /// More seconds than `most` were almost surely meant as milliseconds.
    Seconds {
        most: f64,
    },
}

impl Shape {
    pub const SECONDS: Self = Self::Seconds { most: 9_999.0 };
}

/// How entries are written for a host. The fields of [`Host`] give the usual keys.
pub struct Writer {
    pub machine: Machine,
    /// Whether a server that the host starts itself would inherit the host's own tokens.
    pub shares_tokens: bool,
    /// Adds the host's own keys to an entry.
    pub finish_entry: fn(&Outgoing<'_>, &mut Map<String, Value>),
    /// Makes a whole file, where the entries alone are not one.
    pub whole_file: Option<fn(&Entries) -> String>,
}

/// Each server's entry in a host's own form, by its name.
pub type Entries = IndexMap<String, Value>;

/// Where a host runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Machine {
    Local,
    /// There it has neither the gateway, nor the user's folders or keyring.
    Cloud,
}

impl Writer {
    pub const USUAL: Self = Self {
        machine: Machine::Local,
        shares_tokens: false,
        finish_entry: |_, _| {},
        whole_file: None,
    };
    /// A host's deadline for a start. It is longer than the gateway's, so that the gateway explains a slow start.
    pub const START_SECONDS: u32 = 120;
}

/// One entry to write.
pub struct Outgoing<'a> {
    pub connection: Connection,
    pub tools: &'a [String],
    /// The variables to ask for, from a host that passes on only a few.
    pub pass_on: Vec<String>,
}

impl Host {
    /// What most hosts do.
    pub const USUAL: Self = Self {
        id: "",
        conventions: Self::USUAL_CONVENTIONS,
        files: &[],
        user_files: &[],
        home_variable: None,
        by_content: ByContent::Never,
        variant: |_| None,
        syntax: Syntax::Json,
        allows_comments: true,
        allows_trailing_commas: true,
        allows_empty: false,
        purpose: Purpose::Servers,
        holds_policy: false,
        maps: &[&["mcpServers"]],
        format_evidence: Evidence::Documented,
        types: &[],
        needs_type: NeedsType::Never,
        url_keys: &["url"],
        env_key: "env",
        headers_key: "headers",
        fields: &[],
        server_quirks: |_, _| {},
        file_quirks: |_, _| {},
        writer: None,
    };

    pub const STRICT_JSON: Self = Self {
        allows_comments: false,
        allows_trailing_commas: false,
        ..Self::USUAL
    };

    pub const USUAL_CONVENTIONS: Conventions = Conventions {
        title: "",
        references: &[],
        reference_evidence: Evidence::Documented,
        allowlist_key: None,
        approval_keys: &[],
        needs_copilot_prefix: false,
    };

    pub const USUAL_TYPES: &'static [(&'static str, Transport)] = &[
        ("stdio", Transport::Stdio),
        ("http", Transport::Http),
        ("sse", Transport::Sse),
    ];

    /// This host's word for `transport`.
    pub fn type_name(&self, transport: Transport) -> Option<&'static str> {
        self.types
            .iter()
            .find(|(_, known)| *known == transport)
            .map(|(name, _)| *name)
    }
}

/// A file's servers, and what else its reader saw.
pub struct HostReading<'a> {
    /// The kind that the file was read as in the end.
    pub host: &'static Host,
    /// Whether the tree is only what could be made of a broken file.
    pub is_guess: bool,
    /// The servers of all of the file's maps. A file with several maps, such as one for each project, may repeat a name.
    pub entries: Vec<Entry<'a>>,
    pub observer: Observer,
    /// Parts of the file that are no server and still belong to the servers, such as VS Code's `inputs`.
    pub other_parts: Vec<&'a Node>,
}

/// Collects observations.
#[derive(Default)]
pub struct Observer {
    pub observations: Vec<Observation>,
    /// The server that is being read.
    pub server: Option<String>,
}

impl Observer {
    pub fn saw(&mut self, span: Span, seen: Seen) {
        self.observations.push(Observation {
            span,
            server: self.server.clone(),
            seen,
        });
    }
}
