//! Ticks a crowd: on this thread, on all cores, or as jobs for the game's own threads.

use std::fmt;

use super::host::Outside;
use super::{Bots, commons, dispatch, post, referee};
#[cfg(feature = "debug")]
use super::{tape, watch};
use crate::base::clock;
use crate::game::calls::{Game, Lent, Senses};
use crate::program::Program;
use crate::run::{Block, Context, Host, Moment};

/// A share of one tick, which can run on any thread. If it is dropped, it runs then.
pub struct Job<'a> {
    block: &'a mut Block,
    shared: &'a Shared<'a>,
}

pub(super) struct Shared<'a> {
    program: &'a Program,
    moment: &'a Moment,
    host: Outside<'a, dyn Senses + Sync + 'a>,
}

impl Job<'_> {
    /// Makes the decisions of its bots.
    pub fn run(self) {}
}

impl Drop for Job<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            decide(self.shared.program, self.shared.moment, &self.shared.host, self.block);
        }
    }
}

impl fmt::Debug for Job<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Job(from slot {})", self.block.first_slot)
    }
}

pub(super) fn tick(bots: &mut Bots, game: &mut dyn Game, dt: f32) {
    begin_tick(bots, dt);
    let host = Outside { senses: game, roster: &bots.roster, peers: &bots.peers };
    for block in &mut bots.blocks {
        decide(bots.machine.program(), &bots.moment, &host, block);
    }
    end_tick(bots, game);
}

pub(super) fn share(
    bots: &mut Bots,
    senses: &(dyn Senses + Sync),
    run: impl for<'a> FnOnce(&'a mut [Block], &'a Shared<'a>),
) {
    let host = Outside { senses, roster: &bots.roster, peers: &bots.peers };
    run(&mut bots.blocks, &Shared { program: bots.machine.program(), moment: &bots.moment, host });
}

#[inline]
pub(super) fn begin_tick(bots: &mut Bots, dt: f32) {
    if bots.machine.program().has_commons {
        commons::begin_tick(bots);
    }
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| tape.begin_tick(bots));
    let dt = clock::admit(dt);
    let time = &mut bots.moment.time;
    if dt != time.dt_seconds {
        (time.dt, time.dt_seconds) = (clock::span(dt), dt);
    }
    time.now = (time.now + time.dt).min(clock::END);
    (bots.ticks, bots.round.dt) = (bots.ticks + 1, dt);
    bots.report.tick = bots.ticks;
    bots.report.faults.begin_tick();
    bots.report.changes.begin_tick();
    if !bots.post.is_empty() {
        post::deliver_messages(bots);
    }
}

#[inline(always)]
pub(super) fn end_tick(bots: &mut Bots, game: &mut dyn Game) {
    #[cfg(feature = "debug")]
    if let Some(slot) = bots.moment.watched {
        return watch::carry_out_watched(bots, game, slot);
    }
    carry_out(bots, game);
}

#[inline(always)]
pub(super) fn carry_out(bots: &mut Bots, game: &mut dyn Game) {
    (0..bots.blocks.len()).for_each(|block| dispatch::dispatch(bots, game, block));
    let program = bots.machine.program();
    for index in (0..bots.blocks.len()).take_while(|_| !program.sites.is_empty()) {
        let lent = Lent { roster: &bots.roster, blocks: &bots.blocks };
        game.tick(lent, &program.sites, &bots.blocks[index], &mut bots.round);
        let block = &mut bots.blocks[index];
        while let Some((site, lane, has_succeeded)) = bots.round.ended.pop() {
            block.end_task(&program.sites[site], lane, has_succeeded);
            #[cfg(feature = "debug")]
            if let Some(tape) = &mut bots.deck.0 {
                let serial = block.serial(&program.sites[site], lane).count;
                tape.task_ended(block.first_slot + lane, serial, has_succeeded);
            }
        }
    }
    if !program.own_peers.is_empty() {
        bots.blocks.iter().for_each(|block| bots.peers.publish(program, block));
    }
    let has_commons = program.has_commons;
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| tape.remember(bots));
    if has_commons {
        commons::gather_writes(bots);
        commons::end_tick(bots);
    }
    if bots.referee.is_some() {
        referee::ask_rules(bots, game);
    }
    #[cfg(feature = "debug")]
    tape::with(bots, |tape, bots| tape.end_tick(bots));
    bots.report.faults.end_tick();
    bots.report.changes.end_tick();
}

pub(super) fn jobs<'a>(blocks: &'a mut [Block], shared: &'a Shared<'a>) -> Vec<Job<'a>> {
    blocks.iter_mut().map(|block| Job { block, shared }).collect()
}

#[cfg(feature = "threads")]
pub(super) fn run_on_all_cores<'a>(blocks: &'a mut [Block], shared: &'a Shared<'a>) {
    use rayon::prelude::*;
    blocks.par_iter_mut().with_max_len(1).for_each(|block| Job { block, shared }.run());
}

#[inline(always)]
fn decide(program: &Program, moment: &Moment, host: &dyn Host, block: &mut Block) {
    Context::new(program, moment, host).tick(block);
}
