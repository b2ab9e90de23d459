//! The texts of a document and the names in them, found by the tables of keys and functions.
//!
//! Only tokens are read, so an unfinished expression has its names too.

use std::collections::HashSet;
use std::ops::Range;

use serde_json::Value;

use super::{Pointer, Section, child, entries, items};
use crate::document::syntax::{Function, Operand, TokenKind, tokens};
use crate::format::{Content, Key, Record, Shape};

/// What stands before the path in the event that a state raises when it is done.
pub const DONE: &str = "done.state.";

/// A text of a document.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TextAt<'a> {
    /// Where it is.
    pub pointer: Pointer,
    /// The innermost key above it, whose `content` says what it is.
    pub key: &'static Key,
    /// What it says.
    pub text: &'a str,
}

/// Every text under a key of the format, in the order of the document.
pub fn all_texts(document: &Value) -> Vec<TextAt<'_>> {
    let mut found = Vec::new();
    walk_record(Record::File, document, "", &mut found);
    found
}

fn walk_record<'a>(record: Record, value: &'a Value, at: &str, found: &mut Vec<TextAt<'a>>) {
    for (name, member) in entries(value) {
        if let Some(key) = record.key(name) {
            walk(key, key.shape, member, child(at, name), found);
        }
    }
}

/// A list where one value belongs is read all the same, and so is the reverse.
fn walk<'a>(
    key: &'static Key,
    shape: Shape,
    value: &'a Value,
    at: Pointer,
    found: &mut Vec<TextAt<'a>>,
) {
    let inner = if let Shape::List(inner) | Shape::Map(inner) = shape { *inner } else { shape };
    match (value, shape.record()) {
        (Value::String(text), _) => found.push(TextAt { pointer: at, key, text }),
        (Value::Object(_), Some(record)) => walk_record(record, value, &at, found),
        _ => {
            entries(value).for_each(|(name, it)| walk(key, inner, it, child(&at, name), found));
            for (index, it) in items(value).iter().enumerate() {
                walk(key, inner, it, child(&at, index), found);
            }
        }
    }
}

/// What a name can stand for, going by where it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NameKind {
    /// A state, by a path.
    State,
    /// A module.
    Module,
    /// An event, or what a wildcard starts with.
    Event,
    /// A named tree.
    Tree,
    /// A type, which may be an enum.
    Type,
    /// A variable, a meter, a query, a condition, a token, a curve or a function. `a.b` is found both as `a` and as a whole.
    Value,
    /// What follows a dot, which may be a variable of another bot.
    Member,
    /// Any declaration, in the `unused:NAME` that silences the warning about it.
    Unused,
}

/// A name in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Name {
    /// What it can stand for.
    pub kind: NameKind,
    /// Its bytes, without quotes.
    pub span: Range<usize>,
    /// The quote around it, in code.
    pub quote: Option<char>,
}

impl Name {
    /// The name that stands in `text`, without escapes.
    pub fn read(&self, text: &str) -> String {
        unescape(&text[self.span.clone()], self.quote)
    }

    /// Whether it is looked up among the states. A module that code names is one of them.
    pub fn is_path(&self) -> bool {
        self.kind == NameKind::State || self.kind == NameKind::Module && self.quote.is_some()
    }
}

/// The names in a text that holds `content`, from left to right.
pub fn names(content: Content, text: &str) -> Vec<Name> {
    const UNUSED: &str = "unused:";
    let (kind, name) = match content {
        _ if content.is_code() => return names_in_code(text),
        Content::Event if text.starts_with(DONE) => (NameKind::State, DONE.len()..text.len()),
        Content::Event => (NameKind::Event, 0..text.strip_suffix(".*").unwrap_or(text).len()),
        Content::State => (NameKind::State, 0..text.len()),
        Content::Variable => (NameKind::Value, 0..text.len()),
        Content::Module => (NameKind::Module, 0..text.len()),
        Content::Tree => (NameKind::Tree, 0..text.len()),
        Content::Type | Content::Parameter => {
            let (ty, end) = (parameter(text).1, text.trim_end().len());
            (NameKind::Type, end - ty.len()..end)
        }
        Content::Warning if text.starts_with(UNUSED) => {
            (NameKind::Unused, UNUSED.len()..text.len())
        }
        _ => return Vec::new(),
    };
    vec![Name { kind, span: name, quote: None }]
}

fn names_in_code(text: &str) -> Vec<Name> {
    let tokens = tokens(text);
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span.clone()]);
    let (mut names, mut chain_start) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        let (span, before) = (token.span.clone(), |back: usize| word(index.wrapping_sub(back)));
        let mut push = |kind, span, quote| names.push(Name { kind, span, quote });
        match token.kind {
            TokenKind::Text if before(1) == "(" => {
                let kind = match Function::named(before(2)).and_then(|it| it.parameters.first()) {
                    Some((_, Operand::State)) => NameKind::State,
                    Some((_, Operand::Module)) => NameKind::Module,
                    Some((_, Operand::Event)) => NameKind::Event,
                    _ => continue,
                };
                push(kind, span.start + 1..span.end - 1, word(index).chars().next());
            }
            // These are fields of an event.
            TokenKind::Name if before(1) == "," && word(index + 1) == ":" => {}
            TokenKind::Name if before(1) == "." && before(2) == "event" => {}
            TokenKind::Name if before(1) == "." => {
                push(NameKind::Value, chain_start..span.end, None);
                push(NameKind::Member, span, None);
            }
            TokenKind::Name => {
                chain_start = span.start;
                push(NameKind::Value, span, None);
            }
            TokenKind::Keyword => chain_start = span.start,
            _ => {}
        }
    }
    names
}

/// The names that a document uses.
#[derive(Debug, Default)]
pub struct Uses(HashSet<(NameKind, String)>);

impl Uses {
    /// Those in all texts of `document`.
    pub fn of(document: &Value) -> Self {
        let read = |TextAt { key, text, .. }| {
            names(key.content, text).into_iter().map(move |name| (name.kind, name.read(text)))
        };
        Self(all_texts(document).into_iter().flat_map(read).collect())
    }

    /// Whether a declaration called `name` in `section` would be used.
    pub fn contains(&self, section: Section, name: &str) -> bool {
        [section.named_as(), NameKind::Unused]
            .iter()
            .any(|kind| self.0.contains(&(*kind, name.to_owned())))
    }
}

/// The name and the type in `name: type`. Without a colon it is all type.
pub fn parameter(written: &str) -> (&str, &str) {
    let (name, ty) = written.rsplit_once(':').unwrap_or(("", written));
    (name.trim(), ty.trim())
}

/// Whether `pattern` is a wildcard, such as `hit.*`, that takes the event called `name`.
pub fn matches_event(pattern: &str, name: &str) -> bool {
    let rest = pattern.strip_suffix(".*").and_then(|prefix| name.strip_prefix(prefix));
    pattern == "*" || rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// A name as it is written between these quotes, if there are any.
pub fn escape(name: &str, quote: Option<char>) -> String {
    quote.map_or_else(
        || name.to_owned(),
        |quote| name.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")),
    )
}

/// The reverse of [`escape`].
pub fn unescape(written: &str, quote: Option<char>) -> String {
    quote.map_or_else(
        || written.to_owned(),
        |quote| written.replace(&format!("\\{quote}"), &quote.to_string()).replace("\\\\", "\\"),
    )
}
