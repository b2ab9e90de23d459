//! Moves living bots from one machine to another.

mod carry;
mod pairs;

use std::sync::Arc;

use super::host::Outside;
use super::{Bots, Crowd};
use crate::game::{Bound, Game};
use crate::runtime::with_run;
use crate::{Bindings, Machine, Problems};
use carry::Course;
use pairs::Pairs;

impl<G> Crowd<G> {
    /// Moves every bot to `machine`, keeping all that still matches, by the rules in the manual.
    ///
    /// If the machine needs a function that the game lacks, it fails and nothing changes.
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
}

/// A reload of which the old machine's part is done.
struct Halfway {
    pairs: Pairs,
    /// By block.
    courses: Vec<Course>,
}

impl Bots {
    pub(super) fn reload<G>(
        &mut self,
        game: &mut G,
        machine: &Machine,
        old: &Bound<G>,
        new: &Bound<G>,
    ) {
        let halfway = self.leave_old(&mut (old, &mut *game), machine);
        self.enter_new(&mut (new, game), machine, halfway);
    }

    fn leave_old(&mut self, game: &mut dyn Game, machine: &Machine) -> Halfway {
        let (pairs, moment) = (Pairs::new(self.machine.chart(), machine.chart()), self.pause());
        let mut courses = Vec::new();
        for index in 0..self.blocks.len() {
            let course =
                Course::new(&pairs, self.machine.chart(), machine.chart(), &self.blocks[index]);
            let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
            with_run!(self.machine.program(), &moment, &host, &mut self.blocks[index], |run| {
                course.leave(&pairs, run)
            });
            courses.push(course);
        }
        (0..self.blocks.len()).for_each(|block| self.dispatch(game, block));
        // They name states of the old machine.
        self.report.changes.clear();
        Halfway { pairs, courses }
    }

    fn enter_new(
        &mut self,
        game: &mut dyn Game,
        machine: &Machine,
        Halfway { pairs, courses }: Halfway,
    ) {
        let before = std::mem::replace(&mut self.machine, machine.clone());
        let (old, new, moment) = (before.program(), machine.program(), self.pause());
        for (block, course) in self.blocks.iter_mut().zip(&courses) {
            *block = course.carry(&pairs, old, new, block);
        }
        self.post.messages.iter_mut().for_each(|message| {
            message.letter = new.events.translate(&message.letter, &old.events)
        });
        self.peers = self.peers.reloaded(old, new, &self.blocks);
        for (block, course) in self.blocks.iter_mut().zip(&courses) {
            let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
            with_run!(new, &moment, &host, block, |run| course.arrive(&pairs, run));
        }
        (0..self.blocks.len()).for_each(|block| self.dispatch(game, block));
        #[cfg(feature = "debug")]
        self.watch(self.watched);
    }
}
