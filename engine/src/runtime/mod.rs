//! Runs the bots of one block together: every operation takes a mask of the lanes that it applies to.
//!
//! The same code is compiled for each size of block, so for one bot alone the masks are single bits and the loops vanish.

mod ahead;
mod batch;
mod block;
mod circuit;
mod clashes;
mod compare;
mod effects;
mod enter;
mod execute;
mod exit;
mod few;
mod guards;
mod kernels;
mod lanes;
mod mail;
mod mask;
mod maths;
mod output;
mod pick;
mod queues;
#[cfg(feature = "debug")]
mod record;
mod running;
mod scratch;
pub(crate) mod size;
mod stamps;
mod state_set;
mod step;
mod tick;
mod timers;
mod values;

pub(crate) use ahead::Ahead;
pub(crate) use block::{BLOCK, Block, SIZES};
pub(crate) use few::tick_few;
pub use kernels::Kernels;
pub(crate) use lanes::{Bits, lanes_of};
pub(crate) use mail::{Address, Delayed, Mail};
pub(crate) use mask::Mask;
pub(crate) use output::{Command, Output};
pub(crate) use queues::Queues;
#[cfg(feature = "debug")]
pub(crate) use record::{Answer, Frame, Question, Record};
use running::Running;
use scratch::Scratch;
use size::vectorised;
pub(crate) use size::{Large, Lone, Size, Small, with_run};
pub(crate) use stamps::Stamps;
pub(crate) use state_set::StateSet;
pub(crate) use step::Occasion;

use crate::chart::{Chart, Raw, StateIndex};
use crate::program::{Letter, Program, RUNNING, Woken, plane_of};
use crate::{Entity, Text, Value};

/// What bots can ask of the world outside their block. They are named by their slots.
pub(crate) trait Host {
    fn entity(&self, slot: usize) -> Entity;
    fn ask(&self, slot: usize, condition: usize, arguments: &[Value]) -> bool;
    /// A published variable of `entity`, unless that is gone.
    fn peer(&self, slot: usize, peer: usize, entity: Entity) -> Option<Published>;
    fn exists(&self, slot: usize, entity: Entity) -> bool;
}

/// What a bot reads of another: a value, or what that one publishes instead.
pub(crate) type Published = Result<Raw, Text>;

/// What is the same for all bots of a crowd during one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub now: i64,
    pub dt: i64,
    pub dt_seconds: f32,
    pub seed: u64,
    /// How often the crowd has been restored over its own bots.
    pub restores: u64,
    /// How many events of each kind one bot may queue by itself.
    pub share: usize,
    pub kernels: Kernels,
    /// Whether all exits, entries and transitions are logged.
    pub is_observed: bool,
    /// The slot whose steps are recorded.
    pub watched: Option<usize>,
}

/// A block while it is being run.
pub(crate) struct Run<'a, S: Size> {
    pub program: &'a Program,
    moment: &'a Moment,
    host: &'a dyn Host,
    pub block: &'a mut Block,
    scratch: &'a mut Scratch<S>,
    pub ahead: Ahead,
    /// The lanes that have changed since polling began.
    touched: Mask<S>,
    /// The lanes that had changed before it.
    touched_earlier: Mask<S>,
    /// The lanes that have reached the limit on steps.
    halted: Mask<S>,
    /// What the next step of settling must ask.
    woken: Woken,
    /// Whether all lanes have settled in this tick, so that only what they do from now on can wake anything.
    has_settled: bool,
    /// No lane has taken more steps of settling than this.
    rounds: usize,
    /// The watched lane, if it is in this block.
    watched: Option<usize>,
    is_logging: bool,
    /// Whether `tick` statements are running. Others run only for lanes that count as touched anyway.
    is_ticking: bool,
}

impl<'a, S: Size> Run<'a, S> {
    /// Not inlined, or one bot would pay for the stack frame of the largest size.
    #[inline(never)]
    pub(crate) fn with<R>(
        program: &Program,
        moment: &Moment,
        host: &dyn Host,
        block: &mut Block,
        work: impl FnOnce(&mut Run<'_, S>) -> R,
    ) -> R {
        // Taken out, since a condition of the game may run another bot.
        let mut scratch = S::pool().take().unwrap_or_default();
        scratch.fit(program);
        block.quiet_until = 0;
        let watched = moment
            .watched
            .and_then(|slot| slot.checked_sub(block.first_slot))
            .filter(|&lane| cfg!(feature = "debug") && lane < S::LANES);
        let mut run = Run {
            program,
            moment,
            host,
            block,
            scratch: &mut scratch,
            ahead: Ahead::default(),
            touched: Mask::EMPTY,
            touched_earlier: Mask::EMPTY,
            halted: Mask::EMPTY,
            woken: Woken::ALL,
            has_settled: false,
            rounds: 0,
            watched,
            is_logging: moment.is_observed || watched.is_some(),
            is_ticking: false,
        };
        let result = work(&mut run);
        if run.rounds > 0 {
            scratch.steps[..S::LANES].fill(0);
            scratch.recent.clear();
        }
        if !scratch.commands.is_empty() {
            block.output.take_commands(&mut scratch.commands);
        }
        if block.output.messages.len() > 1 {
            // Their order across bots depends on how the steps were taken, and must not show.
            block.output.messages.sort_unstable_by_key(|message| message.0);
        }
        scratch.raised.clear();
        if scratch.has_sent {
            scratch.has_sent = false;
            scratch.sent[..S::LANES].fill(0);
        }
        S::pool().with(|pool| pool.set(Some(scratch)));
        result
    }

    /// Makes `letter` the event whose fields the bot in `lane` reads.
    pub(crate) fn hold(&mut self, lane: usize, letter: Letter) {
        self.scratch.hand[lane] = letter;
    }

    #[inline(always)]
    pub(crate) fn chart(&self) -> &'a Chart {
        &self.program.chart
    }

    #[inline(always)]
    pub(crate) fn plane(&self, plane: usize) -> &Mask<S> {
        &self.block.planes.view()[plane]
    }

    #[inline(always)]
    pub(crate) fn plane_mut(&mut self, plane: usize) -> &mut Mask<S> {
        &mut self.block.planes.view_mut()[plane]
    }

    #[inline(always)]
    pub(crate) fn active(&self, state: StateIndex) -> &Mask<S> {
        self.plane(plane_of(state))
    }

    /// Notes what the entry of `wakes` at `index` wakes.
    #[inline(always)]
    fn wake(&mut self, wakes: &[Woken], index: usize) {
        if let Some(&more) = wakes.get(index) {
            self.woken = self.woken.with(more);
        }
    }

    #[inline(always)]
    fn fetch_ahead(&mut self) {
        if S::LANES == BLOCK {
            self.ahead.fetch();
        }
    }

    /// The length of a column.
    #[inline(always)]
    fn stride(&self) -> usize {
        if S::LANES == 1 { 1 } else { self.block.lanes }
    }

    /// Where a column lies among those of its size.
    #[inline(always)]
    fn column(&self, column: usize) -> std::ops::Range<usize> {
        column * self.stride()..(column + 1) * self.stride()
    }

    #[inline(always)]
    fn running(&self) -> Mask<S> {
        *self.plane(RUNNING)
    }

    #[inline(always)]
    fn entity(&self, lane: usize) -> Entity {
        self.host.entity(self.block.first_slot + lane)
    }
}
