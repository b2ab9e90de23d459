//! A bot writes its own copy of a shared variable, and notes what it did. The crowd gathers those notes after the tick.

use crate::compile::chart::{
    Binary, Chart, ExprId, Fact, Op, Place, Raw, Shape, Shared, StateIndex, Statement, Sum,
};

/// Both are indices into the chart's variables.
pub(super) fn lower(chart: &mut Chart, variable: usize, group: usize) {
    let (group, group_name) = (chart.variables[group].place, chart.variables[group].name.clone());
    let crate::Variable { name, key, place: copy, .. } = chart.variables[variable].clone();
    let is_assigned = chart.state_cell(StateIndex::ROOT, Fact::Assigned(name.clone()), Shape::Bool);
    let mut scratch = |part: &str, shape| {
        chart.state_cell(StateIndex::ROOT, Fact::Scratch(format!("{part} of {name}")), shape)
    };
    let sum = matches!(copy.shape, Shape::Int | Shape::Float | Shape::Vec3).then(|| Sum {
        has_added: scratch("additions", Shape::Bool),
        total: scratch("total", copy.shape),
        start: scratch("start", copy.shape),
        term: scratch("term", copy.shape),
    });
    let variable = &mut chart.variables[variable];
    (variable.shared, variable.assigned) = (Some(group_name), Some(is_assigned));
    chart.shared.push(Shared { name: key, copy, group, is_assigned, sum });
}

fn shared_at(chart: &Chart, copy: Place) -> Option<Shared> {
    chart.shared.iter().find(|shared| shared.copy == copy).cloned()
}

/// What follows an assignment to `place`. It undoes the bot's own earlier additions.
pub(super) fn note_assignment(chart: &mut Chart, place: Place) -> Vec<Statement> {
    let Some(Shared { is_assigned, sum, .. }) = shared_at(chart, place) else { return Vec::new() };
    let flags = [(is_assigned, true)].into_iter().chain(sum.map(|sum| (sum.has_added, false)));
    flags.map(|(flag, value)| chart.set(flag, value)).collect()
}

pub(super) fn add(
    chart: &mut Chart,
    copy: Place,
    operation: Binary,
    value: ExprId,
) -> Vec<Statement> {
    let Some(Sum { has_added, total, start, term }) = shared_at(chart, copy).and_then(|it| it.sum)
    else {
        return Vec::new();
    };
    let zero = chart.exprs.add(Op::Const(Raw::default()), copy.shape);
    let [own, so_far, amount, is_begun] =
        [copy, total, term, has_added].map(|it| chart.exprs.load(it));
    let begin =
        vec![Statement::Set(start, own), Statement::Set(total, zero), chart.set(has_added, true)];
    vec![
        Statement::Set(term, value),
        Statement::If(chart.exprs.not(is_begun), begin, Vec::new()),
        Statement::Set(total, chart.exprs.binary(operation, so_far, amount)),
        Statement::Set(copy, chart.exprs.binary(operation, own, amount)),
    ]
}
