//! One step: pick, exit, do, enter.

use super::scratch::{Mark, Pick};
use super::{Frame, Mask, Occasion, Run, Size, vectorised};
use crate::model::Priority;
use crate::{Happening, StateId};

impl<S: Size> Run<'_, S> {
    /// Returns the lanes in which something fired.
    pub(super) fn step(&mut self, occasion: Occasion, lanes: Mask<S>) -> Mask<S> {
        vectorised!({
            let plan = occasion.plan(self.program);
            self.scratch.picks.clear();
            if !plan.lists.is_empty() && lanes.any() {
                self.look_afresh(lanes);
                let changed = (self.touched | self.touched_earlier) & lanes;
                match self.chart().priority {
                    Priority::Outer => self.pick_outer(plan, lanes, changed),
                    Priority::Inner => self.pick_inner(plan, lanes, changed),
                }
            }
            if let Some(lane) = self.watched.filter(|&lane| lanes.contains(lane)) {
                self.record_frame(occasion, lane);
            }
            if self.scratch.picks.is_empty() { Mask::EMPTY } else { self.fire() }
        })
    }

    /// The mark of `state`, which starts empty.
    #[inline(always)]
    pub(crate) fn mark(&mut self, state: StateId) -> &mut Mark<S> {
        self.fetch_ahead();
        let mark = &mut self.scratch.marks[state.index()];
        if !self.scratch.marked.contains(state) {
            self.scratch.marked.set(state, true);
            *mark = Mark { lanes: Mask::EMPTY, guided: Mask::EMPTY };
        }
        mark
    }

    #[inline(always)]
    pub(super) fn log(&mut self, happening: Happening, lanes: &Mask<S>) {
        if self.moment.is_observed || self.watched.is_some() {
            self.log_lanes(happening, lanes);
        }
    }

    fn fire(&mut self) -> Mask<S> {
        vectorised!({
            if self.program.has_layers && self.scratch.picks.len() > 1 {
                match self.chart().priority {
                    Priority::Outer => self.resolve_outer(),
                    Priority::Inner => self.resolve_inner(),
                }
            }
            let picks = std::mem::take(&mut self.scratch.picks);

            let (chart, mut fired) = (self.chart(), Mask::EMPTY);
            for Pick { lanes, transition } in &picks {
                if !lanes.any() {
                    continue;
                }
                self.fetch_ahead();
                fired |= *lanes;
                self.mark_exits(chart.transition(*transition), lanes);
            }
            self.touched |= fired;
            self.exit_marked();
            for Pick { lanes, transition } in &picks {
                if !lanes.any() {
                    continue;
                }
                self.log(Happening::Fired(*transition), lanes);
                let transition = chart.transition(*transition);
                self.execute_all(&transition.statements, lanes);
                for &target in &transition.targets {
                    self.aim(target, transition.exits.clone(), lanes);
                }
            }
            self.enter_marked();
            self.note_for_cycles(&picks);
            self.scratch.picks = picks;
            fired
        })
    }

    #[cold]
    fn log_lanes(&mut self, happening: Happening, lanes: &Mask<S>) {
        let wanted = self.watched.filter(|_| !self.moment.is_observed).map_or(*lanes, Mask::only);
        self.block.output.is_used = true;
        self.block
            .output
            .happenings
            .extend((*lanes & wanted).lanes().map(|lane| (lane, happening)));
    }

    #[cold]
    fn record_frame(&mut self, occasion: Occasion, lane: usize) {
        let (letter, bot, first_happening) =
            (self.scratch.hand[lane], self.block.lone(lane), self.block.output.happenings.len());
        self.block.output.frames.push(Frame { occasion, letter, bot, first_happening });
    }
}
