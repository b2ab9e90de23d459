//! Decides between picks of one bot that would exit the same state.

use std::ops::Range;

use super::{Run, Size, vectorised};
use crate::model::Priority;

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

    /// The wider wins, and of equal ones the earlier.
    #[inline(always)]
    fn resolve_outer(&mut self) {
        let (routes, count) = (&self.program.routes, self.scratch.picks.len());
        for crossing in 0..count {
            let route = &routes[self.scratch.picks[crossing].transition.index()];
            for other in (0..count).filter(|&other| route.crosses_layers && other != crossing) {
                let (a, b) =
                    (&route.exits, &routes[self.scratch.picks[other].transition.index()].exits);
                if overlap(a, b) {
                    let wins = (a.len(), other) > (b.len(), crossing);
                    self.defeat(if wins { [crossing, other] } else { [other, crossing] });
                }
            }
        }
    }

    /// The earlier wins, unless the later one's source lies inside its own.
    #[inline(always)]
    fn resolve_inner(&mut self) {
        let chart = self.chart();
        for later in 0..self.scratch.picks.len() {
            let transition = chart.transition(self.scratch.picks[later].transition);
            for takes_over in [false, true] {
                for earlier in 0..later {
                    let rival = chart.transition(self.scratch.picks[earlier].transition);
                    let is_inside = rival.source != transition.source
                        && chart.holds(rival.source, transition.source);
                    if overlap(&rival.exits, &transition.exits) && is_inside == takes_over {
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

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}
