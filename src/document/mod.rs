//! JSONC, TOML and YAML front matter as one tree with spans.

mod edit;
mod json;
mod node;
mod toml;
mod yaml;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use edit::Edit;
pub use node::{Member, Node, Span, Text, Value};

pub const MAX_BYTES: usize = 16 << 20;
pub const MAX_DEPTH: usize = 128;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Syntax {
    #[default]
    Json,
    Toml,
    FrontMatter,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Encoding {
    #[default]
    Utf8,
    Utf8WithBom,
    Utf16LittleEndian,
    Utf16BigEndian,
}

const BOM: &str = "\u{feff}";

impl Encoding {
    pub fn encode(self, text: &str) -> Vec<u8> {
        let utf16 = || BOM.encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithBom => [BOM, text].concat().into(),
            Self::Utf16LittleEndian => utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16BigEndian => utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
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
    pub syntax: Syntax,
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
        let encoding = if decoded_as == encoding_rs::UTF_16LE {
            Encoding::Utf16LittleEndian
        } else if decoded_as == encoding_rs::UTF_16BE {
            Encoding::Utf16BigEndian
        } else if bytes.starts_with(BOM.as_bytes()) {
            Encoding::Utf8WithBom
        } else {
            Encoding::Utf8
        };
        let mut document = Self {
            text: text.into_owned(),
            syntax,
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

    /// The bytes of the file, in the encoding that it was read in.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.encoding.encode(&self.text)
    }

    /// The tree, if the whole file was understood.
    pub fn sound_root(&self) -> Option<&Node> {
        self.root.as_ref().filter(|_| self.fault.is_none())
    }
}

pub fn read_file(path: &Path) -> io::Result<Vec<u8>> {
    read_bounded(File::open(path)?)
}

/// For a file that was found and not named. Opening a pipe or a device could wait for ever.
pub fn read_regular_file(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    read_file(path)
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
