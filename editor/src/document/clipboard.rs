//! Copies of states. A copy is a whole machine, so it can be pasted in any file or kept as one.

use super::Pointer;
use super::lookup::Site;
use super::outline::Outline;
use super::pointer::{self, child, entries, items};
use super::restructure::Restructuring;
use super::states;
use crate::error::{Error, Result};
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

/// A declaration's pointer, and what it says.
type Declaration = (Pointer, Value);

/// A machine that holds these states, and what they use of the file's declarations and of those that it has `inherited`.
pub(crate) fn copy(
    document: &Value,
    site: Site,
    selection: &[Pointer],
    inherited: Vec<Declaration>,
) -> Result<Value> {
    let mut source = document.clone();
    let work = Restructuring::begin(&mut source, site);
    let mut copy = json!({ "format": 1, "name": "copy", "root": {} });
    for (_, state) in states::take(&mut source, selection) {
        states::adopt(&mut copy, "/root", usize::MAX, state)?;
    }
    if copy["root"].get("states").is_none() {
        return Err(Error::NothingToCopy);
    }
    carry(&mut copy, [declarations(&source), inherited].concat());
    work.finish(&mut copy)?;
    Ok(copy)
}

/// Gives a copy those of these declarations that it mentions. Of two at one pointer the first counts.
fn carry(copy: &mut Value, mut offered: Vec<Declaration>) {
    loop {
        let words = mentions(copy);
        let wanted = offered.extract_if(.., |(at, _)| words.contains(&pointer::split(at).1));
        let wanted: Vec<Declaration> = wanted.collect();
        if wanted.is_empty() {
            return;
        }
        for (at, value) in wanted {
            if copy.pointer(&at).is_none() {
                pointer::set(copy, &at, value).ok();
            }
        }
    }
}

/// What the copy declares must be new to the document.
pub(super) fn paste(
    document: &mut Value,
    work: &mut Restructuring,
    copy: &Value,
    parent: &str,
    at: Option<Pos2>,
) -> Result {
    let mut copy = copy.clone();
    work.take_in(&mut copy, true);
    // The meters of the states around the originals go to the state around the copies.
    let outer = entries(&copy["root"]["meters"])
        .map(|(name, meter)| (child(&child(parent, "meters"), name), meter.clone()));
    for (at, value) in declarations(&copy).into_iter().chain(outer) {
        pointer::set(document, &at, value)?;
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

fn under(document: &Value, container: &str) -> Vec<Declaration> {
    let members = entries(pointer::get(document, container));
    members.map(|(name, value)| (child(container, name), value.clone())).collect()
}

pub(crate) fn declarations(document: &Value) -> Vec<Declaration> {
    DECLARATIONS.into_iter().flat_map(|section| under(document, section)).collect()
}

/// Those of all its states.
pub(crate) fn meters(document: &Value) -> Vec<Declaration> {
    let states = Outline::new(document).states.into_iter();
    states.flat_map(|state| under(document, &child(&state.pointer, "meters"))).collect()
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
