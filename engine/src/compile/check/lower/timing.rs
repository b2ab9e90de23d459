//! Timers, cooldowns and commitments.

use super::{Lowering, completion, task};
use crate::base::clock;
use crate::compile::chart::{
    Chart, Compare, ExprId, Fact, Kept, Op, Owner, Place, Raw, Shape, Since, StateIndex, Statement,
};
use crate::compile::check::typing::{Commit, Written};
use crate::{Origin, Problem};

pub(super) struct Cooldown {
    pub is_over: ExprId,
    pub start: Vec<Statement>,
}

/// The value that `written` had when `state` was entered. Snapshots name its cell by `key`.
pub(super) fn sampled_on_entry(
    l: &mut Lowering,
    state: StateIndex,
    owner: Owner,
    key: &'static str,
    written: Written,
) -> ExprId {
    let shape = l.exprs[written.id].shape;
    sampled_into(l, state, written, |chart| chart.cell_of(owner, state, Fact::Kept(key), shape))
}

/// The same with the cell that `place` makes. A constant needs none.
pub(super) fn sampled_into(
    l: &mut Lowering,
    state: StateIndex,
    written: Written,
    place: impl FnOnce(&mut Chart) -> Place,
) -> ExprId {
    let (value, chart) = (l.expr(written.id), &mut l.chart);
    if chart.exprs.as_constant(value).is_some() {
        return value;
    }
    let place = place(chart);
    chart.depends_on(place, written.text);
    chart.states[state.index()].timers.push((place.cell, Statement::Set(place, value)));
    let is_needed = chart.exprs.test(Op::Active(state));
    chart.kept.push(Kept { place, value, is_needed });
    chart.exprs.load(place)
}

/// A cooldown's length is worked out when it starts.
pub(super) fn cooldown(
    l: &mut Lowering,
    state: StateIndex,
    owner: Owner,
    length: Written,
) -> Cooldown {
    let (mut seconds, chart) = (l.expr(length.id), &mut l.chart);
    let is_known = chart.fact(owner, Fact::CooldownStart).is_some();
    let mark = chart.cell_of(owner, state, Fact::CooldownStart, Shape::Wide);
    let mut start = vec![Statement::Set(mark, chart.exprs.add(Op::Now, Shape::Wide))];
    if chart.exprs.as_constant(seconds).is_none() {
        let place = chart.cell_of(owner, state, Fact::Kept("cooldown"), Shape::Float);
        // A reload has no event to work it out from.
        if !is_known && !chart.exprs.reads_event(seconds) {
            chart.depends_on(place, length.text);
            let never = chart.exprs.add(Op::Const(Raw::wide(clock::LONG_AGO as u64)), Shape::Wide);
            let started = chart.exprs.load(mark);
            let is_needed = chart.exprs.compare(Compare::NotEqual, started, never);
            chart.kept.push(Kept { place, value: seconds, is_needed });
        }
        start.push(Statement::Set(place, seconds));
        seconds = chart.exprs.load(place);
    }
    Cooldown { is_over: chart.exprs.test(Op::Elapsed(Since::Mark(mark), seconds)), start }
}

pub(super) fn state_cooldown(l: &mut Lowering, id: StateIndex) -> Option<Cooldown> {
    l.states[id.index()].cooldown.map(|length| cooldown(l, id, id.into(), length))
}

pub(super) fn commitment(l: &mut Lowering, id: StateIndex) {
    let Some((commit, at)) = l.states[id.index()].commit.take() else { return };
    let lasts = match commit {
        Commit::While(guard) => l.expr(guard),
        Commit::For(seconds) => {
            let seconds = sampled_on_entry(l, id, id.into(), "commit", seconds);
            let is_over = l.chart.exprs.test(Op::Elapsed(Since::Entry(id), seconds));
            l.chart.exprs.not(is_over)
        }
        Commit::UntilDone => {
            let has_ended = task::work(l, id).map(|work| task::has_ended(&mut l.chart, work));
            let ends: Vec<_> =
                has_ended.into_iter().chain(completion::is_complete(l, id)).collect();
            if ends.is_empty() {
                warn_if_endless(l, id, &at);
            }
            let is_over = l.chart.exprs.any(&ends);
            l.chart.exprs.not(is_over)
        }
    };
    let is_active = l.chart.exprs.test(Op::Active(id));
    l.chart.states[id.index()].commit = Some(l.chart.exprs.all(&[is_active, lasts]));
}

/// With neither work nor a final child, only the state's own transitions and interrupts can end its commitment.
fn warn_if_endless(l: &mut Lowering, id: StateIndex, at: &Origin) {
    let is_outside = |state: &StateIndex| !l.chart.holds(id, *state);
    let has_way_out = l.chart.transitions.iter().any(|transition| {
        (transition.is_interrupt || !is_outside(&transition.source))
            && transition.targets.iter().any(is_outside)
    });
    if !has_way_out {
        let message = format!(
            "`{}` commits for ever: it has no work, final child or transition that leaves it",
            l.chart.state(id).label()
        );
        let remedy = "commit for some seconds, or give it a way out";
        l.report.add(at, Problem::warning("endless-commit", message).remedy(remedy));
    }
}
