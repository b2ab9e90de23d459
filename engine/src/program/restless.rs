//! Finds the transitions that must be asked even of a bot in which no step or game has changed anything.

use crate::chart::{Chart, Op, Transition, Trigger};

/// By transition: whether it waits for an event or a think, or reads time, the world, or what `tick` statements write.
pub(super) fn transitions(chart: &Chart) -> Vec<bool> {
    let mut is_ticked = vec![false; chart.cells.len()];
    for statement in chart.states.iter().flat_map(|state| &state.tick) {
        statement.for_writes(&mut |place| is_ticked[place.cell.index()] = true);
    }
    let mut exprs: Vec<bool> = Vec::with_capacity(chart.exprs.nodes.len());
    for node in &chart.exprs.nodes {
        let reads_ticked = matches!(node.op, Op::Load(place) if is_ticked[place.cell.index()]);
        exprs.push(
            node.is_restless || reads_ticked || node.op.parts().any(|part| exprs[part.0 as usize]),
        );
    }
    let is_restless = |transition: &Transition| {
        matches!(transition.trigger, Trigger::Events(_))
            || super::route::think(chart, transition).is_some()
            || transition.gates.iter().any(|gate| exprs[gate.1.0 as usize])
    };
    chart.transitions.iter().map(is_restless).collect()
}

/// A bit for each state with `tick` statements, or with a restless transition that waits for no event.
pub(super) fn states(chart: &Chart, is_restless: &[bool]) -> Vec<u64> {
    let needs_no_event = |it: &&Transition| !matches!(it.trigger, Trigger::Events(_));
    let restless =
        chart.transitions.iter().filter(|it| is_restless[it.id.index()]).filter(needs_no_event);
    let ticking = chart
        .states
        .iter()
        .filter(|state| !state.tick.is_empty() || state.tree.is_some())
        .map(|state| state.id);
    let mut words = vec![0; chart.states.len().div_ceil(64)];
    // Thinks must be counted even where nothing waits for them.
    let thinking = chart.thinks.first().map(|_| crate::chart::StateIndex::ROOT);
    for state in restless.map(|it| it.asked_at).chain(ticking).chain(thinking) {
        words[state.index() / 64] |= 1 << (state.index() % 64);
    }
    words
}
