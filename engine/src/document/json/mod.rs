//! JSON as people write it: read with every fault located. It knows nothing of what a file is for.

mod line;
mod parse;
mod placeholder;
mod places;
mod read;
mod shape;
mod tree;

use std::fmt::Display;
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Problem, Problems};
pub use line::format_line;
use places::Places;
#[cfg(feature = "import")]
pub(crate) use places::set_lines;
use tree::Tree;

/// Finds the word that another stands for.
pub type Synonym = fn(&str) -> Option<&'static str>;

/// The largest file that is read, in bytes.
pub const MAX_BYTES: usize = 64 << 20;

/// The name of a newtype that is read as a struct if it is an object, and else as whatever it is.
/// Unlike with `deserialize_any`, reading then goes on after a fault in one of its keys.
pub(crate) const STRUCT_OR_ANY: &str = "struct or any";

/// How deep objects and lists may nest.
const MAX_DEPTH: usize = 256;

/// How many values a file may hold, which bounds the memory that reading it takes.
pub(crate) const MAX_VALUES: usize = 1_000_000;

/// How many values an object counts as, since it is read into something far larger.
const OBJECT_VALUES: usize = 3;

/// Turns a file's bytes into text: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    decode_as(encoding_rs::UTF_8, file, bytes)
}

/// A byte order mark overrules `encoding`.
pub(crate) fn decode_as(
    encoding: &'static encoding_rs::Encoding,
    file: &str,
    bytes: &[u8],
) -> Result<String, Problem> {
    if bytes.len() > MAX_BYTES {
        let message = format!("the file is larger than {} MiB", MAX_BYTES >> 20);
        return Err(Problem::error("limit", message).remedy("split it up").in_file(file));
    }
    let (text, encoding, malformed) = encoding.decode(bytes);
    // No text has a zero, although it is sound UTF-8.
    let stray = malformed.then(|| text.find(char::REPLACEMENT_CHARACTER)).flatten();
    let Some(offset) = text.find('\0').into_iter().chain(stray).min() else {
        return Ok(text.into_owned());
    };
    let mut problem = Problem::error("encoding", format!("this is not {} text", encoding.name()))
        .remedy("save the file as UTF-8, or as UTF-16 with a byte order mark")
        .in_file(file);
    places::set_lines(&text, vec![(offset, &mut problem)]);
    Err(problem)
}

/// The JSON pointer of `key`, a name or an index, inside the value at `base`.
pub fn pointer(base: &str, key: impl Display) -> String {
    let mut pointer = base.to_owned();
    push_key(&mut pointer, &key.to_string());
    pointer
}

/// Takes `pointer` one key down.
pub(crate) fn push_key(pointer: &mut String, key: &str) {
    pointer.push('/');
    if key.bytes().any(|byte| matches!(byte, b'~' | b'/')) {
        pointer.push_str(&key.replace('~', "~0").replace('/', "~1"));
    } else {
        pointer.push_str(key);
    }
}

/// A parsed JSON file, which knows where each of its values stands.
///
/// ```
/// use botchart::{Problem, json::Document};
///
/// let document = Document::parse("level.json", "{\n  \"size\": -1\n}")?;
/// let mut problems = [Problem::error("range", "a size cannot be negative").at("/size")];
/// document.locate(&mut problems);
/// assert_eq!(problems[0].to_string(), "error: level.json:2:11: a size cannot be negative");
/// # Ok::<(), botchart::Problems>(())
/// ```
#[derive(Clone, Debug)]
pub struct Document {
    file: String,
    tree: Tree,
    value: OnceLock<Value>,
    places: OnceLock<Places>,
}

impl Document {
    /// Parses `text`, keeping the order of keys. `file` names it in problems.
    pub fn parse(file: &str, text: &str) -> Result<Self, Problems> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        match parse::tree(text) {
            Ok(tree) => Ok(Self {
                file: file.to_owned(),
                tree,
                value: OnceLock::new(),
                places: OnceLock::new(),
            }),
            Err(mut faults) => {
                let found = faults.iter_mut().map(|(offset, problem)| (*offset, problem));
                places::set_lines(text, found.collect());
                Err(faults.into_iter().map(|(_, problem)| problem.in_file(file)).collect())
            }
        }
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The text, without a byte order mark.
    pub fn text(&self) -> &str {
        &self.tree.text
    }

    /// The content.
    pub fn value(&self) -> &Value {
        self.value.get_or_init(|| self.tree.root().to_value(MAX_DEPTH))
    }

    /// The content, owned.
    pub fn into_value(self) -> Value {
        self.value.into_inner().unwrap_or_else(|| self.tree.root().to_value(MAX_DEPTH))
    }

    /// The content with every list and object inside it empty, which tells what kind of file it is.
    pub(crate) fn outline(&self) -> Value {
        self.tree.root().to_value(1)
    }

    /// How many values it counts as.
    pub(crate) fn size(&self) -> usize {
        self.tree.size
    }

    /// Fills in file, line and column from each problem's pointer and span.
    ///
    /// A pointer to nothing stands for its nearest parent. Problems that already have a line, or
    /// that name another file, are left alone.
    pub fn locate(&self, problems: &mut [Problem]) {
        let mut found = Vec::new();
        for problem in problems {
            if problem.line == 0 && (problem.file.is_empty() || problem.file == self.file) {
                let places = self.places.get_or_init(|| Places::new(self.tree.root()));
                problem.file.clone_from(&self.file);
                found.push((places.offset(self.text(), problem), problem));
            }
        }
        if !found.is_empty() {
            places::set_lines(self.text(), found);
        }
    }

    /// Reads the content as a `T`, and reports every unknown, missing or mistyped key.
    ///
    /// What is at fault is skipped or replaced by an empty value, so that a `T` usually comes back
    /// even with errors, and later checks can add theirs. Items of lists keep their indexes.
    ///
    /// `synonym` gives the key or the choice that an unknown word may be meant as.
    pub fn read<T: DeserializeOwned>(&self, synonym: Synonym) -> (Option<T>, Vec<Problem>) {
        let (read, mut problems) = read::tolerant(self.tree.root(), synonym);
        self.locate(&mut problems);
        problems.sort_by_key(|problem| (problem.line, problem.column));
        (read, problems)
    }
}
