//! Marks the states that a step exits, and exits them.

use std::ops::Range;

use super::{Mask, Run, Size, vectorised};
use crate::program::plane_of;
use crate::{Happening, StateId, StateKind, Transition};

impl<S: Size> Run<'_, S> {
    /// Marks the active states within the transition's reach. Only those off the line above its source need a search.
    #[inline(always)]
    pub(super) fn mark_exits(&mut self, transition: &Transition, lanes: &Mask<S>) {
        let (chart, exits) = (self.chart(), &transition.exits);
        if exits.is_empty() {
            return;
        }
        let mut state = chart.state(transition.asked_at);
        if !state.children.is_empty() {
            self.mark_active(state.descendants(), lanes);
        }
        while exits.contains(&state.id.index()) {
            self.mark(state.id).lanes |= *lanes;
            let Some(parent) = state.parent.map(|parent| chart.state(parent)) else { break };
            if parent.kind == StateKind::Parallel {
                self.mark_active(
                    parent.descendants().start.max(exits.start)..state.id.index(),
                    lanes,
                );
                self.mark_active(state.subtree().end..parent.subtree().end.min(exits.end), lanes);
            }
            state = parent;
        }
    }

    /// Exits each marked state for its lanes, last first, and clears the marks.
    pub(crate) fn exit_marked(&mut self) {
        vectorised!({
            let chart = self.chart();
            let mut end = chart.states.len();
            while let Some(state) =
                self.scratch.marked.last_before(end).filter(|_| self.program.has_histories)
            {
                self.record_history(state);
                end = state.index();
            }
            end = chart.states.len();
            while let Some(id) = self.scratch.marked.last_before(end) {
                self.scratch.marked.set(id, false);
                end = id.index();
                let (state, lanes) = (chart.state(id), self.scratch.marks[id.index()].lanes);
                self.log(Happening::Exited(id), &lanes);
                self.fetch_ahead();
                if let Some(site) = state.task {
                    self.stop_task(site, &lanes);
                }
                self.execute_all(&state.exit, &lanes);
                let left = self.active(id) & !lanes;
                self.set_plane(plane_of(id), left);
                self.block.occupied.set(id, left.any());
            }
        })
    }

    /// Stops all tasks of `lanes`, last first.
    pub(crate) fn stop_tasks(&mut self, lanes: &Mask<S>) {
        vectorised!({
            let mut end = self.chart().states.len();
            while let Some(state) =
                self.block.occupied.last_before(end).filter(|_| !self.program.working.is_empty())
            {
                if let Some(site) = self.chart().state(state).task {
                    self.stop_task(site, lanes);
                }
                end = state.index();
            }
        })
    }

    fn mark_active(&mut self, mut range: Range<usize>, lanes: &Mask<S>) {
        vectorised!({
            while let Some(state) = self.block.occupied.first_in(range.clone()) {
                let active = self.active(state) & *lanes;
                if active.any() {
                    self.mark(state).lanes |= active;
                    range.start = state.index() + 1;
                } else {
                    range.start = self.chart().state(state).subtree().end;
                }
            }
        })
    }

    fn record_history(&mut self, state: StateId) {
        let lanes = self.scratch.marks[state.index()].lanes;
        for &history in &self.program.histories[state.index()] {
            for &(remembered, flag) in &self.chart().state(history).memory {
                self.blend_plane(self.block.flag(flag), lanes, self.active(remembered));
            }
        }
    }
}
