//! The interrupts of a schedule. Its steps are a tree.

use crate::Type;
use crate::chart::{ExprId, Fact, Shape, StateIndex, Statement, Transition, Trigger};
use crate::check::builder::{Builder, compact};
use crate::check::expression::Context;
use crate::check::structure::Part;
use crate::model::Names;

impl Builder<'_> {
    /// Adds the interrupts of a state's schedule.
    pub(in crate::check) fn lower_interrupts(&mut self, id: StateIndex, part: &Part) {
        let Some(schedule) = &part.model.schedule else { return };
        let choosing = self.chart.state(id).parent.filter(|_| self.chooser(id).is_some());
        let target = choosing.map_or(id, |parent| self.chart.state(parent).children[0]);
        for (index, interrupt) in schedule.interrupts.iter().enumerate() {
            let at = part.origin.join("schedule").join("interrupts").item(index);
            let events = interrupt
                .on
                .as_ref()
                .map(|names| self.patterns(part.scope, id, names, &at.join("on")));
            self.check_keys(interrupt, Default::default(), &at);
            self.check_allow(&interrupt.allow, &at);
            let when_at = at.join("when");
            let cx = Context {
                events: events.as_ref().map(|events| &events.1[..]),
                ..Context::guard(part.scope, id, &when_at)
            };
            let guard =
                interrupt.when.as_ref().and_then(|text| self.formula(cx, text, &Type::Bool));
            let transition = match (events, guard, &interrupt.when) {
                (Some((patterns, _)), ..) => guard
                    .into_iter()
                    .fold(Transition::new(id, Trigger::Events(patterns), at), Transition::when),
                (None, Some(guard), Some(text)) => {
                    Transition::new(id, Trigger::Polled, at).when(self.turned_true(id, guard, text))
                }
                (None, ..) => continue,
            };
            let wording = [
                ("on", interrupt.on.as_ref().map(Names::joined)),
                ("until", interrupt.when.as_deref().map(compact)),
            ];
            let wording =
                wording.into_iter().filter_map(|(key, text)| Some((key, text?))).collect();
            self.add_drawn(Transition { wording, ..transition.to(target) });
        }
    }

    /// True if `guard` is, and has been false since `state` was entered.
    fn turned_true(&mut self, state: StateIndex, guard: ExprId, text: &str) -> ExprId {
        let held = self.cell_of_next(state, Fact::StillTrue, Shape::Bool);
        self.follows_from(held, text);
        let exprs = &mut self.chart.exprs;
        let has_held = exprs.load(held);
        let (holds, was_false) = (exprs.all(&[has_held, guard]), exprs.not(has_held));
        let state = &mut self.chart.states[state.index()];
        state.timers.push((held.cell, Statement::Set(held, guard)));
        state.tick.push(Statement::Set(held, holds));
        self.chart.exprs.all(&[was_false, guard])
    }
}
