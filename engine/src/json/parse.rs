//! Walks the brackets and commas of a JSON text, and leaves strings and numbers to serde_json.
//!
//! serde_json alone would accept a key given twice, stop at 63 nested states, and keep no places.

use serde_json::{Map, Value};

use super::places::Places;
use super::{MAX_DEPTH, MAX_VALUES, OBJECT_VALUES};
use crate::{Problem, limits};

/// Problems, each with its byte offset.
type Faults = Vec<(usize, Problem)>;

pub(super) fn value(text: &str) -> Result<Value, Faults> {
    let mut parser = Parser { text, at: 0, values: 0, keep_places: false, faults: Vec::new() };
    match parser.whole(&mut Places::default()) {
        Some(value) if parser.faults.is_empty() => Ok(value),
        _ => Err(parser.faults),
    }
}

pub(super) fn places(text: &str) -> Places {
    let mut places = Places::default();
    Parser { text, at: 0, values: 0, keep_places: true, faults: Vec::new() }.whole(&mut places);
    places
}

/// A method returns `None` after a fault that leaves the rest of the text without meaning.
struct Parser<'a> {
    text: &'a str,
    at: usize,
    values: usize,
    keep_places: bool,
    faults: Faults,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn report(&mut self, at: usize, code: &'static str, message: &str, remedy: &str) {
        if self.faults.len() < limits::PROBLEMS {
            self.faults.push((at, Problem::error(code, message).remedy(remedy)));
        }
    }

    fn stop<T>(&mut self, message: &str, remedy: &str) -> Option<T> {
        self.report(self.at, "syntax", message, remedy);
        None
    }

    /// The next character that is neither space nor comment.
    fn peek(&mut self) -> Option<char> {
        loop {
            while let Some(b' ' | b'\t' | b'\r' | b'\n') = self.text.as_bytes().get(self.at) {
                self.at += 1;
            }
            let rest = self.rest();
            let length = match rest.as_bytes() {
                _ if self.faults.len() >= limits::PROBLEMS => return None,
                [b'/', b'/', ..] | [b'#', ..] => rest.find(['\n', '\r']),
                [b'/', b'*', ..] => rest.find("*/").map(|end| end + 2),
                _ => return rest.chars().next(),
            };
            let remedy = "remove it, or keep the remark in a `note`";
            self.report(self.at, "comment", "JSON has no comments", remedy);
            self.at += length.unwrap_or(rest.len());
        }
    }

    fn unexpected<T>(&mut self, wanted: &str, remedy: &str) -> Option<T> {
        let Some(found) = self.peek() else {
            self.at = self.text.trim_end().len();
            let message = format!("the text ends too early, where {wanted} should follow");
            return self.stop(&message, "it may be cut off; complete it and close every bracket");
        };
        let remedy = match found {
            '\'' | '‘' | '’' | '“' | '”' => "use straight double quotes: \"",
            '`' => "remove the backticks around the JSON",
            'N' | 'I' if matches!(self.word(), "NaN" | "Infinity") => {
                "JSON has only finite numbers: write one, such as 1e38"
            }
            '\0' => "save the file as UTF-8",
            '<' | '=' | '>' if self.rest().starts_with(&found.to_string().repeat(7)) => {
                "resolve the merge conflict"
            }
            _ => remedy,
        };
        let found = match found {
            _ if found.is_whitespace() || found.is_control() || found == '\u{feff}' => {
                format!("the invisible character U+{:04X}", u32::from(found))
            }
            _ if found.is_alphanumeric() => format!("`{}`", self.word()),
            _ => format!("`{found}`"),
        };
        self.stop(&format!("expected {wanted}, but found {found}"), remedy)
    }

    fn word(&self) -> &'a str {
        let ends = |c: char| !c.is_alphanumeric() && !"+-._".contains(c);
        self.rest().split(ends).next().unwrap_or("")
    }

    fn whole(&mut self, places: &mut Places) -> Option<Value> {
        if self.peek().is_none() {
            let has_comment = !self.faults.is_empty();
            self.at = 0;
            return if has_comment {
                None
            } else {
                self.stop("the file is empty", "it should hold JSON, starting with `{`")
            };
        }
        if self.rest().starts_with('<') && !self.rest().starts_with("<<") {
            let remedy = "if it is SCXML, convert it with `botchart import`";
            self.report(self.at, "foreign", "this is XML, not JSON", remedy);
            return None;
        }
        let value = self.value(places, 0)?;
        match self.peek() {
            None => Some(value),
            Some(_) => self.unexpected("the end", "remove it, or a bracket that closes too early"),
        }
    }

    fn value(&mut self, places: &mut Places, depth: usize) -> Option<Value> {
        let first = self.peek();
        places.value = self.at;
        self.values += if first == Some('{') { OBJECT_VALUES } else { 1 };
        match first {
            _ if self.values > MAX_VALUES => {
                let message = format!("the file is past the limit of {MAX_VALUES} values");
                self.report(self.at, "limit", &message, "split it up");
                None
            }
            Some('{' | '[') if depth == MAX_DEPTH => {
                let message = format!("the nesting is more than {MAX_DEPTH} brackets deep");
                self.report(self.at, "limit", &message, "flatten the structure");
                None
            }
            Some('{') => self.object(places, depth + 1),
            Some('[') => self.list(places, depth + 1),
            Some('"') => self.string().map(Value::String),
            _ => self.scalar(),
        }
    }

    fn scalar(&mut self) -> Option<Value> {
        let word = self.word();
        if let Ok(value) = serde_json::from_str(word) {
            self.at += word.len();
            Some(value)
        } else if word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            let remedy = "write numbers like 3, -0.5 or 1e6, below 1e308 and without a unit";
            self.stop(&format!("`{word}` is not a number that JSON allows"), remedy)
        } else {
            let remedy = "put text in double quotes; `true`, `false` and `null` are lower case";
            self.unexpected("a value", remedy)
        }
    }

    fn string(&mut self) -> Option<String> {
        let rest = self.rest();
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<String>();
        let error = match stream.next()? {
            Ok(string) => {
                self.at += stream.byte_offset();
                return Some(string);
            }
            Err(error) => error,
        };
        if error.is_eof() {
            self.at = self.text.len();
            return self.unexpected("a closing `\"`", "");
        }
        if error.to_string().starts_with("control") {
            let remedy =
                "close it with `\"`; inside text, write a new line as \\n and a tab as \\t";
            return self
                .stop("this text has a line break or a tab before its closing quote", remedy);
        }
        self.stop("this text has an escape that JSON does not know", "write a backslash as \\\\")
    }

    /// Steps over the opening bracket or a comma, and says whether an item follows.
    fn more(&mut self, close: char, first: bool) -> Option<bool> {
        if first || self.peek() == Some(',') {
            let comma = self.at;
            self.at += 1;
            if self.peek() != Some(close) {
                return Some(true);
            }
            if !first {
                let message = format!("a trailing comma stands before `{close}`");
                self.report(comma, "trailing-comma", &message, "remove the comma");
            }
        } else if self.peek() != Some(close) {
            let remedy = "add the missing comma or bracket before it";
            return self.unexpected(&format!("`,` or `{close}`"), remedy);
        }
        self.at += 1;
        Some(false)
    }

    fn list(&mut self, places: &mut Places, depth: usize) -> Option<Value> {
        let mut items = Vec::new();
        while self.more(']', items.is_empty())? {
            let mut inner = Places { key: self.at, ..Places::default() };
            items.push(self.value(&mut inner, depth)?);
            if self.keep_places {
                places.inside.push(((items.len() - 1).to_string(), inner));
            }
        }
        places.close();
        items.shrink_to_fit();
        Some(Value::Array(items))
    }

    fn key(&mut self, earlier: &Map<String, Value>) -> Option<String> {
        if self.peek() != Some('"') {
            return self.unexpected("a key", "put each key in double quotes");
        }
        let start = self.at;
        let key = self.string()?;
        if earlier.contains_key(&key) {
            let message = format!("the key `{key}` is given twice");
            self.report(start, "duplicate-key", &message, "merge the two, or remove one");
        }
        if self.peek() != Some(':') {
            return self.unexpected("`:`", "put a colon between a key and its value");
        }
        self.at += 1;
        Some(key)
    }

    fn object(&mut self, places: &mut Places, depth: usize) -> Option<Value> {
        let mut members = Map::new();
        while self.more('}', members.is_empty())? {
            let mut inner = Places { key: self.at, ..Places::default() };
            let key = self.key(&members)?;
            let value = self.value(&mut inner, depth)?;
            if self.keep_places {
                places.inside.push((key.clone(), inner));
            }
            members.insert(key, value);
        }
        places.close();
        Some(Value::Object(members))
    }
}
