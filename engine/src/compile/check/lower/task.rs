//! A state's work, and the cells of a task.

use std::collections::HashSet;

use super::Lowering;
use crate::base::digest::mix_text;
use crate::compile::chart::{
    Chart, Compare, ExprId, Fact, Gate, Op, Owner, Place, Shape, StateIndex, Statement, TaskSite,
    Transition, Work,
};
use crate::compile::check::emit::compact;
use crate::compile::check::typing::Task;

/// Where the result of the state's task, tree or schedule is kept, if it has one.
pub(super) fn work(l: &mut Lowering, id: StateIndex) -> Option<Work> {
    let call = l.states[id.index()].work?;
    let [succeeded, failed] = [Fact::Succeeded, Fact::Failed].map(|end| {
        let place = l.chart.state_cell(id, end, Shape::Bool);
        l.chart.depends_on(place, call)
    });
    Some(Work { succeeded, failed })
}

pub(super) fn has_ended(chart: &mut Chart, work: Work) -> ExprId {
    let ends = [work.succeeded, work.failed].map(|flag| chart.exprs.load(flag));
    chart.exprs.any(&ends)
}

/// A node brings the cells for its result, and the flag that has its tree take a step.
pub(super) fn lower(l: &mut Lowering, id: StateIndex, task: Task, in_tree: Option<(Work, Place)>) {
    let (call, follows) = (l.call(task.call), task.follows);
    let Some(work) = in_tree.map(|node| node.0).or_else(|| work(l, id)) else { return };
    let chart = &mut l.chart;
    // A reload restarts a task whose call, or the types in it, were edited.
    let types: Vec<_> = chart.tasks[call.index].args.iter().map(ToString::to_string).collect();
    let source = format!("{}{}", compact(task.text), types.join(","));
    let cell = |chart: &mut Chart, fact, shape| {
        let place = chart.state_cell(id, fact, shape);
        chart.depends_on(place, &source)
    };
    let [serial, stamp] = [Fact::Serial, Fact::Stamp].map(|fact| cell(chart, fact, Shape::Int));
    let running = cell(chart, Fact::Running, Shape::Bool);
    let (mut start, mut args) = (Vec::new(), Vec::new());
    for (index, &value) in call.args.iter().enumerate() {
        let shape = chart.exprs[value].shape;
        let place = cell(chart, Fact::Argument(index), shape);
        args.push(place);
        start.push(Statement::Set(place, value));
    }
    // Before `enter`, so that nothing sees the result of the last time.
    chart.clear_on_entry(id, work.succeeded);
    chart.clear_on_entry(id, work.failed);
    let count = chart.state_cell(StateIndex::ROOT, Fact::TasksStarted, Shape::Int);
    start.push(chart.set(running, true));
    chart.task_ended = Some(chart.state_cell(StateIndex::ROOT, Fact::TaskEnded, Shape::Bool));
    chart.states[id.index()].task = Some(chart.task_sites.len());
    let key = mix_text(mix_text(0, &chart.state(id).path), &source);
    let (state, task, moving) = (id, call.index, in_tree.map(|node| node.1));
    let site =
        TaskSite { state, task, key, start, args, count, serial, stamp, running, work, moving };
    chart.task_sites.push(site);
    if follows {
        follow(chart, &call.args);
    }
}

/// Restarts the last site's task on a think where `values` are not its arguments. A node's only while it runs.
fn follow(chart: &mut Chart, values: &[ExprId]) {
    let index = chart.task_sites.len() - 1;
    let (TaskSite { state, args, running, moving, .. }, exprs) =
        (&chart.task_sites[index], &mut chart.exprs);
    let has_changed = |(&place, &new): (&Place, &ExprId)| {
        let old = exprs.load(place);
        let mut needs = vec![exprs.compare(Compare::NotEqual, old, new)];
        if matches!(place.shape, Shape::Float | Shape::Vec3) {
            // One NaN is as good as another.
            let is_number = [old, new].map(|it| exprs.compare(Compare::Equal, it, it));
            needs.push(exprs.any(&is_number));
        }
        exprs.all(&needs)
    };
    let changes: Vec<_> = args.iter().zip(values).map(has_changed).collect();
    let mut needs = Vec::from_iter(moving.map(|_| exprs.load(*running)));
    needs.push(exprs.any(&changes));
    let (state, test) = (*state, exprs.all(&needs));
    let own = chart.transitions.iter().rev().take_while(|it| it.source == state);
    let waiting = own.filter(|it| it.gates.iter().any(|gate| gate.0 == Gate::Result));
    let spent: Vec<_> =
        waiting.filter_map(|it| chart.fact(Owner::Transition(it.id), Fact::Spent)).collect();
    let mut restart = vec![Statement::Restart(index)];
    restart.extend(spent.into_iter().map(|flag| chart.set(flag, false)));
    chart.states[state.index()].tick.push(Statement::If(test, restart, Vec::new()));
}

/// A tree can end as it is entered, so where its result re-enters its state, all that wait for the result wait a tick.
pub(super) fn delay_restarts(chart: &mut Chart) {
    let result = |it: &Transition| it.gates.iter().position(|gate| gate.0 == Gate::Result);
    let restarts = |transition: &&Transition| {
        result(transition).is_some()
            && chart.state(transition.source).task.is_none()
            && transition.targets.iter().any(|&target| chart.holds(target, transition.source))
    };
    let delayed: HashSet<_> =
        chart.transitions.iter().filter(restarts).map(|it| it.source).collect();
    for transition in chart.transitions.iter_mut().filter(|it| delayed.contains(&it.source)) {
        if let Some(gate) = result(transition) {
            let needs = [transition.gates[gate].1, chart.exprs.test(Op::Aged(transition.source))];
            transition.gates[gate].1 = chart.exprs.all(&needs);
        }
    }
}
