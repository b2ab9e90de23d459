//! The states of a document as a flat list.

use std::collections::HashMap;

use serde_json::Value;

use super::{Pointer, child, entries, item, items, key, outward, word};

/// The pointer to a machine's root state.
pub const ROOT: &str = "/root";

/// Whether a document only shares declarations.
pub fn is_library(document: &Value) -> bool {
    document[key::KIND] == word::LIBRARY
}

/// One state as it is written.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct OutlineState {
    /// Where it is written. Empty for what stands for the root in a variant or a library.
    pub pointer: Pointer,
    /// Empty for the root, and `?` where it has none.
    pub name: String,
    /// From the root, without a leading `/`.
    pub path: String,
    /// Its uid, if it has one.
    pub uid: Option<String>,
    /// Its parent's index in the outline.
    pub parent: Option<usize>,
    /// Its children's indices.
    pub children: Vec<usize>,
    /// Whether another file gives its inside.
    pub is_sub_machine: bool,
    /// Whether it is a layer that can be switched.
    pub is_module: bool,
    /// Whether its children are layers.
    pub is_parallel: bool,
    /// Whether it is a final state.
    pub is_final: bool,
    /// Whether it is a history, shallow or deep.
    pub is_history: bool,
    /// Whether it stands for a state of a variant's base, and holds only what the variant adds to that.
    pub is_addition: bool,
}

impl OutlineState {
    /// What names the state across edits: a state that is renamed or moved gets its old path as its uid.
    pub fn identity(&self) -> &str {
        self.uid.as_deref().unwrap_or(&self.path)
    }
}

/// Every state, in document order. The first is the root, or in a file without one the file itself.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// The states, each before those inside it.
    pub states: Vec<OutlineState>,
    by_path: HashMap<String, usize>,
    by_pointer: HashMap<Pointer, usize>,
}

fn join(parent: &str, name: &str) -> String {
    if parent.is_empty() { name.to_owned() } else { format!("{parent}/{name}") }
}

/// Whether a key of a variant's `replace` or `add` can mean the state with this path.
pub(super) fn is_named_by(path: &str, key: &str) -> bool {
    path == key.trim_start_matches('/')
        || path.strip_suffix(key).is_some_and(|it| it.ends_with('/'))
}

impl Outline {
    /// Any JSON has an outline, with at least a root.
    pub fn new(document: &Value) -> Self {
        let mut outline = Self::default();
        if document.get(key::BASE).is_some() || is_library(document) {
            outline.add(&Value::Null, Pointer::default(), None, "");
            for (path, state) in entries(&document[key::REPLACE]) {
                let above =
                    path.trim_start_matches('/').rsplit_once('/').map_or("", |(above, _)| above);
                outline.add(state, child(&child("", key::REPLACE), path), Some(0), above);
            }
            entries(&document[key::ADD]).for_each(|(path, it)| outline.add_addition(path, it));
        } else {
            outline.add(&document[key::ROOT], ROOT.into(), None, "");
        }
        outline
    }

    fn add_addition(&mut self, key: &str, addition: &Value) {
        let (index, path) = (self.states.len(), key.trim_start_matches('/'));
        let name = path.rsplit('/').next().filter(|name| !name.is_empty()).unwrap_or("root");
        self.add_named(addition, child(&child("", key::ADD), key), Some(0), name, path.to_owned());
        // Its path may be that of the root, or of a replaced state.
        (self.states[index].is_addition, self.states[index].uid) =
            (true, Some(format!("added to {key}")));
    }

    fn add(&mut self, state: &Value, pointer: Pointer, parent: Option<usize>, above: &str) {
        let name = parent.map_or("", |_| state[key::NAME].as_str().unwrap_or("?"));
        self.add_named(state, pointer, parent, name, join(above, name));
    }

    fn add_named(
        &mut self,
        state: &Value,
        pointer: Pointer,
        parent: Option<usize>,
        name: &str,
        path: String,
    ) {
        let (index, name) = (self.states.len(), name.to_owned());
        self.by_path.entry(path.clone()).or_insert(index);
        self.by_pointer.insert(pointer.clone(), index);
        self.states.push(OutlineState {
            pointer: pointer.clone(),
            name,
            path: path.clone(),
            uid: state[key::UID].as_str().map(str::to_owned),
            parent,
            children: Vec::new(),
            is_sub_machine: state.get(key::MACHINE).is_some(),
            is_module: state.get(key::MODULE).is_some(),
            is_parallel: state[key::KIND] == word::PARALLEL,
            is_addition: false,
            is_final: state[key::KIND] == word::FINAL,
            is_history: state[key::KIND] == word::HISTORY || state[key::KIND] == word::DEEP_HISTORY,
        });
        if let Some(parent) = parent {
            self.states[parent].children.push(index);
        }
        for (place, child) in items(&state[key::STATES]).iter().enumerate() {
            self.add(child, item(&pointer, key::STATES, place), Some(index), &path);
        }
    }

    /// The state at exactly this pointer.
    pub fn at(&self, pointer: &str) -> Option<usize> {
        self.by_pointer.get(pointer).copied()
    }

    /// The innermost state that holds what this pointer names.
    pub fn around(&self, pointer: &str) -> Option<usize> {
        outward(pointer).find_map(|prefix| self.at(prefix))
    }

    /// What [`Self::at`] finds.
    pub fn state_at(&self, pointer: &str) -> Option<&OutlineState> {
        Some(&self.states[self.at(pointer)?])
    }

    /// What [`Self::around`] finds.
    pub fn state_around(&self, pointer: &str) -> Option<&OutlineState> {
        Some(&self.states[self.around(pointer)?])
    }

    /// The state with this [identity](OutlineState::identity).
    pub fn with_identity(&self, identity: &str) -> Option<usize> {
        let by_uid = self.states.iter().position(|state| state.uid.as_deref() == Some(identity));
        by_uid.or_else(|| self.with_path(identity))
    }

    /// The state that a variant's `replace` would mean by `key`: the only one whose path ends so.
    pub fn with_ending(&self, key: &str) -> Option<usize> {
        let mut found =
            (0..self.states.len()).filter(|it| is_named_by(&self.states[*it].path, key));
        found.next().filter(|_| found.next().is_none())
    }

    /// The first state with this whole path.
    pub fn with_path(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    /// The state itself, then its ancestors.
    pub fn ancestors(&self, state: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(state), |state| self.states[*state].parent)
    }
}
