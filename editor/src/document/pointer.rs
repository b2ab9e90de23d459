//! Changing a document by JSON pointer.

use crate::error::{Error, Result};
use botchart::outline::{Pointer, child, key, split, within};
use serde_json::{Map, Value};

/// What the chart's pointers to the contents of other files start with.
pub(crate) const BORROWED: &str = "/\u{1}";

pub(crate) fn is_borrowed(pointer: &str) -> bool {
    within(pointer, BORROWED)
}

/// The state that holds this transition and its place in the list, if `pointer` names a transition.
pub(crate) fn as_transition(pointer: &str) -> Option<(&str, usize)> {
    let (list, index) = split(pointer);
    let (state, key) = split(list);
    Some((state, index.parse().ok()?)).filter(|_| key == key::TRANSITIONS)
}

/// Writes a value, and makes the objects on the way to it. An index one past a list's end appends.
pub(crate) fn set(document: &mut Value, pointer: &str, value: Value) -> Result {
    if let Some(slot) = document.pointer_mut(pointer) {
        *slot = value;
        return Ok(());
    }
    let (parent, key) = split(pointer);
    if pointer.ends_with(BORROWED) {
        return Err(Error::Borrowed);
    }
    if document.pointer(parent).is_none() {
        set(document, parent, Value::Object(Map::new()))?;
    }
    match document.pointer_mut(parent) {
        Some(Value::Object(object)) => drop(object.insert(key, value)),
        Some(Value::Array(list)) if key.parse() == Ok(list.len()) => list.push(value),
        _ => {
            return Err(Error::NoRoom { key, parent: parent.to_owned() });
        }
    }
    Ok(())
}

/// Puts an item in a list, which is made if it is missing. Returns the item's pointer.
pub(crate) fn insert(
    document: &mut Value,
    list: &str,
    index: usize,
    item: Value,
) -> Result<Pointer> {
    if document.pointer(list).is_none() {
        set(document, list, Value::Array(Vec::new()))?;
    }
    let items = document.pointer_mut(list).and_then(Value::as_array_mut);
    let items = items.ok_or_else(|| Error::NotAList(list.to_owned()))?;
    let index = index.min(items.len());
    items.insert(index, item);
    Ok(child(list, index))
}

/// Takes a value out. A list that this empties goes too.
pub(crate) fn remove(document: &mut Value, pointer: &str) -> Option<Value> {
    let (parent, key) = split(pointer);
    match document.pointer_mut(parent)? {
        Value::Object(object) => object.shift_remove(&key),
        Value::Array(list) => {
            let item = list.remove(key.parse().ok().filter(|index| *index < list.len())?);
            if list.is_empty() {
                remove(document, parent);
            }
            Some(item)
        }
        _ => None,
    }
}

/// Gives a key another name, in the same place.
pub(crate) fn rename_key(document: &mut Value, pointer: &str, name: &str) -> Result {
    let (parent, key) = split(pointer);
    let object = document.pointer_mut(parent).and_then(Value::as_object_mut).ok_or(Error::Gone)?;
    if key != name && object.contains_key(name) {
        return Err(Error::NameTaken(name.to_owned()));
    }
    if let Some(place) = object.keys().position(|other| *other == key)
        && let Some(value) = object.shift_remove(&key)
    {
        object.shift_insert(place, name.to_owned(), value);
    }
    Ok(())
}

/// Sorts pointers so that removing them in turn never shifts one that is still to come, and drops nested ones.
pub(crate) fn last_first(pointers: &[Pointer]) -> Vec<Pointer> {
    let is_nested =
        |pointer: &Pointer| pointers.iter().any(|outer| outer != pointer && within(pointer, outer));
    let mut sorted: Vec<Pointer> =
        pointers.iter().filter(|pointer| !is_nested(pointer)).cloned().collect();
    sorted.sort_by_cached_key(|pointer| {
        pointer.split('/').map(|part| (part.len(), part.to_owned())).collect::<Vec<_>>()
    });
    sorted.dedup();
    sorted.reverse();
    sorted
}

/// `wanted`, or the first of `wanted_2`, `wanted_3`, ... that is free.
pub(crate) fn free_name(wanted: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let stem = wanted
        .rsplit_once('_')
        .filter(|(_, number)| number.parse::<u32>().is_ok())
        .map_or(wanted, |(stem, _)| stem);
    let numbered = (2..).map(|number| format!("{stem}_{number}"));
    std::iter::once(wanted.to_owned())
        .chain(numbered)
        .find(|name| !is_taken(name))
        .unwrap_or_default()
}

/// A value as a designer would write it.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(list) => list.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
