//! Computes each transition's exit set, the state in whose list it is asked, and the commitments that block it.

use std::ops::Range;

use crate::StateKind;
use crate::compile::chart::{Chart, Gate, StateIndex, Transition, Trigger};
use crate::compile::check::report::Report;
use crate::document::model::Priority;

pub(super) fn compute(chart: &mut Chart, report: &mut Report) {
    let committing: Vec<_> =
        chart.states.iter().filter_map(|state| Some((state.id, state.commit?))).collect();
    let from = |index: usize| committing.partition_point(|(state, _)| state.index() < index);
    let mut transitions = std::mem::take(&mut chart.transitions);
    for transition in transitions.iter_mut().filter(|transition| !transition.targets.is_empty()) {
        transition.asked_at = asked_at(chart, transition);
        transition.exits = exits(chart, transition);
        transition.holds_in = holds_in(chart, transition);
        if transition.is_interrupt || committing.is_empty() {
            continue;
        }
        for range in active_beside(chart, transition.asked_at) {
            let start = range.start.max(transition.exits.start);
            let end = range.end.min(transition.exits.end).max(start);
            let exited = &committing[from(start)..from(end)];
            if !exited.is_empty() && report.spend(&transition.origin, exited.len() / 4).is_none() {
                break;
            }
            for &(state, is_committed) in exited {
                let is_own = chart.holds(state, transition.source)
                    && !(transition.is_patient && state == transition.source);
                if !is_own {
                    transition.gates.push((Gate::Commitment(state), chart.exprs.not(is_committed)));
                }
            }
        }
    }
    chart.transitions = transitions;
}

/// The indices of the states that can be active together with `state`, in order.
fn active_beside(chart: &Chart, state: StateIndex) -> Vec<Range<usize>> {
    let mut ranges = vec![chart.state(state).subtree()];
    for (child, parent) in chart.lineage(state).zip(chart.lineage(state).skip(1)) {
        let (inner, outer) = (chart.state(child).subtree(), chart.state(parent).subtree());
        match chart.state(parent).kind {
            StateKind::Parallel => ranges.extend([outer.start..inner.start, inner.end..outer.end]),
            _ => ranges.push(outer.start..outer.start + 1),
        }
    }
    ranges.sort_by_key(|range| range.start);
    ranges
}

/// The child of `state` that holds all of `inner`.
fn child_around(chart: &Chart, state: StateIndex, inner: &[StateIndex]) -> Option<StateIndex> {
    let child = chart.lineage(inner[0]).find(|&above| chart.state(above).parent == Some(state))?;
    (!chart.state(child).is_history() && inner.iter().all(|&state| chart.holds(child, state)))
        .then_some(child)
}

/// Under `outer`, a parallel state's transition into one of its layers belongs to that layer.
fn asked_at(chart: &Chart, transition: &Transition) -> StateIndex {
    let mut state = transition.source;
    if chart.priority == Priority::Outer && !transition.reenter && transition.inside.is_none() {
        while let Some(layer) = child_around(chart, state, &transition.targets)
            .filter(|_| chart.state(state).kind == StateKind::Parallel)
        {
            state = layer;
        }
    }
    state
}

fn leads_inside(chart: &Chart, transition: &Transition) -> bool {
    let source = transition.asked_at;
    !transition.reenter
        && transition.targets.iter().all(|&target| target != source && chart.holds(source, target))
}

fn exits(chart: &Chart, transition: &Transition) -> Range<usize> {
    let source = chart.state(transition.asked_at);
    if let Some(domain) = transition.inside {
        return chart.state(domain).descendants();
    }
    if source.kind == StateKind::Compound && leads_inside(chart, transition) {
        return source.descendants();
    }
    // The smallest state that holds the source and the targets is exited, unless it is a compound state above them all.
    let holds_all =
        |&above: &StateIndex| transition.targets.iter().all(|&target| chart.holds(above, target));
    let mut top = chart.state(chart.lineage(source.id).find(holds_all).unwrap_or(StateIndex::ROOT));
    if top.kind == StateKind::Compound
        && top.id != source.id
        && !transition.targets.contains(&top.id)
    {
        return top.descendants();
    }
    while let Some(parent) = top.parent.map(|parent| chart.state(parent)) {
        match (parent.kind, chart.priority) {
            (StateKind::Parallel, Priority::Inner) => top = parent,
            (StateKind::Parallel, Priority::Outer) => break,
            _ => return parent.descendants(),
        }
    }
    top.subtree()
}

fn holds_in(chart: &Chart, transition: &Transition) -> Vec<StateIndex> {
    let may_hold = match transition.trigger {
        Trigger::Polled => true,
        Trigger::Immediate => chart.priority == Priority::Outer,
        Trigger::Events(_) => false,
    };
    let is_timer = |expr| chart.exprs[expr].op.timed_state().is_some();
    let waits = transition
        .gates
        .iter()
        .any(|&(gate, expr)| gate == Gate::Result || (gate == Gate::Timer && is_timer(expr)));
    if !may_hold || waits || !transition.is_drawn || !leads_inside(chart, transition) {
        return Vec::new();
    }
    let targets = transition.targets.iter().map(|&target| chart.state(target));
    targets
        .map(|target| target.parent.filter(|_| target.is_history()).unwrap_or(target.id))
        .collect()
}
