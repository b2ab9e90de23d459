//! Picks the transitions of one step, under either priority.

use super::scratch::Pick;
use super::{Bits, Mask, Run, Size, vectorised};
use crate::chart::TransitionIndex;
use crate::program::{List, Plan, Woken};

impl<S: Size> Run<'_, S> {
    /// Asks the `woken` lists from the root down. A list that is not restless is asked only for the lanes that have changed.
    #[inline(never)]
    pub(super) fn pick_outer(&mut self, plan: &Plan, woken: &Woken, lanes: &Mask<S>) {
        vectorised!({
            let (mut changed, mut open, mut asked) = (self.touched, *lanes, Mask::EMPTY);
            let (changed, open, asked) = (changed.whole(), open.whole(), asked.whole());
            changed.add(&self.touched_earlier);
            let has_changed = changed.keep(lanes, false);
            let mut firing = Mask::EMPTY;
            self.scratch.closing.clear();
            for (group, &restless) in plan.lists.groups.iter().zip(&plan.restless) {
                let wanted =
                    woken.word(group.word) & if has_changed { group.states } else { restless };
                for bit in Bits(self.block.occupied.words[group.word] & wanted) {
                    let list = plan.lists.entry(group, bit);
                    // A pick closes the states inside its own, and only those.
                    while let Some((_, pick)) =
                        self.scratch.closing.pop_if(|it| it.0 <= list.state.index())
                    {
                        open.add(&self.scratch.picks[pick].lanes);
                    }
                    let eligible = if list.is_restless { lanes } else { &*changed };
                    if asked.all([self.active(list.state), open, eligible]) {
                        self.ask_outer(list, asked, changed, open, firing.whole());
                    }
                }
            }
        })
    }

    /// From each innermost state upwards, takes the first enabled transition, as SCXML does.
    #[inline(never)]
    pub(super) fn pick_inner(&mut self, plan: &Plan, lanes: &Mask<S>) {
        vectorised!({
            let (chart, innermost) = (self.chart(), &self.program.innermost);
            let changed = self.touched | self.touched_earlier;
            for group in &innermost.groups {
                for bit in Bits(self.block.occupied.words[group.word] & group.states) {
                    let leaf = *innermost.entry(group, bit);
                    let mut open = *lanes & *self.active(leaf);
                    for list in chart.lineage(leaf).filter_map(|state| plan.lists.get(state)) {
                        let mut undecided = if list.is_restless { open } else { open & changed };
                        self.ask_inner(list, &mut undecided, &mut open);
                    }
                }
            }
        })
    }

    /// Takes the lanes that pick a transition with a target out of `open`, if there are lists inside this one.
    #[inline(always)]
    fn ask_outer(
        &mut self,
        list: &List,
        undecided: &mut Mask<S>,
        changed: &Mask<S>,
        open: &mut Mask<S>,
        lanes: &mut Mask<S>,
    ) {
        let mut kept;
        let asked = if list.has_reactions {
            kept = *undecided;
            Some(&*kept.whole())
        } else {
            None
        };
        for &transition in &list.transitions {
            let route = &self.program.routes[transition.index()];
            let candidates = asked.filter(|_| route.is_reaction).unwrap_or(undecided);
            let is_any =
                lanes.both(candidates, if route.needs_change { changed } else { candidates });
            if self.fires(transition, lanes, is_any, undecided) {
                if !route.is_reaction {
                    undecided.remove(lanes);
                    if list.has_inner {
                        open.remove(lanes);
                        let end = self.chart().state(list.state).subtree().end;
                        self.scratch.closing.push((end, self.scratch.picks.len()));
                    }
                }
                self.scratch.picks.push(Pick { lanes: *lanes, transition });
            }
        }
    }

    /// Takes the lanes that pick out of `open`.
    #[inline(always)]
    fn ask_inner(&mut self, list: &List, undecided: &mut Mask<S>, open: &mut Mask<S>) {
        for &transition in &list.transitions {
            let mut lanes = *undecided;
            if lanes.any() && self.fires(transition, &mut lanes, true, undecided) {
                undecided.remove(&lanes);
                open.remove(&lanes);
                // The innermost states of other layers may have led here already.
                let earlier = self.scratch.picks.iter().filter(|_| self.program.has_layers);
                if earlier
                    .filter(|pick| pick.transition == transition)
                    .all(|pick| lanes.remove(&pick.lanes))
                {
                    self.scratch.picks.push(Pick { lanes, transition });
                }
            }
        }
    }

    /// Keeps in `lanes` those for which the transition is enabled, and takes from `undecided` those for which it holds.
    #[inline(always)]
    fn fires(
        &mut self,
        transition: TransitionIndex,
        lanes: &mut Mask<S>,
        mut is_any: bool,
        undecided: &mut Mask<S>,
    ) -> bool {
        let route = &self.program.routes[transition.index()];
        if let Some(think) = route.think {
            is_any = lanes.keep(&self.scratch.thinking[think], false);
        }
        self.narrow_all(&route.early, lanes, is_any)
            && (!route.has_more || self.fires_after_all(transition, lanes, undecided))
    }

    #[inline(never)]
    fn fires_after_all(
        &mut self,
        transition: TransitionIndex,
        lanes: &mut Mask<S>,
        undecided: &mut Mask<S>,
    ) -> bool {
        vectorised!({
            let holds_in = &self.chart().transition(transition).holds_in;
            if !holds_in.is_empty() {
                let mut holding = *lanes;
                for &state in holds_in {
                    holding.keep(self.active(state), false);
                }
                undecided.remove(&holding);
                if !lanes.remove(&holding) {
                    return false;
                }
            }
            self.narrow_all(&self.program.routes[transition.index()].late, lanes, true)
        })
    }
}
