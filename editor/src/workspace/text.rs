//! The text of the files that a rename reaches and the editor does not show: scripts and scenarios.

use botchart::json::Document;
use botchart::outline::{entries, items};
use botchart::syntax::{TokenKind, tokens};
use botchart::{Problem, Problems};
use serde_json::{Value, json};
use std::path::Path;

pub(crate) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "jsonl")
}

/// A script's document has its lines under `lines`.
pub(super) fn parse_script(name: &str, text: &str) -> Result<Value, Problems> {
    let lines = (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty());
    let parse = |(line, text)| {
        let on_line = |mut problem: Problem| {
            problem.line = line;
            problem
        };
        let place = |problems: Problems| problems.into_iter().map(on_line).collect();
        Document::parse(name, text).map(Document::into_value).map_err(place)
    };
    Ok(json!({ "lines": lines.map(parse).collect::<Result<Vec<_>, Problems>>()? }))
}

/// The text that a document has as a script, or else as JSON.
pub(super) fn format(path: &Path, document: &Value) -> String {
    if !is_script(path) {
        return botchart::format::to_text(document);
    }
    items(&document["lines"]).iter().map(|line| botchart::json::format_line(line) + "\n").collect()
}

/// `text` with the keys and strings of `document` in place of its own, and all else as it was written.
pub(super) fn replace_strings(path: &Path, text: &str, document: &Value) -> String {
    let mut strings = Vec::new();
    collect(if is_script(path) { &document["lines"] } else { document }, &mut strings);
    let written = tokens(text).into_iter().filter(|token| token.kind == TokenKind::Text);
    let (mut replaced, mut end) = (String::new(), 0);
    for (token, new) in written.zip(strings) {
        if !serde_json::from_str(&text[token.span.clone()]).is_ok_and(|old: String| old == new) {
            replaced += &text[end..token.span.start];
            replaced += &Value::from(new).to_string();
            end = token.span.end;
        }
    }
    replaced + &text[end..]
}

fn collect<'a>(value: &'a Value, strings: &mut Vec<&'a str>) {
    strings.extend(value.as_str());
    items(value).iter().for_each(|item| collect(item, strings));
    for (key, member) in entries(value) {
        strings.push(key);
        collect(member, strings);
    }
}
