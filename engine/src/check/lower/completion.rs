//! Final states, and the events of states that complete.

use crate::chart::{
    Call, EventId, ExprId, Fact, Gate, Op, Owner, Pattern, Shape, State, StateIndex, Statement,
    Transition, TransitionIndex, Trigger,
};
use crate::check::Wildcards;
use crate::check::builder::Builder;
use crate::check::structure::Draft;
use crate::{EventType, StateKind};

impl Builder<'_> {
    pub(in crate::check) fn done_event(&mut self, state: StateIndex) -> EventId {
        if let Some(&known) = self.done_events.get(&state) {
            return known;
        }
        let State { name, origin, .. } = self.chart.state(state);
        let (name, origin) = (format!("done.state.{name}"), origin.clone());
        let key = self.intern(&name, &origin);
        self.done_events.insert(state, self.chart.events.len());
        self.chart.events.push(EventType::new(name, key, Vec::new(), origin));
        self.chart.events.len() - 1
    }

    /// Keeps each `done.state` that a commitment holds back, and raises it again for that transition alone when the commitment ends.
    pub(in crate::check) fn hold_back_completions(&mut self) {
        let completing: Vec<_> =
            self.done_events.iter().map(|(&state, &event)| (state, event)).collect();
        for index in 0..self.chart.transitions.len() {
            let transition = &self.chart.transitions[index];
            let Trigger::Events(patterns) = &transition.trigger else { continue };
            if !transition.is_drawn || !transition.gates.iter().any(is_commitment) {
                continue;
            }
            let is_awaited = |&&(_, event): &&(StateIndex, EventId)| {
                patterns.iter().any(|pattern| match pattern {
                    Pattern::Event(awaited) => *awaited == event,
                    Pattern::Prefix(prefix) => {
                        Pattern::covers(prefix, &self.chart.events[event].name)
                    }
                })
            };
            let awaited: Vec<_> = completing.iter().filter(is_awaited).copied().collect();
            let origin = transition.origin.clone();
            if self.spend(&origin, completing.len() / 16 + 8 * awaited.len()).is_some()
                && !awaited.is_empty()
            {
                self.hold_back(TransitionIndex(index as u32), &awaited);
            }
        }
    }

    fn hold_back(&mut self, id: TransitionIndex, awaited: &[(StateIndex, EventId)]) {
        let Transition { source, origin, gates, .. } = self.chart.transition(id).clone();
        let exprs = &mut self.chart.exprs;
        let is_free: Vec<_> =
            gates.iter().filter(|gate| is_commitment(gate)).map(|gate| gate.1).collect();
        let is_free = exprs.all(&is_free);
        let mut needs = vec![exprs.test(Op::Active(source)), exprs.not(is_free)];
        needs.extend(gates.iter().filter(|gate| !is_commitment(gate)).map(|gate| gate.1));
        let is_held_back = exprs.all(&needs);
        let (mut release, mut flags) =
            (Transition::new(source, Trigger::Immediate, origin), Vec::new());
        for &(state, event) in awaited {
            let Some(is_complete) = self.completion(state) else { continue };
            let flag =
                self.cell_of(Owner::Transition(id), source, Fact::HeldBack(state), Shape::Bool);
            self.clear_on_entry(source, flag);
            let keep = Statement::If(is_held_back, vec![self.set(flag, true)], Vec::new());
            let (events, again) = (&mut self.chart.events, self.chart.exprs.load(flag));
            let private = EventType {
                is_private: true,
                prelude: vec![keep.clone()],
                ..events[event].clone()
            };
            events[event].prelude.push(keep);
            let index = events.len();
            events.push(private);
            if let Trigger::Events(patterns) = &mut self.chart.transitions[id.index()].trigger {
                patterns.push(Pattern::Event(index));
            }
            let raise = Statement::Raise(Call { index, args: Vec::new() });
            let then =
                vec![self.set(flag, false), Statement::If(is_complete, vec![raise], Vec::new())];
            release.statements.push(Statement::If(again, then, Vec::new()));
            flags.push(again);
        }
        let is_waiting = self.chart.exprs.any(&flags);
        let guard = self.chart.exprs.all(&[is_waiting, is_free]);
        self.add_transition(release.when(guard));
    }

    /// True while `id` is complete; `None` if it never can be.
    pub(in crate::check) fn completion(&mut self, id: StateIndex) -> Option<ExprId> {
        if let Some(&known) = self.completions.get(&id) {
            return known;
        }
        let children: Vec<StateIndex> = self.chart.real_children(id).collect();
        let is_final =
            |builder: &Self, state: StateIndex| builder.chart.state(state).kind == StateKind::Final;
        let is_complete = match self.chart.state(id).kind {
            _ if children.is_empty() => None,
            _ if matches!(self.drafts[id.index()], Draft::Module(_)) => {
                self.completion(children[0])
            }
            StateKind::Parallel => {
                let layers = children.into_iter().map(|layer| match is_final(self, layer) {
                    true => Some(self.chart.exprs.test(Op::Active(layer))),
                    false => self.completion(layer),
                });
                layers.collect::<Option<Vec<_>>>().map(|layers| self.chart.exprs.all(&layers))
            }
            _ => {
                let finals: Vec<_> =
                    children.into_iter().filter(|&child| is_final(self, child)).collect();
                let finals: Vec<_> = finals
                    .into_iter()
                    .map(|child| self.chart.exprs.test(Op::Active(child)))
                    .collect();
                (!finals.is_empty()).then(|| self.chart.exprs.any(&finals))
            }
        };
        self.completions.insert(id, is_complete);
        is_complete
    }

    /// Has a final state raise the events of the states that it completes, where a transition waits for them.
    pub(in crate::check) fn lower_final(&mut self, id: StateIndex) {
        if self.chart.state(id).kind != StateKind::Final {
            return;
        }
        let above: Vec<_> = self.chart.lineage(id).skip(1).collect();
        for (level, state) in above.into_iter().enumerate() {
            let is_parallel = self.chart.state(state).kind == StateKind::Parallel;
            if matches!(self.drafts[state.index()], Draft::Module(_)) {
                continue;
            }
            let Some(is_complete) = self.completion(state).filter(|_| level == 0 || is_parallel)
            else {
                break;
            };
            if self.is_awaited(state) {
                let raise =
                    Statement::Raise(Call { index: self.done_event(state), args: Vec::new() });
                let statement = if is_parallel {
                    Statement::If(is_complete, vec![raise], Vec::new())
                } else {
                    raise
                };
                self.chart.states[id.index()].enter.push(statement);
            }
        }
    }

    fn is_awaited(&mut self, state: StateIndex) -> bool {
        let wildcards = self.wildcards.get_or_insert_with(|| Wildcards::of(&self.chart));
        self.done_events.contains_key(&state)
            || wildcards.cover(&format!("done.state.{}", self.chart.state(state).name))
    }
}

fn is_commitment(gate: &(Gate, ExprId)) -> bool {
    matches!(gate.0, Gate::Commitment(_))
}
