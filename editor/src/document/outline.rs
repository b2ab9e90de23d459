//! The states of a document as a flat list.

use super::Pointer;
use super::pointer::{self, entries, items};
use serde_json::Value;
use std::collections::HashMap;

/// One state as it is written.
#[derive(Clone, Debug)]
pub(crate) struct OutlineState {
    pub pointer: Pointer,
    pub name: String,
    /// From the root, without a leading `/`.
    pub path: String,
    pub uid: Option<String>,
    pub parent: Option<usize>,
    pub children: Vec<usize>,
    pub is_sub_machine: bool,
}

impl OutlineState {
    /// What names the state across edits: a state that is renamed or moved gets its old path as its uid.
    pub(crate) fn identity(&self) -> &str {
        self.uid.as_deref().unwrap_or(&self.path)
    }
}

/// Every state, in document order. The first is the root, or in a file without one the file itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Outline {
    pub states: Vec<OutlineState>,
    by_path: HashMap<String, usize>,
    by_pointer: HashMap<Pointer, usize>,
}

/// A text, or each text of a list.
pub(crate) fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_str().into_iter().chain(items(value).iter().filter_map(Value::as_str))
}

pub(super) fn is_history(state: &Value) -> bool {
    state["kind"] == "history" || state["kind"] == "deep_history"
}

fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}/{name}") }
}

impl Outline {
    pub(crate) fn new(document: &Value) -> Self {
        let mut outline = Self::default();
        if document.get("base").is_some() || document["kind"] == "library" {
            outline.add(&Value::Null, String::new().into(), None, "");
            for (path, state) in entries(&document["replace"]) {
                let above =
                    path.trim_start_matches('/').rsplit_once('/').map_or("", |(above, _)| above);
                outline.add(state, pointer::child("/replace", path), Some(0), above);
            }
        } else {
            outline.add(&document["root"], "/root".into(), None, "");
        }
        outline
    }

    fn add(&mut self, state: &Value, pointer: Pointer, parent: Option<usize>, above: &str) {
        let index = self.states.len();
        let name = parent.map_or("", |_| state["name"].as_str().unwrap_or("?")).to_owned();
        let path = join(above, &name);
        self.by_path.entry(path.clone()).or_insert(index);
        self.by_pointer.insert(pointer.clone(), index);
        self.states.push(OutlineState {
            pointer: pointer.clone(),
            name,
            path: path.clone(),
            uid: state["uid"].as_str().map(str::to_owned),
            parent,
            children: Vec::new(),
            is_sub_machine: state.get("machine").is_some(),
        });
        if let Some(parent) = parent {
            self.states[parent].children.push(index);
        }
        for (place, child) in items(&state["states"]).iter().enumerate() {
            self.add(child, format!("{pointer}/states/{place}").into(), Some(index), &path);
        }
    }

    /// The state at exactly this pointer.
    pub(crate) fn at(&self, pointer: &str) -> Option<usize> {
        self.by_pointer.get(pointer).copied()
    }

    /// The innermost state that holds what this pointer names.
    pub(crate) fn around(&self, pointer: &str) -> Option<usize> {
        pointer::outward(pointer).find_map(|prefix| self.at(prefix))
    }

    pub(crate) fn with_identity(&self, identity: &str) -> Option<usize> {
        let by_uid = self.states.iter().position(|state| state.uid.as_deref() == Some(identity));
        by_uid.or_else(|| self.with_path(identity))
    }

    pub(crate) fn with_path(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// The state itself, then its ancestors.
    pub(crate) fn lineage(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |state| self.states[*state].parent)
    }
}
