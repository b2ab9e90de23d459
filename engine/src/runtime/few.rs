//! The tick of one bot, or of a handful. On most ticks nothing fires, and a few branches show that.

use super::kernels::Test;
use super::{Bits, Block, Host, Mask, Moment, Run, Size, Small};
use crate::chart::StateIndex;
use crate::clock;
use crate::program::branches::{Branches, Next, QUIET, Question};
use crate::program::{DIRTY, Operand, Program, RUNNING, plane_of};

/// Among more, some bot fires too often for the branches to pay.
const FEW: usize = 4;

impl Block {
    /// Whether it is of the size `Small`, and has only a handful of bots.
    #[inline(always)]
    pub(crate) fn has_few(&self) -> bool {
        self.width == Small::WORDS && self.planes.view::<Mask<Small>>()[RUNNING].count() <= FEW
    }
}

/// Ticks a block of the size `S` that nobody watches.
#[inline(always)]
pub(crate) fn tick_few<S: Size>(
    program: &Program,
    moment: &Moment,
    host: &dyn Host,
    block: &mut Block,
) {
    let has_news = block.planes.view::<Mask<S>>()[DIRTY].any() || !block.mail.waiting.is_empty();
    if has_news || moment.now >= block.quiet_until {
        tick_awake::<S>(program, moment, host, block);
    }
}

#[inline(never)]
fn tick_awake<S: Size>(program: &Program, moment: &Moment, host: &dyn Host, block: &mut Block) {
    let Some(quiet_until) = quiet_until::<S>(program, block, moment.now) else {
        return Run::<S>::with(program, moment, host, block, |run| run.tick());
    };
    (block.planes.view_mut()[DIRTY], block.quiet_until) = (Mask::<S>::EMPTY, quiet_until);
    let mut ticking = program.branches().ticking.groups.iter();
    if ticking.any(|group| block.occupied.words[group.word] & group.states != 0) {
        Run::<S>::with(program, moment, host, block, |run| run.tick_quietly());
    }
}

/// When a timer, a message or a think is next due, unless some bot must take a step now.
#[inline(always)]
fn quiet_until<S: Size>(program: &Program, block: &Block, now: i64) -> Option<i64> {
    let planes: &[Mask<S>] = block.planes.view();
    let mut due = if block.mail.delayed.is_empty() { i64::MAX } else { block.mail.next_due };
    for think in &program.chart.thinks {
        for lane in planes[RUNNING].lanes() {
            let next = block.get(think.next, lane).as_wide() as i64;
            due = due.min(next.saturating_sub(clock::slack(think.interval)));
        }
    }
    let has_ended = program.chart.task_ended.is_some_and(|it| planes[block.flag(it)].any());
    if due <= now || has_ended || !program.trees.is_empty() || !block.mail.waiting.is_empty() {
        return None;
    }
    let branches = program.branches();
    let starts = &branches.starts[usize::from(planes[DIRTY].any())];
    for group in &starts.groups {
        for bit in Bits(block.occupied.words[group.word] & group.states) {
            let (start, state) =
                (*starts.entry(group, bit), StateIndex((group.word * 64 + bit) as u32));
            let mut lanes = planes[plane_of(state)];
            if lanes.keep(&planes[RUNNING], false)
                && lanes.retain(|lane| {
                    follow::<S>(branches, start, block, lane, now, &mut due) != QUIET
                })
            {
                return None;
            }
        }
    }
    Some(due)
}

/// Brings `due` forward to the end of each timer that it finds running.
#[inline(always)]
fn follow<S: Size>(
    branches: &Branches,
    mut next: Next,
    block: &Block,
    lane: usize,
    now: i64,
    due: &mut i64,
) -> Next {
    let at = |column: usize| if S::LANES == 1 { column } else { column * block.lanes + lane };
    while let Some(probe) = branches.probes.get(next as usize) {
        let mut has_run_out = |start: i64, wait: i64| {
            let end = start.saturating_add(wait);
            *due = if end > now { end.min(*due) } else { *due };
            end <= now
        };
        let is_true = match probe.question {
            Question::Plane(plane) => block.planes.view::<Mask<S>>()[plane].contains(lane),
            Question::Words(words) => {
                let word = |side| match side {
                    Operand::Column(column) => block.words[at(column as usize)],
                    Operand::Constant(constant) => constant,
                };
                words.test.holds(word(words.sides[0]), word(words.sides[1])) != words.is_negated
            }
            Question::Aged { column, wait } => has_run_out(block.stamps.get(column, lane), wait),
            Question::Passed { column, wait } => has_run_out(block.wides[at(column)] as i64, wait),
        };
        next = probe.next[usize::from(is_true)];
    }
    next
}
