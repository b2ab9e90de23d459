//! Tasks whose failure leaves the bot standing.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, effects};
use crate::chart::{CellId, Compare, ExprId, Gate, Op, Since, Trigger};
use crate::{Problem, StateId, Transition};

impl Analysis<'_> {
    pub(super) fn unhandled_failures(&mut self) {
        let chart = self.chart;
        // In a tree, a node's result leads to its parent's through the transitions that were added for it.
        let mut leads_to: BTreeMap<CellId, Vec<CellId>> = BTreeMap::new();
        for transition in &chart.transitions {
            let is_about_work =
                |gate: Gate| gate == Gate::Result || (gate == Gate::Guard && !transition.is_drawn);
            let gates = transition
                .gates
                .iter()
                .filter(|gate| is_about_work(gate.0) && transition.trigger == Trigger::Immediate);
            let set =
                effects::writes(if transition.is_drawn { &[] } else { &transition.statements });
            for cell in effects::reads(chart, gates.map(|gate| gate.1)).0 {
                leads_to.entry(cell).or_default().extend(set.iter().map(|write| write.cell));
            }
        }
        let mut waiting: Vec<CellId> =
            chart.task_sites.iter().map(|site| site.work.failed.cell).collect();
        let mut follows_from_failure = BTreeSet::new();
        while let Some(cell) = waiting.pop() {
            if follows_from_failure.insert(cell) {
                waiting.extend(leads_to.get(&cell).into_iter().flatten());
            }
        }
        for (id, work) in &self.notes.works {
            let (state, failed) = (chart.state(*id), work.failed.cell);
            let is_unhandled =
                follows_from_failure.contains(&failed) && !leads_to.contains_key(&failed);
            if is_unhandled
                && !chart.is_end(state)
                && self.notes.is_own(&state.origin)
                && !self.times_out(*id)
            {
                let (what, origin) = match state.task {
                    Some(site) => (
                        format!("the task `{}`", chart.tasks[chart.task_sites[site].task].name),
                        state.origin.join("task"),
                    ),
                    None => ("a task".to_owned(), state.origin.clone()),
                };
                let message = format!(
                    "nothing handles the failure of {what}, so the bot would stand idle in `{}`",
                    state.label()
                );
                let remedy = "add a transition with `\"result\": \"failure\"` or `\"any\"`";
                self.warn(&origin, Problem::warning("unhandled-failure", message).remedy(remedy));
            }
        }
    }

    /// Whether the state is left after a time, whatever its work has done.
    fn times_out(&self, state: StateId) -> bool {
        let is_timeout = |transition: &&Transition| {
            let mut gates = transition.gates.iter().filter(|gate| !gate.0.is_late()).peekable();
            transition.exits.contains(&state.index())
                && !matches!(transition.trigger, Trigger::Events(_))
                && gates.peek().is_some()
                && gates.all(|gate| self.comes_with_time(gate.1))
        };
        let ancestors = self.chart.lineage(state).skip(1);
        let of_ancestors = ancestors.flat_map(|above| self.lists.first_at(above));
        self.lists.at(state).iter().chain(of_ancestors).any(is_timeout)
    }

    fn comes_with_time(&self, gate: ExprId) -> bool {
        let exprs = &self.chart.exprs;
        match exprs[gate].op {
            Op::Elapsed(Since::Entry(_), _) | Op::Every(..) => true,
            Op::Compare(Compare::Greater | Compare::AtLeast, time, _)
            | Op::Compare(Compare::Less | Compare::AtMost, _, time) => {
                matches!(exprs[time].op, Op::TimeInState(_))
            }
            _ => false,
        }
    }
}
