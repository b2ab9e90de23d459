//! A parsed JSON text as one flat list, which takes far less time and memory than a tree of [`Value`]s.

use std::borrow::Cow;

use serde_json::{Number, Value};

/// A text and its values, in the order in which they are written.
#[derive(Clone, Debug, Default)]
pub(super) struct Tree {
    pub text: String,
    /// The strings that have escapes, without them.
    unescaped: String,
    pub entries: Vec<Entry>,
    /// What it counts against [`MAX_VALUES`](super::MAX_VALUES).
    pub size: usize,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Empty in a list.
    pub key: Quoted,
    /// The byte offsets of the key and of the value.
    pub key_at: u32,
    pub at: u32,
    /// The index after all that is inside it.
    pub end: u32,
    pub content: Content,
}

#[derive(Clone, Debug)]
pub(super) enum Content {
    Null,
    Bool(bool),
    Number(Number),
    Text(Quoted),
    /// With the number of its items.
    List(u32),
    Object(u32),
}

/// The bytes of a string, in the text or among the unescaped ones.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Quoted {
    start: u32,
    end: u32,
    is_unescaped: bool,
}

/// One value of a tree.
#[derive(Clone, Copy)]
pub(super) struct Node<'a> {
    tree: &'a Tree,
    pub index: usize,
}

/// The items of a list, or the members of an object.
pub(super) struct Children<'a> {
    next: Node<'a>,
    left: usize,
}

impl Tree {
    pub(super) fn root(&self) -> Node<'_> {
        Node { tree: self, index: 0 }
    }

    /// Keeps the string whose quote opens at `at`. It is borrowed if the text has it as it is.
    #[expect(clippy::ptr_arg, reason = "which of the two it is decides where it is kept")]
    pub(super) fn keep(&mut self, at: usize, string: &Cow<'_, str>) -> Quoted {
        let is_unescaped = matches!(string, Cow::Owned(_));
        let start = if is_unescaped { self.unescaped.len() } else { at + 1 };
        if is_unescaped {
            self.unescaped += string;
        }
        Quoted { start: start as u32, end: (start + string.len()) as u32, is_unescaped }
    }
}

impl<'a> Node<'a> {
    pub(super) fn entry(self) -> &'a Entry {
        &self.tree.entries[self.index]
    }

    pub(super) fn content(self) -> &'a Content {
        &self.entry().content
    }

    pub(super) fn key(self) -> &'a str {
        self.string(self.entry().key)
    }

    pub(super) fn string(self, string: Quoted) -> &'a str {
        let store = if string.is_unescaped { &self.tree.unescaped } else { &self.tree.text };
        &store[string.start as usize..string.end as usize]
    }

    pub(super) fn number(self) -> Option<&'a Number> {
        if let Content::Number(number) = self.content() { Some(number) } else { None }
    }

    pub(super) fn children(self) -> Children<'a> {
        let left = match self.content() {
            Content::List(count) | Content::Object(count) => *count as usize,
            _ => 0,
        };
        Children { next: Node { index: self.index + 1, ..self }, left }
    }

    /// Its value, in which the lists and objects more than `depth` levels down are empty.
    pub(super) fn to_value(self, depth: usize) -> Value {
        let children = self.children().take(if depth == 0 { 0 } else { usize::MAX });
        match self.content() {
            Content::Null => Value::Null,
            Content::Bool(truth) => Value::Bool(*truth),
            Content::Number(number) => Value::Number(number.clone()),
            Content::Text(text) => self.string(*text).into(),
            Content::List(_) => children.map(|item| item.to_value(depth - 1)).collect(),
            Content::Object(_) => {
                children.map(|member| (member.key(), member.to_value(depth - 1))).collect()
            }
        }
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Node<'a>;

    fn next(&mut self) -> Option<Node<'a>> {
        self.left = self.left.checked_sub(1)?;
        let after = Node { index: self.next.entry().end as usize, ..self.next };
        Some(std::mem::replace(&mut self.next, after))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}
