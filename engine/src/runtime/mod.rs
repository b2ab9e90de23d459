//! Runs the bots of one block together: every operation takes a mask of the lanes that it applies to.
//!
//! The same code is compiled for each size of block, so for one bot alone the masks are single bits and the loops vanish.

mod assign;
mod block;
mod enter;
mod exit;
mod guards;
mod kernels;
mod mail;
mod mask;
mod maths;
mod output;
mod pick;
mod queues;
mod scratch;
mod state_set;
mod statements;
mod step;
mod tick;
mod timers;
mod values;

use std::thread::LocalKey;

pub(crate) use block::{BLOCK, Block, SIZES, WIDEST};
pub use kernels::Kernels;
pub(crate) use mail::{Address, Delayed, Mail};
pub(crate) use mask::{Bits, Mask, lanes_of, pack};
pub(crate) use output::{Answer, Command, Frame, Occasion, Output, Question, Record};
pub(crate) use queues::Queues;
pub(crate) use scratch::{MEDIUM, NARROW, WIDE};
use scratch::{Pool, Scratch};
pub(crate) use state_set::StateSet;

use crate::chart::{Chart, Raw};
use crate::program::{Letter, Program, RUNNING, plane_of};
use crate::{Entity, StateId, Value};

/// What bots can ask of the world outside their block. They are named by their slots.
pub(crate) trait Host {
    fn entity(&self, slot: usize) -> Entity;
    fn ask(&self, slot: usize, condition: usize, arguments: &[Value]) -> bool;
    /// A published variable of `entity`, unless that is gone.
    fn peer(&self, slot: usize, peer: usize, entity: Entity) -> Option<Raw>;
    fn exists(&self, slot: usize, entity: Entity) -> bool;
}

/// What is the same for all bots of a crowd during one tick.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Moment {
    pub now: i64,
    pub dt: i64,
    pub dt_seconds: f32,
    pub seed: u64,
    pub kernels: Kernels,
    /// Whether all exits, entries and transitions are logged.
    pub is_observed: bool,
    /// The slot whose steps are recorded.
    pub watched: Option<usize>,
}

/// A block of `L` lanes, in masks of `W` words, while it is being run.
pub(crate) struct Run<'a, const W: usize, const L: usize> {
    program: &'a Program,
    moment: &'a Moment,
    host: &'a dyn Host,
    pub block: &'a mut Block,
    scratch: &'a mut Scratch<W>,
    /// The lanes that may ask guards until the epoch changes.
    scope: Mask<W>,
    /// The lanes that have changed since polling began.
    touched: Mask<W>,
    /// The lanes that had changed before it.
    touched_earlier: Mask<W>,
    /// The lanes that have reached the limit on steps.
    halted: Mask<W>,
    /// No lane has taken more steps of settling than this.
    rounds: usize,
    /// The watched lane, if it is in this block.
    watched: Option<usize>,
}

/// Evaluates `$body` with `$run` as the [`Run`] that suits the block's size.
macro_rules! with_run {
    ($program:expr, $moment:expr, $host:expr, $block:expr, |$run:ident| $body:expr) => {{
        use $crate::runtime::{BLOCK, MEDIUM, NARROW, Run, WIDE, WIDEST};
        let block: &mut $crate::runtime::Block = $block;
        match block.lanes {
            1 => Run::<1, 1>::with(&NARROW, $program, $moment, $host, block, |$run| $body),
            64 => Run::<1, 64>::with(&NARROW, $program, $moment, $host, block, |$run| $body),
            256 => Run::<4, 256>::with(&MEDIUM, $program, $moment, $host, block, |$run| $body),
            _ => Run::<WIDEST, BLOCK>::with(&WIDE, $program, $moment, $host, block, |$run| $body),
        }
    }};
}

pub(crate) use with_run;

impl<'a, const W: usize, const L: usize> Run<'a, W, L> {
    #[inline]
    pub(crate) fn with<R>(
        pool: &'static LocalKey<Pool<W>>,
        program: &Program,
        moment: &Moment,
        host: &dyn Host,
        block: &mut Block,
        work: impl FnOnce(&mut Run<'_, W, L>) -> R,
    ) -> R {
        // Taken out, since a condition of the game may run another bot.
        let mut scratch = pool.take().unwrap_or_default();
        scratch.fit(program);
        let watched = moment
            .watched
            .and_then(|slot| slot.checked_sub(block.first_slot))
            .filter(|&lane| lane < L);
        let [scope, touched, touched_earlier, halted] = [Mask::EMPTY; 4];
        let mut run = Run {
            program,
            moment,
            host,
            block,
            scratch: &mut scratch,
            scope,
            touched,
            touched_earlier,
            halted,
            rounds: 0,
            watched,
        };
        let result = work(&mut run);
        if run.rounds > 0 {
            scratch.steps[..L].fill(0);
            scratch.recent.clear();
        }
        scratch.raised.clear();
        pool.set(Some(scratch));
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
    pub(crate) fn plane(&self, plane: usize) -> Mask<W> {
        Mask(self.block.planes.as_chunks().0[plane])
    }

    #[inline(always)]
    pub(crate) fn set_plane(&mut self, plane: usize, lanes: Mask<W>) {
        self.block.planes.as_chunks_mut().0[plane] = lanes.0;
    }

    /// Makes the bits of `lanes` those of `values`.
    #[inline(always)]
    fn blend_plane(&mut self, plane: usize, lanes: Mask<W>, values: Mask<W>) {
        self.set_plane(plane, self.plane(plane) & !lanes | values & lanes);
    }

    #[inline(always)]
    pub(crate) fn active(&self, state: StateId) -> Mask<W> {
        self.plane(plane_of(state))
    }

    #[inline(always)]
    fn running(&self) -> Mask<W> {
        self.plane(RUNNING)
    }

    #[inline(always)]
    fn entity(&self, lane: usize) -> Entity {
        self.host.entity(self.block.first_slot + lane)
    }
}
