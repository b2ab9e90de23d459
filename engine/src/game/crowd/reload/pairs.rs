//! Which states and cells of a new chart carry on those of an old one.

use std::collections::BTreeMap;

use super::pairing::Pairing;
use super::{nodes, transitions};
use crate::compile::chart::{
    Cell, Chart, Fact, Node, Owner, Place, State, StateIndex, Transition, TransitionIndex,
};
use crate::document::model::NodeKind;
use crate::{StateKind, StateRole};

pub(super) struct Pairs {
    pub states: Pairing,
    pub cells: Pairing,
    /// The new states whose trees were edited.
    pub edited_trees: Vec<StateIndex>,
}

impl Pairs {
    pub(super) fn new(old: &Chart, new: &Chart) -> Pairs {
        let mut states = pair_states(old, new);
        let mut edited_trees = Vec::new();
        for state in new.states.iter().filter(|state| state.tree.is_some()) {
            if let Some(before) = states.old_of[state.id.index()]
                && nodes::pair([old, new], [StateIndex(before as u32), state.id], &mut states)
            {
                edited_trees.push(state.id);
            }
        }
        let transitions = pair_transitions(old, new, &states);
        Pairs { cells: pair_cells(old, new, &states, &transitions), states, edited_trees }
    }

    /// The old state that `state` carries on.
    pub(super) fn old_state(&self, state: StateIndex) -> Option<StateIndex> {
        self.states.old_of[state.index()].map(|index| StateIndex(index as u32))
    }

    /// Whether the cell at `place` of the new chart has no value to take over.
    pub(super) fn is_new(&self, place: Place) -> bool {
        self.cells.old_of[place.cell.index()].is_none()
    }
}

/// The indices of the items that have a key, each with it.
fn keyed<'a, T, K>(
    items: &'a [T],
    key: impl Fn(&'a T) -> Option<K>,
) -> impl Iterator<Item = (usize, K)> {
    items.iter().enumerate().filter_map(move |(index, item)| Some((index, key(item)?)))
}

fn pair_states(old: &Chart, new: &Chart) -> Pairing {
    fn identity(state: &State) -> Option<(&str, bool)> {
        Some((state.identity.as_deref()?, state.is_history()))
    }
    fn path(state: &State) -> Option<(&str, bool)> {
        (state.role == StateRole::Drawn).then_some((&state.path, state.is_history()))
    }
    let (olds, news) = (&old.states, &new.states);
    let mut pairing = Pairing::new(olds.len(), news.len());
    pairing.pair(0, 0);
    pairing.pair_by(keyed(olds, identity), keyed(news, identity));
    // The editor gives a state that it renames or moves its old path as a uid.
    let without_uid = keyed(olds, |old| path(old).filter(|_| old.identity.is_none()));
    pairing.pair_by(without_uid, keyed(news, identity));
    pairing.pair_by(keyed(olds, path), keyed(news, path));
    for state in news {
        if let Some(before) = pairing.old_of[state.id.index()] {
            pair_children([old, new], [&olds[before], state], &mut pairing);
        }
    }
    pairing
}

/// By name; and a history, of which a state seldom has two, also by being one.
fn pair_children(charts: [&Chart; 2], parents: [&State; 2], pairing: &mut Pairing) {
    for is_by_name in [true, false] {
        let children = |side: usize| {
            let states = parents[side].children.iter().map(move |&child| charts[side].state(child));
            states
                .filter(move |it| it.role != StateRole::Node && (is_by_name || it.is_history()))
                .map(move |state| {
                    (
                        state.id.index(),
                        (is_by_name.then_some(&state.name), state.role as u8, state.is_history()),
                    )
                })
        };
        pairing.pair_by(children(0), children(1));
    }
}

fn pair_transitions(old: &Chart, new: &Chart, states: &Pairing) -> Pairing {
    let mut lists: BTreeMap<Option<usize>, [Vec<&Transition>; 2]> = BTreeMap::new();
    for (side, chart) in [old, new].into_iter().enumerate() {
        for transition in chart.transitions.iter().filter(|it| !it.wording.is_empty()) {
            let source = transition.source.index();
            let source = if side == 0 { Some(source) } else { states.old_of[source] };
            lists.entry(source).or_default()[side].push(transition);
        }
    }
    let mut pairing = Pairing::new(old.transitions.len(), new.transitions.len());
    lists.values().for_each(|[olds, news]| transitions::pair(olds, news, &mut pairing));
    pairing
}

fn pair_cells(old: &Chart, new: &Chart, states: &Pairing, transitions: &Pairing) -> Pairing {
    let mut pairing = Pairing::new(old.cells.len(), new.cells.len());
    let old_state = |state: StateIndex| Some(StateIndex(states.old_of[state.index()]? as u32));
    pair_ended_branches(old, new, states, &mut pairing);
    let is_of_parallel = |cell: &Cell| {
        matches!(cell.fact, Fact::Passed | Fact::Lost)
            && new.state(cell.live_in).kind == StateKind::Parallel
    };
    for cell in new.cells.iter().filter(|cell| !cell.fact.is_scratch() && !is_of_parallel(cell)) {
        let owner = match cell.owner {
            Owner::State(state) => old_state(state).map(Owner::State),
            Owner::Transition(id) => transitions.old_of[id.index()]
                .map(|it| Owner::Transition(TransitionIndex(it as u32))),
        };
        if let Some(before) =
            owner.zip(cell.fact.moved(old_state)).and_then(|(it, fact)| old.fact(it, fact))
            && (before.shape, old.cell(before.cell).source) == (cell.place.shape, cell.source)
        {
            pairing.pair(before.cell.index(), cell.place.cell.index());
        }
    }
    pair_done_steps(old, new, states, &mut pairing);
    for variable in &new.variables {
        let Ok(found) = old.variables.binary_search_by(|old| old.name.cmp(&variable.name)) else {
            continue;
        };
        let before = &old.variables[found];
        if before.place.shape == variable.place.shape {
            for (old, new) in [(before.place, variable.place)]
                .into_iter()
                .chain(before.overridden.zip(variable.overridden))
            {
                pairing.pair(old.cell.index(), new.cell.index());
            }
        }
    }
    pairing
}

/// A branch of a parallel node that has ended stays so, also when it is wrapped or unwrapped.
///
/// Where `need` was edited the flags mean something else, and the next step finds the branches' results anew.
fn pair_ended_branches(old: &Chart, new: &Chart, states: &Pairing, cells: &mut Pairing) {
    let endings = |state: &State| state.node.as_deref().map(Node::endings).into_iter().flatten();
    for parallel in &new.states {
        let Some(node) = parallel.node.as_ref().filter(|it| it.kind == NodeKind::Parallel) else {
            continue;
        };
        let before = states.old_of[parallel.id.index()].map(|it| &old.states[it]);
        let Some(before) =
            before.filter(|it| it.node.as_ref().is_some_and(|it| it.needs_as_many_as(node)))
        else {
            continue;
        };
        for branch in parallel.children.iter().map(|&child| new.state(child)) {
            let olds = branch.subtree().filter_map(|inner| states.old_of[inner]);
            let mut around =
                olds.flat_map(|it| old.lineage(old.states[it].id)).map(|it| old.state(it));
            let was = around.find(|it| it.parent == Some(before.id));
            for (old, new) in was.into_iter().flat_map(endings).zip(endings(branch)) {
                cells.pair(old.cell.index(), new.cell.index());
            }
        }
    }
}

/// A regrouped step of a sequence that resumes is done if the old step around its last node was.
fn pair_done_steps(old: &Chart, new: &Chart, states: &Pairing, cells: &mut Pairing) {
    let done = |state: &State| Some(state.node.as_ref()?.done?.cell.index());
    for (step, flag) in new.states.iter().rev().filter_map(|it| Some((it, done(it)?))) {
        let last = step.subtree().rev().find_map(|inner| states.old_of[inner]);
        let mut around = last.into_iter().flat_map(|it| old.lineage(old.states[it].id));
        if let Some(before) = around.find_map(|it| done(old.state(it))) {
            cells.pair(before, flag);
        }
    }
}
