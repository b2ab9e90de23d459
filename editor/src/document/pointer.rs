//! Reading and writing a document by JSON pointer.

use crate::error::{Error, Result};
use serde_json::{Map, Value};

/// The place of a value in a document, as a JSON pointer. It is what states, transitions and declarations are known by.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Pointer(String);

impl std::ops::Deref for Pointer {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Pointer {
    fn borrow(&self) -> &str {
        self
    }
}

impl std::fmt::Display for Pointer {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self)
    }
}

impl<T: Into<String>> From<T> for Pointer {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl PartialEq<str> for Pointer {
    fn eq(&self, other: &str) -> bool {
        self.0 == other
    }
}

impl PartialEq<&str> for Pointer {
    fn eq(&self, other: &&str) -> bool {
        self.0 == *other
    }
}

impl PartialEq<Pointer> for &str {
    fn eq(&self, other: &Pointer) -> bool {
        *self == other.0
    }
}

/// The pointer to a key or an index of what `parent` points to.
pub(crate) fn child(parent: &str, key: impl std::fmt::Display) -> Pointer {
    Pointer(botchart::json::pointer(parent, key))
}

/// The pointer to the container, and the key or index in it.
pub(crate) fn split(pointer: &str) -> (&str, String) {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or(("", pointer));
    (parent, key.replace("~1", "/").replace("~0", "~"))
}

/// Whether `pointer` is `outer` or lies inside it.
pub(crate) fn within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The state that holds this transition and its place in the list, if `pointer` names a transition.
pub(crate) fn as_transition(pointer: &str) -> Option<(&str, usize)> {
    let (state, index) = pointer.rsplit_once("/transitions/")?;
    Some((state, index.parse().ok()?))
}

/// The items of a list, and none if it is anything else.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object, and none if it is anything else.
pub(crate) fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// What `pointer` names, or null.
pub(crate) fn get<'a>(document: &'a Value, pointer: &str) -> &'a Value {
    document.pointer(pointer).unwrap_or(&Value::Null)
}

/// Writes a value, and makes the objects on the way to it. An index one past a list's end appends.
pub(crate) fn set(document: &mut Value, pointer: &str, value: Value) -> Result {
    if let Some(slot) = document.pointer_mut(pointer) {
        *slot = value;
        return Ok(());
    }
    let (parent, key) = split(pointer);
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

/// The pointer itself, then those of its containers.
pub(crate) fn outward(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |rest| Some(rest.rsplit_once('/')?.0))
}

/// A value as a designer would write it.
pub(crate) fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(list) => list.iter().map(plain).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
