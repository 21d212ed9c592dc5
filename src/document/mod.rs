//! JSONC, TOML and YAML front matter as one tree with spans.

mod json;
mod node;
mod toml;
mod yaml;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use json::{parse_for_editing, to_editable};
pub use node::{Member, Node, Span, Text, Value};

pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Toml,
    FrontMatter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultKind {
    Unreadable,
    Syntax,
    DuplicateKey,
    Limit,
}

/// Why a file was not understood.
#[derive(Clone, Debug)]
pub struct Fault {
    pub kind: FaultKind,
    pub span: Span,
    pub message: String,
}

impl Fault {
    fn new(kind: FaultKind, at: usize, message: impl Into<String>) -> Self {
        Self {
            kind,
            span: Span::at(at),
            message: message.into(),
        }
    }

    fn too_deep(at: usize) -> Self {
        Self::new(
            FaultKind::Limit,
            at,
            format!("nesting passes the limit of {MAX_DEPTH} levels"),
        )
    }
}

/// A file's text and tree. It has no `Debug`, because either may hold a secret.
#[derive(Default)]
pub struct Document {
    pub text: String,
    pub encoding: Encoding,
    /// Absent for an empty file. Beside a fault, it is a best guess at what the author meant.
    pub root: Option<Node>,
    pub fault: Option<Fault>,
    /// The first comment and trailing comma of a JSON file, which strict hosts refuse.
    pub comment: Option<Span>,
    pub trailing_comma: Option<Span>,
}

impl Document {
    pub fn read(path: &Path, syntax: Syntax) -> Self {
        Self::from_read(read_file(path), syntax)
    }

    pub fn from_read(bytes: io::Result<Vec<u8>>, syntax: Syntax) -> Self {
        match bytes {
            Ok(bytes) => Self::parse(&bytes, syntax),
            Err(error) => {
                let fault =
                    Fault::new(FaultKind::Unreadable, 0, format!("cannot be read: {error}"));
                Self {
                    fault: Some(fault),
                    ..Self::default()
                }
            }
        }
    }

    pub fn parse(bytes: &[u8], syntax: Syntax) -> Self {
        if bytes.len() > MAX_BYTES {
            let message = format!("the file passes the limit of {} MiB", MAX_BYTES >> 20);
            return Self {
                fault: Some(Fault::new(FaultKind::Limit, 0, message)),
                ..Self::default()
            };
        }
        let (text, decoded_as, malformed) = encoding_rs::UTF_8.decode(bytes);
        let encoding = match decoded_as == encoding_rs::UTF_8 {
            true if bytes.starts_with("\u{feff}".as_bytes()) => Encoding::Utf8WithBom,
            true => Encoding::Utf8,
            false => Encoding::Utf16,
        };
        let mut document = Self {
            text: text.into_owned(),
            encoding,
            ..Self::default()
        };
        if malformed || document.text.contains('\0') {
            let at = document
                .text
                .find(['\0', char::REPLACEMENT_CHARACTER])
                .unwrap_or(0);
            let message =
                "the file is binary, or text in an encoding other than UTF-8 or UTF-16 with a BOM";
            document.fault = Some(Fault::new(FaultKind::Unreadable, at, message));
            return document;
        }
        let parsed = match syntax {
            Syntax::Json => json::parse(&mut document),
            Syntax::Toml => toml::parse(&document.text).map(Some),
            Syntax::FrontMatter => yaml::parse_front_matter(&document.text),
        };
        match parsed {
            Ok(root) => document.root = root,
            Err(fault) => {
                document.root = match (syntax, fault.kind) {
                    (Syntax::Json, FaultKind::Syntax) => json::guess(&document.text),
                    (Syntax::FrontMatter, FaultKind::Syntax) => yaml::guess(&document.text),
                    _ => None,
                };
                document.fault = Some(fault);
            }
        }
        document
    }

    pub fn json(text: &str) -> Self {
        Self::parse(text.as_bytes(), Syntax::Json)
    }

    /// The tree, if the whole file was understood.
    pub fn sound_root(&self) -> Option<&Node> {
        self.root.as_ref().filter(|_| self.fault.is_none())
    }
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_bounded(File::open(path)?)
}

/// `-` is standard input.
pub fn read_file_or_input(path: &Path) -> io::Result<Vec<u8>> {
    if path == "-" {
        read_bounded(io::stdin())
    } else {
        read_file(path)
    }
}

/// Reads one byte past the limit at most, so that an endless input is refused and not held.
fn read_bounded(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(4096);
    reader.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
