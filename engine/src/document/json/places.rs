//! From a JSON pointer to a line and column.

use super::shape::UNKNOWN_KEY;
use super::tree::{Content, Node};
use crate::Problem;

/// The byte offsets of a value, of its key, and of all that is inside it.
#[derive(Clone, Debug)]
pub(super) struct Places {
    key: usize,
    value: usize,
    /// By key or index, sorted as text.
    inside: Vec<(String, Places)>,
}

impl Places {
    pub(super) fn new(node: Node) -> Places {
        let is_list = matches!(node.content(), Content::List(_));
        let step = |index: usize, child: Node| {
            if is_list { index.to_string() } else { child.key().into() }
        };
        let children = node.children().enumerate();
        let mut inside: Vec<_> =
            children.map(|(index, child)| (step(index, child), Places::new(child))).collect();
        inside.sort_unstable_by(|a, b| a.0.cmp(&b.0));
        Places { key: node.entry().key_at as usize, value: node.entry().at as usize, inside }
    }

    pub(super) fn offset(&self, text: &str, problem: &Problem) -> usize {
        let mut place = self;
        for step in problem.pointer.split('/').skip(1) {
            let step = step.replace("~1", "/").replace("~0", "~");
            match place.inside.binary_search_by(|inner| inner.0.cmp(&step)) {
                Ok(index) => place = &place.inside[index].1,
                Err(_) => return place.value,
            }
        }
        match (&problem.span, text[place.value..].strip_prefix('"')) {
            (Some(span), Some(string)) => place.value + 1 + escaped_length(string, span.start),
            _ if problem.code == UNKNOWN_KEY => place.key,
            _ => place.value,
        }
    }
}

/// How many bytes of a JSON string's source spell its first `decoded` bytes.
fn escaped_length(source: &str, decoded: usize) -> usize {
    let (mut length, mut spelt) = (0, 0);
    while spelt < decoded {
        let rest = &source[length..];
        let unit = rest.strip_prefix("\\u").and_then(|hex| hex.get(..4));
        let unit = unit.and_then(|hex| u32::from_str_radix(hex, 16).ok());
        let (written, meant) = match (unit, rest.chars().next()) {
            // Each half of a surrogate pair spells two of its character's four bytes.
            (Some(unit), _) => (6, char::from_u32(unit).map_or(2, char::len_utf8)),
            (_, None | Some('"')) => break,
            (_, Some('\\')) => (2, 1),
            (_, Some(c)) => (c.len_utf8(), c.len_utf8()),
        };
        length += written;
        spelt += meant;
    }
    length
}

/// Gives each problem the line and column of its byte offset, in one pass over the text.
pub(crate) fn set_lines(text: &str, mut problems: Vec<(usize, &mut Problem)>) {
    problems.sort_by_key(|(offset, _)| *offset);
    let mut chars = text.char_indices().peekable();
    let (mut line, mut column) = (1, 1);
    for (offset, problem) in problems {
        while let Some((at, c)) = chars.next_if(|(at, _)| *at < offset) {
            let ends_line = c == '\n' || (c == '\r' && !text[at..].starts_with("\r\n"));
            (line, column) = if ends_line { (line + 1, 1) } else { (line, column + 1) };
        }
        (problem.line, problem.column) = (line, column);
    }
}
