//! Edits to the tree of states. Each runs inside a [`Restructuring`].

use super::pointer::{self, free_name};
use super::restructure::{Restructuring, find_tag, tag_of};
use crate::error::{Error, Result};
use botchart::outline::{Outline, Pointer, ROOT, child, get, items, key, split, texts, word};
use egui::Pos2;
use serde_json::Value;
use std::collections::HashSet;

/// Puts a state among a parent's children, under a name that is free there.
pub(super) fn adopt(
    document: &mut Value,
    parent: &str,
    index: usize,
    mut state: Value,
) -> Result<Pointer> {
    if parent.is_empty() {
        return Err(Error::NoRoot);
    }
    let list = child(parent, key::STATES);
    if let Some(name) = state[key::NAME].as_str() {
        let siblings = items(get(document, &list));
        state[key::NAME] =
            free_name(name, |name| siblings.iter().any(|sibling| sibling[key::NAME] == name))
                .into();
    }
    pointer::insert(document, &list, index, state)
}

pub(super) fn add(
    document: &mut Value,
    work: &mut Restructuring,
    parent: &str,
    at: Option<Pos2>,
) -> Result {
    let state = work.new_state(if get(document, parent)[key::KIND] == word::PARALLEL {
        "layer"
    } else {
        "state"
    });
    work.place(&state, at);
    work.select(&state);
    adopt(document, parent, usize::MAX, state).map(drop)
}

pub(super) fn rename(document: &mut Value, state: &str, name: &str) -> Result {
    if name.is_empty() || name.contains('/') {
        return Err(Error::BadStateName);
    }
    refuse_addition(state)?;
    let list = split(state).0;
    let mut siblings = items(get(document, list)).iter().enumerate();
    if siblings.any(|(index, sibling)| sibling[key::NAME] == name && child(list, index) != state) {
        return Err(Error::StateNameTaken(name.to_owned()));
    }
    pointer::set(document, &child(state, key::NAME), name.into())
}

/// Whether the pointer is that of what a variant adds to a state of its base.
pub(super) fn is_addition(state: &str) -> bool {
    split(state).0 == child("", key::ADD)
}

pub(super) fn refuse_addition(state: &str) -> Result {
    if is_addition(state) { Err(Error::OfBase) } else { Ok(()) }
}

/// Removes anything. Transitions to a state that goes go with it.
pub(super) fn delete(document: &mut Value, work: &Restructuring, pointers: &[Pointer]) {
    let removable: Vec<Pointer> =
        pointers.iter().filter(|pointer| !["", ROOT].contains(&&***pointer)).cloned().collect();
    // The base's state stays when what was added to it goes.
    let additions = removable.iter().filter(|it| is_addition(it));
    let mut alive: HashSet<usize> = additions.filter_map(|it| tag_of(get(document, it))).collect();
    for pointer in pointer::last_first(&removable) {
        pointer::remove(document, &pointer);
    }
    let outline = Outline::new(document);
    alive.extend(outline.states.iter().filter_map(|state| tag_of(get(document, &state.pointer))));
    for state in &outline.states {
        let list = child(&state.pointer, key::TRANSITIONS);
        for index in (0..items(get(document, &list)).len()).rev() {
            let transition = child(&list, index);
            let is_gone = |path| work.target_of(path).is_some_and(|tag| !alive.contains(&tag));
            if texts(&get(document, &transition)[key::TO]).any(is_gone) {
                pointer::remove(document, &transition);
            }
        }
    }
}

/// Takes states out of the document, and gives them in document order with the pointers that they had.
pub(super) fn take(document: &mut Value, states: &[Pointer]) -> Vec<(Pointer, Value)> {
    let outline = Outline::new(document);
    let movable: Vec<Pointer> = states
        .iter()
        .filter(|state| outline.at(state).is_some_and(|index| index > 0) && !is_addition(state))
        .cloned()
        .collect();
    let take = |state: Pointer| Some((state.clone(), pointer::remove(document, &state)?));
    let mut taken: Vec<_> = pointer::last_first(&movable).into_iter().filter_map(take).collect();
    taken.reverse();
    taken
}

pub(super) fn nest(
    document: &mut Value,
    work: &mut Restructuring,
    states: &[(Pointer, Option<Pos2>)],
    parent: &str,
    index: usize,
) -> Result {
    let parent = tag_of(get(document, parent));
    for (state, at) in states {
        refuse_addition(state)?;
        work.place(get(document, state), *at);
    }
    let taken = take(document, &states.iter().map(|(state, _)| state.clone()).collect::<Vec<_>>());
    let parent = find_tag(document, parent)?;
    for (offset, (_, state)) in taken.into_iter().enumerate() {
        work.select(&state);
        adopt(document, &parent, index.saturating_add(offset), state)?;
    }
    Ok(())
}

/// Puts states in a new parent, which takes the place of the first.
pub(super) fn wrap(document: &mut Value, work: &mut Restructuring, states: &[Pointer]) -> Result {
    let taken = take(document, states);
    let (list, index) = split(&taken.first().ok_or(Error::NothingToWrap)?.0);
    if taken.iter().any(|(state, _)| split(state).0 != list) {
        return Err(Error::NotSiblings);
    }
    let corner = taken.iter().filter_map(|(_, state)| work.position(state)).reduce(Pos2::min);
    let group = work.new_state("group");
    work.place(&group, corner);
    work.select(&group);
    let group = adopt(document, split(list).0, index.parse().unwrap_or(0), group)?;
    for (_, state) in taken.iter().cloned() {
        let at = work.position(&state).zip(corner).map(|(at, corner)| at - corner.to_vec2());
        work.place(&state, at);
        adopt(document, &group, usize::MAX, state)?;
    }
    Ok(())
}

/// Moves a transition to the end of another state's list.
pub(super) fn move_source(document: &mut Value, transition: &str, source: &str) -> Result<Pointer> {
    let moved = pointer::remove(document, transition).ok_or(Error::Gone)?;
    pointer::insert(document, &child(source, key::TRANSITIONS), usize::MAX, moved)
}
