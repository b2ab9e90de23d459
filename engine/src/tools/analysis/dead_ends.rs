//! States that nothing leads out of.

use std::collections::{BTreeMap, BTreeSet};

use super::{Analysis, effects};
use crate::compile::chart::{
    CellId, Chart, Gate, Op, Pattern, State, StateIndex, Transition, TransitionIndex, Trigger,
};
use crate::compile::check::reachable;
use crate::{Problem, StateKind, StateRole};

/// How many of the transitions that reach across layers are taken into account.
const CROSSINGS: usize = 256;
const REMEDY: &str = "give it a way out, or mark it with `\"end\": true`";

/// The `idle` states have had a warning already.
pub(super) fn dead_ends(
    cx: &mut Analysis,
    dead: &BTreeSet<TransitionIndex>,
    idle: &BTreeSet<StateIndex>,
) {
    let (chart, is_reached) = (cx.chart, reachable(cx.chart, dead));
    let (written, mut doubtful) = (effects::written(chart), BTreeMap::<_, Vec<_>>::new());
    let crossings: Vec<&Transition> =
        chart.transitions.iter().filter(|it| crosses_layers(chart, it)).collect();
    for state in &chart.states {
        if !is_reached[state.id.index()] || idle.contains(&state.id) || !may_be_dead_end(cx, state)
        {
            continue;
        }
        let own = chart.lineage(state.id).flat_map(|above| cx.lists.at(above));
        let foreign = crossings
            .iter()
            .take(CROSSINGS)
            .filter(|it| are_side_by_side(chart, it.asked_at, state.id));
        let mut ways = own.chain(foreign).filter(|it| leads_out(chart, it, state)).peekable();
        if ways.peek().is_none() && crossings.len() <= CROSSINGS {
            let message =
                format!("nothing leads out of `{}`, so a bot stays there for ever", state.label());
            cx.warn(&state.origin.join("name"), "dead-end", message, REMEDY);
        } else if ways
            .all(|way| !dead.contains(&way.id) && !is_up_to_the_game(chart, way, &written))
        {
            doubtful.entry(state.parent).or_default().push(state.id);
        }
    }
    for siblings in doubtful.into_values() {
        for (id, is_always, script) in cx.search.traps(&siblings) {
            let (state, when) =
                (chart.state(id), if is_always { "" } else { " after this script" });
            let message = format!(
                "no input can lead out of `{}`{when}, so a bot stays there for ever",
                state.label()
            );
            let problem =
                Problem { script, ..Problem::warning("dead-end", message).remedy(REMEDY) };
            cx.report(&state.origin.join("name"), problem);
        }
    }
}

/// A leaf that is meant to be left: it has siblings or an ancestor has, and it is no end.
fn may_be_dead_end(cx: &Analysis, state: &State) -> bool {
    let (chart, lineage) = (cx.chart, || cx.chart.lineage(state.id).map(|it| cx.chart.state(it)));
    let has_choice = |above: &State| {
        let drawn = chart
            .real_children(above.id)
            .filter(|&child| chart.state(child).role == StateRole::Drawn);
        above.kind == StateKind::Compound && drawn.take(2).count() == 2
    };
    state.is_leaf
        && state.kind != StateKind::Final
        && cx.notes.is_own(&state.origin)
        && !lineage().any(|it| it.is_end_marked)
        && lineage().skip(1).any(has_choice)
}

/// Whether it takes a bot that is in `state` anywhere else.
fn leads_out(chart: &Chart, transition: &Transition, state: &State) -> bool {
    let holds = !transition.holds_in.is_empty()
        && transition.holds_in.iter().all(|&it| chart.holds(it, state.id));
    transition.exits.contains(&state.id.index())
        && !holds
        && !transition.targets.contains(&state.id)
}

fn crosses_layers(chart: &Chart, transition: &Transition) -> bool {
    let layer =
        chart.lineage(transition.asked_at).map(|it| chart.state(it)).find(|it| chart.is_layer(it));
    let exits = &transition.exits;
    !exits.is_empty()
        && layer
            .is_some_and(|layer| exits.start < layer.id.index() || exits.end > layer.subtree().end)
}

/// Whether they lie in different layers of one state.
pub(super) fn are_side_by_side(chart: &Chart, a: StateIndex, b: StateIndex) -> bool {
    let fork = chart.lineage(a).find(|&above| chart.holds(above, b));
    fork.is_some_and(|fork| fork != a && fork != b && chart.state(fork).kind == StateKind::Parallel)
}

/// Whether it waits for nothing that the machine decides by itself.
fn is_up_to_the_game(chart: &Chart, transition: &Transition, written: &BTreeSet<CellId>) -> bool {
    let is_own_event = |pattern: &Pattern| matches!(*pattern, Pattern::Event(event) if event >= chart.declared_events);
    let is_own = |&(gate, guard): &(Gate, _)| {
        chart.exprs.terms([guard]).any(|op| match op {
            Op::Load(place) => {
                written.contains(&place.cell)
                    && matches!(
                        chart.cell(place.cell).fact,
                        crate::compile::chart::Fact::Variable(..)
                    )
            }
            Op::Active(_) => gate == Gate::Guard && transition.is_drawn,
            _ => false,
        })
    };
    !transition.gates.iter().any(is_own)
        && !matches!(&transition.trigger, Trigger::Events(all) if all.iter().all(is_own_event))
}
