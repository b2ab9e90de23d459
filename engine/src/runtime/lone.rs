//! The tick of one bot alone. On most ticks nothing fires, and a few branches show that.

use super::kernels::Test;
use super::{Bits, Block, Host, Lone, Moment, Run};
use crate::clock;
use crate::program::branches::{Branches, Next, QUIET, Question};
use crate::program::{DIRTY, Operand, Program};

/// Ticks a block of one lane that nobody watches.
#[inline(always)]
pub(crate) fn tick_alone(program: &Program, moment: &Moment, host: &dyn Host, block: &mut Block) {
    if !is_undisturbed(program, block, moment.now)
        || !is_quiet(program.branches(), block, moment.now)
    {
        return Run::<Lone>::with(program, moment, host, block, |run| run.tick());
    }
    block.planes[DIRTY] = 0;
    let mut groups = program.ticking.groups.iter();
    if groups.any(|group| block.occupied.words[group.word] & group.states != 0) {
        Run::<Lone>::with(program, moment, host, block, |run| run.tick_quietly());
    }
}

/// Whether it has no event, no task's end and no think to handle.
#[inline(always)]
fn is_undisturbed(program: &Program, block: &Block, now: i64) -> bool {
    let mut thinks = program.chart.thinks.iter();
    block.mail.waiting.is_empty()
        && (block.mail.delayed.is_empty() || block.mail.next_due > now)
        && program.chart.task_ended.is_none_or(|flag| block.planes[block.flag(flag)] == 0)
        && thinks
            .all(|it| block.wides[it.next.column as usize] as i64 > now + clock::slack(it.interval))
}

#[inline(always)]
fn is_quiet(branches: &Branches, block: &Block, now: i64) -> bool {
    let has_changed = usize::from(block.planes[DIRTY] != 0);
    branches.starts.groups.iter().all(|group| {
        Bits(block.occupied.words[group.word] & group.states).all(|bit| {
            follow(branches, branches.starts.entry(group, bit)[has_changed], block, now) == QUIET
        })
    })
}

#[inline(always)]
fn follow(branches: &Branches, mut next: Next, block: &Block, now: i64) -> Next {
    while let Some(probe) = branches.probes.get(next as usize) {
        let is_true = match probe.question {
            Question::Plane(plane) => block.planes[plane] != 0,
            Question::Words(words) => {
                let word = |side| match side {
                    Operand::Column(column) => block.words[column as usize],
                    Operand::Constant(constant) => constant,
                };
                words.test.holds(word(words.sides[0]), word(words.sides[1])) != words.is_negated
            }
            Question::Aged { column, wait } => block.stamps.get(column, 0) <= now - wait,
            Question::Passed { column, wait } => block.wides[column] as i64 <= now - wait,
        };
        next = probe.next[usize::from(is_true)];
    }
    next
}
