//! Finds why a transition did not fire, by asking its conditions again in the recorded steps.

use super::replay::Replay;
use super::{Happening, Trace, Verdict};
use crate::TransitionId;
use crate::compile::chart::{Fact, Gate, Transition, TransitionIndex, Trigger};
use crate::program::{PAUSED, Program, think_of};
use crate::run::Frame;

pub(super) fn explain(trace: &Trace, id: TransitionId) -> Verdict {
    #[cfg(feature = "link")]
    if let Some(received) = &trace.received {
        return received.verdicts.get(&id).cloned().unwrap_or(Verdict::SourceInactive);
    }
    let Some(transition) = transition(trace, id) else {
        return Verdict::NotAsked;
    };
    if trace.record.happenings.iter().flatten().any(|happening| *happening == Happening::Fired(id))
    {
        return Verdict::Fired;
    }
    if let Some(index) = last_asking(trace, transition) {
        return explain_in(trace, transition, index);
    }
    let was_active = trace
        .record
        .frames
        .iter()
        .map(|frame| &frame.bot)
        .chain([&trace.end])
        .any(|bot| bot.is_active(transition.source, 0));
    match transition.trigger {
        _ if !was_active
            || trace.record.frames.iter().any(|frame| asks(trace, frame, transition)) =>
        {
            Verdict::SourceInactive
        }
        _ if trace.end.bit(PAUSED, 0) => Verdict::Paused,
        Trigger::Events(_) => Verdict::NoEvent,
        _ => Verdict::NotAsked,
    }
}

pub(super) fn guard(trace: &Trace, id: TransitionId) -> Option<bool> {
    #[cfg(feature = "link")]
    if let Some(received) = &trace.received {
        return received.guards.get(&id).copied();
    }
    let transition = transition(trace, id)?;
    let guard = transition.guard()?;
    let fired = trace
        .record
        .happenings
        .iter()
        .rposition(|happenings| happenings.contains(&Happening::Fired(id)));
    match fired.or_else(|| last_asking(trace, transition)) {
        Some(index) => Replay::before(trace, &trace.record.frames[index]).truth(guard),
        None if trace.machine.chart().exprs.reads_event(guard) => None,
        None => Replay::at_end(trace).truth(guard),
    }
}

pub(super) fn reason(trace: &Trace, id: TransitionId) -> Option<String> {
    let fired =
        trace.record.happenings.iter().rposition(|it| it.contains(&Happening::Fired(id)))?;
    let (frame, transition) = (&trace.record.frames[fired], transition(trace, id)?);
    let waits = transition.gates.iter().any(|gate| gate.0 == Gate::Result);
    let result = result(trace, transition, frame).filter(|_| waits).map(|has_succeeded| {
        format!("the task or tree had {}", if has_succeeded { "succeeded" } else { "failed" })
    });
    let guard = transition.guard().map(|guard| Replay::before(trace, frame).support(guard));
    result.into_iter().chain(guard).reduce(|result, guard| format!("{result}, and {guard}"))
}

/// Whether the work of the transition's source had succeeded before that step, if it had ended.
fn result(trace: &Trace, transition: &Transition, frame: &Frame) -> Option<bool> {
    let Program { chart, layout, .. } = trace.machine.program();
    let has = |fact| {
        chart.fact(transition.source, fact).is_some_and(|it| frame.bot.bit(layout.flag(it), 0))
    };
    (has(Fact::Succeeded) || has(Fact::Failed)).then(|| has(Fact::Succeeded))
}

pub(super) fn transition(trace: &Trace, id: TransitionId) -> Option<&Transition> {
    Some(trace.machine.chart().transition(trace.machine.catalog().find_transition(id)?))
}

fn explain_in(trace: &Trace, transition: &Transition, index: usize) -> Verdict {
    let frame = &trace.record.frames[index];
    let replay = Replay::before(trace, frame);
    let Program { chart, layout, .. } = trace.machine.program();
    let is_resting =
        think_of(chart, transition).is_some_and(|think| !frame.bot.bit(layout.thinking[think], 0));
    let closed = || transition.gates.iter().filter(|gate| replay.truth(gate.1) == Some(false));
    // A false guard says more than the timer that it keeps from running.
    let early = closed().filter(|gate| !gate.0.is_late()).min_by_key(|gate| gate.0 == Gate::Timer);
    match early.or_else(|| closed().next().filter(|_| !holds(trace, transition, frame))) {
        Some((Gate::Once, _)) => Verdict::AlreadyFired,
        Some((Gate::Result, _)) => match result(trace, transition, frame) {
            None => Verdict::NoResult,
            Some(has_succeeded) => Verdict::OtherResult { has_succeeded },
        },
        Some(&(Gate::Guard, guard)) => Verdict::GuardFalse(replay.blame(guard)),
        Some(&(Gate::Timer, timer)) => Verdict::Waiting { seconds: replay.seconds_left(timer) },
        Some(&(Gate::Cooldown, timer)) => {
            Verdict::CoolingDown { seconds: replay.seconds_left(timer) }
        }
        Some(&(Gate::Commitment(state), _)) => {
            Verdict::Committed { state: trace.machine.catalog().state(state).id }
        }
        Some(&(Gate::Claim(_), _)) if is_resting => Verdict::NotThinking,
        Some(&(Gate::Claim(state), _)) => match winner(trace, transition, index) {
            Some(to) if to < transition.id => {
                Verdict::Lost { to: trace.machine.catalog().transition(to).id }
            }
            _ => replay.no_token(state),
        },
        None if is_resting => Verdict::NotThinking,
        None => match winner(trace, transition, index) {
            Some(to) => Verdict::Lost { to: trace.machine.catalog().transition(to).id },
            None if holds(trace, transition, frame) => Verdict::Holds,
            None => Verdict::NotAsked,
        },
    }
}

/// The transition that fired or held in that step, and so kept this one from it.
fn winner(trace: &Trace, loser: &Transition, index: usize) -> Option<TransitionIndex> {
    let (chart, frame) = (trace.machine.chart(), &trace.record.frames[index]);
    let fired = trace.record.happenings[index].iter().filter_map(|happening| match happening {
        Happening::Fired(id) => transition(trace, *id),
        _ => None,
    });
    let is_inner = chart.priority == crate::document::model::Priority::Inner;
    let is_held = holds(trace, loser, frame);
    let beats = |rival: &&Transition| {
        let is_in_line = if is_inner {
            chart.holds(loser.asked_at, rival.asked_at)
        } else {
            chart.holds(rival.asked_at, loser.asked_at)
        };
        let overlaps =
            rival.exits.start.max(loser.exits.start) < rival.exits.end.min(loser.exits.end);
        // One that holds exits nothing, so it overlaps with none.
        (is_in_line || (overlaps && !is_held)) && (is_inner || !rival.targets.is_empty())
    };
    let list = plan_list(trace, frame, loser).iter().take_while(|&&id| id != loser.id);
    let holding = list
        .map(|&id| chart.transition(id))
        .find(|it| holds(trace, it, frame) || bids(trace, it, frame));
    holding
        .or_else(|| {
            fired
                .into_iter()
                .find(beats)
                .filter(|rival| !is_held || rival.exits.contains(&loser.targets[0].index()))
        })
        .map(|rival| rival.id)
}

/// Whether it lacks only a token that is free, and so holds until the answer comes.
fn bids(trace: &Trace, transition: &Transition, frame: &Frame) -> bool {
    let (chart, replay) = (trace.machine.chart(), Replay::before(trace, frame));
    let mut gates = transition.gates.iter().take_while(|_| !transition.bids.is_empty());
    match gates.find(|gate| replay.truth(gate.1) != Some(true)) {
        Some(&(Gate::Claim(state), _)) => {
            chart.claim_of(state).and_then(|it| replay.truth(it.is_free)) == Some(true)
        }
        _ => false,
    }
}

fn holds(trace: &Trace, transition: &Transition, frame: &Frame) -> bool {
    let is_open = |gate: &(Gate, _)| {
        gate.0.is_late() || Replay::before(trace, frame).truth(gate.1) == Some(true)
    };
    !transition.holds_in.is_empty()
        && transition.holds_in.iter().all(|&state| frame.bot.is_active(state, 0))
        && transition.gates.iter().all(is_open)
}

/// The last step of the transition's kind in which its source was active.
fn last_asking(trace: &Trace, transition: &Transition) -> Option<usize> {
    trace.record.frames.iter().rposition(|frame| {
        frame.bot.is_active(transition.source, 0) && asks(trace, frame, transition)
    })
}

fn asks(trace: &Trace, frame: &Frame, transition: &Transition) -> bool {
    plan_list(trace, frame, transition).contains(&transition.id)
}

/// The transitions that the step asks at the same state as this one.
fn plan_list<'t>(
    trace: &'t Trace,
    frame: &Frame,
    transition: &Transition,
) -> &'t [TransitionIndex] {
    trace.machine.program().plans.list(trace.machine.chart(), frame.occasion, transition.asked_at)
}
