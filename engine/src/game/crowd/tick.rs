//! Ticks a crowd: on this thread, on all cores, or as jobs for the game's own threads.

use std::fmt;

use super::host::Outside;
use super::{Bots, Crowd};
use crate::base::clock;
use crate::game::calls::{Game, Lent, Senses};
use crate::program::Program;
use crate::run::{Block, Context, Host, Moment};

/// A share of one tick, which can run on any thread. If it is dropped, it runs then.
pub struct Job<'a> {
    block: &'a mut Block,
    shared: &'a Shared<'a>,
}

struct Shared<'a> {
    program: &'a Program,
    moment: &'a Moment,
    host: Outside<'a, dyn Senses + Sync + 'a>,
}

impl<G> Crowd<G> {
    /// Advances every bot by `dt` seconds, and then has the game perform their actions and tick their tasks.
    ///
    /// A negative or NaN `dt` counts as 0.
    #[inline]
    pub fn tick(&mut self, game: &mut G, dt: f32) {
        self.bots.tick(&mut (&*self.bound, game), dt);
    }

    /// Like [`Crowd::tick`] and with the same result, but the decisions are made on all cores.
    #[cfg(feature = "threads")]
    pub fn tick_parallel(&mut self, game: &mut G, dt: f32)
    where
        G: Sync,
    {
        self.bots.begin_tick(dt);
        self.bots.share(&(&*self.bound, &*game), run_on_all_cores);
        self.bots.end_tick(&mut (&*self.bound, game));
    }

    /// Like [`Crowd::tick`] and with the same result, but `run` gets the decisions as jobs, to run in any order.
    pub fn tick_jobs(&mut self, game: &mut G, dt: f32, run: impl FnOnce(Vec<Job<'_>>))
    where
        G: Sync,
    {
        self.bots.begin_tick(dt);
        self.bots.share(&(&*self.bound, &*game), |blocks, shared| {
            run(blocks.iter_mut().map(|block| Job { block, shared }).collect())
        });
        self.bots.end_tick(&mut (&*self.bound, game));
    }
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

impl Bots {
    fn tick(&mut self, game: &mut dyn Game, dt: f32) {
        self.begin_tick(dt);
        let host = Outside { senses: game, roster: &self.roster, peers: &self.peers };
        for block in &mut self.blocks {
            decide(self.machine.program(), &self.moment, &host, block);
        }
        self.end_tick(game);
    }

    fn share(
        &mut self,
        senses: &(dyn Senses + Sync),
        run: impl for<'a> FnOnce(&'a mut [Block], &'a Shared<'a>),
    ) {
        let host = Outside { senses, roster: &self.roster, peers: &self.peers };
        run(
            &mut self.blocks,
            &Shared { program: self.machine.program(), moment: &self.moment, host },
        );
    }

    #[inline]
    fn begin_tick(&mut self, dt: f32) {
        if self.machine.program().has_commons {
            self.begin_commons();
        }
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.begin_tick(bots));
        let dt = clock::admit(dt);
        let time = &mut self.moment.time;
        if dt != time.dt_seconds {
            (time.dt, time.dt_seconds) = (clock::span(dt), dt);
        }
        time.now = (time.now + time.dt).min(clock::END);
        (self.ticks, self.round.dt) = (self.ticks + 1, dt);
        self.report.tick = self.ticks;
        self.report.faults.begin_tick();
        self.report.changes.begin_tick();
        if !self.post.is_empty() {
            self.deliver_messages();
        }
    }

    #[inline(always)]
    fn end_tick(&mut self, game: &mut dyn Game) {
        #[cfg(feature = "debug")]
        if let Some(slot) = self.moment.watched {
            return self.carry_out_watched(game, slot);
        }
        self.carry_out(game);
    }

    #[inline(always)]
    pub(super) fn carry_out(&mut self, game: &mut dyn Game) {
        (0..self.blocks.len()).for_each(|block| self.dispatch(game, block));
        let program = self.machine.program();
        for index in (0..self.blocks.len()).take_while(|_| !program.sites.is_empty()) {
            let bots = Lent { roster: &self.roster, blocks: &self.blocks };
            game.tick(bots, &program.sites, &self.blocks[index], &mut self.round);
            let block = &mut self.blocks[index];
            while let Some((site, lane, has_succeeded)) = self.round.ended.pop() {
                block.end_task(&program.sites[site], lane, has_succeeded);
                #[cfg(feature = "debug")]
                if let Some(tape) = &mut self.deck.0 {
                    let serial = block.serial(&program.sites[site], lane).count;
                    tape.task_ended(block.first_slot + lane, serial, has_succeeded);
                }
            }
        }
        if !program.own_peers.is_empty() {
            self.blocks.iter().for_each(|block| self.peers.publish(program, block));
        }
        let has_commons = program.has_commons;
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.remember(bots));
        if has_commons {
            self.gather_writes();
            self.end_commons();
        }
        if self.referee.is_some() {
            self.ask_rules(game);
        }
        #[cfg(feature = "debug")]
        self.with_tape(|tape, bots| tape.end_tick(bots));
        self.report.faults.end_tick();
        self.report.changes.end_tick();
    }
}

#[cfg(feature = "threads")]
fn run_on_all_cores<'a>(blocks: &'a mut [Block], shared: &'a Shared<'a>) {
    use rayon::prelude::*;
    blocks.par_iter_mut().with_max_len(1).for_each(|block| Job { block, shared }.run());
}

#[inline(always)]
fn decide(program: &Program, moment: &Moment, host: &dyn Host, block: &mut Block) {
    Context::new(program, moment, host).tick(block);
}
