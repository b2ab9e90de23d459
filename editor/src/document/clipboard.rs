//! Copies of states. A copy is a whole machine, so it can be pasted in any file or kept as one.

use super::restructure::Restructuring;
use super::{Resolver, pointer, states};
use crate::error::{Error, Result};
use botchart::outline::{
    Declaration, Pointer, ROOT, Section, Uses, child, entries, item, items, key,
};
use egui::Pos2;
use serde_json::{Value, json};

/// A machine that holds these states, and what they use of the file's declarations and of those that it has `inherited`.
pub(crate) fn copy(
    document: &Value,
    resolver: Resolver,
    selection: &[Pointer],
    inherited: Vec<Declaration>,
) -> Result<Value> {
    let mut source = document.clone();
    let work = Restructuring::begin(&mut source, resolver);
    let mut copy = json!({ "format": 1, "name": "copy", "root": {} });
    for (_, state) in states::take(&mut source, selection) {
        states::adopt(&mut copy, ROOT, usize::MAX, state)?;
    }
    if copy[key::ROOT].get(key::STATES).is_none() {
        return Err(Error::NothingToCopy);
    }
    carry(&mut copy, of_file(&source).chain(inherited).collect());
    work.finish(&mut copy)?;
    Ok(copy)
}

/// Gives a copy those of these declarations that it uses. Of two at one pointer the first counts.
fn carry(copy: &mut Value, mut offered: Vec<Declaration>) {
    loop {
        let uses = Uses::of(copy);
        let wanted: Vec<_> =
            offered.extract_if(.., |it| uses.contains(it.section, &it.name)).collect();
        if wanted.is_empty() {
            return;
        }
        for Declaration { section, name, value, .. } in wanted {
            let at = section.at(&name);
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
    // The meters and queries of the states around the originals go to the state around the copies.
    // An addition has none, so there they go to the first copy.
    for (section, key) in Section::OF_STATE {
        for (name, value) in
            entries(&pointer::remove(&mut copy, section.pointer()).unwrap_or_default())
        {
            let (target, state) = match states::is_addition(parent) {
                true => (&mut copy, item(ROOT, key::STATES, 0)),
                false => (&mut *document, parent.into()),
            };
            pointer::set(target, &child(&child(&state, key), name), value.clone())?;
        }
    }
    for Declaration { pointer: at, value, .. } in of_file(&copy) {
        pointer::set(document, &at, value)?;
    }
    let pasted = items(&copy[key::ROOT][key::STATES]);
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

/// Meters and queries stay with their states.
fn of_file(document: &Value) -> impl Iterator<Item = Declaration> + use<> {
    Declaration::all_in(document).into_iter().filter(|it| !it.section.is_of_state())
}
