//! Transitions that wait for what never comes, cancels of what is never sent, and choices that pick nothing.

use super::{Analysis, describe};
use crate::chart::Candidate;
use crate::model::Choose;
use crate::{Problem, Value};

/// How many unmatched cancels are compared with all ids.
const MOST_CANCELS: usize = 200;

impl Analysis<'_> {
    pub(super) fn futile_parts(&mut self) {
        let (chart, notes) = (self.chart, self.notes);
        for (origin, state) in notes.vain_waits.iter().filter(|wait| notes.is_own(&wait.0)) {
            let message = format!(
                "this event never comes: `{}` cannot complete",
                chart.state(*state).label()
            );
            let remedy = "give it, or each of its layers, a final state; to wait for a task, tree or schedule, use `result`";
            self.warn(origin, Problem::warning("no-effect", message).remedy(remedy));
        }
        let from_end = chart.transitions.iter().filter(|transition| {
            transition.is_drawn && chart.is_end(chart.state(transition.source))
        });
        for transition in from_end.filter(|transition| notes.is_own(&transition.origin)) {
            let message = format!(
                "{} never fires: a final child of the root finishes the bot",
                describe(chart, transition)
            );
            let remedy = "remove `\"kind\": \"final\"` from its state, or remove it";
            self.warn(&transition.origin, Problem::warning("no-effect", message).remedy(remedy));
        }
        // Only a near miss is named, since another module of the bot may send the message.
        for (origin, id) in notes
            .cancels
            .iter()
            .filter(|(origin, id)| notes.is_own(origin) && !notes.message_ids.contains(id))
            .take(MOST_CANCELS)
        {
            let problem = Problem::warning("no-effect", format!("no message is sent as `{id}`"))
                .remedy("name the id that follows `as` in a `send`")
                .suggest(id, &notes.message_ids);
            if problem.fix.is_some() {
                self.warn(origin, Problem { fix: None, ..problem });
            }
        }
    }

    pub(super) fn weightless_choices(&mut self) {
        let (chart, notes) = (self.chart, self.notes);
        let is_weightless = |child: &Candidate| {
            matches!(chart.exprs.as_constant(child.merit), Some(Value::Float(..=0.0)))
        };
        for choice in chart.choosers.iter().filter(|choice| choice.rule == Choose::Random) {
            let state = chart.state(choice.state);
            let origin = &chart.state(choice.choosing).origin;
            if notes.is_own(origin) && choice.candidates.iter().all(is_weightless) {
                let message =
                    format!("`{}` never picks a child: no weight is above 0", state.label());
                let remedy = "raise a `weight`, or leave it out for 1";
                self.warn(origin, Problem::warning("no-effect", message).remedy(remedy));
            }
        }
    }
}
