//! Finds why a transition did not fire, by asking its conditions again in the recorded steps.

use super::{Happening, Trace, Verdict};
use crate::TransitionId;
use crate::compile::chart::{Gate, Transition, TransitionIndex, Trigger};
use crate::program::{Program, think_of};
use crate::run::Frame;

impl Trace {
    /// Whether the transition fired in this tick, or why not.
    pub fn explain(&self, id: TransitionId) -> Verdict {
        #[cfg(feature = "link")]
        if let Some(received) = &self.received {
            return received.verdicts.get(&id).cloned().unwrap_or(Verdict::SourceInactive);
        }
        let Some(transition) = self.transition(id) else {
            return Verdict::NotAsked;
        };
        if self
            .record
            .happenings
            .iter()
            .flatten()
            .any(|happening| *happening == Happening::Fired(id))
        {
            return Verdict::Fired;
        }
        if let Some(index) = self.last_asking(transition) {
            return self.explain_in(transition, index);
        }
        let was_active = self
            .record
            .frames
            .iter()
            .map(|frame| &frame.bot)
            .chain([&self.end])
            .any(|bot| bot.is_active(transition.source, 0));
        match transition.trigger {
            _ if !was_active
                || self.record.frames.iter().any(|frame| self.asks(frame, transition)) =>
            {
                Verdict::SourceInactive
            }
            Trigger::Events(_) => Verdict::NoEvent,
            _ => Verdict::NotAsked,
        }
    }

    /// The value of the transition's `when` in the step that fired or last asked it, or else after the tick.
    ///
    /// It is `None` without a `when`, or if that depends on an event that did not come or a condition that was not asked.
    pub fn guard(&self, id: TransitionId) -> Option<bool> {
        #[cfg(feature = "link")]
        if let Some(received) = &self.received {
            return received.guards.get(&id).copied();
        }
        let transition = self.transition(id)?;
        let guard = transition.guard()?;
        let fired = self
            .record
            .happenings
            .iter()
            .rposition(|happenings| happenings.contains(&Happening::Fired(id)));
        match fired.or_else(|| self.last_asking(transition)) {
            Some(index) => self.replay(&self.record.frames[index]).truth(guard),
            None if self.machine.chart().exprs.reads_event(guard) => None,
            None => self.replay_end().truth(guard),
        }
    }

    /// For a transition that fired and has a `when`: the parts of that which were true, with their values.
    pub fn reason(&self, id: TransitionId) -> Option<String> {
        let fired =
            self.record.happenings.iter().rposition(|it| it.contains(&Happening::Fired(id)))?;
        Some(self.replay(&self.record.frames[fired]).support(self.transition(id)?.guard()?))
    }

    pub(super) fn transition(&self, id: TransitionId) -> Option<&Transition> {
        Some(self.machine.chart().transition(self.machine.catalog().find_transition(id)?))
    }

    fn explain_in(&self, transition: &Transition, index: usize) -> Verdict {
        let frame = &self.record.frames[index];
        let replay = self.replay(frame);
        let Program { chart, layout, .. } = self.machine.program();
        let is_resting = think_of(chart, transition)
            .is_some_and(|think| !frame.bot.bit(layout.thinking[think], 0));
        let closed = || transition.gates.iter().filter(|gate| replay.truth(gate.1) == Some(false));
        // A false guard says more than the timer that it keeps from running.
        let early =
            closed().filter(|gate| !gate.0.is_late()).min_by_key(|gate| gate.0 == Gate::Timer);
        match early.or_else(|| closed().next().filter(|_| !self.holds(transition, frame))) {
            Some((Gate::Once, _)) => Verdict::AlreadyFired,
            Some((Gate::Result, _)) => Verdict::NoResult,
            Some(&(Gate::Guard, guard)) => Verdict::GuardFalse(replay.blame(guard)),
            Some(&(Gate::Timer, timer)) => Verdict::Waiting { seconds: replay.seconds_left(timer) },
            Some(&(Gate::Cooldown, timer)) => {
                Verdict::CoolingDown { seconds: replay.seconds_left(timer) }
            }
            Some(&(Gate::Commitment(state), _)) => {
                Verdict::Committed { state: self.machine.catalog().state(state).id }
            }
            Some(&(Gate::Claim(_), _)) if is_resting => Verdict::NotThinking,
            Some(&(Gate::Claim(state), _)) => match self.winner(transition, index) {
                Some(to) if to < transition.id => {
                    Verdict::Lost { to: self.machine.catalog().transition(to).id }
                }
                _ => replay.no_token(state),
            },
            None if is_resting => Verdict::NotThinking,
            None => match self.winner(transition, index) {
                Some(to) => Verdict::Lost { to: self.machine.catalog().transition(to).id },
                None if self.holds(transition, frame) => Verdict::Holds,
                None => Verdict::NotAsked,
            },
        }
    }

    /// The transition that fired or held in that step, and so kept this one from it.
    fn winner(&self, loser: &Transition, index: usize) -> Option<TransitionIndex> {
        let (chart, frame) = (self.machine.chart(), &self.record.frames[index]);
        let fired = self.record.happenings[index].iter().filter_map(|happening| match happening {
            Happening::Fired(id) => self.transition(*id),
            _ => None,
        });
        let is_inner = chart.priority == crate::document::model::Priority::Inner;
        let is_held = self.holds(loser, frame);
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
        let list = self.plan_list(frame, loser).iter().take_while(|&&id| id != loser.id);
        let holding = list
            .map(|&id| chart.transition(id))
            .find(|it| self.holds(it, frame) || self.bids(it, frame));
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
    fn bids(&self, transition: &Transition, frame: &Frame) -> bool {
        let (chart, replay) = (self.machine.chart(), self.replay(frame));
        let mut gates = transition.gates.iter().take_while(|_| !transition.bids.is_empty());
        match gates.find(|gate| replay.truth(gate.1) != Some(true)) {
            Some(&(Gate::Claim(state), _)) => {
                chart.claim_of(state).and_then(|it| replay.truth(it.is_free)) == Some(true)
            }
            _ => false,
        }
    }

    fn holds(&self, transition: &Transition, frame: &Frame) -> bool {
        let is_open =
            |gate: &(Gate, _)| gate.0.is_late() || self.replay(frame).truth(gate.1) == Some(true);
        !transition.holds_in.is_empty()
            && transition.holds_in.iter().all(|&state| frame.bot.is_active(state, 0))
            && transition.gates.iter().all(is_open)
    }

    /// The last step of the transition's kind in which its source was active.
    fn last_asking(&self, transition: &Transition) -> Option<usize> {
        self.record.frames.iter().rposition(|frame| {
            frame.bot.is_active(transition.source, 0) && self.asks(frame, transition)
        })
    }

    fn asks(&self, frame: &Frame, transition: &Transition) -> bool {
        self.plan_list(frame, transition).contains(&transition.id)
    }

    /// The transitions that the step asks at the same state as this one.
    fn plan_list(&self, frame: &Frame, transition: &Transition) -> &[TransitionIndex] {
        self.machine.program().plans.list(self.machine.chart(), frame.occasion, transition.asked_at)
    }
}
