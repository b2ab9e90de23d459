//! A file's logic alone: without layout, comments, spelt-out defaults, or spacing in expressions.

use botchart::format::{Key, Record, Shape};
use botchart::syntax::{TokenKind, tokens};
use serde_json::{Map, Value as Json, json};

pub(super) fn of_file(mut file: Json) -> Json {
    Shape::Record(Record::File).for_each_record(&mut file, &mut of_record);
    file
}

fn of_record(record: Record, members: &mut Map<String, Json>) {
    members.retain(|name, value| record.key(name).is_none_or(|key| says_something(key, value)));
    for (name, value) in members.iter_mut() {
        match record.key(name) {
            Some(key) => of_value(key, key.shape, value),
            None => numbers(value),
        }
    }
    // Objects are compared without their order, but an item's first field identifies it.
    let fields =
        members.get("item").and_then(Json::as_object).filter(|_| record == Record::GameList);
    if let Some(first) = fields.and_then(|fields| fields.keys().next()).cloned() {
        members.insert("identified by".into(), first.into());
    }
}

fn says_something(key: &Key, value: &Json) -> bool {
    let is_default = match key.shape {
        Shape::Any => [json!(false), json!(0), json!(0.0)].contains(value),
        // A file with an empty root is still a machine.
        Shape::Record(Record::State) => false,
        Shape::Choice(_) | Shape::Quantity(_) => key.default_word.is_some_and(|word| value == word),
        _ => [json!(false), json!([]), json!({})].contains(value),
    };
    !(key.is_inert || value.is_null() || is_default)
}

fn of_value(key: &Key, shape: Shape, value: &mut Json) {
    match (shape, &mut *value) {
        (Shape::OneOrMore, Json::Array(only)) if only.len() == 1 => *value = only[0].take(),
        (Shape::List(item), Json::Array(items)) => {
            items.iter_mut().for_each(|value| of_value(key, *item, value));
        }
        (Shape::Map(item), Json::Object(members)) => {
            members.values_mut().for_each(|value| of_value(key, *item, value));
        }
        (_, Json::String(text)) if key.content.is_code() => *text = respaced(text),
        (_, Json::Object(_)) if shape.record().is_some() => {
            shape.for_each_record(value, &mut of_record)
        }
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
