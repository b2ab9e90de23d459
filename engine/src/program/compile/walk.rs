//! Compiles a visit of the active states that have something to do, in document order.

use super::Assembler;
use super::states::switch;
use crate::StateKind;
use crate::compile::chart::{Chart, StateIndex};
use crate::program::{Label, plane_of};

/// A state that has something to do.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub state: StateIndex,
    /// The think interval that all of that waits for.
    pub think: Option<usize>,
}

/// Writes what a state does. Its stop has no `think` if the walk has tested that. The label skips the states inside.
type Visit<'a> = dyn FnMut(&mut Assembler, Stop, Label) + 'a;

/// `stops` are in document order.
pub(super) fn walk(code: &mut Assembler, stops: &[Stop], visit: &mut Visit) {
    if !stops.is_empty() {
        let top = meeting(code.source.chart, stops);
        let maybe = (!is_implied(code.source.chart, top, StateIndex::ROOT)).then(|| plane_of(top));
        code.only_for(maybe, |code| walk_in(code, top, stops, None, visit));
    }
}

/// For a bot that is in `state`, and thinks at `due`.
fn walk_in(
    code: &mut Assembler,
    state: StateIndex,
    stops: &[Stop],
    due: Option<usize>,
    visit: &mut Visit,
) {
    let chart = code.source.chart;
    let common = stops[0].think.filter(|&think| stops.iter().all(|it| it.think == Some(think)));
    let gate = common.filter(|_| common != due).map(|think| code.source.layout.thinking[think]);
    code.only_for(gate, |code| {
        code.block(|code, end| {
            let mut inner = stops;
            if let [own, rest @ ..] = stops
                && own.state == state
            {
                visit(code, Stop { think: own.think.filter(|_| common.is_none()), ..*own }, end);
                inner = rest;
            }
            let children = &chart.state(state).children;
            let child = |stop: &Stop| children.partition_point(|&child| child <= stop.state);
            let groups: Vec<&[Stop]> = inner.chunk_by(|a, b| child(a) == child(b)).collect();
            let tops: Vec<StateIndex> = groups.iter().map(|group| meeting(chart, group)).collect();
            if chart.state(state).kind == StateKind::Parallel {
                for (group, top) in groups.into_iter().zip(tops) {
                    let maybe = (!is_implied(chart, top, state)).then(|| plane_of(top));
                    code.only_for(maybe, |code| walk_in(code, top, group, common, visit));
                }
            } else {
                switch(code, &tops, |code, index| {
                    walk_in(code, tops[index], groups[index], common, visit)
                });
            }
        });
    });
}

/// The innermost state that holds all of `stops`.
fn meeting(chart: &Chart, stops: &[Stop]) -> StateIndex {
    let last = stops[stops.len() - 1].state;
    chart.lineage(stops[0].state).find(|&it| chart.holds(it, last)).unwrap_or(StateIndex::ROOT)
}

/// Whether a bot that is in `outer` is always in `inner`.
fn is_implied(chart: &Chart, inner: StateIndex, outer: StateIndex) -> bool {
    chart.lineage(inner).take_while(|&it| it != outer).all(|it| chart.is_layer(chart.state(it)))
}
