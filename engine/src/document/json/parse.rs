//! Walks the brackets and commas of a JSON text, and leaves escapes and numbers to serde_json.
//!
//! serde_json alone would accept a key given twice, stop at 128 levels, and keep no places.

use std::borrow::Cow;
use std::collections::HashSet;

use foldhash::fast::RandomState;
use serde_json::Value;

use super::tree::{Content, Entry, Quoted, Tree};
use super::{MAX_DEPTH, MAX_VALUES, OBJECT_VALUES};
use crate::Problem;
use crate::base::limits;

type Keys<'a> = HashSet<Cow<'a, str>, RandomState>;

/// Problems, each with its byte offset.
type Faults = Vec<(usize, Problem)>;

pub(super) fn tree(text: &str) -> Result<Tree, Faults> {
    let mut parser =
        Parser { text, at: 0, tree: Tree::default(), spare_keys: Vec::new(), faults: Vec::new() };
    // A guess that spares most files the copying of a growing list.
    parser.tree.entries.reserve((text.len() / 16).min(MAX_VALUES));
    match parser.whole() {
        Some(()) if parser.faults.is_empty() => {
            parser.tree.text = text.to_owned();
            Ok(parser.tree)
        }
        _ => Err(parser.faults),
    }
}

/// A method returns `None` after a fault that leaves the rest of the text without meaning.
struct Parser<'a> {
    text: &'a str,
    at: usize,
    tree: Tree,
    /// Empty sets, whose memory the next objects use.
    spare_keys: Vec<Keys<'a>>,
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
    #[inline(always)]
    fn peek(&mut self) -> Option<char> {
        match self.text.as_bytes().get(self.at) {
            Some(&byte @ (b'"' | b',' | b':' | b'[' | b']' | b'{' | b'}'))
                if self.faults.is_empty() =>
            {
                Some(byte.into())
            }
            _ => self.skip(),
        }
    }

    #[inline(never)]
    fn skip(&mut self) -> Option<char> {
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

    fn whole(&mut self) -> Option<()> {
        if u32::try_from(self.text.len()).is_err() {
            self.report(0, "limit", "the text is larger than 4 GiB", "split it up");
            return None;
        }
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
        self.value(Quoted::default(), 0, 0)?;
        match self.peek() {
            None => Some(()),
            Some(_) => self.unexpected("the end", "remove it, or a bracket that closes too early"),
        }
    }

    fn value(&mut self, key: Quoted, key_at: usize, depth: usize) -> Option<()> {
        let (first, index) = (self.peek(), self.tree.entries.len());
        let (key_at, at) = (key_at as u32, self.at as u32);
        self.tree.entries.push(Entry { key, key_at, at, end: 0, content: Content::Null });
        let content = self.content(first, depth)?;
        let end = self.tree.entries.len() as u32;
        let entry = &mut self.tree.entries[index];
        (entry.end, entry.content) = (end, content);
        Some(())
    }

    fn content(&mut self, first: Option<char>, depth: usize) -> Option<Content> {
        let at = self.at;
        self.tree.size += if first == Some('{') { OBJECT_VALUES } else { 1 };
        match first {
            _ if self.tree.size > MAX_VALUES => {
                let message = format!("the file is past the limit of {MAX_VALUES} values");
                self.report(self.at, "limit", &message, "split it up");
                None
            }
            Some('{' | '[') if depth == MAX_DEPTH => {
                let message = format!("the nesting is more than {MAX_DEPTH} brackets deep");
                self.report(self.at, "limit", &message, "flatten the structure");
                None
            }
            Some('{') => self.object(depth + 1),
            Some('[') => self.list(depth + 1),
            Some('"') => self.string().map(|text| Content::Text(self.tree.keep(at, &text))),
            _ => self.scalar(),
        }
    }

    fn scalar(&mut self) -> Option<Content> {
        let word = self.word();
        if let Ok(value) = serde_json::from_str(word) {
            self.at += word.len();
            Some(match value {
                Value::Bool(truth) => Content::Bool(truth),
                Value::Number(number) => Content::Number(number),
                _ => Content::Null,
            })
        } else if word.starts_with(|c: char| c.is_ascii_digit() || "+-.".contains(c)) {
            let remedy = "write numbers like 3, -0.5 or 1e6, below 1e308 and without a unit";
            self.stop(&format!("`{word}` is not a number that JSON allows"), remedy)
        } else {
            let remedy = "put text in double quotes; `true`, `false` and `null` are lower case";
            self.unexpected("a value", remedy)
        }
    }

    #[inline]
    fn string(&mut self) -> Option<Cow<'a, str>> {
        let rest = self.rest();
        let plain =
            rest.as_bytes()[1..].iter().position(|byte| matches!(byte, b'"' | b'\\' | ..b' '));
        if let Some(length) = plain.filter(|length| rest.as_bytes()[1 + length] == b'"') {
            self.at += length + 2;
            return Some(Cow::Borrowed(&rest[1..=length]));
        }
        self.unusual_string()
    }

    #[cold]
    fn unusual_string(&mut self) -> Option<Cow<'a, str>> {
        let mut stream = serde_json::Deserializer::from_str(self.rest()).into_iter::<String>();
        let error = match stream.next()? {
            Ok(string) => {
                self.at += stream.byte_offset();
                return Some(Cow::Owned(string));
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

    fn list(&mut self, depth: usize) -> Option<Content> {
        let mut count = 0;
        while self.more(']', count == 0)? {
            self.value(Quoted::default(), self.at, depth)?;
            count += 1;
        }
        Some(Content::List(count))
    }

    fn key(&mut self, earlier: &mut Keys<'a>) -> Option<Quoted> {
        if self.peek() != Some('"') {
            return self.unexpected("a key", "put each key in double quotes");
        }
        let start = self.at;
        let key = self.string()?;
        let kept = self.tree.keep(start, &key);
        if let Some(key) = earlier.replace(key) {
            let message = format!("the key `{key}` is given twice");
            self.report(start, "duplicate-key", &message, "merge the two, or remove one");
        }
        if self.peek() != Some(':') {
            return self.unexpected("`:`", "put a colon between a key and its value");
        }
        self.at += 1;
        Some(kept)
    }

    fn object(&mut self, depth: usize) -> Option<Content> {
        let mut keys = self.spare_keys.pop().unwrap_or_default();
        while self.more('}', keys.is_empty())? {
            let key_at = self.at;
            let key = self.key(&mut keys)?;
            self.value(key, key_at, depth)?;
        }
        let count = keys.len();
        // Clearing a large one for each small object would be slow.
        if keys.capacity() <= 32 {
            keys.clear();
            self.spare_keys.push(keys);
        }
        Some(Content::Object(count as u32))
    }
}
