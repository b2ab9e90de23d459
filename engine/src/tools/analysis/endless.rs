//! Immediate reactions that nothing can stop once their guard is true.

use std::collections::BTreeSet;

use super::logic::{GaveUp, Logic};
use super::{Analysis, describe, effects, picking};
use crate::Value;
use crate::compile::chart::{Gate, Transition, TransitionIndex, Trigger};

pub(super) fn endless_reactions(cx: &mut Analysis, dead: &BTreeSet<TransitionIndex>) {
    let chart = cx.chart;
    let is_immediate = |transition: &&Transition| transition.trigger == Trigger::Immediate;
    let gates = chart.transitions.iter().filter(is_immediate).flat_map(|it| &it.gates);
    let (watched, _) = chart.exprs.reads(gates.map(|gate| gate.1));
    let mut logic = Logic::general(chart);
    for reaction in cx.own_transitions().filter(|it| is_immediate(it) && it.targets.is_empty()) {
        // Without a guard it is a cycle of the graph, which loading reports.
        let [(Gate::Guard, guard)] = reaction.gates[..] else { continue };
        let is_guarded = chart.exprs.as_constant(guard) != Some(Value::Bool(true));
        let writes = effects::writes(&reaction.statements);
        let may_stop_itself = writes.iter().any(|write| watched.contains(&write.cell));
        if !is_guarded || may_stop_itself || dead.contains(&reaction.id) {
            continue;
        }
        let stays = stays_enabled(cx, &mut logic, reaction);
        if cx.decide("guards", &reaction.origin, stays) == Some(true) {
            let message = format!(
                "{} is immediate and leaves its guard true, so the bot never settles",
                describe(chart, reaction)
            );
            let remedy =
                "have it change what its guard reads, or remove `immediate` to run it once a tick";
            cx.warn(&reaction.origin, "cycle", message, remedy);
        }
    }
}

fn stays_enabled(
    cx: &Analysis,
    logic: &mut Logic<'_>,
    reaction: &Transition,
) -> Result<bool, GaveUp> {
    let rests = cx.lists.rests(logic, reaction.source, None)?;
    let parts = [logic.active(reaction.source), picking::enabled(logic, reaction), rests];
    logic.is_possible(&parts)
}
