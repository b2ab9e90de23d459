//! Finds the paths of states in a document's texts.

use super::outline::Outline;
use botchart::syntax::{Token, TokenKind, tokens};
use serde_json::Value;
use std::ops::Range;

/// The functions whose argument names a state.
const STATE_FUNCTIONS: [&str; 5] = ["in", "is_on", "switch_on", "switch_off", "restart"];

/// Calls `visit` with the state that paths are looked up from, the key, and each text that could hold one.
pub(super) fn visit_texts(
    document: &mut Value,
    outline: &Outline,
    visit: &mut impl FnMut(usize, &str, &mut String),
) {
    fn walk(value: &mut Value, key: &str, visit: &mut impl FnMut(&str, &mut String)) {
        match value {
            Value::String(text) if !["name", "note", "uid", "machine"].contains(&key) => {
                visit(key, text)
            }
            Value::Array(list) if key != "states" => {
                list.iter_mut().for_each(|item| walk(item, key, visit))
            }
            Value::Object(object) => {
                // The keys of these are the designer's names, which mean nothing here.
                let is_map = ["conditions", "inputs", "params"].contains(&key);
                object
                    .iter_mut()
                    .for_each(|(key, value)| walk(value, if is_map { "" } else { key }, visit));
            }
            _ => {}
        }
    }
    for (index, state) in
        outline.states.iter().enumerate().filter(|(_, state)| !state.pointer.is_empty())
    {
        if let Some(value) = document.pointer_mut(&state.pointer) {
            walk(value, "", &mut |key, text| visit(index, key, text));
        }
    }
    for key in ["conditions", "trees"] {
        if let Some(value) = document.get_mut(key) {
            walk(value, key, &mut |key, text| visit(0, key, text));
        }
    }
}

/// Where a text holds paths, each with the quote around it.
pub(crate) fn paths_in(key: &str, text: &str) -> Vec<(Range<usize>, Option<char>)> {
    const DONE: &str = "done.state.";
    match key {
        "to" | "initial" | "inside" => return vec![(0..text.len(), None)],
        "on" => {
            return text
                .starts_with(DONE)
                .then_some((DONE.len()..text.len(), None))
                .into_iter()
                .collect();
        }
        _ => {}
    }
    let tokens = tokens(text);
    let names_a_state = |call: &&[Token]| {
        STATE_FUNCTIONS.contains(&&text[call[0].span.clone()])
            && &text[call[1].span.clone()] == "("
            && call[2].kind == TokenKind::Text
    };
    let quoted = tokens.windows(3).filter(names_a_state).map(|call| call[2].span.clone());
    quoted.map(|span| (span.start + 1..span.end - 1, text[span].chars().next())).collect()
}

/// A way to write the path `full` that passes a test: `written` if it does, and else the shortest ending that says as much.
pub(crate) fn spell(full: &str, written: &str, leads_there: impl Fn(&str) -> bool) -> String {
    let endings = full.rmatch_indices('/').map(|(slash, _)| &full[slash + 1..]).chain([full]);
    let too_short = written.matches('/').count().min(full.matches('/').count());
    let endings = endings.skip(too_short).filter(|_| !written.starts_with('/'));
    let found = [written].into_iter().chain(endings).find(|it| !it.is_empty() && leads_there(it));
    found.map_or_else(|| format!("/{full}"), str::to_owned)
}

pub(crate) fn escape(path: &str, quote: Option<char>) -> String {
    quote.map_or_else(
        || path.to_owned(),
        |quote| path.replace('\\', "\\\\").replace(quote, &format!("\\{quote}")),
    )
}

pub(crate) fn unescape(written: &str, quote: Option<char>) -> String {
    quote.map_or_else(
        || written.to_owned(),
        |quote| written.replace(&format!("\\{quote}"), &quote.to_string()).replace("\\\\", "\\"),
    )
}
