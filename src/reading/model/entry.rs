//! One server as the rules see it, whichever file it came from.

use std::borrow::Cow;
use std::sync::OnceLock;

use serde::Serialize;

use super::gateway_call::GatewayCall;
use super::paths::{is_relative_script, is_relative_value};
use crate::reading::document::{Member, Node, Span, Text};
use crate::reading::launch::{CommandLine, Fetch, Launch, Source, SpecChange, split_command_line};
use crate::reading::plain_values::PlainValues;
use crate::reading::secrets::{MASK, Masker, in_node};
use crate::text::Style;

/// How an entry says that its server is reached.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Transport {
    /// A local process.
    Stdio,
    /// Streamable HTTP.
    Http,
    /// The deprecated HTTP+SSE transport.
    Sse,
    /// A WebSocket.
    Ws,
    /// Launched by something other than this entry, such as an editor's extension.
    External,
    /// The entry does not say.
    Unknown,
}

/// What the rules need to know about the host that reads an entry.
pub struct Conventions {
    pub title: &'static str,
    /// The references that the host expands. The first is the one to suggest.
    pub references: &'static [Style],
    pub reference_evidence: Evidence,
    /// The key of the list that hides a server's other tools.
    pub allowlist_key: Option<&'static str>,
    /// Whether the host skips a server that lacks that list.
    pub requires_allowlist: bool,
    /// Whether the host is known to start a server in its `cwd`.
    pub honours_cwd: bool,
    /// What becomes of a leading `~/` in a command or an argument.
    pub tilde: Tilde,
    /// Whether the host is known well enough to say what it refuses. If not, only the host-neutral rules apply.
    pub is_known: bool,
    /// The keys that let tools run without asking.
    pub approval_keys: &'static [&'static str],
    /// Whether only `COPILOT_MCP_` secrets reach the server.
    pub needs_copilot_prefix: bool,
    /// Whose managed policy the host obeys, if mcpermit can read one for it.
    pub obeys: Option<super::Dialect>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tilde {
    Expanded,
    Literal,
    Unknown,
}

/// How well a fact about a host is known. Only a documented fact can make a finding an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    Documented,
    Unconfirmed,
}

/// Whose file an entry is in.
#[derive(Clone, Copy)]
pub enum Origin {
    Profile,
    Host(&'static Conventions),
}

/// What of a profile can collide with another.
#[derive(Default)]
pub struct Identity {
    pub id: Text,
    pub tools: Vec<Text>,
}

impl Identity {
    /// Of a profile that is in no file, so that nothing can be reported at it.
    pub fn new(id: &str, tools: &[String]) -> Self {
        let unplaced = |value: &str| Text::new(value, Span::default());
        Self {
            id: unplaced(id),
            tools: tools.iter().map(|tool| unplaced(tool)).collect(),
        }
    }
}

/// A variable or a header.
pub struct Pair {
    pub name: Text,
    pub value: Text,
}

pub struct Entry<'a> {
    pub origin: Origin,
    /// The key in a host's file, or a profile's `Id`.
    pub name: Text,
    /// The whole entry, with the keys that no field below stands for.
    pub node: Cow<'a, Node>,
    pub transport: Transport,
    pub command: Option<Text>,
    pub args: Vec<Text>,
    pub env: Vec<Pair>,
    pub cwd: Option<Text>,
    pub url: Option<Text>,
    pub headers: Vec<Pair>,
    /// The tools that the entry limits the server to, if it does.
    pub allowlist: Option<Vec<Text>>,
    pub plain: PlainValues,
    holds_secret: OnceLock<bool>,
    /// The `sandbox` that VS Code's file has beside its servers, for all of them.
    pub shared_sandbox: Option<&'a Node>,
    /// What the launch would fetch and run. It is empty until [`Entry::read_launch`] is called.
    pub launch: Launch,
}

impl<'a> Entry<'a> {
    pub fn new(origin: Origin, name: Text, node: Cow<'a, Node>) -> Self {
        Self {
            origin,
            name,
            node,
            transport: Transport::Unknown,
            command: None,
            args: Vec::new(),
            env: Vec::new(),
            cwd: None,
            url: None,
            headers: Vec::new(),
            allowlist: None,
            plain: PlainValues::default(),
            shared_sandbox: None,
            holds_secret: OnceLock::new(),
            launch: Launch::default(),
        }
    }

    /// Works out what the entry would fetch. The command, its arguments and the variables must be set first.
    pub fn read_launch(&mut self) {
        self.launch = self
            .with_command_line(|line| line.read())
            .unwrap_or_default();
    }

    /// The strings of the entry that `changes` touch, each with its new text.
    pub fn with_specs(&self, changes: &[SpecChange<'_>]) -> Option<Vec<(Text, String)>> {
        self.with_command_line(|line| line.with_specs(changes))?
    }

    fn with_command_line<T>(&self, use_line: impl FnOnce(CommandLine<'_>) -> T) -> Option<T> {
        let variables: Vec<_> = self
            .env
            .iter()
            .map(|pair| (&pair.name, &pair.value))
            .collect();
        Some(use_line(CommandLine {
            command: self.command.as_ref()?,
            args: &self.args,
            variables: &variables,
            plain: &self.plain,
        }))
    }

    /// The command and its arguments. A command that holds a whole line is split.
    pub fn words(&self) -> Vec<String> {
        let Some(command) = &self.command else {
            return Vec::new();
        };
        let mut words = split_command_line(command).unwrap_or_else(|| vec![command.value.clone()]);
        words.extend(self.args.iter().map(|word| word.value.clone()));
        words
    }

    /// What hides the credentials in its words.
    pub fn masker(&self) -> Masker<'_> {
        if !self.may_hold_secret() {
            return Masker::default();
        }
        let is_command = |span| {
            self.command
                .as_ref()
                .is_some_and(|command| command.span == span)
        };
        Masker::of(&self.node, |span| {
            is_command(span) || self.launch.self_expanding.contains(&span)
        })
    }

    /// Most entries have nothing that looks like a credential, and are searched only this once.
    pub fn may_hold_secret(&self) -> bool {
        *self
            .holds_secret
            .get_or_init(|| !in_node(&self.node).is_empty())
    }

    /// Whether a launcher would take a credential for this package, which then must be neither printed nor looked up.
    pub fn is_credential(&self, fetch: &Fetch) -> bool {
        let masked = self.masker().mask(&fetch.spec);
        // An address keeps its name when only its login is masked.
        masked.value != fetch.spec.value
            && !masked
                .rsplit(MASK)
                .next()
                .is_some_and(|rest| rest.starts_with('@'))
    }

    /// The entry as a command that prints its launch must see it. Its `node` is not masked.
    pub fn masked(&self) -> Entry<'_> {
        let masker = self.masker();
        let mask = |word: &Text| masker.mask(word);
        let mask_pair = |pair: &Pair| Pair {
            name: mask(&pair.name),
            value: mask(&pair.value),
        };
        let mut masked = Entry {
            transport: self.transport,
            command: self.command.as_ref().map(mask),
            args: self.args.iter().map(mask).collect(),
            env: self.env.iter().map(mask_pair).collect(),
            cwd: self.cwd.as_ref().map(mask),
            url: self.url.as_ref().map(mask),
            headers: self.headers.iter().map(mask_pair).collect(),
            plain: self.plain.clone(),
            ..Entry::new(self.origin, self.name.clone(), Cow::Borrowed(&self.node))
        };
        masked.read_launch();
        masked
    }

    /// The gateway that it starts, directly or through a shell.
    pub fn gateway_call(&self) -> Option<GatewayCall<'_>> {
        let call = match self.launch.wrapped.last() {
            Some(words) => GatewayCall::parse(words.iter().map(String::as_str)),
            None => GatewayCall::parse(self.command.iter().chain(&self.args).map(|word| &**word)),
        };
        let value_of =
            |name: &str| Some(&*self.env.iter().rfind(|pair| pair.name.value == name)?.value);
        call.filter(GatewayCall::is_mcpermit)
            .map(|call| call.with_variables(value_of))
    }

    /// The arguments that name a file or folder by the folder that the server starts in.
    pub fn relative_arguments(&self) -> impl Iterator<Item = &Text> {
        let fetches = &self.launch.fetches;
        // After an image, paths are the container's. After `--directory DIR`, they are that folder's.
        let last = self.args.iter().enumerate().find_map(|(index, word)| {
            let is_image =
                |fetch: &Fetch| fetch.source == Source::Image && fetch.spec.span == word.span;
            let is_last = word.starts_with("--directory=") || fetches.iter().any(is_image);
            match word.value.as_str() {
                "--directory" | "--cwd" | "-C" => Some(index + 1),
                _ => is_last.then_some(index),
            }
        });
        // Where something is fetched, a name such as `web3.py` may be a package's.
        let own = self
            .args
            .iter()
            .take(last.map_or(usize::MAX, |last| last + 1));
        let is_local = fetches.is_empty() && self.launch.obstacles.is_empty();
        let previous_words = [""]
            .into_iter()
            .chain(self.args.iter().map(|word| word.value.as_str()));
        let is_relative = move |word: &Text, previous: &str| {
            let (flag, value) = match word.split_once('=') {
                Some(attached) if word.starts_with('-') => attached,
                _ if previous.starts_with('-') && !previous.contains('=') => {
                    (previous, word.value.as_str())
                }
                _ => ("", word.value.as_str()),
            };
            let is_spec = fetches.iter().any(|fetch| fetch.spec.span == word.span);
            (!is_spec && is_relative_value(flag, value)) || (is_local && is_relative_script(word))
        };
        own.zip(previous_words)
            .filter_map(move |(word, previous)| is_relative(word, previous).then_some(word))
    }

    pub fn is_profile(&self) -> bool {
        matches!(self.origin, Origin::Profile)
    }

    pub fn host(&self) -> Option<&'static Conventions> {
        match self.origin {
            Origin::Profile => None,
            Origin::Host(conventions) => Some(conventions),
        }
    }

    /// Reads the allowlist at `key`. A single string counts as a list of one.
    pub fn read_allowlist(&mut self, key: &str) {
        self.allowlist = match self.node.get(key) {
            Some(list) if list.is_null() => None,
            Some(list) => Some(
                list.text()
                    .map_or_else(|| self.node.texts_at(key), |tool| vec![tool]),
            ),
            None => None,
        };
    }

    pub fn allowed_tools(&self) -> &[Text] {
        self.allowlist.as_deref().unwrap_or_default()
    }

    /// Every value that says how the server is started or called. The names of variables and headers are not among them.
    pub fn launch_values(&self) -> impl Iterator<Item = &Text> {
        let pairs = self.env.iter().chain(&self.headers).map(|pair| &pair.value);
        self.command
            .iter()
            .chain(&self.args)
            .chain(&self.cwd)
            .chain(&self.url)
            .chain(pairs)
    }

    /// The variables that the entry sets, in its map and on its command line.
    pub fn variables(&self) -> impl Iterator<Item = (&Text, &Text)> {
        let assigned = self
            .launch
            .assignments
            .iter()
            .map(|(name, value)| (name, value));
        self.env
            .iter()
            .map(|pair| (&pair.name, &pair.value))
            .chain(assigned)
    }

    /// The entry's address, and those that a bridge connects to.
    pub fn addresses(&self) -> impl Iterator<Item = &Text> {
        self.url.iter().chain(&self.launch.remotes)
    }
}

impl Pair {
    /// The members of the object at `key` whose values are scalars.
    pub fn all_at(node: &Node, key: &str) -> Vec<Self> {
        let pair = |member: &Member| {
            Some(Self {
                name: member.key.clone(),
                value: member.node.text()?,
            })
        };
        node.members_at(key).iter().filter_map(pair).collect()
    }
}
