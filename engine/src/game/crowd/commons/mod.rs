//! What the bots of a team have in common: shared variables and tokens.
//!
//! Bots only note what they write and want. That is settled after each tick: by the exchange for all its crowds, or else by the crowd
//! alone. A crowd cannot know whether its first exchange is yet to come, so what it settles alone stays open until its next tick.

mod grants;
mod pool;
#[cfg(feature = "debug")]
pub(crate) mod stakes;

use std::borrow::BorrowMut;

pub(super) use grants::Grants;
pub(super) use pool::{Entry, Pool, Round, Write};

use super::{Bots, Crowd, Fault};
use crate::run::{Answering, BLOCK};

/// An exchange's memory for settling.
#[derive(Default)]
pub(super) struct Commons {
    pool: Pool,
    grants: Grants,
    holders: Vec<(u64, crate::Entity)>,
}

impl Commons {
    pub(super) fn settle<G>(&mut self, crowds: &mut [impl BorrowMut<Crowd<G>>]) {
        if !self.settle_writes::<G>(crowds) {
            return;
        }
        self.grants.clear();
        for (index, crowd) in crowds.iter_mut().enumerate() {
            let bots = &mut crowd.borrow_mut().bots;
            self.grants.collect(index, bots.machine.program(), &mut bots.blocks, &bots.roster);
        }
        self.grants.decide(&mut self.holders);
        for (index, crowd) in crowds.iter_mut().enumerate() {
            let bots = &mut crowd.borrow_mut().bots;
            bots.pool.spread(bots.machine.program(), &mut bots.blocks);
            self.grants.answer(index, bots.machine.program(), &mut bots.blocks);
            bots.peers.holders.clone_from(&self.holders);
        }
    }

    /// The bots get the values when they are next spread. It tells whether any crowd has something in common.
    pub(super) fn settle_writes<G>(&mut self, crowds: &mut [impl BorrowMut<Crowd<G>>]) -> bool {
        if !crowds.iter().any(|crowd| crowd.borrow().machine().program().has_commons) {
            return false;
        }
        self.pool.values.clear();
        for crowd in crowds.iter_mut() {
            crowd.borrow_mut().bots.gather_writes();
            self.pool.absorb(&mut crowd.borrow_mut().bots.pool);
        }
        if !self.pool.writes.is_empty() {
            report_misfits(crowds);
        }
        self.pool.commit();
        crowds.iter_mut().for_each(|crowd| crowd.borrow_mut().bots.pool.adopt(&self.pool));
        true
    }
}

/// Machines that give a shared variable different types do not share it, which is a fault of both.
fn report_misfits<G>(crowds: &mut [impl BorrowMut<Crowd<G>>]) {
    let (all, mut faults) =
        (|| crowds.iter().map(|crowd| &crowd.borrow().bots).enumerate(), Vec::new());
    let sharing =
        || all().filter(|(_, bots)| bots.roster.len > 0 && !bots.machine.chart().shared.is_empty());
    for (index, bots) in sharing() {
        for own in &bots.machine.chart().shared {
            // Each is held against the first machine that has it, so the cost stays linear.
            let first = sharing().take_while(|it| it.0 < index).find_map(|(index, other)| {
                let shared = other.machine.chart().shared.iter().find(|it| it.name == own.name)?;
                Some((index, other, shared.copy.shape))
            });
            if let Some((first, other, _)) = first.filter(|it| it.2 != own.copy.shape) {
                let (a, b) = (other.machine.name(), bots.machine.name());
                let message = format!(
                    "`{a}` and `{b}` give the shared `{}` different types, so they do not share it",
                    own.name
                );
                for (index, bots) in [(first, other), (index, bots)] {
                    let bot = bots.roster.occupied().next().map(|slot| bots.roster.id(slot));
                    faults.extend(bot.map(|bot| (index, Fault::new(bot, message.clone()))));
                }
            }
        }
    }
    faults
        .into_iter()
        .for_each(|(index, fault)| crowds[index].borrow_mut().bots.report.fault(fault));
}

impl<G> Crowd<G> {
    /// Gives a crowd that joins others the values of their shared variables.
    pub(crate) fn share_with(&mut self, other: &Crowd<G>) {
        self.bots.pool.adopt(&other.bots.pool);
    }
}

impl Bots {
    pub(super) fn gather_writes(&mut self) {
        for block in &mut self.blocks {
            self.pool.gather(self.machine.program(), block, &self.roster);
        }
    }

    #[inline(never)]
    pub(super) fn begin_commons(&mut self) {
        self.gather_writes();
        if self.pool.round == Round::AfterTick {
            self.pool.commit();
            if self.post.is_exchanging {
                self.grant_alone();
            }
        }
        self.pool.round = Round::Tick;
        self.spread_alone();
    }

    /// The writes of the tick have been gathered.
    #[inline(never)]
    pub(super) fn end_commons(&mut self) {
        self.pool.round = Round::AfterTick;
        if self.moment.answering != Answering::Recalled {
            grants::age(self.machine.program(), &mut self.blocks, &self.moment);
        }
        if !self.post.is_exchanging {
            self.spread_alone();
            self.grant_alone();
        }
    }

    /// For a bot that comes in from elsewhere. Its tokens count last, and its team's values replace those that it knew.
    pub(super) fn join_commons(&mut self, slot: usize) {
        let (program, block) = (self.machine.program(), &mut self.blocks[slot / BLOCK]);
        self.pool.gather(program, block, &self.roster);
        if self.moment.answering == Answering::Recalled {
            return;
        }
        self.pool.welcome(program, block, slot % BLOCK);
        for flag in program.chart.claims.iter().flat_map(|it| [it.is_counted, it.is_granted]) {
            block.set_bit(program.layout.flag(flag), slot % BLOCK, false);
        }
    }

    /// A replay does neither this nor the next, since its recording has what came of them.
    fn spread_alone(&mut self) {
        if self.moment.answering != Answering::Recalled {
            self.pool.preview();
            self.pool.spread(self.machine.program(), &mut self.blocks);
        }
    }

    pub(super) fn grant_alone(&mut self) {
        if self.moment.answering != Answering::Recalled {
            self.grants.clear();
            self.grants.collect(0, self.machine.program(), &mut self.blocks, &self.roster);
            self.grants.decide(&mut self.peers.holders);
            self.grants.answer(0, self.machine.program(), &mut self.blocks);
        }
    }
}
