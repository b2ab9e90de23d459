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

    /// The old indices that are still single, by key and in order.
    fn singles<K: Hash + Eq>(
        &self,
        key: impl Fn(usize) -> Option<K>,
    ) -> HashMap<K, VecDeque<usize>> {
        let mut singles = HashMap::<K, VecDeque<usize>>::new();
        for (key, old) in (0..self.new_of.len())
            .filter(|&old| self.new_of[old].is_none())
            .filter_map(|old| Some((key(old)?, old)))
        {
            singles.entry(key).or_default().push_back(old);
        }
        singles
    }

    /// Pairs the singles with equal keys, in order. A new one's key may depend on the pairs before it.
    fn pair_by<K: Hash + Eq>(
        &mut self,
        old_key: impl Fn(usize) -> Option<K>,
        new_key: impl Fn(&Pairing, usize) -> Option<K>,
    ) {
        let mut singles = self.singles(old_key);
        for new in 0..self.old_of.len() {
            if self.old_of[new].is_none()
                && let Some(old) =
                    new_key(self, new).and_then(|key| singles.get_mut(&key)?.pop_front())
            {
                self.pair(old, new);
            }
        }
    }
}

fn pair_states(old: &Chart, new: &Chart) -> Pairing {
    fn identity(state: &State) -> Option<(&str, bool)> {
        Some((state.identity.as_deref()?, state.is_history()))
    }
    fn path(state: &State) -> Option<(&str, bool)> {
        (state.role == StateRole::Drawn).then_some((&state.path, state.is_history()))
    }
    fn place(state: &State, parent: usize) -> (usize, &str, u8, bool) {
        (parent, &state.name, state.role as u8, state.is_history())
    }
    let (olds, news) = (&old.states, &new.states);
    let mut pairing = Pairing::new(olds.len(), news.len());
    pairing.pair(0, 0);
    pairing.pair_by(|old| identity(&olds[old]), |_, new| identity(&news[new]));
    // The editor gives a state that it renames or moves its old path as a uid.
    pairing.pair_by(
        |old| path(&olds[old]).filter(|_| olds[old].identity.is_none()),
        |_, new| identity(&news[new]),
    );
    pairing.pair_by(|old| path(&olds[old]), |_, new| path(&news[new]));
    pairing.pair_by(
        |old| Some(place(&olds[old], olds[old].parent?.index())),
        |pairing, new| Some(place(&news[new], pairing.old_of[news[new].parent?.index()]?)),
    );
    pairing
}

fn pair_cells(old: &Chart, new: &Chart, states: &Pairing) -> Pairing {
    let mut pairing = Pairing::new(old.cells.len(), new.cells.len());
    let by = |pairing: &mut Pairing, name: fn(&Cell) -> Option<&str>| {
        pairing.pair_by(
            |index| {
                Some((
                    old.cells[index].owner.index(),
                    name(&old.cells[index])?,
                    old.cells[index].place.shape,
                ))
            },
            |_, index| {
                Some((
                    states.old_of[new.cells[index].owner.index()]?,
                    name(&new.cells[index])?,
                    new.cells[index].place.shape,
                ))
            },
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
