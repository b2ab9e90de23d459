//! Enters states, in document order: on the way to a step's targets, and below them.

use super::{Mask, Run, Size, vectorised};
use crate::chart::{Place, State, StateIndex, TransitionIndex};
use crate::program::{Arrival, plane_of};
use crate::{Happening, StateKind};

/// No `lanes` here is empty.
impl<S: Size> Run<'_, S> {
    /// Enters all that a transition does.
    #[inline(always)]
    pub(super) fn arrive(
        &mut self,
        transition: TransitionIndex,
        arrival: Arrival,
        lanes: &Mask<S>,
    ) {
        let targets = &self.chart().transition(transition).targets;
        match arrival {
            Arrival::Nowhere => {}
            Arrival::At(state) if self.program.nodes[state.index()].is_plain => {
                self.enter(state, lanes)
            }
            Arrival::At(state) => self.enter_towards(state, targets, lanes),
            Arrival::Inside(state) => self.fill(state, targets, lanes, false),
        }
    }

    /// Enters `state`, and inside it those of `targets` that lie there.
    pub(crate) fn enter_towards(
        &mut self,
        state: StateIndex,
        targets: &[StateIndex],
        lanes: &Mask<S>,
    ) {
        self.descend(state, targets, lanes, false);
    }

    #[inline(never)]
    fn descend(
        &mut self,
        state: StateIndex,
        targets: &[StateIndex],
        lanes: &Mask<S>,
        is_default: bool,
    ) {
        vectorised!({
            self.enter(state, lanes);
            let state = self.chart().state(state);
            if !self.program.nodes[state.id.index()].is_plain
                && !self.follow(state, targets, lanes, true, is_default)
            {
                self.take_initial(state, lanes, true);
            }
        })
    }

    #[inline(never)]
    pub(super) fn enter_node(&mut self, node: StateIndex, lanes: &Mask<S>) {
        vectorised!({
            self.enter(node, lanes);
            self.write_stamps();
        })
    }

    /// Those of `lanes` that a history or an `initial` may take into `child`.
    fn eligible(&mut self, child: StateIndex, lanes: Mask<S>) -> Mask<S> {
        let Some(guard) = self.chart().state(child).is_eligible else { return lanes };
        self.look_afresh();
        self.test(guard, lanes)
    }

    /// Enters `state` alone.
    #[inline(always)]
    pub(crate) fn enter(&mut self, state: StateIndex, lanes: &Mask<S>) {
        let node = &self.program.nodes[state.index()];
        self.fetch_ahead();
        self.plane_mut(plane_of(state)).add(lanes);
        self.block.occupied.set(state, true);
        self.wake(&self.program.wakes.entries, state.index());
        self.log(|all| Happening::Entered(all.state(state).id), lanes);
        if let Some(column) = node.stamp {
            self.stamp(column, lanes);
        }
        self.execute(&node.entry, lanes);
    }

    /// Enters what an active state needs inside. Its defaults' statements run only if it `is_new`.
    pub(crate) fn fill(
        &mut self,
        state: StateIndex,
        targets: &[StateIndex],
        lanes: &Mask<S>,
        is_new: bool,
    ) {
        let state = self.chart().state(state);
        if !self.follow(state, targets, lanes, is_new, false) {
            self.take_initial(state, lanes, is_new);
        }
    }

    /// Completes a step's entries.
    #[inline(always)]
    pub(crate) fn end_entering(&mut self) {
        self.write_stamps();
        if self.scratch.has_ended {
            self.finish_ended();
        }
    }

    /// Writes the stamps that were put off.
    #[inline(always)]
    pub(super) fn write_stamps(&mut self) {
        if !S::IS_SHORT && !self.scratch.unstamped_columns.is_empty() {
            self.write_unstamped();
        }
    }

    /// The states that share a column are stamped together, once something may read it.
    #[inline(always)]
    fn stamp(&mut self, column: usize, lanes: &Mask<S>) {
        if S::IS_SHORT {
            return self.block.stamps.stamp(column, lanes, self.moment.now, self.moment.kernels);
        }
        let scratch = &mut *self.scratch;
        if scratch.unstamped_columns.contains(&column) {
            scratch.unstamped[column].add(lanes);
        } else {
            scratch.unstamped[column] = *lanes;
            scratch.unstamped_columns.push(column);
        }
    }

    #[inline(never)]
    fn write_unstamped(&mut self) {
        vectorised!({
            while let Some(column) = self.scratch.unstamped_columns.pop() {
                let lanes = &self.scratch.unstamped[column];
                self.block.stamps.stamp(column, lanes, self.moment.now, self.moment.kernels);
            }
        })
    }

    #[cold]
    fn finish_ended(&mut self) {
        self.scratch.has_ended = false;
        let ended = std::mem::take(&mut self.scratch.ended);
        self.finish(&ended);
    }

    /// Enters the way to those of `targets` that lie inside `state`, and tells whether there is any.
    #[inline(always)]
    fn follow(
        &mut self,
        state: &State,
        targets: &[StateIndex],
        lanes: &Mask<S>,
        is_new: bool,
        is_initial: bool,
    ) -> bool {
        let Some(&(mut child)) =
            targets.iter().find(|it| state.descendants().contains(&it.index()))
        else {
            return false;
        };
        while let Some(parent) =
            self.program.nodes[child.index()].parent.filter(|&it| it != state.id)
        {
            child = parent;
        }
        if self.chart().state(child).is_history() {
            self.recall(state, child, lanes, is_new, is_initial);
        } else if state.kind == StateKind::Parallel {
            for layer in self.chart().real_children(state.id) {
                self.descend(layer, targets, lanes, is_initial);
            }
        } else if !is_initial {
            self.descend(child, targets, lanes, false);
        } else {
            let (eligible, mut others) = (self.eligible(child, *lanes), *lanes);
            if eligible.any() {
                self.descend(child, targets, &eligible, true);
            }
            if others.remove(&eligible) {
                self.enter_children(state, &others);
            }
        }
        true
    }

    fn take_initial(&mut self, state: &State, lanes: &Mask<S>, is_new: bool) {
        if is_new {
            self.execute(&self.program.nodes[state.id.index()].initial_do, lanes);
        }
        if self.chart().is_end(state) {
            self.note_ended(lanes);
        } else if !self.follow(state, &state.initial, lanes, is_new, true) {
            self.enter_children(state, lanes);
        }
    }

    #[cold]
    fn note_ended(&mut self, lanes: &Mask<S>) {
        self.scratch.ended.add(lanes);
        self.scratch.has_ended = true;
    }

    /// Enters all layers, or else the first child.
    fn enter_children(&mut self, state: &State, lanes: &Mask<S>) {
        let count = if state.kind == StateKind::Parallel { usize::MAX } else { 1 };
        for child in self.chart().real_children(state.id).take(count) {
            self.enter_towards(child, &[], lanes);
        }
    }

    /// Enters what `history` remembers. Where that is nothing, its `initial` counts, and then its parent's.
    #[inline(never)]
    fn recall(
        &mut self,
        parent: &State,
        history: StateIndex,
        lanes: &Mask<S>,
        is_new: bool,
        is_initial: bool,
    ) {
        let history = self.chart().state(history);
        let empty = self.restore(parent, &history.memory, lanes);
        if !empty.any() {
            return;
        }
        if is_new {
            self.execute(&self.program.nodes[history.id.index()].initial_do, &empty);
        }
        match self.follow(parent, &history.initial, &empty, is_new, true) {
            true => {}
            false if is_initial => self.enter_children(parent, &empty),
            false => self.take_initial(parent, &empty, is_new),
        }
    }

    /// Enters the children of `state` that `memory` holds. Returns the lanes for which it holds none.
    fn restore(
        &mut self,
        state: &State,
        memory: &[(StateIndex, Place)],
        lanes: &Mask<S>,
    ) -> Mask<S> {
        vectorised!({
            let chart = self.chart();
            let remembered = |run: &Self, child: StateIndex| {
                let found = memory.binary_search_by_key(&child, |memory| memory.0);
                found.map_or(Mask::EMPTY, |found| *run.plane(run.block.flag(memory[found].1)))
            };
            let mut empty = *lanes;
            state.children.iter().for_each(|&child| _ = empty.remove(&remembered(self, child)));
            // After a reload the flags may no longer describe states that can be active together.
            let mut open = *lanes & !empty;
            for child in chart.real_children(state.id) {
                let inside = self.eligible(child, remembered(self, child) & open);
                if inside.any() {
                    self.enter(child, &inside);
                    let rest = self.restore(chart.state(child), memory, &inside);
                    if rest.any() {
                        self.take_initial(chart.state(child), &rest, true);
                    }
                }
                let others = open & !inside;
                if state.kind != StateKind::Parallel {
                    open = others;
                } else if others.any() {
                    self.enter_towards(child, &[], &others);
                }
            }
            if state.kind != StateKind::Parallel && open.any() {
                self.enter_children(state, &open);
            }
            empty
        })
    }
}
