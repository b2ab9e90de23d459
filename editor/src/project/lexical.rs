//! Finds by their spelling the names that the checker does not track: the game's functions, enums, their values, and events' fields.

use crate::document::pointer::{child, entries, get, items, outward, split};
use crate::document::texts;
use botchart::syntax::{TokenKind, tokens};
use serde_json::Value;
use std::ops::Range;

/// The keys whose texts are never expressions.
const NOT_CODE: [&str; 15] = [
    "name", "note", "uid", "machine", "base", "use", "to", "on", "initial", "inside", "kind",
    "allow", "unit", "role", "layout",
];

type Place = (String, Option<Range<usize>>);

/// Where `document` spells what `declaring` declares at `pointer`.
pub(super) fn uses(declaring: &Value, pointer: &str, document: &Value) -> Vec<Place> {
    let (container, name) = split(pointer);
    let (section, owner) = split(container);
    let mut found: Vec<Place> = Vec::new();
    let mut each = |spans: &dyn Fn(&str, &str) -> Vec<Range<usize>>| {
        visit(document, String::new(), &mut |at, text| {
            found.extend(spans(at, text).into_iter().map(|span| (at.to_owned(), Some(span))))
        });
    };
    match (section, container) {
        ("/game", _) => each(&|at, text| {
            words(text, |before, word, _| {
                word == name
                    && before != "."
                    && !at.starts_with("/game")
                    && !at.starts_with("/vars")
            })
        }),
        (_, "/peers") => {
            each(&|_, text| words(text, |before, word, _| word == name && before == "."))
        }
        (_, "/enums") => each(&|at, text| {
            words(text, |_, word, after| word == name && after.is_empty() && is_type(at))
        }),
        ("/events", _) => each(&|at, text| {
            let is_handler =
                outward(at).any(|at| texts(&get(document, at)["on"]).any(|event| event == owner));
            let is_sender = !quoted(text, &owner).is_empty();
            words(text, |before, word, after| {
                word == name && ((is_handler && before == ".") || (is_sender && after == ":"))
            })
        }),
        ("/enums", _) => {
            let value = get(declaring, pointer).as_str().unwrap_or_default();
            each(&|at, text| {
                let (container, key) = split(at);
                let is_default = key == "default" && get(document, container)["type"] == owner;
                let is_constant =
                    is_default || split(container).1 == "params" || container == split(pointer).0;
                if is_constant && text == value {
                    std::iter::once(0..text.len()).collect()
                } else {
                    quoted(text, value)
                }
            });
            return found;
        }
        _ => return found,
    }
    found.extend(document.pointer(pointer).map(|_| (pointer.to_owned(), None)));
    found
}

fn is_type(pointer: &str) -> bool {
    ["/events/", "/peers/", "/game/"].iter().any(|section| pointer.starts_with(section))
        || (pointer.starts_with("/vars/") && pointer.ends_with("/type"))
}

/// The names that pass a test of the word before, the name and the word after.
fn words(text: &str, is_wanted: impl Fn(&str, &str, &str) -> bool) -> Vec<Range<usize>> {
    let tokens = tokens(text);
    let word = |index: usize| tokens.get(index).map_or("", |token| &text[token.span.clone()]);
    let names = (0..tokens.len()).filter(|index| tokens[*index].kind == TokenKind::Name);
    names
        .filter(|index| is_wanted(word(index.wrapping_sub(1)), word(*index), word(index + 1)))
        .map(|index| tokens[index].span.clone())
        .collect()
}

/// Where this value stands in quotes, other than as a state's path.
fn quoted(text: &str, value: &str) -> Vec<Range<usize>> {
    let spans = tokens(text)
        .into_iter()
        .filter(|token| token.kind == TokenKind::Text)
        .map(|token| token.span.start + 1..token.span.end - 1);
    spans
        .filter(|span| {
            text[span.clone()] == *value && !text[..span.start - 1].trim_end().ends_with("in(")
        })
        .collect()
}

fn visit(value: &Value, pointer: String, found: &mut dyn FnMut(&str, &str)) {
    if let Some(text) = value.as_str() {
        return found(&pointer, text);
    }
    // In these the keys are the designer's names.
    let is_map =
        ["conditions", "vars", "events", "inputs", "params"].contains(&split(&pointer).1.as_str());
    for (key, member) in
        entries(value).filter(|(key, _)| is_map || !NOT_CODE.contains(&key.as_str()))
    {
        visit(member, child(&pointer, key), found);
    }
    for (index, item) in items(value).iter().enumerate() {
        visit(item, child(&pointer, index), found);
    }
}
