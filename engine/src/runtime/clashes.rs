//! Decides between picks of one bot that would exit the same state.

use super::{Run, Size, vectorised};
use crate::model::Priority;
use crate::program::Route;

impl<S: Size> Run<'_, S> {
    #[inline(never)]
    pub(super) fn resolve_clashes(&mut self) {
        vectorised!({
            match self.chart().priority {
                Priority::Outer => self.resolve_outer(),
                Priority::Inner => self.resolve_inner(),
            }
            self.scratch.picks.retain(|pick| pick.lanes.any());
        })
    }

    #[inline(always)]
    fn resolve_outer(&mut self) {
        let (routes, count) = (&self.program.routes, self.scratch.picks.len());
        for crossing in 0..count {
            let route = &routes[self.scratch.picks[crossing].transition.index()];
            for other in (0..count).filter(|_| route.crosses_layers) {
                let rival = &routes[self.scratch.picks[other].transition.index()];
                if let Some(clash) = Route::clash((route, crossing), (rival, other)) {
                    self.defeat(clash);
                }
            }
        }
    }

    /// The earlier wins, unless the later one's source lies inside its own.
    #[inline(always)]
    fn resolve_inner(&mut self) {
        let (chart, routes) = (self.chart(), &self.program.routes);
        for later in 0..self.scratch.picks.len() {
            let transition = chart.transition(self.scratch.picks[later].transition);
            for takes_over in [false, true] {
                for earlier in 0..later {
                    let rival = chart.transition(self.scratch.picks[earlier].transition);
                    let is_inside = rival.source != transition.source
                        && chart.holds(rival.source, transition.source);
                    let overlaps =
                        routes[rival.id.index()].overlaps(&routes[transition.id.index()]);
                    if overlaps && is_inside == takes_over {
                        self.defeat(if takes_over { [later, earlier] } else { [earlier, later] });
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn defeat(&mut self, winner_and_loser: [usize; 2]) {
        if let Ok([winner, loser]) = self.scratch.picks.get_disjoint_mut(winner_and_loser) {
            loser.lanes.remove(&winner.lanes);
        }
    }
}
