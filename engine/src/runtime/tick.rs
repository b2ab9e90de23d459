//! The order of one tick, and of a spawn.

use std::collections::BTreeSet;

use super::scratch::Pick;
use super::{Bits, Mask, Occasion, Run, Size, vectorised};
use crate::program::{DIRTY, RUNNING};
use crate::{StateId, limits};

/// How many steps before the limit are kept, to name the states of a cycle.
const RECENT_STEPS: usize = 50;

impl<S: Size> Run<'_, S> {
    pub(crate) fn tick(&mut self) {
        vectorised!({
            self.touched_earlier = self.plane(DIRTY);
            self.begin_thinking();
            if !self.block.mail.delayed.is_empty() && self.block.mail.next_due <= self.moment.now {
                self.release_delayed();
            }
            if let Some(flag) = self.chart().task_ended.map(|place| self.block.flag(place)) {
                let ended = self.plane(flag);
                self.set_plane(flag, Mask::EMPTY);
                self.settle(ended);
            }
            self.handle_waiting();

            self.touched_earlier |= std::mem::replace(&mut self.touched, Mask::EMPTY);
            self.step(Occasion::Polled, self.running());
            self.settle(self.running());
            self.handle_waiting();

            if !self.program.ticking.is_empty() {
                // The guards that read what these write are restless, so they need not make a bot dirty.
                let before = std::mem::replace(&mut self.touched, Mask::EMPTY);
                self.run_tick_statements();
                let ticked = std::mem::replace(&mut self.touched, before);
                self.settle(ticked);
            }
            self.handle_waiting();

            self.end_thinking();
            // A bot that was stopped in mid-cycle has not settled.
            self.set_plane(DIRTY, self.touched | self.halted);
        })
    }

    /// Starts the bot in `lane`, whose cells are set.
    pub(crate) fn spawn(&mut self, lane: usize, start: &[StateId]) {
        let lanes = Mask::only(lane);
        self.blend_plane(RUNNING, lanes, lanes);
        self.chart().birth.iter().for_each(|(_, statement)| self.execute(statement, &lanes));
        self.mark(StateId::ROOT).lanes = lanes;
        start.iter().for_each(|&state| self.aim(state, 0..self.chart().states.len(), &lanes));
        self.enter_marked();
        self.settle_between_ticks(lanes);
    }

    pub(crate) fn settle_between_ticks(&mut self, lanes: Mask<S>) {
        vectorised!({
            self.touched = lanes;
            self.settle(lanes);
            self.blend_plane(DIRTY, lanes, lanes);
        })
    }

    /// Moves the events that were raised to the waiting ones, for a bot that cannot settle now.
    pub(crate) fn postpone_raised(&mut self) {
        for lane in self.scratch.raised.filled::<S>().lanes() {
            while let Some(letter) = self.scratch.raised.pop(lane) {
                if !self.block.mail.deliver(lane, letter) {
                    self.block.output.overflow(lane, &letter);
                }
            }
        }
    }

    #[inline(always)]
    pub(super) fn note_for_cycles(&mut self, picks: &[Pick<S>]) {
        if self.rounds + RECENT_STEPS >= limits::SETTLE_STEPS.into() {
            let is_near = |lane: usize| {
                usize::from(self.scratch.steps[lane]) + RECENT_STEPS >= limits::SETTLE_STEPS.into()
            };
            let near = picks.iter().map(|pick| Pick { lanes: pick.lanes.filter(is_near), ..*pick });
            self.scratch.recent.extend(near.filter(|pick| pick.lanes.any()));
        }
    }

    #[inline(always)]
    fn settle(&mut self, lanes: Mask<S>) {
        if !self.program.immediate.lists.is_empty() || !self.scratch.raised.is_empty() {
            self.settle_in_steps(lanes);
        }
    }

    fn settle_in_steps(&mut self, mut lanes: Mask<S>) {
        vectorised!({
            loop {
                lanes &= self.running() & !self.halted;
                let fired = self.step(Occasion::Immediate, lanes);
                let raising = lanes & !fired & self.scratch.raised.filled();
                if raising.any() {
                    for lane in raising.lanes() {
                        self.scratch.hand[lane] = self.scratch.raised.pop(lane).unwrap_or_default();
                    }
                    self.step_over_events(raising);
                }
                lanes = fired | raising;
                if !lanes.any() {
                    return;
                }
                self.count_step(lanes);
            }
        })
    }

    #[inline(always)]
    fn handle_waiting(&mut self) {
        while !self.block.mail.waiting.is_empty() {
            self.handle_next_waiting();
        }
    }

    fn handle_next_waiting(&mut self) {
        vectorised!({
            let mut echoes = Mask::EMPTY;
            let lanes = self.block.mail.waiting.filled().filter(|lane| {
                self.scratch.hand[lane] = self.block.mail.waiting.pop(lane).unwrap_or_default();
                echoes.insert_if(lane, self.scratch.hand[lane].is_echo);
                !(self.scratch.hand[lane].is_echo && self.halted.contains(lane))
            });
            if (echoes & lanes).any() {
                self.count_step(echoes & lanes);
            }
            self.step_over_events(lanes & self.running());
            self.settle(lanes);
        })
    }

    /// One step for each of `lanes` over the event in its hand. Those with the same event go together.
    fn step_over_events(&mut self, mut lanes: Mask<S>) {
        vectorised!({
            while let Some(first) = lanes.lanes().next() {
                let class = self.scratch.hand[first].class;
                let alike = lanes.filter(|lane| self.scratch.hand[lane].class == class);
                self.step(Occasion::Event(class), alike);
                lanes &= !alike;
            }
        })
    }

    fn run_tick_statements(&mut self) {
        vectorised!({
            let ticking = &self.program.ticking;
            for group in &ticking.groups {
                for bit in Bits(self.block.occupied.words[group.word] & group.states) {
                    let state = self.chart().state(*ticking.entry(group, bit));
                    let lanes = self.active(state.id) & self.running();
                    let lanes =
                        state.think.map_or(lanes, |think| lanes & self.scratch.thinking[think]);
                    if lanes.any() {
                        self.execute_all(&state.tick, &lanes);
                    }
                }
            }
        })
    }

    /// Sends off the delayed messages that are due, the earliest first.
    #[inline(never)]
    fn release_delayed(&mut self) {
        let (now, mail, due) = (self.moment.now, &mut self.block.mail, &mut self.scratch.due);
        mail.next_due = i64::MAX;
        for lane in mail.delayed.filled::<S>().lanes() {
            if mail.delayed.iter(lane).any(|delayed| delayed.due <= now) {
                due.extend(
                    mail.delayed
                        .iter(lane)
                        .copied()
                        .filter(|delayed| delayed.due <= now)
                        .enumerate(),
                );
                mail.delayed.retain(lane, |delayed| delayed.due > now);
            }
            mail.next_due =
                mail.delayed.iter(lane).fold(mail.next_due, |next, delayed| next.min(delayed.due));
            due.sort_unstable_by_key(|(order, delayed)| (delayed.due, *order));
            for (_, delayed) in due.drain(..) {
                match delayed.to {
                    Some(to) => self.block.output.message(to, delayed.letter),
                    None if mail.deliver(lane, delayed.letter) => {}
                    None => self.block.output.overflow(lane, &delayed.letter),
                }
            }
        }
    }

    fn count_step(&mut self, lanes: Mask<S>) {
        self.rounds += 1;
        for lane in lanes.lanes() {
            self.scratch.steps[lane] += 1;
            if self.scratch.steps[lane] == limits::SETTLE_STEPS {
                self.halt(lane);
            }
        }
    }

    #[cold]
    fn halt(&mut self, lane: usize) {
        self.halted.insert(lane);
        let chart = self.chart();
        let fired = self.scratch.recent.iter().filter(|pick| pick.lanes.contains(lane));
        let sources: BTreeSet<StateId> =
            fired.map(|pick| chart.transition(pick.transition).source).collect();
        let mut names: Vec<String> =
            sources.into_iter().map(|state| format!("`{}`", chart.state(state).label())).collect();
        names.dedup();
        let message = format!(
            "it did not settle in {} steps: there is a cycle through {}",
            limits::SETTLE_STEPS,
            names.join(", ")
        );
        self.block.output.fault(lane, message);
    }
}
