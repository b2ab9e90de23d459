//! Copies of states. A copy is a whole machine, so it can be pasted in any file or kept as one.

use super::pointer::{self, child, entries, items};
use super::restructure::Restructuring;
use super::states;
use egui::Pos2;
use serde_json::{Value, json};
use std::collections::HashSet;

/// The declarations that travel with the states that use them.
pub(crate) const DECLARATIONS: [&str; 9] = [
    "/enums",
    "/vars",
    "/events",
    "/conditions",
    "/trees",
    "/peers",
    "/game/conditions",
    "/game/actions",
    "/game/tasks",
];

/// A machine that holds these states, and what they use of the file's declarations.
pub(crate) fn copy(document: &Value, selection: &[String]) -> Result<Value, String> {
    let mut source = document.clone();
    let work = Restructuring::begin(&mut source);
    let mut copy = json!({ "format": 1, "name": "copy", "root": {} });
    for (_, state) in states::take(&mut source, selection) {
        states::adopt(&mut copy, "/root", usize::MAX, state)?;
    }
    if copy["root"].get("states").is_none() {
        return Err("Select the states to copy first.".to_owned());
    }
    loop {
        let words = mentions(&copy);
        let wanted = |at: &str, name: &str| words.contains(name) && copy.pointer(at).is_none();
        let missing: Vec<(String, Value)> = declarations(&source)
            .filter(|(at, name, _)| wanted(at, name))
            .map(|(at, _, value)| (at, value.clone()))
            .collect();
        if missing.is_empty() {
            break;
        }
        missing.into_iter().try_for_each(|(at, value)| pointer::set(&mut copy, &at, value))?;
    }
    work.finish(&mut copy)?;
    Ok(copy)
}

pub(super) fn paste(
    document: &mut Value,
    work: &mut Restructuring,
    copy: &Value,
    parent: &str,
    at: Option<Pos2>,
) -> Result<(), String> {
    let mut copy = copy.clone();
    if items(&copy["root"]["states"]).is_empty() {
        return Err("The clipboard holds no states.".to_owned());
    }
    work.take_in(&mut copy, true);
    for (at, _, value) in declarations(&copy) {
        if document.pointer(&at).is_none() {
            pointer::set(document, &at, value.clone())?;
        }
    }
    for library in items(&copy["use"]) {
        if !items(&document["use"]).contains(library) {
            pointer::insert(document, "/use", usize::MAX, library.clone())?;
        }
    }
    let pasted = items(&copy["root"]["states"]);
    let corner = pasted
        .iter()
        .filter_map(|state| work.position(state))
        .reduce(Pos2::min)
        .unwrap_or_default();
    for state in pasted {
        let offset = work.position(state).map_or(egui::Vec2::ZERO, |position| position - corner);
        work.place(state, at.map(|at| at + offset));
        work.select(state);
        states::adopt(document, parent, usize::MAX, state.clone())?;
    }
    Ok(())
}

/// The pointer, name and value of each declaration.
fn declarations(document: &Value) -> impl Iterator<Item = (String, &str, &Value)> {
    DECLARATIONS.into_iter().flat_map(|section| {
        entries(pointer::get(document, section))
            .map(move |(name, value)| (child(section, name), name.as_str(), value))
    })
}

/// Everything in a value's texts that could be a declared name.
pub(crate) fn mentions(value: &Value) -> HashSet<String> {
    let mut words = HashSet::new();
    collect_words(value, &mut words);
    words
}

fn collect_words(value: &Value, words: &mut HashSet<String>) {
    match value {
        Value::String(text) => {
            let in_name = |character: char| character.is_alphanumeric() || character == '_';
            let dotted = text.split(|character| !in_name(character) && character != '.');
            words.extend(
                text.split(|character| !in_name(character))
                    .chain(dotted)
                    .chain(text.split(['"', '\'']))
                    .map(str::to_owned),
            );
        }
        Value::Array(list) => list.iter().for_each(|item| collect_words(item, words)),
        Value::Object(object) => {
            let meaningful =
                object.iter().filter(|(key, _)| !["name", "note", "uid"].contains(&key.as_str()));
            meaningful.for_each(|(_, value)| collect_words(value, words));
        }
        _ => {}
    }
}
