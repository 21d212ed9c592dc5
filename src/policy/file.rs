//! Reading one policy file.

use std::collections::HashSet;
use std::path::Path;

use super::claude_pattern;
use super::dialect::Dialect;
use super::flaw::{Flaw, FlawKind, ListKind, Malformation, Mismatch};
use super::pattern::why_it_never_matches;
use super::subject::{Provenance, Subject, Target};
use crate::document::Location;
use crate::document::Locator;
use crate::document::{Document, Member, Node, Span, Value};
use crate::launch::split_command_line;
use crate::model::is_id_character;
use crate::secrets::mask_path;
use crate::text::nearest;

pub const SETTINGS_FILE: &str = "managed-settings.json";
pub const FRAGMENTS_FOLDER: &str = "managed-settings.d";
pub const SERVERS_FILE: &str = "managed-mcp.json";

const MANAGED_ONLY: &str = "allowManagedMcpServersOnly";
const CUSTOMISATION: &str = "strictPluginOnlyCustomization";
const MATCHER_KEYS: &[&str] = &["serverName", "serverUrl", "serverCommand"];

pub enum Matcher {
    Name(String),
    Url(String),
    Command(Vec<String>),
}

pub struct List {
    pub place: Location,
    pub entries: Vec<(Matcher, Location)>,
    /// The first entry that is malformed.
    pub invalid_entry: Option<Location>,
    pub is_array: bool,
}

/// The servers of Claude Code's `managed-mcp.json`, which loads in the place of all others.
pub struct ExclusiveList {
    pub place: Location,
    pub servers: Vec<Subject>,
}

/// Whether a file is the administrator's. Claude Code takes some settings only from those.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Authority {
    Managed,
    Other,
}

/// Claude Code's `strictPluginOnlyCustomization`.
pub enum Customisation {
    Switch(bool),
    List { names_mcp: bool },
}

pub struct PolicyFile {
    pub dialect: Dialect,
    pub flaws: Vec<Flaw>,
    pub(super) authority: Authority,
    pub(super) allowed: Option<List>,
    pub(super) denied: Option<List>,
    /// Claude Code's `allowManagedMcpServersOnly`.
    pub(super) managed_only: Option<bool>,
    pub(super) customisation: Option<(Customisation, Location)>,
    pub(super) exclusive: Option<ExclusiveList>,
    /// Where the file as a whole was not understood.
    pub(super) unreadable: Option<Location>,
    /// The first place where the file may do something other than its author meant.
    pub(super) first_mistake: Option<Location>,
}

pub fn is_policy(root: &Node) -> bool {
    let is_setting =
        |key: &str| list_meant_by(key).is_some() || key == MANAGED_ONLY || key == CUSTOMISATION;
    root.members().iter().any(|member| is_setting(&member.key))
}

/// The members of a policy that hold its lists.
pub fn lists_in(root: &Node) -> impl Iterator<Item = &Member> {
    root.members()
        .iter()
        .filter(|member| list_meant_by(&member.key).is_some())
}

pub fn is_fragment(path: &Path) -> bool {
    path.parent()
        .is_some_and(|folder| folder.ends_with(FRAGMENTS_FOLDER))
}

/// Whether the path is in one of the folders that hold Claude Code's managed settings.
pub fn is_claude_codes(path: &Path) -> bool {
    is_fragment(path)
        || path
            .parent()
            .is_some_and(|folder| folder.ends_with("claude-code") || folder.ends_with("ClaudeCode"))
}

/// Claude Code passes over a fragment whose name starts with a dot, such as an editor's copy.
pub fn is_ignored_fragment(path: &Path) -> bool {
    is_fragment(path)
        && path
            .file_name()
            .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn list_meant_by(key: &str) -> Option<ListKind> {
    let lists = [ListKind::Allowed, ListKind::Denied];
    let meant = nearest(key, lists.map(ListKind::key))?;
    lists.into_iter().find(|list| list.key() == meant)
}

impl PolicyFile {
    pub fn read(path: &Path, document: &Document, dialect: Dialect) -> Self {
        let is_managed = path.ends_with(SETTINGS_FILE) || is_fragment(path);
        let mut file = Self {
            dialect,
            flaws: Vec::new(),
            authority: if is_managed {
                Authority::Managed
            } else {
                Authority::Other
            },
            allowed: None,
            denied: None,
            managed_only: None,
            customisation: None,
            exclusive: None,
            unreadable: None,
            first_mistake: None,
        };
        let locate =
            |span: Span| Locator::new(&mask_path(path), &document.text, [span]).locate(span);
        if dialect == Dialect::ClaudeCode && path.ends_with(SERVERS_FILE) {
            file.exclusive = Some(ExclusiveList {
                place: locate(Span::default()),
                servers: listed_servers(document),
            });
            return file;
        }
        match file.root_of(document) {
            Ok(Some(root)) => file.read_settings(root, &locator_for(path, document, root)),
            Ok(None) => {}
            Err(span) => file.unreadable = Some(locate(span)),
        }
        let serious = file.flaws.iter().find(|flaw| flaw.kind.is_serious());
        file.first_mistake = file
            .unreadable
            .clone()
            .or(serious.map(|flaw| locate(flaw.span)));
        file
    }

    fn flaw(&mut self, span: Span, kind: FlawKind) {
        self.flaws.push(Flaw { span, kind });
    }

    /// The file's object, or `None` if it sets nothing. The error is the place that makes the file unreadable.
    fn root_of<'a>(&mut self, document: &'a Document) -> Result<Option<&'a Node>, Span> {
        if let Some(fault) = &document.fault {
            return Err(fault.span);
        }
        let is_claudes_own =
            self.dialect == Dialect::ClaudeCode && self.authority == Authority::Managed;
        if is_claudes_own && document.text.trim().is_empty() {
            self.flaw(Span::default(), FlawKind::Empty);
            return Ok(None);
        }
        if let Some(span) = document.extensions.first() {
            self.flaw(
                span,
                FlawKind::NotStrictJson {
                    is_refused: is_claudes_own,
                },
            );
            if is_claudes_own {
                return Err(span);
            }
        }
        match &document.root {
            Some(root) if root.is_object() => Ok(Some(root)),
            _ => {
                self.flaw(Span::default(), FlawKind::NotAnObject);
                Err(Span::default())
            }
        }
    }

    fn read_settings(&mut self, root: &Node, locator: &Locator) {
        for Member { key, .. } in lists_in(root) {
            let Some(meant) = list_meant_by(key) else {
                continue;
            };
            if root
                .member(meant.key())
                .is_none_or(|used| used.key.span != key.span)
            {
                self.flaw(
                    key.span,
                    FlawKind::IgnoredList {
                        written: key.value.clone(),
                        meant,
                    },
                );
            }
        }
        self.allowed = self.read_list(root, ListKind::Allowed, locator);
        self.denied = self.read_list(root, ListKind::Denied, locator);
        if let Some(setting) = root.get(MANAGED_ONLY) {
            self.managed_only = Some(self.read_switch(MANAGED_ONLY, setting));
        }
        if let Some(Member { key, node }) = root
            .member(CUSTOMISATION)
            .filter(|_| self.dialect == Dialect::ClaudeCode)
        {
            let setting = match &node.value {
                Value::Array(names) => Customisation::List {
                    names_mcp: names.iter().any(|name| name.as_str() == Some("mcp")),
                },
                _ => Customisation::Switch(self.read_switch(CUSTOMISATION, node)),
            };
            self.customisation = Some((setting, locator.locate(key.span)));
        }
        // These settings work only in managed settings, so a copy under another name stands for those.
        if self.managed_only == Some(true) || self.customisation.is_some() {
            self.authority = Authority::Managed;
        }
    }

    /// A value that is no switch counts as on, which admits less.
    fn read_switch(&mut self, key: &'static str, setting: &Node) -> bool {
        match setting.value {
            Value::Bool(on) => on,
            Value::Null => false,
            _ => {
                self.flaw(
                    setting.span,
                    FlawKind::NotASwitch {
                        key,
                        found: setting.kind(),
                    },
                );
                true
            }
        }
    }

    fn read_list(&mut self, root: &Node, kind: ListKind, locator: &Locator) -> Option<List> {
        let member = root.member(kind.key())?;
        let node = match member.node.get("overridable") {
            Some(wrapped) if self.dialect == Dialect::Copilot => wrapped,
            _ => &member.node,
        };
        if !node.is_array() {
            self.flaw(
                node.span,
                FlawKind::NotAList {
                    list: kind,
                    found: node.kind(),
                },
            );
        }
        let place = locator.locate(member.key.span);
        let mut list = List {
            place,
            entries: Vec::new(),
            invalid_entry: None,
            is_array: node.is_array(),
        };
        for item in node.items() {
            let mut keys = HashSet::new();
            if let Some(repeated) = item
                .members()
                .iter()
                .find(|member| !keys.insert(&member.key.value))
            {
                self.flaw(repeated.key.span, FlawKind::RepeatedKey);
            }
            match self.read_matcher(item, kind) {
                Ok(matcher) => {
                    if let Some(weakness) = self.weakness(&matcher, kind) {
                        self.flaw(item.span, weakness);
                    }
                    list.entries.push((matcher, locator.locate(item.span)));
                }
                Err(malformation) => {
                    self.flaw(item.span, FlawKind::Malformed(malformation));
                    list.invalid_entry.get_or_insert(locator.locate(item.span));
                }
            }
        }
        Some(list)
    }

    fn read_matcher(&self, item: &Node, list: ListKind) -> Result<Matcher, Malformation> {
        // Claude Code passes over a key that it does not know, such as a note.
        let counts = |member: &&Member| {
            self.dialect == Dialect::Copilot || MATCHER_KEYS.contains(&&*member.key)
        };
        let [Member { key, node }] = item.members().iter().filter(counts).collect::<Vec<_>>()[..]
        else {
            return Err(Malformation::NotOneKey);
        };
        let text = match node.as_str() {
            Some(text) if !text.is_empty() => Ok(text.to_owned()),
            _ => Err(Malformation::NotText),
        };
        match &**key {
            "serverUrl" => text.map(Matcher::Url),
            "serverName" => self.read_name(text?, list),
            "serverCommand" => match words(node) {
                Some(words) if !words.is_empty() => Ok(Matcher::Command(words)),
                _ => Err(Malformation::NotWords),
            },
            _ => Err(Malformation::NotOneKey),
        }
    }

    fn read_name(&self, name: String, list: ListKind) -> Result<Matcher, Malformation> {
        let is_allowed = |c: char| {
            is_id_character(c) || (self.dialect == Dialect::Copilot && matches!(c, '.' | '/'))
        };
        match list {
            ListKind::Denied if name.trim() != name => Err(Malformation::SpacesAroundName),
            ListKind::Allowed if !name.chars().all(is_allowed) => {
                Err(Malformation::CharacterInName)
            }
            _ => Ok(Matcher::Name(name)),
        }
    }

    /// Why a well-formed entry cannot do its job.
    fn weakness(&self, matcher: &Matcher, list: ListKind) -> Option<FlawKind> {
        let never = |cause| Some(FlawKind::NeverMatches { list, cause });
        match matcher {
            Matcher::Name(name) if name.contains('*') => never(Mismatch::WildcardInName),
            Matcher::Name(_) => Some(FlawKind::OnlyAName(list)),
            Matcher::Url(pattern) => match why_it_never_matches(pattern) {
                Some(why) => never(Mismatch::Pattern(why)),
                None if self.dialect == Dialect::ClaudeCode
                    && !pattern.contains('$')
                    && !claude_pattern::is_usable(pattern) =>
                {
                    never(Mismatch::Pattern(
                        "Claude Code needs a whole scheme, or `*://`",
                    ))
                }
                None => None,
            },
            Matcher::Command(words) if split_command_line(&words[0]).is_some() => {
                never(Mismatch::WholeLineInOneWord)
            }
            Matcher::Command(words) if words.iter().any(|word| word.contains('*')) => {
                Some(FlawKind::WildcardInCommand)
            }
            Matcher::Command(_) => None,
        }
    }
}

fn words(list: &Node) -> Option<Vec<String>> {
    list.items()
        .iter()
        .map(|word| word.as_str().map(str::to_owned))
        .collect()
}

/// A locator for every setting's key, and for everything in the lists.
fn locator_for(path: &Path, document: &Document, root: &Node) -> Locator {
    let mut spans: Vec<Span> = root
        .members()
        .iter()
        .map(|member| member.key.span)
        .collect();
    for list in lists_in(root) {
        list.node.walk(&mut |node| spans.push(node.span));
    }
    Locator::new(&mask_path(path), &document.text, spans)
}

/// A `managed-mcp.json` that is not strict JSON lists nothing, and still shuts out every other server.
fn listed_servers(document: &Document) -> Vec<Subject> {
    let is_strict = document.extensions.first().is_none();
    let Some(root) = document.sound_root().filter(|_| is_strict) else {
        return Vec::new();
    };
    let server = |Member { key, node }: &Member| {
        let target = match (node.str_at("command"), node.str_at("url")) {
            (Some(command), _) => Target::Command(
                [
                    vec![command.to_owned()],
                    node.get("args").map_or(Some(Vec::new()), words)?,
                ]
                .concat(),
            ),
            // Claude Code skips an address without a type.
            (None, Some(url)) if node.get("type").is_some() => Target::Url(url.to_owned()),
            _ => return None,
        };
        Some(Subject {
            name: key.value.clone(),
            target,
            provenance: Provenance::Configured,
        })
    };
    root.members_at("mcpServers")
        .iter()
        .filter_map(server)
        .collect()
}
