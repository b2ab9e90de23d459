//! Final states, and the events of states that complete.

use std::collections::{BTreeMap, HashMap};

use super::Lowering;
use crate::compile::chart::{
    Call, EventId, ExprId, Fact, Gate, Op, Owner, Pattern, Shape, State, StateIndex, Statement,
    Transition, TransitionIndex, Trigger,
};
use crate::compile::check::Wildcards;
use crate::{EventType, StateKind};

#[derive(Default)]
pub(super) struct Completions {
    /// The `done.state` events that something waits for.
    events: BTreeMap<StateIndex, EventId>,
    tests: HashMap<StateIndex, Option<ExprId>>,
}

pub(super) fn done_event(l: &mut Lowering, state: StateIndex) -> EventId {
    *l.completions.events.entry(state).or_insert_with(|| {
        let State { name, origin, .. } = l.chart.state(state);
        let (name, origin) = (format!("done.state.{name}"), origin.clone());
        let key = l.report.intern(&name, &origin);
        l.chart.events.push(EventType::new(name, key, Vec::new(), origin));
        l.chart.events.len() - 1
    })
}

/// True while `id` is complete; `None` if it never can be.
pub(super) fn is_complete(l: &mut Lowering, id: StateIndex) -> Option<ExprId> {
    if let Some(&known) = l.completions.tests.get(&id) {
        return known;
    }
    let children: Vec<StateIndex> = l.chart.real_children(id).collect();
    let is_in_final = |l: &mut Lowering, state: StateIndex| {
        let is_final = l.chart.state(state).kind == StateKind::Final;
        is_final.then(|| l.chart.exprs.test(Op::Active(state)))
    };
    let test = if children.is_empty() {
        None
    } else if l.is_module(id) {
        is_complete(l, children[0])
    } else if l.chart.state(id).kind == StateKind::Parallel {
        let layers =
            children.into_iter().map(|it| is_in_final(l, it).or_else(|| is_complete(l, it)));
        layers.collect::<Option<Vec<_>>>().map(|layers| l.chart.exprs.all(&layers))
    } else {
        let finals: Vec<_> = children.into_iter().filter_map(|it| is_in_final(l, it)).collect();
        (!finals.is_empty()).then(|| l.chart.exprs.any(&finals))
    };
    l.completions.tests.insert(id, test);
    test
}

/// Has each final state raise the events of the states that it completes, where a transition waits for them.
pub(super) fn raise_done_events(l: &mut Lowering) {
    let finals = l.chart.states.iter().filter(|state| state.kind == StateKind::Final);
    let (finals, wildcards) = (Vec::from_iter(finals.map(|it| it.id)), Wildcards::of(&l.chart));
    for id in finals {
        let above = l.chart.lineage(id).skip(1).enumerate().filter(|it| !l.is_module(it.1));
        for (level, state) in above.collect::<Vec<_>>() {
            let is_parallel = l.chart.state(state).kind == StateKind::Parallel;
            let Some(test) = is_complete(l, state).filter(|_| level == 0 || is_parallel) else {
                break;
            };
            if l.completions.events.contains_key(&state)
                || wildcards.cover(&format!("done.state.{}", l.chart.state(state).name))
            {
                let mut raise =
                    Statement::Raise(Call { index: done_event(l, state), args: Vec::new() });
                if is_parallel {
                    raise = Statement::If(test, vec![raise], Vec::new());
                }
                l.chart.states[id.index()].enter.push(raise);
            }
        }
    }
}

/// Defers each `done.state` that a commitment blocks, and raises it again for that transition alone when the commitment ends.
pub(super) fn defer_done_events(l: &mut Lowering) {
    let completing = Vec::from_iter(l.completions.events.clone());
    for index in 0..l.chart.transitions.len() {
        let transition = &l.chart.transitions[index];
        let Trigger::Events(patterns) = &transition.trigger else { continue };
        if !transition.is_drawn || !transition.gates.iter().any(is_commitment) {
            continue;
        }
        let is_awaited = |&(_, event): &(StateIndex, EventId)| {
            patterns.iter().any(|pattern| match pattern {
                Pattern::Event(awaited) => *awaited == event,
                Pattern::Prefix(prefix) => Pattern::covers(prefix, &l.chart.events[event].name),
            })
        };
        let awaited: Vec<_> = completing.iter().copied().filter(is_awaited).collect();
        let cost = completing.len() / 16 + 8 * awaited.len();
        if l.report.spend(&transition.origin, cost).is_some() && !awaited.is_empty() {
            defer(l, TransitionIndex(index as u32), &awaited);
        }
    }
}

fn defer(l: &mut Lowering, id: TransitionIndex, awaited: &[(StateIndex, EventId)]) {
    let Transition { source, origin, gates, .. } = l.chart.transition(id).clone();
    let exprs = &mut l.chart.exprs;
    let is_free: Vec<_> = gates.iter().filter(|it| is_commitment(it)).map(|it| it.1).collect();
    let is_free = exprs.all(&is_free);
    let mut needs = vec![exprs.test(Op::Active(source)), exprs.not(is_free)];
    needs.extend(gates.iter().filter(|gate| !is_commitment(gate)).map(|gate| gate.1));
    let is_blocked = exprs.all(&needs);
    let (mut release, mut flags) =
        (Transition::new(source, Trigger::Immediate, origin), Vec::new());
    for &(state, event) in awaited {
        let (Some(is_complete), chart) = (is_complete(l, state), &mut l.chart) else { continue };
        let flag = chart.cell_of(Owner::Transition(id), source, Fact::HeldBack(state), Shape::Bool);
        chart.clear_on_entry(source, flag);
        let keep = Statement::If(is_blocked, vec![chart.set(flag, true)], Vec::new());
        let (index, prelude) = (chart.events.len(), vec![keep.clone()]);
        chart.events.push(EventType { is_private: true, prelude, ..chart.events[event].clone() });
        chart.events[event].prelude.push(keep);
        if let Trigger::Events(patterns) = &mut chart.transitions[id.index()].trigger {
            patterns.push(Pattern::Event(index));
        }
        let is_deferred = chart.exprs.load(flag);
        let raise = Statement::Raise(Call { index, args: Vec::new() });
        let then =
            vec![chart.set(flag, false), Statement::If(is_complete, vec![raise], Vec::new())];
        release.statements.push(Statement::If(is_deferred, then, Vec::new()));
        flags.push(is_deferred);
    }
    let is_waiting = l.chart.exprs.any(&flags);
    let guard = l.chart.exprs.all(&[is_waiting, is_free]);
    l.chart.add_transition(release.when(guard));
}

fn is_commitment(gate: &(Gate, ExprId)) -> bool {
    matches!(gate.0, Gate::Commitment(_))
}
