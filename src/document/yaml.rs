//! The YAML front matter of a Markdown file.

use std::collections::{HashMap, HashSet};

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};

use super::{Fault, FaultKind, MAX_DEPTH, Member, Node, Span, Text, Value};

/// What aliases may copy in any file, on top of the size of the front matter itself.
const ALIAS_ALLOWANCE: usize = 64 << 10;

pub fn parse_front_matter(text: &str) -> Result<Option<Node>, Fault> {
    let is_fence = |line: &str| line.trim_end() == "---";
    let body = text.trim_start();
    let mut lines = body.split_inclusive('\n');
    let Some(opening) = lines.next().filter(|line| is_fence(line)) else {
        return Ok(None);
    };
    let start = text.len() - body.len() + opening.len();
    let end = start + lines.take_while(|line| !is_fence(line)).map(str::len).sum::<usize>();
    if end == text.len() {
        return Err(Fault::new(FaultKind::Syntax, 0, "the front matter has no closing `---` line"));
    }
    Reader::new(&text[start..end], start).document()
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    /// The parser counts characters; this gives each one's offset in the file.
    offsets: Vec<u32>,
    anchors: HashMap<usize, Node>,
    copy_budget: usize,
}

impl<'a> Reader<'a> {
    fn new(yaml: &'a str, start: usize) -> Self {
        let offsets = yaml.char_indices().map(|(at, _)| at).chain([yaml.len()]);
        Self {
            events: Parser::new_from_str(yaml),
            offsets: offsets.map(|at| (start + at) as u32).collect(),
            anchors: HashMap::new(),
            copy_budget: yaml.len() + ALIAS_ALLOWANCE,
        }
    }

    fn offset(&self, marker: &saphyr_parser::Marker) -> usize {
        self.offsets[marker.index().min(self.offsets.len() - 1)] as usize
    }

    fn next(&mut self) -> Result<(Event<'a>, Span), Fault> {
        match self.events.next() {
            Some(Ok((event, span))) => {
                let start = self.offset(&span.start);
                Ok((event, (start..self.offset(&span.end).max(start)).into()))
            }
            Some(Err(error)) if error.info().contains("recursion") => Err(Fault::too_deep(self.offset(error.marker()))),
            Some(Err(error)) => {
                let message = format!("not valid YAML: {}", error.info());
                Err(Fault::new(FaultKind::Syntax, self.offset(error.marker()), message))
            }
            None => Ok((Event::StreamEnd, Span::default())),
        }
    }

    fn document(mut self) -> Result<Option<Node>, Fault> {
        let mut root = None;
        loop {
            match self.next()? {
                (Event::StreamEnd, _) => return Ok(root.filter(|root: &Node| !root.is_null())),
                (Event::StreamStart | Event::DocumentStart(_) | Event::DocumentEnd, _) => {}
                (event, span) if root.is_none() => root = Some(self.node(event, span, 0)?),
                (_, span) => return Err(invalid(span, "the front matter holds a second document")),
            }
        }
    }

    fn node(&mut self, event: Event<'a>, mut span: Span, depth: usize) -> Result<Node, Fault> {
        let (value, anchor) = match event {
            Event::SequenceStart(..) | Event::MappingStart(..) if depth >= MAX_DEPTH => {
                return Err(Fault::too_deep(span.start));
            }
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (plain_scalar(text.into_owned()), anchor),
            Event::Scalar(text, _, anchor, _) => (Value::String(text.into_owned()), anchor),
            Event::SequenceStart(anchor, _) => (Value::Array(self.children(&mut span, depth)?), anchor),
            Event::MappingStart(anchor, _) => (mapping(self.children(&mut span, depth)?)?, anchor),
            Event::Alias(anchor) => {
                let original = self.anchors.get(&anchor).ok_or_else(|| invalid(span, "an alias refers to itself"))?;
                return copy(original, &mut self.copy_budget, span, depth);
            }
            _ => return Err(invalid(span, "a value is missing")),
        };
        let node = Node { value, span };
        if anchor != 0 {
            self.anchors.insert(anchor, copy(&node, &mut self.copy_budget, span, depth)?);
        }
        Ok(node)
    }

    fn children(&mut self, span: &mut Span, depth: usize) -> Result<Vec<Node>, Fault> {
        let mut children = Vec::new();
        loop {
            match self.next()? {
                (Event::SequenceEnd | Event::MappingEnd, end) => {
                    span.end = span.end.max(end.end);
                    return Ok(children);
                }
                (event, at) => children.push(self.node(event, at, depth + 1)?),
            }
        }
    }
}

fn invalid(span: Span, reason: &str) -> Fault {
    Fault::new(FaultKind::Syntax, span.start, format!("not valid YAML: {reason}"))
}

fn copy(node: &Node, budget: &mut usize, at: Span, depth: usize) -> Result<Node, Fault> {
    fn height(node: &Node) -> usize {
        node.children().map(|child| height(child) + 1).max().unwrap_or(0)
    }
    let mut size = 0;
    node.walk(&mut |inner| {
        let keys: usize = inner.members().iter().map(|member| member.key.len()).sum();
        size += 1 + keys + inner.scalar().map_or(0, str::len);
    });
    let exhausted =
        || Fault::new(FaultKind::Limit, at.start, "YAML aliases pass the limit: they would more than double the file");
    *budget = budget.checked_sub(size).ok_or_else(exhausted)?;
    if depth + height(node) > MAX_DEPTH {
        return Err(Fault::too_deep(at.start));
    }
    Ok(node.clone())
}

fn mapping(children: Vec<Node>) -> Result<Value, Fault> {
    let (mut members, mut merged) = (Vec::new(), Vec::new());
    let mut children = children.into_iter();
    while let (Some(key), Some(node)) = (children.next(), children.next()) {
        let key: Text = key.text().ok_or_else(|| invalid(key.span, "a key is not text"))?;
        if key.value == "<<" {
            merged.extend(node.items().iter().chain([&node]).flat_map(Node::members).cloned());
        } else {
            members.push(Member { key, node });
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<String> = members.iter().map(|member| member.key.value.clone()).collect();
        members.extend(merged.into_iter().filter(|member| taken.insert(member.key.value.clone())));
    }
    Ok(Value::Object(members))
}

fn plain_scalar(text: String) -> Value {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => Value::Bool(true),
        "false" | "False" | "FALSE" => Value::Bool(false),
        digits if digits.parse::<serde_json::Number>().is_ok() => Value::Number(text),
        _ => Value::String(text),
    }
}
