//! Every change that the editor can make to a document.

use super::lookup::{Lookup, Site};
use super::pointer::{self, child};
use super::restructure::{Outcome, Restructuring};
use super::{clipboard, layout, states};
use egui::Pos2;
use serde_json::{Value, json};

/// One change. States, transitions and all else are named by their JSON pointers.
#[derive(Clone, Debug)]
pub(crate) enum Edit {
    Set(String, Value),
    Remove(String),
    /// Puts an item in a list, at this index or at the end.
    Insert(String, usize, Value),
    /// Changes nothing, but has something selected afterwards.
    Select(String),
    /// Moves an item of a list to another index.
    Reorder(String, usize),
    RenameKey(String, String),
    /// Gives boxes their places in their parents.
    Place(Vec<(String, Pos2)>),
    /// Sets or clears a property of boxes' layout.
    Style(Vec<String>, &'static str, Option<Value>),
    AddNote(Pos2),
    AddState {
        parent: String,
        at: Option<Pos2>,
    },
    RenameState(String, String),
    Delete(Vec<String>),
    Nest {
        states: Vec<(String, Option<Pos2>)>,
        parent: String,
        index: usize,
    },
    Wrap(Vec<String>),
    Paste {
        copy: Value,
        parent: String,
        at: Option<Pos2>,
    },
    Connect {
        source: String,
        target: String,
    },
    Retarget {
        transition: String,
        target: String,
    },
    MoveSource {
        transition: String,
        source: String,
    },
    MakeInitial(String),
}

impl Edit {
    /// After an error the document is half changed, so apply edits to a copy.
    pub(crate) fn apply(&self, document: &mut Value, site: Site) -> Result<Outcome, String> {
        let select =
            |pointer: String| Outcome { selection: Some(vec![pointer]), ..Outcome::default() };
        match self {
            Self::Set(at, value) => pointer::set(document, at, value.clone())?,
            Self::Remove(at) => drop(pointer::remove(document, at)),
            Self::Insert(list, index, item) => {
                drop(pointer::insert(document, list, *index, item.clone())?)
            }
            Self::Select(pointer) => return Ok(select(pointer.clone())),
            Self::Reorder(item, index) => return Ok(select(reorder(document, item, *index)?)),
            Self::RenameKey(at, name) => pointer::rename_key(document, at, name)?,
            Self::Place(boxes) => {
                let axes =
                    boxes.iter().flat_map(|(owner, at)| [(owner, "x", at.x), (owner, "y", at.y)]);
                layout::set_all(
                    document,
                    axes.map(|(owner, axis, value)| {
                        (owner.as_str(), axis, Some((value as i64).into()))
                    }),
                )?;
            }
            Self::Style(boxes, property, value) => {
                layout::set_all(
                    document,
                    boxes.iter().map(|owner| (owner.as_str(), *property, value.clone())),
                )?;
            }
            Self::AddNote(at) => {
                layout::prepare(document)?;
                let note = json!({ "text": "Note", "x": at.x as i64, "y": at.y as i64 });
                return pointer::insert(document, layout::NOTES, usize::MAX, note).map(select);
            }
            Self::Connect { source, target } => {
                let transition = json!({ "to": path_between(document, site, source, target)? });
                return pointer::insert(
                    document,
                    &child(source, "transitions"),
                    usize::MAX,
                    transition,
                )
                .map(select);
            }
            Self::Retarget { transition, target } => {
                let path = path_between(document, site, transition, target)?;
                pointer::set(document, &child(transition, "to"), path.into())?;
                return Ok(select(transition.clone()));
            }
            Self::MakeInitial(state) => {
                let parent = pointer::split(pointer::split(state).0).0;
                let path = path_between(document, site, parent, state)?;
                pointer::set(document, &child(parent, "initial"), path.into())?;
            }
            _ => return self.restructure(document, site),
        }
        Ok(Outcome::default())
    }

    pub(crate) fn may_move_states(&self) -> bool {
        matches!(self, Self::RenameState(..) | Self::Nest { .. } | Self::Wrap(_))
    }

    fn restructure(&self, document: &mut Value, site: Site) -> Result<Outcome, String> {
        let mut work = Restructuring::begin(document, site);
        let mut selection = None;
        match self {
            Self::AddState { parent, at } => states::add(document, &mut work, parent, *at)?,
            Self::RenameState(state, name) => states::rename(document, state, name)?,
            Self::Nest { states, parent, index } => {
                states::nest(document, &mut work, states, parent, *index)?
            }
            Self::Wrap(wrapped) => states::wrap(document, &mut work, wrapped)?,
            Self::Paste { copy, parent, at } => {
                clipboard::paste(document, &mut work, copy, parent, *at)?
            }
            Self::MoveSource { transition, source } => {
                selection = Some(vec![states::move_source(document, transition, source)?])
            }
            Self::Delete(pointers) => {
                states::delete(document, &work, pointers);
                selection = Some(Vec::new());
            }
            _ => {}
        }
        let outcome = work.finish(document)?;
        Ok(Outcome { selection: selection.or(outcome.selection), ..outcome })
    }
}

/// Returns the item's new pointer.
fn reorder(document: &mut Value, item: &str, to: usize) -> Result<String, String> {
    let (list, from) = pointer::split(item);
    let items = document
        .pointer_mut(list)
        .and_then(Value::as_array_mut)
        .ok_or("Only the items of a list have an order.")?;
    let moved = items.remove(
        from.parse().ok().filter(|from| *from < items.len()).ok_or("That is no longer there.")?,
    );
    pointer::insert(document, list, to, moved)
}

/// The path by which the state around `from` names `target`.
fn path_between(document: &Value, site: Site, from: &str, target: &str) -> Result<String, String> {
    let lookup = Lookup::new(document, site);
    let outline = &lookup.outline;
    let ends = outline
        .around(from)
        .zip(outline.at(target))
        .filter(|(source, _)| !outline.states[*source].pointer.is_empty());
    let (source, target) = ends.ok_or("Both ends must be states.")?;
    Ok(lookup.shortest_path(source, target))
}
