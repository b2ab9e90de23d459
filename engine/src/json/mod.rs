//! JSON as people write it: read with every fault located, and written in one canonical form.

mod format;
mod neutral;
mod order;
mod parse;
mod places;
mod read;
mod shape;

use std::fmt::{Display, Write};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Problem, Problems};
pub use format::{format, format_line};
pub use order::{is_machine_file, is_scenario};
use places::Places;
#[cfg(feature = "import")]
pub(crate) use places::set_lines;

/// The largest file that is read, in bytes.
pub const MAX_BYTES: usize = 64 << 20;

/// How deep objects and lists may nest. Each level of states takes two.
const MAX_DEPTH: usize = 256;

/// How many values a file may hold, which bounds the memory that reading it takes.
pub(crate) const MAX_VALUES: usize = 1_000_000;

/// How many values an object counts as, since it is read into something far larger.
const OBJECT_VALUES: usize = 3;

/// Turns a file's bytes into text: UTF-8, or UTF-16 with a byte order mark.
pub fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    if bytes.len() > MAX_BYTES {
        let message = format!("the file is larger than {} MiB", MAX_BYTES >> 20);
        return Err(Problem::error("limit", message).remedy("split it up").in_file(file));
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    if !malformed {
        return Ok(text.into_owned());
    }
    let mut problem = Problem::error("encoding", format!("this is not {} text", encoding.name()))
        .remedy("save the file as UTF-8")
        .in_file(file);
    let offset = text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
    places::set_lines(&text, vec![(offset, &mut problem)]);
    Err(problem)
}

/// The JSON pointer of `key`, a name or an index, inside the value at `base`.
pub fn pointer(base: &str, key: impl Display) -> String {
    // Loading makes many, so the usual one takes one allocation.
    let mut pointer = String::with_capacity(base.len() + 16);
    pointer.extend([base, "/"]);
    write!(pointer, "{key}").ok();
    if pointer[base.len() + 1..].contains(['~', '/']) {
        let key = pointer.split_off(base.len() + 1);
        pointer += &key.replace('~', "~0").replace('/', "~1");
    }
    pointer
}

/// How many values `value` holds, itself included.
pub(crate) fn size(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(size).sum::<usize>(),
        Value::Object(members) => OBJECT_VALUES + members.values().map(size).sum::<usize>(),
        _ => 1,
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
    value: Value,
    text: OnceLock<String>,
    places: OnceLock<Places>,
}

impl Document {
    /// Parses `text`, keeping the order of keys. `file` names it in problems.
    pub fn parse(file: &str, text: &str) -> Result<Self, Problems> {
        let text = text.strip_prefix('\u{feff}').unwrap_or(text);
        match parse::value(text) {
            Ok(value) => Ok(Self { text: text.to_owned().into(), ..Self::from_value(file, value) }),
            Err(mut faults) => {
                let found = faults.iter_mut().map(|(offset, problem)| (*offset, problem));
                places::set_lines(text, found.collect());
                Err(faults.into_iter().map(|(_, problem)| problem.in_file(file)).collect())
            }
        }
    }

    /// Wraps a value. Its text, and so its problems' lines, are those of [`format()`].
    pub fn from_value(file: &str, value: Value) -> Self {
        Self { file: file.to_owned(), value, text: OnceLock::new(), places: OnceLock::new() }
    }

    /// The file's name.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The text, without a byte order mark.
    pub fn text(&self) -> &str {
        self.text.get_or_init(|| format(&self.value))
    }

    /// The content.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// The content, owned.
    pub fn into_value(self) -> Value {
        self.value
    }

    /// Fills in file, line and column from each problem's pointer and span.
    ///
    /// A pointer to nothing stands for its nearest parent. Problems that already have a line, or
    /// that name another file, are left alone.
    pub fn locate(&self, problems: &mut [Problem]) {
        let mut found = Vec::new();
        for problem in problems {
            if problem.line == 0 && (problem.file.is_empty() || problem.file == self.file) {
                let places = self.places.get_or_init(|| parse::places(self.text()));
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
    pub fn read<T: DeserializeOwned>(&self) -> (Option<T>, Vec<Problem>) {
        let (read, mut problems) = read::forgiving(&self.value);
        self.locate(&mut problems);
        problems.sort_by_key(|problem| (problem.line, problem.column));
        (read, problems)
    }
}
