//! Which states and cells of a new chart carry on those of an old one.

use std::collections::{HashMap, VecDeque};
use std::hash::Hash;

use crate::chart::{Cell, Chart, Place};
use crate::{State, StateId, StateRole};

pub(super) struct Pairs {
    pub states: Pairing,
    pub cells: Pairing,
}

/// A one-to-one map between some of the indices of two lists.
pub(super) struct Pairing {
    pub old_of: Vec<Option<usize>>,
    pub new_of: Vec<Option<usize>>,
}

impl Pairs {
    pub(super) fn new(old: &Chart, new: &Chart) -> Pairs {
        let states = pair_states(old, new);
        Pairs { cells: pair_cells(old, new, &states), states }
    }

    /// The old state that `state` carries on.
    pub(super) fn old_state(&self, state: StateId) -> Option<StateId> {
        self.states.old_of[state.index()].map(|index| StateId(index as u32))
    }

    /// Whether the cell at `place` of the new chart has no value to take over.
    pub(super) fn is_new(&self, place: Place) -> bool {
        self.cells.old_of[place.cell.index()].is_none()
    }
}

impl Pairing {
    fn new(old: usize, new: usize) -> Pairing {
        Pairing { old_of: vec![None; new], new_of: vec![None; old] }
    }

    fn pair(&mut self, old: usize, new: usize) {
        if self.new_of[old].is_none() && self.old_of[new].is_none() {
            (self.new_of[old], self.old_of[new]) = (Some(new), Some(old));
        }
    }

    /// Pairs the singles with equal keys, in order. Each index comes with its key.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        olds: impl Iterator<Item = (usize, K)>,
        news: impl Iterator<Item = (usize, K)>,
    ) {
        let mut singles = HashMap::<K, VecDeque<usize>>::new();
        for (old, key) in olds.filter(|(old, _)| self.new_of[*old].is_none()) {
            singles.entry(key).or_default().push_back(old);
        }
        for (new, key) in news {
            if self.old_of[new].is_none()
                && let Some(old) = singles.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(old, new);
            }
        }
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

/// Nodes go by their calls first, since the names of those with the same task differ only in their order.
fn pair_children(charts: [&Chart; 2], parents: [&State; 2], pairing: &mut Pairing) {
    fn call<'a>(chart: &'a Chart, state: &'a State) -> Option<&'a str> {
        let site = state.task.filter(|_| state.role == StateRole::Node)?;
        Some(&chart.cell(chart.task_sites[site].running.cell).name)
    }
    fn name<'a>(_: &'a Chart, state: &'a State) -> Option<&'a str> {
        Some(&state.name)
    }
    for label in [call, name] {
        let children = |side: usize| {
            let states = parents[side].children.iter().map(move |&child| charts[side].state(child));
            states.filter_map(move |state| {
                let key = (label(charts[side], state)?, state.role as u8, state.is_history());
                Some((state.id.index(), key))
            })
        };
        pairing.pair_by(children(0), children(1));
    }
}

fn pair_cells(old: &Chart, new: &Chart, states: &Pairing) -> Pairing {
    let mut pairing = Pairing::new(old.cells.len(), new.cells.len());
    let by = |pairing: &mut Pairing, name: fn(&Cell) -> Option<&str>| {
        pairing.pair_by(
            keyed(&old.cells, |cell| Some((cell.owner.index(), name(cell)?, cell.place.shape))),
            keyed(&new.cells, |cell| {
                Some((states.old_of[cell.owner.index()]?, name(cell)?, cell.place.shape))
            }),
        );
    };
    by(&mut pairing, |cell| Some(&cell.name));
    by(&mut pairing, |cell| cell.kinship.as_deref());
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
