//! A file's logic alone: without layout, comments, spelt-out defaults, or spacing in expressions.

use botchart::syntax::{TokenKind, tokens};
use serde_json::{Value as Json, json};

/// The keys whose text, or list of texts, is expressions or statements.
const CODE: &str = "when for after every cooldown commit weight score margin do enter tick exit initial_do task \
    while fill drain chance start times seconds steps fallback children";

/// The keys whose objects have the designer's names as keys.
const NAMED: &str = "vars meters trees replace actions tasks conditions";

/// The keys whose objects hold data, to be compared as it is.
const DATA: &str = "enums events params peers default";

fn is_in(list: &str, key: &str) -> bool {
    list.split(' ').any(|known| known == key)
}

pub(super) fn of_file(mut file: Json) -> Json {
    if let Some(members) = file.as_object_mut() {
        members.retain(|key, value| {
            !(matches!(key.as_str(), "layout" | "$schema")
                || (key == "priority" && value == "outer"))
        });
    }
    record(&mut file);
    file
}

fn record(value: &mut Json) {
    let Some(members) = value.as_object_mut() else { return };
    members.retain(|key, value| match key.as_str() {
        "note" | "allow" => false,
        "default" => ![json!(false), json!(0), json!(0.0), Json::Null].contains(value),
        "root" => true,
        _ => ![json!(false), json!([]), json!({}), Json::Null].contains(value),
    });
    for (key, value) in members {
        match value {
            Json::Array(only) if only.len() == 1 && is_in("on to initial", key) => {
                *value = only[0].take()
            }
            _ if is_in(DATA, key) => numbers(value),
            Json::Object(named) if is_in(NAMED, key) || key == "inputs" => {
                named.values_mut().for_each(|value| part(value, true));
            }
            _ => part(value, is_in(CODE, key)),
        }
    }
}

fn part(value: &mut Json, is_code: bool) {
    match value {
        Json::String(text) if is_code => *text = respaced(text),
        Json::Array(items) => items.iter_mut().for_each(|item| part(item, is_code)),
        Json::Object(_) => record(value),
        _ => numbers(value),
    }
}

/// Makes 3.0 and 3 the same.
fn numbers(value: &mut Json) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(numbers),
        Json::Object(members) => members.values_mut().for_each(numbers),
        _ => {
            if let Some(whole) =
                value.as_f64().filter(|number| f64::from(*number as i32) == *number)
            {
                *value = json!(whole as i32);
            }
        }
    }
}

/// The expression with the usual spaces, whichever it was written with.
fn respaced(code: &str) -> String {
    let mut text = String::new();
    let (mut is_tight, mut after_value) = (true, false);
    for token in tokens(code) {
        let word = &code[token.span];
        let hugs = matches!(word, ")" | "," | "." | ";") || (word == "(" && after_value);
        if !is_tight && !hugs {
            text.push(' ');
        }
        text.push_str(word);
        is_tight = matches!(word, "(" | "!" | ".") || (word == "-" && !after_value);
        after_value = token.kind != TokenKind::Symbol || word == ")";
    }
    text
}
