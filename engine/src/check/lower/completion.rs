//! Final states, and the events of states that complete.

use crate::chart::{Call, EventId, ExprId, Op, Statement};
use crate::check::Wildcards;
use crate::check::builder::Builder;
use crate::check::structure::Draft;
use crate::{EventType, StateId, StateKind, Text};

impl Builder<'_> {
    pub(in crate::check) fn done_event(&mut self, state: StateId) -> EventId {
        *self.done_events.entry(state).or_insert_with(|| {
            let state = self.chart.state(state);
            let name = format!("done.state.{}", state.name);
            self.chart.events.push(EventType {
                key: Text::new(&name),
                name,
                fields: Vec::new(),
                origin: state.origin.clone(),
            });
            self.chart.events.len() - 1
        })
    }

    /// True while `id` is complete; `None` if it never can be.
    pub(in crate::check) fn completion(&mut self, id: StateId) -> Option<ExprId> {
        if let Some(&known) = self.completions.get(&id) {
            return known;
        }
        let children: Vec<StateId> = self.chart.real_children(id).collect();
        let is_final =
            |builder: &Self, state: StateId| builder.chart.state(state).kind == StateKind::Final;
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
    pub(in crate::check) fn lower_final(&mut self, id: StateId) {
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

    fn is_awaited(&mut self, state: StateId) -> bool {
        let wildcards = self.wildcards.get_or_insert_with(|| Wildcards::of(&self.chart));
        self.done_events.contains_key(&state)
            || wildcards.cover(&format!("done.state.{}", self.chart.state(state).name))
    }
}
