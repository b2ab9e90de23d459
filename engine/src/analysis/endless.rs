//! Immediate reactions that nothing can stop once their guard is true.

use std::collections::BTreeSet;

use super::logic::{GaveUp, Logic};
use super::{Analysis, describe, effects, picking};
use crate::chart::{Gate, Transition, TransitionIndex, Trigger};
use crate::{Problem, Value};

impl Analysis<'_> {
    pub(super) fn endless_reactions(&mut self, dead: &BTreeSet<TransitionIndex>) {
        let chart = self.chart;
        let immediates = || {
            chart.transitions.iter().filter(|transition| transition.trigger == Trigger::Immediate)
        };
        let (watched, _) = chart
            .exprs
            .reads(immediates().flat_map(|transition| &transition.gates).map(|gate| gate.1));
        let mut logic = Logic::general(chart);
        for reaction in
            immediates().filter(|transition| transition.is_drawn && transition.targets.is_empty())
        {
            // Without a guard it is a cycle of the graph, which loading reports.
            let is_guarded = matches!(reaction.gates[..], [(Gate::Guard, guard)] if chart.exprs.as_constant(guard) != Some(Value::Bool(true)));
            let may_stop_itself = effects::writes(&reaction.statements)
                .iter()
                .any(|write| watched.contains(&write.cell));
            if !is_guarded
                || may_stop_itself
                || dead.contains(&reaction.id)
                || !self.notes.is_own(&reaction.origin)
            {
                continue;
            }
            let stays = self.stays_enabled(&mut logic, reaction);
            if self.decide("guards", &reaction.origin, stays) == Some(true) {
                let message = format!(
                    "{} is immediate and leaves its guard true, so the bot never settles",
                    describe(chart, reaction)
                );
                let remedy = "have it change what its guard reads, or remove `immediate` to run it once a tick";
                self.warn(&reaction.origin, Problem::warning("cycle", message).remedy(remedy));
            }
        }
    }

    fn stays_enabled(&self, logic: &mut Logic<'_>, reaction: &Transition) -> Result<bool, GaveUp> {
        let rests = self.lists.rests(logic, reaction.source, None)?;
        let parts = [logic.active(reaction.source), picking::enabled(logic, reaction), rests];
        logic.is_possible(&parts)
    }
}
