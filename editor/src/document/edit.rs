//! Every change that the editor can make to a document.

use super::restructure::{Outcome, Restructuring};
use super::{Resolver, clipboard, layout, pointer, states};
use crate::error::{Error, Result};
use botchart::outline::{Pointer, child, get, items, key, split, word};
use egui::Pos2;
use serde_json::{Value, json};

/// One change. States, transitions and all else are named by their JSON pointers.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Set(Pointer, Value),
    Remove(Pointer),
    /// Puts an item in a list, at this index or at the end.
    Insert(Pointer, usize, Value),
    /// Changes nothing, but has something selected afterwards.
    Select(Pointer),
    /// Moves an item of a list to another index.
    Reorder(Pointer, usize),
    RenameKey {
        key: Pointer,
        name: String,
    },
    /// Gives boxes their places in their parents.
    Place(Vec<(Pointer, Pos2)>),
    /// Sets or clears a property of boxes' layout.
    Style(Vec<Pointer>, &'static str, Option<Value>),
    AddNote(Pos2),
    AddState {
        parent: Pointer,
        at: Option<Pos2>,
    },
    RenameState {
        state: Pointer,
        name: String,
    },
    Delete(Vec<Pointer>),
    Nest {
        states: Vec<(Pointer, Option<Pos2>)>,
        parent: Pointer,
        index: usize,
    },
    Wrap(Vec<Pointer>),
    Paste {
        copy: Value,
        parent: Pointer,
        at: Option<Pos2>,
    },
    Connect {
        source: Pointer,
        target: Pointer,
    },
    Retarget {
        transition: Pointer,
        target: Pointer,
    },
    MoveSource {
        transition: Pointer,
        source: Pointer,
    },
    MakeInitial(Pointer),
}

impl Edit {
    /// Sets a value, or without one removes it.
    pub(crate) fn set(at: &str, value: Option<Value>) -> Self {
        value.map_or_else(|| Self::Remove(at.into()), |value| Self::Set(at.into(), value))
    }

    /// After an error the document is half changed, so apply edits to a copy.
    pub(crate) fn apply(&self, document: &mut Value, resolver: Resolver) -> Result<Outcome> {
        let select =
            |pointer: Pointer| Outcome { selection: Some(vec![pointer]), ..Outcome::default() };
        match self {
            Self::Set(at, value) => pointer::set(document, at, value.clone())?,
            Self::Remove(at) => drop(pointer::remove(document, at)),
            Self::Insert(list, index, item) => {
                drop(pointer::insert(document, list, *index, item.clone())?)
            }
            Self::Select(pointer) => return Ok(select(pointer.clone())),
            Self::Reorder(item, index) => return Ok(select(reorder(document, item, *index)?)),
            Self::RenameKey { key, name } => pointer::rename_key(document, key, name)?,
            Self::Place(boxes) => {
                let axes =
                    boxes.iter().flat_map(|(owner, at)| [(owner, "x", at.x), (owner, "y", at.y)]);
                let changes =
                    axes.map(|(owner, axis, value)| (owner, axis, Some((value as i64).into())));
                layout::set_all(document, changes)?;
            }
            Self::Style(boxes, property, value) => {
                layout::set_all(document, boxes.iter().map(|it| (it, *property, value.clone())))?
            }
            Self::AddNote(at) => {
                layout::prepare(document)?;
                let note = json!({ "text": "Note", "x": at.x as i64, "y": at.y as i64 });
                return pointer::insert(document, layout::NOTES, usize::MAX, note).map(select);
            }
            Self::Connect { source, target } => {
                let mut transition =
                    json!({ key::TO: path_between(document, resolver, source, target)? });
                if has_unhandled_success(get(document, source)) {
                    transition[key::RESULT] = SUCCESS.into();
                }
                let list = child(source, key::TRANSITIONS);
                return pointer::insert(document, &list, usize::MAX, transition).map(select);
            }
            Self::Retarget { transition, target } => {
                let path = path_between(document, resolver, transition, target)?;
                pointer::set(document, &child(transition, key::TO), path.into())?;
                return Ok(select(transition.clone()));
            }
            Self::MakeInitial(state) => {
                let parent = split(split(state).0).0;
                [state, parent].into_iter().try_for_each(states::refuse_addition)?;
                let path = path_between(document, resolver, parent, state)?;
                pointer::set(document, &child(parent, key::INITIAL), path.into())?;
            }
            Self::AddState { parent, at } => {
                return restructure(document, resolver, |it, work| {
                    states::add(it, work, parent, *at)
                });
            }
            Self::RenameState { state, name } => {
                return restructure(document, resolver, |it, _| states::rename(it, state, name));
            }
            Self::Nest { states, parent, index } => {
                return restructure(document, resolver, |it, work| {
                    states::nest(it, work, states, parent, *index)
                });
            }
            Self::Wrap(wrapped) => {
                return restructure(document, resolver, |it, work| states::wrap(it, work, wrapped));
            }
            Self::Paste { copy, parent, at } => {
                return restructure(document, resolver, |it, work| {
                    clipboard::paste(it, work, copy, parent, *at)
                });
            }
            Self::MoveSource { transition, source } => {
                let work = Restructuring::begin(document, resolver);
                let selection = Some(vec![states::move_source(document, transition, source)?]);
                return Ok(Outcome { selection, ..work.finish(document)? });
            }
            Self::Delete(pointers) => {
                let work = Restructuring::begin(document, resolver);
                states::delete(document, &work, pointers);
                return Ok(Outcome { selection: Some(Vec::new()), ..work.finish(document)? });
            }
        }
        Ok(Outcome::default())
    }

    pub(crate) fn may_move_states(&self) -> bool {
        matches!(self, Self::RenameState { .. } | Self::Nest { .. } | Self::Wrap(_))
    }
}

fn restructure(
    document: &mut Value,
    resolver: Resolver,
    change: impl FnOnce(&mut Value, &mut Restructuring) -> Result,
) -> Result<Outcome> {
    let mut work = Restructuring::begin(document, resolver);
    change(document, &mut work)?;
    work.finish(document)
}

/// Returns the item's new pointer.
fn reorder(document: &mut Value, item: &str, to: usize) -> Result<Pointer> {
    let (list, from) = split(item);
    let items = document.pointer_mut(list).and_then(Value::as_array_mut).ok_or(Error::Unordered)?;
    let moved =
        items.remove(from.parse().ok().filter(|from| *from < items.len()).ok_or(Error::Gone)?);
    pointer::insert(document, list, to, moved)
}

/// The path by which the state around `from` names `target`.
fn path_between(document: &Value, resolver: Resolver, from: &str, target: &str) -> Result<String> {
    let outline = resolver(document);
    let source = outline.around(from).filter(|it| !outline.states[*it].pointer.is_empty());
    let ends = source.zip(outline.at(target));
    let (source, target) = ends.ok_or(Error::EndIsNoState)?;
    Ok(outline.shortest_path(source, target))
}

const SUCCESS: &str = "success";

/// Whether a state has work, and no transition yet for when that succeeds.
fn has_unhandled_success(state: &Value) -> bool {
    let mut results = items(&state[key::TRANSITIONS]).iter().map(|it| &it[key::RESULT]);
    [key::TASK, key::TREE, key::SCHEDULE].iter().any(|key| state.get(key).is_some())
        && results.all(|result| result != SUCCESS && result != word::ANY)
}
