//! Marks the way to a step's targets, and enters the states on it and below it.

use std::ops::Range;

use super::block::coarse;
use super::{Mask, Run, Size, vectorised};
use crate::program::{RUNNING, Stamp, plane_of};
use crate::{Happening, State, StateId, StateKind};

impl<S: Size> Run<'_, S> {
    /// Marks `target` and its ancestors in `exited`, and the state around those if it has more to fill in.
    #[inline(always)]
    pub(super) fn aim(&mut self, target: StateId, exited: Range<usize>, lanes: &Mask<S>) {
        let chart = self.chart();
        let mut state = chart.state(target);
        if let Some(parent) = state.parent.filter(|_| state.is_history()) {
            self.recall(state, parent, lanes);
            state = chart.state(parent);
        }
        loop {
            self.mark(state.id).lanes |= *lanes;
            let Some(parent) = state.parent.filter(|_| exited.contains(&state.id.index())) else {
                break;
            };
            state = chart.state(parent);
            // A compound state that stays active has all it needs, unless it is marked to be filled in.
            if !exited.contains(&parent.index())
                && state.kind != StateKind::Parallel
                && !self.scratch.marked.contains(parent)
            {
                break;
            }
            self.mark(parent).guided |= *lanes;
        }
    }

    /// Enters each marked state for the lanes that are not in it, marks what it needs below, and clears the marks.
    pub(crate) fn enter_marked(&mut self) {
        vectorised!({
            let chart = self.chart();
            let (mut rest, mut finished) = (0..chart.states.len(), None);
            while let Some(id) = self.scratch.marked.first_in(rest.clone()) {
                rest.start = id.index() + 1;
                let state = chart.state(id);
                if !state.is_history() {
                    let mark = &self.scratch.marks[id.index()];
                    let (entering, by_default) =
                        (mark.lanes & !self.active(id), mark.lanes & !mark.guided);
                    if !state.children.is_empty() {
                        self.mark_children(state, &by_default);
                    }
                    if entering.any() {
                        self.enter(state, &entering, &by_default);
                        if chart.is_end(state) {
                            finished = Some(finished.unwrap_or(Mask::EMPTY) | entering);
                        }
                    }
                }
                self.scratch.marked.set(id, false);
            }
            while let Some((stamp, lanes)) = self.scratch.unstamped.pop() {
                self.stamp(stamp, &lanes);
            }
            if let Some(lanes) = finished {
                self.finish(&lanes);
            }
        })
    }

    /// Takes `lanes` out of all further ticks.
    #[cold]
    pub(crate) fn finish(&mut self, lanes: &Mask<S>) {
        self.stop_tasks(lanes);
        self.blend_plane(RUNNING, *lanes, Mask::EMPTY);
        lanes.lanes().for_each(|lane| self.block.mail.forget(lane));
    }

    #[inline(always)]
    fn enter(&mut self, state: &State, lanes: &Mask<S>, by_default: &Mask<S>) {
        self.set_plane(plane_of(state.id), self.active(state.id) | *lanes);
        self.block.occupied.set(state.id, true);
        self.log(Happening::Entered(state.id), lanes);
        self.fetch_ahead();
        let layout = &self.program.layout;
        match layout.stamps[state.id.index()] {
            _ if layout.borrows_stamp[state.id.index()] => {}
            stamp if S::WORDS == 1 || layout.is_timed[state.id.index()] => self.stamp(stamp, lanes),
            // Nothing reads these meanwhile, so the states that share a column are stamped together.
            stamp => match self.scratch.unstamped.iter_mut().find(|waiting| waiting.0 == stamp) {
                Some(waiting) => waiting.1 |= *lanes,
                None => self.scratch.unstamped.push((stamp, *lanes)),
            },
        }
        state.setup.iter().for_each(|(_, statement)| self.execute(statement, lanes));
        self.execute_all(&state.enter, lanes);
        state.timers.iter().for_each(|(_, statement)| self.execute(statement, lanes));
        if let Some(site) = state.task {
            self.start_task(site, lanes);
        }
        if !state.initial_do.is_empty() || self.program.has_histories {
            self.run_initial_do(state, lanes, by_default);
        }
    }

    #[inline]
    fn stamp(&mut self, stamp: Stamp, lanes: &Mask<S>) {
        match stamp {
            Stamp::Exact(column) => self.fill_wides(column, self.moment.now as u64, lanes),
            Stamp::Coarse(column) => self.fill_words(column, coarse(self.moment.now), lanes),
        }
    }

    #[inline(never)]
    fn run_initial_do(&mut self, state: &State, entering: &Mask<S>, by_default: &Mask<S>) {
        vectorised!({
            let histories = self.program.histories[state.id.index()].iter();
            for id in [state.id].into_iter().chain(histories.copied()) {
                let lanes =
                    *entering & if id == state.id { *by_default } else { self.marked_lanes(id) };
                if lanes.any() {
                    self.execute_all(&self.chart().state(id).initial_do, &lanes);
                }
            }
        })
    }

    #[inline(never)]
    fn mark_children(&mut self, state: &State, by_default: &Mask<S>) {
        vectorised!({
            let chart = self.chart();
            if by_default.any() {
                state.initial.iter().for_each(|&target| self.aim_inside(state, target, by_default));
            }
            let mark = self.scratch.marks[state.id.index()];
            for child in chart.real_children(state.id) {
                // Lanes are still unguided if `initial` named a history that is empty.
                let lanes = if state.kind == StateKind::Parallel {
                    mark.lanes & !self.active(child)
                } else {
                    mark.lanes & !mark.guided
                };
                if lanes.any() {
                    self.mark(child).lanes |= lanes;
                }
                if state.kind != StateKind::Parallel {
                    break;
                }
            }
        })
    }

    /// Marks the way from `state`, which is marked, down to `target`.
    fn aim_inside(&mut self, state: &State, target: StateId, lanes: &Mask<S>) {
        vectorised!({
            self.mark(state.id);
            self.aim(target, state.descendants(), lanes);
        })
    }

    /// Marks what `history` remembers. Where that is nothing, it marks the history itself and aims for its `initial`.
    #[inline(never)]
    fn recall(&mut self, history: &State, parent: StateId, lanes: &Mask<S>) {
        let (chart, mut empty) = (self.chart(), *lanes);
        for &(state, flag) in &history.memory {
            let mut remembered = self.plane(self.block.flag(flag)) & *lanes;
            let Some(above) = chart.state(state).parent.filter(|_| remembered.any()) else {
                continue;
            };
            // After a reload the flags may no longer describe states that can be active together.
            if above != parent {
                remembered &= self.marked_lanes(above);
            }
            if chart.state(above).kind != StateKind::Parallel && self.scratch.marked.contains(above)
            {
                remembered &= !self.scratch.marks[above.index()].guided;
            }
            if remembered.any() {
                self.mark(state).lanes |= remembered;
                self.mark(above).guided |= remembered;
                empty &= !remembered;
            }
        }
        if empty.any() {
            self.mark(history.id).lanes |= empty;
            history
                .initial
                .iter()
                .for_each(|&target| self.aim_inside(chart.state(parent), target, &empty));
        }
    }

    fn marked_lanes(&self, state: StateId) -> Mask<S> {
        if self.scratch.marked.contains(state) {
            self.scratch.marks[state.index()].lanes
        } else {
            Mask::EMPTY
        }
    }
}
