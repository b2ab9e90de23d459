//! Finds the transitions that must be asked even of a bot in which no step or game has changed anything.

use crate::chart::{Chart, Op, Statement, Transition, Trigger};

/// By transition: whether it waits for an event or a think, or reads time, the world, or what `tick` statements write.
pub(super) fn transitions(chart: &Chart) -> Vec<bool> {
    let mut is_ticked = vec![false; chart.cells.len()];
    chart.states.iter().for_each(|state| note_writes(&state.tick, &mut is_ticked));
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

fn note_writes(statements: &[Statement], is_written: &mut [bool]) {
    for statement in statements {
        match statement {
            Statement::Set(place, _) => is_written[place.cell.index()] = true,
            Statement::If(_, then, otherwise) => {
                note_writes(then, is_written);
                note_writes(otherwise, is_written);
            }
            _ => {}
        }
    }
}
