//! One step: pick, exit, do, enter.

use super::scratch::Pick;
use super::{Mask, Run, Size, vectorised};
use crate::Happening;
use crate::catalog::Catalog;
use crate::model::Priority;
use crate::program::{Plan, Program, Woken};

/// Which transitions a step asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Occasion {
    Polled,
    Immediate,
    /// An event of that class.
    Event(u32),
    /// It asks none: the trees move.
    Trees,
}

impl Occasion {
    #[inline(always)]
    pub(crate) fn plan(self, program: &Program) -> &Plan {
        match self {
            Occasion::Polled => &program.polled,
            Occasion::Immediate => &program.immediate,
            Occasion::Event(class) => &program.events.plans[class as usize],
            Occasion::Trees => &program.events.plans[program.events.plans.len() - 1],
        }
    }
}

impl<S: Size> Run<'_, S> {
    /// Leaves what has fired among the scratch's picks.
    #[inline(always)]
    pub(super) fn step(&mut self, occasion: Occasion, lanes: &Mask<S>) {
        let plan = occasion.plan(self.program);
        self.scratch.picks.clear();
        let woken = match occasion {
            // The watched block takes no short cuts, so that tests can hold them against it.
            Occasion::Immediate if self.watched.is_none() => std::mem::take(&mut self.woken),
            _ => Woken::ALL,
        };
        if !plan.lists.is_empty() && lanes.any() {
            self.look_afresh();
            match self.chart().priority {
                Priority::Outer => self.pick_outer(plan, &woken, lanes),
                Priority::Inner => self.pick_inner(plan, lanes),
            }
        }
        #[cfg(feature = "debug")]
        if let Some(lane) = self.watched.filter(|&lane| lanes.contains(lane)) {
            self.record_frame(occasion, lane);
        }
        if !self.scratch.picks.is_empty() {
            self.fire();
        }
    }

    #[inline(always)]
    pub(super) fn log(&mut self, happening: impl FnOnce(&Catalog) -> Happening, lanes: &Mask<S>) {
        if self.is_logging {
            self.log_lanes(happening(&self.program.catalog), lanes);
        }
    }

    /// One bot's picks are in document order, and exit nothing twice. So going pick by pick keeps the order of the states.
    #[inline(never)]
    fn fire(&mut self) {
        vectorised!({
            // Before any is dropped, since the loser of a clash is asked again.
            if !self.program.wakes.picks.is_empty() {
                let woken = self
                    .scratch
                    .picks
                    .iter()
                    .map(|it| self.program.wakes.picks[it.transition.index()]);
                self.woken = woken.fold(self.woken, Woken::with);
            }
            if self.program.may_clash && self.scratch.picks.len() > 1 {
                self.resolve_clashes();
            }
            let (picks, routes) = (std::mem::take(&mut self.scratch.picks), &self.program.routes);
            for Pick { lanes, transition } in picks.iter().rev() {
                self.touched.add(lanes);
                self.depart(&routes[transition.index()], lanes);
            }
            for Pick { lanes, transition } in &picks {
                self.log(|all| Happening::Fired(all.transition(*transition).id), lanes);
                self.execute(&routes[transition.index()].instructions, lanes);
            }
            for Pick { lanes, transition } in &picks {
                self.arrive(*transition, routes[transition.index()].arrival, lanes);
            }
            self.end_entering();
            self.note_for_cycles(&picks);
            self.scratch.picks = picks;
        })
    }

    #[cold]
    fn log_lanes(&mut self, happening: Happening, lanes: &Mask<S>) {
        vectorised!({
            let output = &mut self.block.output;
            output.is_used = true;
            if self.moment.is_observed {
                for lane in lanes.lanes() {
                    output.happenings.push((lane, happening));
                }
            } else if let Some(lane) = self.watched.filter(|&lane| lanes.contains(lane)) {
                output.happenings.push((lane, happening));
            }
        })
    }
}
