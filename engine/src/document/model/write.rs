//! The canonical form. A line's breaks depend on its own item alone, so one edit is one small diff.

use serde_json::{Map, Value};

use super::{File, Record, Shape, State, is_machine_file};
use crate::document::json::format_line;

const WIDTH: usize = 120;

/// Writes a value as `botchart fmt` and the editor do, keeping every key and value.
///
/// Each state, transition, variable and layout entry starts a line of its own. In a machine file
/// the format's own keys are put in their usual order; all others keep theirs.
pub fn to_text(value: &Value) -> String {
    let mut value = value.clone();
    if is_machine_file(&value) {
        Shape::Record(Record::File).for_each_record(&mut value, &mut arrange);
    }
    let mut out = String::new();
    match &value {
        Value::Object(members) if !members.is_empty() => table(&mut out, members, 0),
        _ => write(&mut out, &value, 0),
    }
    out.push('\n');
    out
}

/// Sorts the format's own keys. The names that the designer chose keep their order, and so do unknown keys, which come last.
fn arrange(record: Record, members: &mut Map<String, Value>) {
    let mut sorted: Vec<_> = std::mem::take(members).into_iter().collect();
    let rank = |name: &str| record.keys().iter().position(|key| key.name == name);
    sorted.sort_by_cached_key(|(name, _)| rank(name).unwrap_or(usize::MAX));
    for (name, value) in &mut sorted {
        if let Some(key) = record.key(name).filter(|key| key.is_sorted) {
            key.shape.for_each_record(value, &mut arrange);
        }
    }
    members.extend(sorted);
}

fn label(key: &str) -> String {
    format!("{}: ", Value::from(key))
}

/// Whether it holds several records, which get a line each however short they are.
fn is_tall(value: &Value) -> bool {
    match value {
        Value::Array(items) => {
            (items.len() > 1 && items.iter().any(Value::is_object)) || items.iter().any(is_tall)
        }
        Value::Object(members) => is_table(members) || members.values().any(is_tall),
        _ => false,
    }
}

/// Whether it maps names to records, rather than being a record.
fn is_table(members: &Map<String, Value>) -> bool {
    let is_row =
        |value: &Value| value.as_array().is_some_and(|row| row.iter().all(Value::is_number));
    members.len() > 1 && members.values().all(|value| value.is_object() || is_row(value))
}

/// The value on one line, if that leaves room for a comma after `used` columns.
fn short(value: &Value, used: usize) -> Option<String> {
    if is_tall(value) {
        return None;
    }
    let line = format_line(value);
    let has_parts = line.starts_with(['[', '{']) && line.len() > 2;
    (!has_parts || used + line.chars().count() < WIDTH).then_some(line)
}

fn column(out: &str) -> usize {
    out.chars().rev().take_while(|c| *c != '\n').count()
}

fn new_line(out: &mut String, indent: usize) {
    out.push('\n');
    out.extend(std::iter::repeat_n(' ', indent));
}

/// `indent` is that of the line on which the value starts.
fn write(out: &mut String, value: &Value, indent: usize) {
    match (short(value, column(out)), value) {
        (Some(line), _) => out.push_str(&line),
        (_, Value::Object(members)) => table(out, members, indent),
        (_, items) => list(out, items.as_array().map_or(&[], Vec::as_slice), indent),
    }
}

/// One member a line. Names at the top level, such as those of conditions, never share one.
fn table(out: &mut String, members: &Map<String, Value>, indent: usize) {
    out.push('{');
    for (index, (key, value)) in members.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        new_line(out, indent + 2);
        out.push_str(&label(key));
        match value {
            Value::Object(inner) if indent == 0 && key == File::root.name && !inner.is_empty() => {
                record(out, inner, 2);
            }
            Value::Object(inner) if indent == 0 && inner.len() > 1 => table(out, inner, 2),
            _ => write(out, value, indent + 2),
        }
    }
    new_line(out, indent);
    out.push('}');
}

fn list(out: &mut String, items: &[Value], indent: usize) {
    out.push('[');
    for (index, item) in items.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        new_line(out, indent + 2);
        match item {
            Value::Object(members) if !members.is_empty() => record(out, members, indent + 2),
            _ => write(out, item, indent + 2),
        }
    }
    new_line(out, indent);
    out.push(']');
}

/// A state or a transition: short members fill lines, and a long one starts its own.
fn record(out: &mut String, members: &Map<String, Value>, indent: usize) {
    out.push('{');
    let (mut line_indent, mut after_block) = (indent, false);
    for (index, (key, value)) in members.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        let label = label(key);
        let children =
            value.as_array().filter(|items| key == State::states.name && !items.is_empty());
        let beside = match children {
            Some(_) => line_indent == indent && index + 1 == members.len(),
            None => short(value, column(out) + label.chars().count() + 3).is_some(),
        };
        if (beside && !after_block) || members.len() == 1 {
            out.push(' ');
        } else {
            line_indent = indent + 2;
            new_line(out, line_indent);
        }
        out.push_str(&label);
        let start = out.len();
        match children {
            Some(children) => list(out, children, line_indent),
            None => write(out, value, line_indent),
        }
        after_block = out[start..].contains('\n');
    }
    out.push_str(" }");
}
