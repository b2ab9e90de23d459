//! Moves living bots from one machine to another.

mod carry;
mod loss;
mod nodes;
mod pairing;
mod pairs;
mod transitions;
mod trees;

use std::sync::Arc;

use super::host::{Outside, Screened};
use super::{Bots, Crowd};
use crate::game::calls::{Bound, Game};
use crate::run::{BLOCK, Block, Context, Moment, Time};
use crate::{Bindings, Change, Happening, Machine, Problems, StateId};
use carry::Course;
use loss::Losses;
pub use loss::{Loss, LossKind};
use pairs::Pairs;

impl<G> Crowd<G> {
    /// Moves every bot to `machine`, keeping all that still matches, by the rules in the manual.
    ///
    /// If the machine needs a function that the game lacks, it fails and nothing changes. [`Crowd::losses`] tells what did not match.
    pub fn reload(&mut self, game: &mut G, machine: &Machine) -> Result<(), Problems> {
        self.reload_with(game, machine, &self.bound.bindings.clone())
    }

    /// Like [`Crowd::reload`], with other bindings from now on.
    pub fn reload_with(
        &mut self,
        game: &mut G,
        machine: &Machine,
        bindings: &Bindings<G>,
    ) -> Result<(), Problems> {
        let bound = Arc::new(Bound::new(machine, bindings)?);
        self.bots.reload(game, machine, &self.bound, &bound);
        self.bound = bound;
        Ok(())
    }

    /// What the last reload or restore could not keep.
    pub fn losses(&self) -> &[Loss] {
        &self.bots.report.losses
    }
}

/// A reload of which the old machine's part is done.
struct Halfway {
    pairs: Pairs,
    /// By block.
    courses: Vec<Course>,
    losses: Losses,
}

impl Bots {
    pub(super) fn reload<G>(
        &mut self,
        game: &mut G,
        machine: &Machine,
        old: &Bound<G>,
        new: &Bound<G>,
    ) {
        self.report.begin();
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.write_inputs(bots));
        let halfway = self.leave_old(&mut (old, &mut *game), machine);
        self.enter_new(&mut (new, game), machine, halfway);
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.reloaded(bots));
    }

    /// Brings the bot of the crowd `alone`, in a block that already has its slot here, over to this crowd's machine.
    pub(super) fn reload_alone<G>(
        &mut self,
        game: &mut G,
        [old_bound, new_bound]: [&Bound<G>; 2],
        alone: &mut Bots,
        mut block: Block,
    ) -> Block {
        let (before, machine) = (alone.machine.clone(), self.machine.clone());
        let (old, new, mut losses) = (before.program(), machine.program(), Losses::default());
        let time = Time { now: alone.moment.time.now, ..self.pause().time };
        let moment = Moment { time, is_observed: false, ..self.pause() };
        let pairs = Pairs::new(&old.chart, &new.chart);
        let mut course = Course::new(&pairs, &old.chart, &new.chart, &block);
        course.count_losses(&pairs, old, &block, &mut losses);
        let host =
            Outside { senses: &(old_bound, &*game), roster: &self.roster, peers: &self.peers };
        // This crowd's table of peers is not in the terms of that machine.
        let blind = Screened { host: &host, sees: |_, _| false };
        course.leave(&pairs, &Context::new(old, &moment, &blind), &mut block);
        self.pool.gather(old, &mut block, &self.roster);
        let mut translate = |letter: &_| carry::translate(letter, old, new, &mut losses);
        block
            .output
            .messages
            .retain_mut(|message| translate(&message.2).map(|it| message.2 = it).is_some());
        alone.post.filter_map(translate);
        block.end_run();
        self.dispatch_stranger(&mut (old_bound, &mut *game), &mut block);

        let mut block = course.carry(&pairs, old, new, &mut block, &mut losses);
        self.report.losses = losses.list();
        self.peers.publish_one(new, &block, 0);
        let host =
            Outside { senses: &(new_bound, &*game), roster: &self.roster, peers: &self.peers };
        course.arrive(&pairs, &Context::new(new, &moment, &host), &mut block);
        block.end_run();
        self.dispatch_stranger(&mut (new_bound, game), &mut block);
        block
    }

    fn leave_old(&mut self, game: &mut dyn Game, machine: &Machine) -> Halfway {
        let (pairs, moment) = (Pairs::new(self.machine.chart(), machine.chart()), self.pause());
        let (mut courses, mut losses) = (Vec::new(), Losses::default());
        for index in 0..self.blocks.len() {
            let course =
                Course::new(&pairs, self.machine.chart(), machine.chart(), &self.blocks[index]);
            course.count_losses(&pairs, self.machine.program(), &self.blocks[index], &mut losses);
            let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
            course.leave(
                &pairs,
                &Context::new(self.machine.program(), &moment, &host),
                &mut self.blocks[index],
            );
            courses.push(course);
        }
        (0..self.blocks.len()).for_each(|block| self.end_run(game, block));
        Halfway { pairs, courses, losses }
    }

    fn enter_new(
        &mut self,
        game: &mut dyn Game,
        machine: &Machine,
        Halfway { pairs, mut courses, mut losses }: Halfway,
    ) {
        let observed = self.roster.occupied().take_while(|_| self.moment.is_observed);
        let kept: Vec<_> = observed.map(|slot| (slot, self.kept_states(slot))).collect();
        let before = std::mem::replace(&mut self.machine, machine.clone());
        let (old, new, moment) = (before.program(), machine.program(), self.pause());
        for (block, course) in self.blocks.iter_mut().zip(&mut courses) {
            *block = course.carry(&pairs, old, new, block, &mut losses);
        }
        kept.into_iter().for_each(|(slot, states)| self.report_new_handles(slot, states));
        self.post.filter_map(|letter| carry::translate(letter, old, new, &mut losses));
        self.report.losses = losses.list();
        self.peers = self.peers.reloaded(old, new, &self.blocks);
        self.referee.iter_mut().for_each(|referee| referee.reload(&old.chart, &new.chart));
        for (block, course) in self.blocks.iter_mut().zip(&courses) {
            let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
            course.arrive(&pairs, &Context::new(new, &moment, &host), block);
        }
        (0..self.blocks.len()).for_each(|block| self.end_run(game, block));
        #[cfg(feature = "debug")]
        self.watch(self.watched);
    }

    /// Halfway through a reload, a bot can be in a state without being in its parent.
    fn kept_states(&self, slot: usize) -> Vec<StateId> {
        let (block, program) = (&self.blocks[slot / BLOCK], self.machine.program());
        let kept = program.chart.states.iter().filter(|it| block.is_active(it.id, slot % BLOCK));
        kept.map(|state| program.catalog.state(state.id).id).collect()
    }

    /// A state that a bot keeps under another handle is exited as the one and entered as the other, so that the changes add up.
    fn report_new_handles(&mut self, slot: usize, before: Vec<StateId>) {
        let (bot, after) = (self.roster.id(slot), self.kept_states(slot));
        let exits =
            before.iter().rev().filter(|it| !after.contains(it)).map(|&it| Happening::Exited(it));
        let entries =
            after.iter().filter(|it| !before.contains(it)).map(|&it| Happening::Entered(it));
        self.report.changes.extend(exits.chain(entries).map(|what| Change { bot, what }));
    }
}
