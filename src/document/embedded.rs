//! Maps of servers that stand as JSON inside a YAML string, as in a workflow's inputs and scripts.

use super::json;
use super::node::{Member, Node, Span, Text, Value};

const KEY: &str = "mcpServers";
/// The most bytes of quoting and indentation that the file may have between two characters of a string.
const LONGEST_GAP: usize = 512;

/// Replaces each string that holds such maps with an array of `{"mcpServers": …}` objects, whose spans point into
/// `file`. A string stays as it is if one of its maps does not parse.
pub fn expand(node: &mut Node, file: &str) {
    match &mut node.value {
        Value::Array(items) => items.iter_mut().for_each(|item| expand(item, file)),
        Value::Object(members) => members
            .iter_mut()
            .for_each(|member| expand(&mut member.node, file)),
        Value::String(text) if holds_server_map(text) => {
            if let Some(maps) = read_maps(text, &file_offsets(text, node.span, file), file) {
                node.value = Value::Array(maps);
            }
        }
        _ => {}
    }
}

pub fn holds_server_map(text: &str) -> bool {
    next_map(text, 0).is_some()
}

/// Where the next key stands, and where the brace of its value does.
fn next_map(text: &str, from: usize) -> Option<(usize, usize)> {
    text[from..].match_indices(KEY).find_map(|(at, _)| {
        let after_key = text[from + at + KEY.len()..].trim_start_matches(['\\', '"', '\'']);
        let value = after_key.trim_start().strip_prefix(':')?.trim_start();
        // `{{` opens a template, and `{ ... }` is how prose leaves the servers out.
        let first = value.strip_prefix('{')?.trim_start();
        (!first.starts_with(['{', '.'])).then_some((from + at, text.len() - value.len()))
    })
}

fn read_maps(text: &str, offsets: &[usize], file: &str) -> Option<Vec<Node>> {
    let mut maps = Vec::new();
    let mut from = 0;
    while let Some((key_at, brace_at)) = next_map(text, from) {
        let quoting = if text[key_at + KEY.len()..].starts_with('\\') {
            Quoting::Escaped
        } else {
            Quoting::Plain
        };
        let copy = JsonCopy::of_object(text, brace_at, quoting)?;
        let mut map = json::parse_leniently(&copy.json)?;
        let place = |span: Span| {
            let in_file: Span =
                (offsets[copy.origins[span.start]]..offsets[copy.origins[span.end - 1]] + 1).into();
            // What is shown of a file is decided by spans, so one that may be wrong must cover nothing.
            let is_faithful = file
                .get(in_file.range())
                .is_some_and(|written| bare(written).eq(bare(&copy.json[span.range()])));
            if is_faithful {
                in_file
            } else {
                Span::at(in_file.start)
            }
        };
        move_spans(&mut map, &place);
        let key = Text::new(KEY, Span::at(offsets[key_at]));
        let span = Span::at(key.span.start);
        maps.push(Node {
            value: Value::Object(vec![Member { key, node: map }]),
            span,
        });
        from = copy.end;
    }
    Some(maps)
}

/// The characters that every layer of quoting leaves alone.
fn bare(text: &str) -> impl Iterator<Item = char> {
    text.chars()
        .filter(|c| !c.is_whitespace() && !matches!(c, '\\' | '"' | '\''))
}

fn move_spans(node: &mut Node, place: &impl Fn(Span) -> Span) {
    match &mut node.value {
        Value::Array(items) => items.iter_mut().for_each(|item| move_spans(item, place)),
        Value::Object(members) => {
            for member in members {
                member.key.span = place(member.key.span);
                move_spans(&mut member.node, place);
            }
        }
        _ => return node.span = place(node.span),
    }
    node.span = place(node.opening());
}

/// For each byte of a YAML string's `value`, its offset in the file. The value's characters appear there in order,
/// among indentation and escapes.
fn file_offsets(value: &str, written: Span, file: &str) -> Vec<usize> {
    let mut offsets = Vec::with_capacity(value.len());
    let mut cursor = written.start;
    for character in value.chars() {
        let window = &file[cursor..file.floor_char_boundary(written.end.min(cursor + LONGEST_GAP))];
        match window.find(character) {
            // White space is folded and escaped in too many ways to be looked for.
            Some(gap) if !character.is_whitespace() => {
                let start = cursor + gap;
                cursor = start + character.len_utf8();
                offsets.extend(start..cursor);
            }
            _ => offsets.extend(std::iter::repeat_n(cursor, character.len_utf8())),
        }
    }
    offsets
}

#[derive(Clone, Copy, PartialEq)]
enum Quoting {
    Plain,
    /// Inside a shell's double quotes, where each `"` is written `\"`.
    Escaped,
}

/// An object as the JSON that it will be when the workflow runs, with references in the place of their values.
#[derive(Default)]
struct JsonCopy {
    json: String,
    /// For each byte of `json`, its offset in the text that it was copied from.
    origins: Vec<usize>,
    /// The offset after the object in that text.
    end: usize,
}

impl JsonCopy {
    /// `None` if the object that opens at `start` is not closed.
    fn of_object(text: &str, start: usize, quoting: Quoting) -> Option<Self> {
        let mut copy = Self {
            end: start,
            ..Self::default()
        };
        let (mut depth, mut is_in_string) = (0_usize, false);
        loop {
            let rest = &text[copy.end..];
            if let Some((skipped, reference)) = reference_at(rest, is_in_string) {
                copy.add_reference(reference, skipped, is_in_string);
                continue;
            }
            let character = rest.chars().next()?;
            match character {
                '\\' if rest[1..].starts_with('$')
                    || (quoting == Quoting::Escaped && rest[1..].starts_with('"')) =>
                {
                    copy.end += 1;
                    continue;
                }
                '\\' if rest[1..].starts_with(['"', '\\']) => {
                    copy.add(&rest[..2]);
                    continue;
                }
                '"' => is_in_string = !is_in_string,
                '{' if !is_in_string => depth += 1,
                '}' if !is_in_string => depth -= 1,
                _ => {}
            }
            copy.add(&rest[..character.len_utf8()]);
            if depth == 0 {
                return Some(copy);
            }
        }
    }

    fn add(&mut self, source: &str) {
        self.json.push_str(source);
        self.origins.extend(self.end..self.end + source.len());
        self.end += source.len();
    }

    /// `skipped` is the length of the shell's quotes on each side. Outside a string, the reference becomes one.
    fn add_reference(&mut self, reference: &str, skipped: usize, is_in_string: bool) {
        self.end += skipped;
        if !is_in_string {
            self.json.push('"');
            self.origins.push(self.end);
        }
        self.add(&reference.replace(['"', '\\', '\n'], "'"));
        if !is_in_string {
            self.json.push('"');
            self.origins.push(self.end - 1);
        }
        self.end += skipped;
    }
}

/// The reference that `text` starts with, after the length of the quotes around it.
fn reference_at(text: &str, is_in_string: bool) -> Option<(usize, &str)> {
    let nearby = &text[..text.floor_char_boundary(LONGEST_GAP)];
    if nearby.starts_with("${{") {
        return Some((0, &nearby[..nearby.find("}}")? + 2]));
    }
    // `'"$NAME"'` leaves a shell's single quotes to expand a variable.
    if nearby.starts_with("'\"$") {
        return Some((2, nearby[2..].split_once("\"'")?.0));
    }
    // A here-document or jq fills in a whole value.
    if !is_in_string && nearby.starts_with('$') {
        let length = if nearby.starts_with("${") {
            nearby.find('}')? + 1
        } else {
            nearby.find([',', '}', ']', '\n'])?
        };
        return Some((0, &nearby[..length]));
    }
    None
}
