//! Reading a document by JSON pointer. What is missing or of the wrong shape reads as empty.

use serde_json::Value;

/// The place of a value in a document, as a JSON pointer. It is what states, transitions and declarations are known by.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer(String);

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
pub fn child(parent: &str, key: impl std::fmt::Display) -> Pointer {
    Pointer(crate::document::json::pointer(parent, key))
}

/// The pointer to an item of the list that `parent` has under `key`.
pub fn item(parent: &str, key: &str, index: usize) -> Pointer {
    child(&child(parent, key), index)
}

/// The pointer to the container, and the key or index in it.
pub fn split(pointer: &str) -> (&str, String) {
    let (parent, key) = pointer.rsplit_once('/').unwrap_or(("", pointer));
    (parent, key.replace("~1", "/").replace("~0", "~"))
}

/// Whether `pointer` is `outer` or lies inside it.
pub fn within(pointer: &str, outer: &str) -> bool {
    pointer.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The items of a list, and none if it is anything else.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The entries of an object, and none if it is anything else.
pub fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

/// What `pointer` names, or null.
pub fn get<'a>(document: &'a Value, pointer: &str) -> &'a Value {
    document.pointer(pointer).unwrap_or(&Value::Null)
}

/// The pointer itself, then those of its containers.
pub fn outward(pointer: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(pointer), |rest| Some(rest.rsplit_once('/')?.0))
}

/// A text, or each text of a list.
pub fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).iter().filter_map(Value::as_str))
}
