//! The order of one tick, and of a spawn.

use std::collections::BTreeSet;

use super::scratch::Pick;
use super::{Bits, Mask, Occasion, Run, Size, vectorised};
use crate::chart::StateIndex;
use crate::limits;
use crate::program::{DIRTY, RUNNING, Ticker, Woken};

/// How many steps before the limit are kept, to name the states of a cycle.
const RECENT_STEPS: usize = 50;

impl<S: Size> Run<'_, S> {
    pub(crate) fn tick(&mut self) {
        vectorised!({
            self.touched_earlier = *self.plane(DIRTY);
            self.begin_thinking();
            if !self.block.mail.delayed.is_empty() && self.block.mail.next_due <= self.moment.now {
                self.release_delayed();
            }
            if let Some(flag) = self.chart().task_ended.map(|place| self.block.flag(place)) {
                let ended = std::mem::take(self.plane_mut(flag));
                self.settle(&ended);
            }
            self.handle_waiting();

            self.touched_earlier.add(&std::mem::take(&mut self.touched));
            let running = self.running();
            match self.worthwhile_circuit() {
                Some(circuit) => self.run_circuit(circuit),
                None => self.step(Occasion::Polled, &running),
            }
            self.recheck_trees();
            self.settle(&running);
            self.has_settled = true;
            self.handle_waiting();

            self.end_tick();
        })
    }

    /// A tick that is known to fire nothing before its `tick` statements.
    #[inline(always)]
    pub(super) fn tick_quietly(&mut self) {
        self.begin_thinking();
        self.end_tick();
    }

    #[inline(always)]
    fn end_tick(&mut self) {
        self.run_tick_statements();
        self.handle_waiting();
        self.end_thinking();
        // A bot that was stopped in mid-cycle has not settled.
        *self.plane_mut(DIRTY) = self.touched | self.halted;
    }

    /// Starts the bot in `lane`, whose cells are set.
    pub(crate) fn spawn(&mut self, lane: usize, start: &[StateIndex]) {
        vectorised!({
            let lanes = Mask::only(lane);
            self.plane_mut(RUNNING).add(&lanes);
            self.execute(&self.program.birth, &lanes);
            self.enter_towards(StateIndex::ROOT, start, &lanes);
            self.end_entering();
            self.settle_between_ticks(&lanes);
        })
    }

    pub(crate) fn settle_between_ticks(&mut self, lanes: &Mask<S>) {
        vectorised!({
            self.touched = *lanes;
            self.settle(lanes);
            self.plane_mut(DIRTY).add(lanes);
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
    fn settle(&mut self, lanes: &Mask<S>) {
        if !self.program.immediate.lists.is_empty()
            || !self.program.trees.is_empty()
            || !self.scratch.raised.is_empty()
        {
            self.settle_in_steps(*lanes);
        }
    }

    #[inline(never)]
    fn settle_in_steps(&mut self, mut lanes: Mask<S>) {
        vectorised!({
            if !self.has_settled {
                self.woken = Woken::ALL;
            }
            while lanes.keep(self.plane(RUNNING), false) && lanes.remove(&self.halted) {
                self.step(Occasion::Immediate, &lanes);
                let mut fired = Mask::EMPTY;
                for pick in &self.scratch.picks {
                    fired.add(&pick.lanes);
                }
                if lanes.remove(&fired) && !self.program.trees.is_empty() {
                    fired.add(&self.step_trees(&lanes));
                }
                if lanes.remove(&fired) && lanes.keep(&self.scratch.raised.filled(), false) {
                    for lane in lanes.lanes() {
                        self.scratch.hand[lane] = self.scratch.raised.pop(lane).unwrap_or_default();
                    }
                    self.step_over_events(lanes);
                }
                lanes.add(&fired);
                if lanes.any() {
                    self.count_step(lanes);
                }
            }
        })
    }

    /// Returns the lanes in which a tree took a step.
    #[inline(never)]
    fn step_trees(&mut self, lanes: &Mask<S>) -> Mask<S> {
        vectorised!({
            let (trees, mut moved) = (&self.program.trees, Mask::EMPTY);
            for group in &trees.groups {
                for bit in Bits(self.block.occupied.words[group.word] & group.states) {
                    let tree = trees.entry(group, bit);
                    let mut moving = *self.active(tree.state) & *lanes;
                    self.look_afresh();
                    if moving.any() && self.narrow(tree.wants_step, &mut moving) {
                        self.step(Occasion::Trees, &moving);
                        self.execute(&tree.on_step, &moving);
                        moved.add(&moving);
                        self.woken = Woken::ALL;
                    }
                }
            }
            self.touched.add(&moved);
            moved
        })
    }

    #[inline(never)]
    fn recheck_trees(&mut self) {
        vectorised!({
            let trees = &self.program.trees;
            for group in &trees.groups {
                for bit in Bits(self.block.occupied.words[group.word] & group.states) {
                    let (tree, mut lanes) = (trees.entry(group, bit), Mask::EMPTY);
                    let thinking = tree.think.map(|think| &self.scratch.thinking[think]);
                    if lanes.both(self.active(tree.state), self.plane(RUNNING))
                        && thinking.is_none_or(|thinking| lanes.keep(thinking, false))
                    {
                        self.execute(&tree.on_think, &lanes);
                    }
                }
            }
        })
    }

    #[inline(always)]
    fn handle_waiting(&mut self) {
        while !self.block.mail.waiting.is_empty() {
            self.handle_next_waiting();
        }
    }

    #[inline(never)]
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
            self.settle(&lanes);
        })
    }

    /// One step for each of `lanes` over the event in its hand. Those with the same event go together.
    #[inline(never)]
    fn step_over_events(&mut self, mut lanes: Mask<S>) {
        vectorised!({
            while let Some(first) = lanes.lanes().next() {
                let class = self.scratch.hand[first].class;
                let alike = lanes.filter(|lane| self.scratch.hand[lane].class == class);
                self.execute(
                    self.program.preludes.get(class as usize).map_or(&[], |it| it),
                    &alike,
                );
                self.touched.add(&alike);
                self.woken = Woken::ALL;
                self.step(Occasion::Event(class), &alike);
                lanes.remove(&alike);
            }
        })
    }

    #[inline(always)]
    fn run_tick_statements(&mut self) {
        // The guards that read what these write are restless, so they need not make a bot dirty.
        let (ticking, before) = (&self.program.ticking, std::mem::take(&mut self.touched));
        let mut lanes = Mask::EMPTY;
        self.is_ticking = true;
        for group in &ticking.groups {
            for bit in Bits(self.block.occupied.words[group.word] & group.states) {
                let Ticker { state, think, instructions } = ticking.entry(group, bit);
                let thinking = think.map(|think| &self.scratch.thinking[think]);
                if lanes.both(self.active(*state), self.plane(RUNNING))
                    && thinking.is_none_or(|thinking| lanes.keep(thinking, false))
                {
                    self.execute(instructions, &lanes);
                    self.wake(&self.program.wakes.ticks, state.index());
                }
            }
        }
        self.is_ticking = false;
        let ticked = std::mem::replace(&mut self.touched, before);
        self.settle(&ticked);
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
                    Some(to) => self.block.output.message(lane, to, delayed.letter),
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
        let mut sources: BTreeSet<StateIndex> =
            fired.map(|pick| chart.transition(pick.transition).source).collect();
        let is_moving = |state: &StateIndex| {
            let tree = chart.state(*state).tree.as_ref();
            tree.is_some_and(|tree| self.block.bit(self.block.flag(tree.moving), lane))
        };
        sources.extend(self.block.active(lane).filter(is_moving));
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
