//! A name where it is written, and what it names.

use botchart::ReferenceKind;
use botchart::outline::{Pointer, Section, escape, get, key, split, unescape};
use serde_json::Value;
use std::ops::Range;
use std::path::{Path, PathBuf};

/// A file, and a pointer into it.
pub(super) type Place = (PathBuf, Pointer);

/// One place where a name is written.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Use {
    pub file: PathBuf,
    pub pointer: Pointer,
    /// Whether the name is in the pointer's last key, and not in the string there.
    pub is_key: bool,
    /// The bytes of that key or string. Without them it declares the name, or gives it a value.
    pub span: Option<Range<usize>>,
}

#[derive(Clone, Debug)]
pub(super) struct Link {
    pub kind: ReferenceKind,
    pub from: Use,
    pub to: Place,
}

impl Use {
    pub(super) fn in_text(file: &Path, pointer: &str, span: Range<usize>) -> Self {
        Self { file: file.to_owned(), pointer: pointer.into(), is_key: false, span: Some(span) }
    }

    pub(super) fn in_key(file: &Path, pointer: &str, span: Range<usize>) -> Self {
        Self { is_key: true, ..Self::in_text(file, pointer, span) }
    }

    /// The name of a declaration: a key, a value in an enum's list, or an argument of a tree with its type.
    pub(super) fn declaring((file, pointer): &Place) -> Self {
        let is_key = Section::of(split(pointer).0) != Some(Section::Enums) && !is_argument(pointer);
        Self { file: file.clone(), pointer: pointer.clone(), is_key, span: None }
    }

    pub(super) fn place(&self) -> Place {
        (self.file.clone(), self.pointer.clone())
    }

    /// The whole key or string, in its file's document.
    pub(crate) fn text(&self, document: &Value) -> String {
        match self.is_key {
            true => split(&self.pointer).1,
            false => get(document, &self.pointer).as_str().unwrap_or_default().to_owned(),
        }
    }

    /// The name that stands in `text`, which is its whole key or string.
    pub(super) fn read(&self, text: &str) -> Option<String> {
        let span = self.span.clone().unwrap_or(0..text.len());
        Some(unescape(text.get(span.clone())?, quote_before(text, span.start)))
    }

    /// `text` with another name in its place.
    pub(super) fn write(&self, text: &str, name: &str) -> Option<String> {
        let span = self.span.clone().unwrap_or(0..text.len());
        let (before, after) = (text.get(..span.start)?, text.get(span.end..)?);
        Some(format!("{before}{}{after}", escape(name, quote_before(text, span.start))))
    }
}

/// Whether the pointer is that of an item in the `args` of a named tree.
pub(super) fn is_argument(pointer: &str) -> bool {
    let (tree, key) = split(split(pointer).0);
    key == key::ARGS && Section::of(tree) == Some(Section::Trees)
}

fn quote_before(text: &str, start: usize) -> Option<char> {
    text[..start].chars().last().filter(|last| matches!(last, '"' | '\''))
}

/// The parts of a name such as `legs.pace`, each with its bytes.
pub(super) fn parts(name: &str) -> impl Iterator<Item = (&str, Range<usize>)> {
    name.split('.').scan(0, |start, part| {
        let span = *start..*start + part.len();
        *start = span.end + 1;
        Some((part, span))
    })
}
