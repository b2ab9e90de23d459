//! Wires the guards and the order of the transitions, under `outer` priority.

use super::wiring::{Signal, Wire, Wiring};
use super::{CHANGED, Operation};
use crate::chart::{ExprId, StateIndex, TransitionIndex};
use crate::digest::NumberMap;
use crate::program::{Form, List, Program, RUNNING, Route, Term, plane_of};

/// A transition, and the lanes that pick it.
pub(super) type Pick = (TransitionIndex, Wire);

struct Picking<'a> {
    program: &'a Program,
    wiring: &'a mut Wiring,
    picks: Vec<Pick>,
    /// The cheap guards that are asked more than once, for everyone.
    shared: NumberMap<ExprId, Signal>,
}

/// The picks, in document order.
pub(super) fn wire(program: &Program, wiring: &mut Wiring) -> Vec<Pick> {
    let everyone = wiring.load(RUNNING);
    let mut picking = Picking { program, wiring, picks: Vec::new(), shared: NumberMap::default() };
    // The lists around the present one, each with the lanes that it leaves open.
    let mut around: Vec<(StateIndex, Wire)> = Vec::new();
    for list in &program.polled.lists.entries {
        while around.pop_if(|outer| !program.chart.holds(outer.0, list.state)).is_some() {}
        let open = around.last().map_or(everyone, |outer| outer.1);
        around.push((list.state, picking.list(list, open)));
    }
    picking.resolve_clashes();
    picking.picks
}

impl Picking<'_> {
    /// Returns the lanes that go on to the states inside.
    fn list(&mut self, list: &List, open: Wire) -> Wire {
        let asked = self.wiring.keep(open, Signal::plane(plane_of(list.state)));
        let (mut undecided, mut open) = (asked, asked);
        for &transition in &list.transitions {
            let route = &self.program.routes[transition.index()];
            let mut lanes = if route.is_reaction { asked } else { undecided };
            if let Some(think) = route.think {
                lanes = self.wiring.keep(lanes, CHANGED + 1 + think);
            }
            lanes = self.narrow(lanes, &route.early, route);
            let holds_in = self.program.chart.transition(transition).holds_in.iter();
            let holding = holds_in.fold(lanes, |lanes, &state| {
                self.wiring.keep(lanes, Signal::plane(plane_of(state)))
            });
            if holding != lanes {
                [undecided, lanes] = [undecided, lanes].map(|it| self.wiring.remove(it, holding));
            }
            lanes = self.narrow(lanes, &route.late, route);
            if !route.is_reaction {
                [undecided, open] = [undecided, open].map(|it| self.wiring.remove(it, lanes));
            }
            self.picks.push((transition, lanes));
        }
        open
    }

    fn narrow(&mut self, lanes: Wire, terms: &[Term], route: &Route) -> Wire {
        terms.iter().fold(lanes, |mut lanes, &term| {
            if self.program.guards[term.id.0 as usize].is_cheap {
                let signal = self.signal(term, Some(lanes));
                return self.wiring.keep(lanes, signal);
            }
            if route.needs_change {
                lanes = self.wiring.keep(lanes, CHANGED);
            }
            self.wiring.add(|output| Operation::Ask { term, lanes, output })
        })
    }

    /// A cheap guard. It need only be right for `lanes`, or else for all bots.
    fn signal(&mut self, Term { id, is_negated }: Term, lanes: Option<Wire>) -> Signal {
        if let Some(known) = self.shared.get(&id) {
            return known.negated(is_negated);
        }
        let guard = &self.program.guards[id.0 as usize];
        let lanes = lanes.filter(|_| guard.memo.is_none());
        let signal = match &guard.form {
            Form::Always(is_true) => Signal::plane(RUNNING).negated(!is_true),
            Form::Plane(plane) => Signal::plane(*plane),
            Form::All(terms) => self.all(terms, lanes),
            Form::NotAll(terms) => self.all(terms, lanes).negated(true),
            form => {
                let term = Term { id, is_negated: form.is_negated() };
                let measured = self.wiring.add(|output| Operation::Measure { term, lanes, output });
                Signal::from(measured).negated(term.is_negated)
            }
        };
        if guard.memo.is_some() {
            self.shared.insert(id, signal);
        }
        signal.negated(is_negated)
    }

    fn all(&mut self, terms: &[Term], lanes: Option<Wire>) -> Signal {
        let all = terms.iter().fold(None, |all, &term| {
            let signal = self.signal(term, lanes);
            Some(all.map_or(signal, |all| self.wiring.both(all, signal)))
        });
        all.unwrap_or(Signal::plane(RUNNING))
    }

    fn resolve_clashes(&mut self) {
        let route = |pick: &Pick| &self.program.routes[pick.0.index()];
        for crossing in 0..self.picks.len() {
            let own = route(&self.picks[crossing]);
            for other in (0..self.picks.len()).filter(|_| own.crosses_layers) {
                let rival = route(&self.picks[other]);
                if let Some([winner, loser]) = Route::clash((own, crossing), (rival, other)) {
                    self.picks[loser].1 =
                        self.wiring.remove(self.picks[loser].1, self.picks[winner].1);
                }
            }
        }
    }
}
