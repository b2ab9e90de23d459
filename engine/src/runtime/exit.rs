//! Exits states, the last first.

use std::ops::Range;

use super::{Mask, Run, Size, vectorised};
use crate::Happening;
use crate::chart::StateIndex;
use crate::program::{RUNNING, Route, plane_of};

impl<S: Size> Run<'_, S> {
    /// Exits all that a transition does.
    #[inline(always)]
    pub(super) fn depart(&mut self, route: &Route, lanes: &Mask<S>) {
        if !self.program.histories.is_empty() {
            self.record_histories(route.exits.clone(), lanes);
        }
        if !route.searched.is_empty() {
            self.exit_active(route.searched.clone(), lanes);
        }
        let mut next = route.left;
        while let Some(state) = next {
            self.exit(state, lanes);
            next = self.program.nodes[state.index()]
                .parent
                .filter(|parent| parent.index() >= route.exits.start);
        }
    }

    /// Exits `state` for `lanes`, which are in it and in nothing inside it.
    #[inline(always)]
    pub(crate) fn exit(&mut self, state: StateIndex, lanes: &Mask<S>) {
        self.fetch_ahead();
        self.log(|all| Happening::Exited(all.state(state).id), lanes);
        self.execute(&self.program.nodes[state.index()].exit, lanes);
        self.vacate(state, lanes);
    }

    #[inline(always)]
    fn vacate(&mut self, state: StateIndex, lanes: &Mask<S>) {
        let is_occupied = self.plane_mut(plane_of(state)).remove(lanes);
        self.block.occupied.set(state, is_occupied);
        self.wake(&self.program.wakes.exits, state.index());
    }

    /// Has the histories of the states in `exited` remember where `lanes` are.
    #[inline(never)]
    pub(crate) fn record_histories(&mut self, exited: Range<usize>, lanes: &Mask<S>) {
        vectorised!({
            let histories = &self.program.histories;
            let first = histories.partition_point(|(parent, _)| parent.index() < exited.start);
            for &(parent, history) in
                histories[first..].iter().take_while(|it| it.0.index() < exited.end)
            {
                let leaving = *self.active(parent) & *lanes;
                if !leaving.any() {
                    continue;
                }
                for &(state, flag) in &self.chart().state(history).memory {
                    let inside = *self.active(state) & leaving;
                    let memory = self.plane_mut(self.block.flag(flag));
                    memory.remove(&leaving);
                    memory.add(&inside);
                }
            }
        })
    }

    /// Takes `lanes` out of all further ticks, and stops their tasks, the last first.
    #[cold]
    pub(crate) fn finish(&mut self, lanes: &Mask<S>) {
        vectorised!({
            let mut end =
                if self.program.working.is_empty() { 0 } else { self.chart().states.len() };
            while let Some(state) = self.block.occupied.last_in(0..end) {
                if let Some(site) = self.chart().state(state).task {
                    self.stop_task(site, lanes);
                }
                end = state.index();
            }
            self.plane_mut(RUNNING).remove(lanes);
            lanes.lanes().for_each(|lane| self.block.mail.forget(lane));
        })
    }

    #[inline(never)]
    pub(super) fn exit_active(&mut self, mut states: Range<usize>, lanes: &Mask<S>) {
        vectorised!({
            let mut inside = Mask::EMPTY;
            while let Some(state) = self.block.occupied.last_in(states.clone()) {
                if !self.is_logging && self.program.nodes[state.index()].exit.is_empty() {
                    self.vacate(state, lanes);
                } else if inside.both(self.active(state), lanes) {
                    self.exit(state, &inside);
                }
                states.end = state.index();
            }
        })
    }
}
