//! Picks the transitions of one step, under either priority.

use std::ops::Range;

use super::scratch::Pick;
use super::{Bits, Mask, Run, Size, vectorised};
use crate::TransitionId;
use crate::program::{List, Plan, Route};

impl<S: Size> Run<'_, S> {
    /// Asks the lists from the root down. A list that is not restless is asked only for the `changed` lanes.
    #[inline(always)]
    pub(super) fn pick_outer(&mut self, plan: &Plan, mut open: Mask<S>, changed: Mask<S>) {
        let has_changed = changed.any();
        self.scratch.closed.clear();
        for (group, &restless) in plan.lists.groups.iter().zip(&plan.restless) {
            for bit in Bits(
                self.block.occupied.words[group.word]
                    & if has_changed { group.states } else { restless },
            ) {
                self.fetch_ahead();
                let list = plan.lists.entry(group, bit);
                while let Some((_, before)) =
                    self.scratch.closed.pop_if(|closed| closed.0 <= list.state.index())
                {
                    open = before;
                }
                let asked =
                    open & self.active(list.state) & if list.is_restless { open } else { changed };
                if !asked.any() {
                    continue;
                }
                let leaving = self.ask_outer(list, asked, changed);
                if list.has_inner && leaving.any() {
                    self.scratch.closed.push((self.chart().state(list.state).subtree().end, open));
                    open &= !leaving;
                }
            }
        }
    }

    /// Where picks overlap, the wider wins, and of equal ones the earlier.
    pub(super) fn resolve_outer(&mut self) {
        vectorised!({
            let (chart, picks) = (self.chart(), &mut self.scratch.picks);
            for crossing in 0..picks.len() {
                if !self.program.routes[picks[crossing].transition.index()].crosses_layers {
                    continue;
                }
                for other in (0..picks.len()).filter(|&other| other != crossing) {
                    let [a, b] = [crossing, other]
                        .map(|pick| &chart.transition(picks[pick].transition).exits);
                    if overlap(a, b) {
                        let (winner, loser) = if (a.len(), other) > (b.len(), crossing) {
                            (crossing, other)
                        } else {
                            (other, crossing)
                        };
                        picks[loser].lanes = picks[loser].lanes & !picks[winner].lanes;
                    }
                }
            }
        })
    }

    /// From each innermost state upwards, takes the first enabled transition, as SCXML does.
    #[inline(never)]
    pub(super) fn pick_inner(&mut self, plan: &Plan, lanes: Mask<S>, changed: Mask<S>) {
        vectorised!({
            let (chart, innermost) = (self.chart(), &self.program.innermost);
            for group in &innermost.groups {
                for bit in Bits(self.block.occupied.words[group.word] & group.states) {
                    let leaf = *innermost.entry(group, bit);
                    let mut open = lanes & self.active(leaf);
                    for list in chart.lineage(leaf).filter_map(|state| plan.lists.get(state)) {
                        let asked = if list.is_restless { open } else { open & changed };
                        open &= !self.ask_inner(list, asked);
                    }
                }
            }
        })
    }

    /// Of two picks that overlap the earlier wins, unless the later one's source lies inside its own.
    pub(super) fn resolve_inner(&mut self) {
        let (chart, picks) = (self.chart(), &mut self.scratch.picks);
        for later in 0..picks.len() {
            let transition = chart.transition(picks[later].transition);
            for takes_over in [false, true] {
                for earlier in 0..later {
                    let rival = chart.transition(picks[earlier].transition);
                    let is_inside = rival.source != transition.source
                        && chart.holds(rival.source, transition.source);
                    if overlap(&rival.exits, &transition.exits) && is_inside == takes_over {
                        let (winner, loser) =
                            if takes_over { (later, earlier) } else { (earlier, later) };
                        picks[loser].lanes = picks[loser].lanes & !picks[winner].lanes;
                    }
                }
            }
        }
    }

    /// Returns the lanes that have picked a transition with a target.
    #[inline(always)]
    fn ask_outer(&mut self, list: &List, asked: Mask<S>, changed: Mask<S>) -> Mask<S> {
        let (mut undecided, mut leaving) = (asked, Mask::EMPTY);
        for &transition in &list.transitions {
            let Route { is_reaction, needs_change, .. } = self.program.routes[transition.index()];
            let mut lanes = if is_reaction { asked } else { undecided };
            if needs_change {
                lanes &= changed;
            }
            if self.fires(transition, &mut lanes, &mut undecided) {
                self.scratch.picks.push(Pick { lanes, transition });
                if !is_reaction {
                    undecided &= !lanes;
                    leaving |= lanes;
                }
            }
        }
        leaving
    }

    /// Returns the lanes that have picked.
    fn ask_inner(&mut self, list: &List, asked: Mask<S>) -> Mask<S> {
        vectorised!({
            let (mut undecided, mut picked) = (asked, Mask::EMPTY);
            for &transition in &list.transitions {
                let mut lanes = undecided;
                if self.fires(transition, &mut lanes, &mut undecided) {
                    undecided &= !lanes;
                    picked |= lanes;
                    // The innermost states of other layers may have led here already.
                    if self.program.has_layers {
                        self.scratch
                            .picks
                            .iter()
                            .filter(|pick| pick.transition == transition)
                            .for_each(|pick| lanes &= !pick.lanes);
                    }
                    if lanes.any() {
                        self.scratch.picks.push(Pick { lanes, transition });
                    }
                }
            }
            picked
        })
    }

    /// Keeps in `lanes` those for which the transition is enabled, and takes from `undecided` those for which it holds.
    #[inline(always)]
    fn fires(
        &mut self,
        transition: TransitionId,
        lanes: &mut Mask<S>,
        undecided: &mut Mask<S>,
    ) -> bool {
        let route = &self.program.routes[transition.index()];
        if let Some(think) = route.think {
            *lanes &= self.scratch.thinking[think];
        }
        if !self.narrow_all(&route.early, lanes) {
            return false;
        }
        let holds_in = &self.chart().transition(transition).holds_in;
        if holds_in.is_empty() && route.late.is_empty() {
            return true;
        }
        if !holds_in.is_empty() {
            let mut holding = *lanes;
            for &state in holds_in {
                holding &= self.active(state);
            }
            *undecided &= !holding;
            *lanes &= !holding;
        }
        self.narrow_all(&route.late, lanes)
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> bool {
    a.start.max(b.start) < a.end.min(b.end)
}
