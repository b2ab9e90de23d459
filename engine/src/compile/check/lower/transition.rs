//! A transition's timers, `result`, `for` and cooldowns become gates. So does the rising edge of a schedule's interrupt.

use super::{Lowering, completion, task, timing};
use crate::base::clock;
use crate::compile::chart::{
    ExprId, Fact, Gate, Op, Owner, Pattern, Raw, Shape, Since, StateIndex, Statement, Transition,
    Trigger,
};
use crate::compile::check::typing::{self, Awaited, Written};
use crate::document::model::Outcome;

pub(super) fn lower(l: &mut Lowering, written: typing::Transition, position: usize) {
    let mut transition = Transition { is_drawn: true, position, ..written.bare };
    let (source, owner) = (transition.source, Owner::Transition(l.chart.next_transition()));
    if let Some(events) = written.events {
        transition.trigger = trigger(l, events);
    }
    let guard = written.guard.map(|guard| l.expr(guard.id));
    let is_inside = |&target: &StateIndex| target != source && l.chart.holds(source, target);
    let keeps_source = transition.inside == Some(source)
        || transition.targets.is_empty()
        || (!transition.reenter && transition.targets.iter().all(is_inside));
    let Transition { gates, statements, .. } = &mut transition;
    if keeps_source && (written.after.is_some() || written.result.is_some()) {
        let spent = l.chart.cell_of(owner, source, Fact::Spent, Shape::Bool);
        l.chart.clear_on_entry(source, spent);
        let is_spent = l.chart.exprs.load(spent);
        gates.push((Gate::Once, l.chart.exprs.not(is_spent)));
        statements.push(l.chart.set(spent, true));
    }
    if let Some(outcome) = written.result
        && let Some(work) = task::work(l, source)
    {
        let has_ended = match outcome {
            Outcome::Success => l.chart.exprs.load(work.succeeded),
            Outcome::Failure => l.chart.exprs.load(work.failed),
            Outcome::Any => task::has_ended(&mut l.chart, work),
        };
        gates.push((Gate::Result, has_ended));
    }
    if let Some(after) = written.after {
        let seconds = timing::sampled_on_entry(l, source, owner, "after", after);
        gates.push((Gate::Timer, l.chart.exprs.test(Op::Elapsed(Since::Entry(source), seconds))));
    }
    if let Some(every) = written.every {
        let seconds = timing::sampled_on_entry(l, source, owner, "every", every);
        gates.push((Gate::Timer, l.chart.exprs.test(Op::Every(source, seconds))));
    }
    gates.extend(guard.map(|guard| (Gate::Guard, guard)));
    if let (Some(guard), Some(seconds)) = (written.guard, written.sustained) {
        gates.push((Gate::Timer, sustained(l, source, owner, guard, seconds)));
    }
    if let Some(seconds) = written.cooldown {
        let cooldown = timing::cooldown(l, source, owner, seconds);
        gates.push((Gate::Cooldown, cooldown.is_over));
        statements.extend(cooldown.start);
    }
    let cooling = typing::cooling(&l.chart, &transition);
    let cooling: Vec<_> = cooling.filter(|it| l.states[it.0.index()].cooldown.is_some()).collect();
    for (state, is_target) in cooling {
        let Some(mut is_open) = timing::state_cooldown(l, state).map(|it| it.is_over) else {
            continue;
        };
        if !is_target {
            let is_active = l.chart.exprs.test(Op::Active(state));
            is_open = l.chart.exprs.any(&[is_active, is_open]);
        }
        transition.gates.push((Gate::Cooldown, is_open));
    }
    transition.statements.append(&mut l.statements(written.statements));
    l.chart.add_transition(transition);
}

pub(super) fn lower_interrupt(l: &mut Lowering, written: typing::Transition) {
    let mut transition = Transition { is_drawn: true, ..written.bare };
    let guard = match written.events {
        Some(events) => {
            transition.trigger = trigger(l, events);
            written.guard.map(|guard| l.expr(guard.id))
        }
        None => written.guard.map(|guard| rising_edge(l, transition.source, guard)),
    };
    transition.gates.extend(guard.map(|guard| (Gate::Guard, guard)));
    l.chart.add_transition(transition);
}

fn trigger(l: &mut Lowering, events: Vec<Awaited>) -> Trigger {
    let pattern = |awaited| match awaited {
        Awaited::Pattern(pattern) => pattern,
        Awaited::Done(state, at) => {
            if let Some(at) = at.filter(|_| completion::is_complete(l, state).is_none()) {
                l.notes.vain_waits.push((at, state));
            }
            Pattern::Event(completion::done_event(l, state))
        }
    };
    Trigger::Events(events.into_iter().map(pattern).collect())
}

/// Lowers `for`: a mark that is set while the guard is true.
fn sustained(
    l: &mut Lowering,
    source: StateIndex,
    owner: Owner,
    guard: Written,
    seconds: Written,
) -> ExprId {
    let seconds = timing::sampled_on_entry(l, source, owner, "for", seconds);
    let (is_true, chart) = (l.expr(guard.id), &mut l.chart);
    let mark = chart.cell_of(owner, source, Fact::TrueSince, Shape::Wide);
    // How long another guard was true says nothing about this one.
    chart.depends_on(mark, guard.text);
    let since = Since::Sustained(mark, source);
    let [start, unset] = [Op::Start(since), Op::Const(Raw::wide(clock::LONG_AGO as u64))]
        .map(|time| chart.exprs.add(time, Shape::Wide));
    chart.set_on_entry(source, mark, unset);
    let [start, stop] = [start, unset].map(|time| vec![Statement::Set(mark, time)]);
    chart.states[source.index()].tick.push(Statement::If(is_true, start, stop));
    chart.exprs.test(Op::Elapsed(since, seconds))
}

/// True if `guard` is, and has been false since `state` was entered.
fn rising_edge(l: &mut Lowering, state: StateIndex, guard: Written) -> ExprId {
    let (is_true, chart) = (l.expr(guard.id), &mut l.chart);
    let owner = Owner::Transition(chart.next_transition());
    let held = chart.cell_of(owner, state, Fact::StillTrue, Shape::Bool);
    chart.depends_on(held, guard.text);
    let has_held = chart.exprs.load(held);
    let (holds, was_false) = (chart.exprs.all(&[has_held, is_true]), chart.exprs.not(has_held));
    let state = &mut chart.states[state.index()];
    state.timers.push((held.cell, Statement::Set(held, is_true)));
    state.tick.push(Statement::Set(held, holds));
    chart.exprs.all(&[was_false, is_true])
}
