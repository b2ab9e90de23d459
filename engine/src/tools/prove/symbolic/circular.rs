//! Finds the assumptions that read only what the machine itself writes. They could hide the very fault that a rule is about.

use crate::Role;
use crate::compile::chart::{Chart, ExprId, Op, Place};

/// The parts of the chart's assumptions that say nothing about the game.
pub(crate) fn about_the_bot(chart: &Chart) -> Vec<ExprId> {
    let is_written = super::written(chart);
    let variable = |place: Place| chart.variables.iter().find(|it| it.place == place);
    let is_own = |op: &Op| match *op {
        Op::Load(place) => variable(place).is_some_and(|it| {
            let is_kept = matches!(it.role, Role::Own | Role::Output) && it.shared.is_none();
            it.role == Role::Meter || is_kept && is_written[place.cell.index()]
        }),
        _ => matches!(op, Op::Active(_) | Op::TimeInState(_)),
    };
    let is_neutral = |op: &Op| match *op {
        Op::Load(place) => variable(place).is_some_and(|it| it.role == Role::Param),
        Op::Ask(..) | Op::Call(..) | Op::Peer(..) | Op::Exists(_) | Op::Free(..) => false,
        _ => true,
    };
    let all = chart.assumptions.iter().flat_map(|&guard| conjuncts(chart, guard));
    all.filter(|&part| {
        let terms = || chart.exprs.terms([part]);
        terms().any(is_own) && terms().all(|op| is_own(op) || is_neutral(op))
    })
    .collect()
}

/// Takes those parts out. Each assumption keeps its place.
pub(super) fn distrust(chart: &mut Chart) {
    let own = about_the_bot(chart);
    for index in 0..chart.assumptions.len() {
        let mut rest = conjuncts(chart, chart.assumptions[index]);
        rest.retain(|part| !own.contains(part));
        chart.assumptions[index] = chart.exprs.all(&rest);
    }
}

fn conjuncts(chart: &Chart, guard: ExprId) -> Vec<ExprId> {
    match &chart.exprs[guard].op {
        Op::All(parts) => parts.iter().flat_map(|&part| conjuncts(chart, part)).collect(),
        _ => vec![guard],
    }
}
