//! The `layout` key: for each box its place in its parent, its colour, and whether it is collapsed.
//!
//! `{"states": {KEY: {"x", "y", "color", "collapsed"}}, "trees": {NAME: {...}}, "notes": [{"text", "x", "y"}]}`.
//! A state's KEY is its uid, or else its path with a leading `/`.

use super::pointer;
use crate::error::{Error, Result};
use botchart::outline::{Outline, OutlineState, Pointer, child, entries, get};
use serde_json::Value;
use std::collections::{HashMap, HashSet};

/// The version of what `layout` holds.
const VERSION: u32 = 1;

const VERSION_AT: &str = "/layout/version";
pub(crate) const STATES: &str = "/layout/states";
pub(crate) const NOTES: &str = "/layout/notes";

pub(super) fn key(state: &OutlineState) -> String {
    state.uid.clone().unwrap_or_else(|| format!("/{}", state.path))
}

/// The key under which each state's entry is found now, if it has one.
fn stored_keys(document: &Value, outline: &Outline) -> Vec<Option<String>> {
    let stored = get(document, STATES);
    let direct = |state: &OutlineState| {
        [key(state), format!("/{}", state.path)].into_iter().find(|key| stored.get(key).is_some())
    };
    let mut keys: Vec<Option<String>> = outline.states.iter().map(direct).collect();

    // A state that was renamed in a text editor takes over the entry that it left behind, as do those inside it.
    let taken: HashSet<String> = keys.iter().flatten().cloned().collect();
    let mut orphans: HashMap<&str, Vec<&String>> = HashMap::new();
    for (key, _) in entries(stored).filter(|(key, _)| key.starts_with('/') && !taken.contains(*key))
    {
        orphans.entry(key.rsplit_once('/').map_or("", |(above, _)| above)).or_default().push(key);
    }
    let mut old_paths = vec![String::new(); keys.len()];
    for (index, state) in outline.states.iter().enumerate() {
        let Some(parent) = state.parent else { continue };
        old_paths[index] = format!("{}/{}", old_paths[parent], state.name);
        if let Some(left) = orphans
            .get_mut(old_paths[parent].as_str())
            .filter(|left| keys[index].is_none() && !left.is_empty())
        {
            let same_name = left.iter().position(|key| **key == old_paths[index]);
            old_paths[index] = left.remove(same_name.unwrap_or(0)).clone();
            keys[index] = Some(old_paths[index].clone());
        }
    }
    keys
}

/// The entry of each state, or null.
pub(crate) fn of_states<'a>(document: &'a Value, outline: &Outline) -> Vec<&'a Value> {
    let entry = |key: Option<String>| key.map_or(&Value::Null, |key| &get(document, STATES)[key]);
    stored_keys(document, outline).into_iter().map(entry).collect()
}

/// Where the entry of the named tree at `pointer` is.
pub(crate) fn of_tree(pointer: &str) -> Pointer {
    format!("/layout{pointer}").into()
}

/// Sets or clears one property for each of these boxes, which are named by their pointers.
pub(super) fn set_all<'a>(
    document: &mut Value,
    changes: impl Iterator<Item = (&'a Pointer, &'a str, Option<Value>)>,
) -> Result {
    let outline = Outline::new(document);
    let keys = stored_keys(document, &outline);
    for (owner, property, value) in changes {
        let entry = match outline.at(owner) {
            Some(state) => {
                child(STATES, keys[state].clone().unwrap_or_else(|| key(&outline.states[state])))
            }
            None if owner.starts_with(NOTES) => owner.clone(),
            None => of_tree(owner),
        };
        let at = child(&entry, property);
        match value {
            Some(value) => prepare(document).and_then(|()| pointer::set(document, &at, value))?,
            None => drop(pointer::remove(document, &at)),
        }
        if get(document, &entry).as_object().is_some_and(serde_json::Map::is_empty) {
            pointer::remove(document, &entry);
        }
    }
    Ok(())
}

/// Makes sure that there is a `layout` to write in.
pub(super) fn prepare(document: &mut Value) -> Result {
    match document.pointer(VERSION_AT) {
        None => pointer::set(document, VERSION_AT, VERSION.into()),
        Some(version) if *version == VERSION => Ok(()),
        Some(version) => Err(Error::LayoutVersion { found: version.to_string(), known: VERSION }),
    }
}

/// The place that an entry gives. One that is absurdly far away counts as missing.
pub(crate) fn position(entry: &Value) -> Option<egui::Pos2> {
    let read =
        |axis: &str, least| entry[axis].as_f64().filter(|it| (least..=100_000.0).contains(it));
    // A box above 0 stands beside its parent's rows.
    Some(egui::pos2(read("x", 0.0)? as f32, read("y", -100_000.0)? as f32))
}
