//! The tick of one bot alone. On most ticks nothing fires, and a few branches show that.

use super::kernels::Test;
use super::{Bits, Block, Host, Lone, Moment, Run};
use crate::clock;
use crate::program::branches::{Branches, Next, QUIET, Question};
use crate::program::{DIRTY, Operand, Program};

/// Ticks a block of one lane that nobody watches.
#[inline(always)]
pub(crate) fn tick_alone(program: &Program, moment: &Moment, host: &dyn Host, block: &mut Block) {
    let has_news = block.planes[DIRTY] != 0 || !block.mail.waiting.is_empty();
    if has_news || moment.now >= block.quiet_until {
        tick_awake(program, moment, host, block);
    }
}

#[inline(never)]
fn tick_awake(program: &Program, moment: &Moment, host: &dyn Host, block: &mut Block) {
    let Some(quiet_until) = quiet_until(program, block, moment.now) else {
        return Run::<Lone>::with(program, moment, host, block, |run| run.tick());
    };
    (block.planes[DIRTY], block.quiet_until) = (0, quiet_until);
    let mut ticking = program.branches().ticking.iter().zip(&block.occupied.words);
    if ticking.any(|(ticking, occupied)| ticking & occupied != 0) {
        Run::<Lone>::with(program, moment, host, block, |run| run.tick_quietly());
    }
}

/// When a timer, a message or a think is next due, unless the bot must take a step now.
#[inline(always)]
fn quiet_until(program: &Program, block: &Block, now: i64) -> Option<i64> {
    let mut due = if block.mail.delayed.is_empty() { i64::MAX } else { block.mail.next_due };
    for think in &program.chart.thinks {
        let next = block.wides[think.next.column as usize] as i64;
        due = due.min(next.saturating_sub(clock::slack(think.interval)));
    }
    let has_ended = program.chart.task_ended.is_some_and(|it| block.planes[block.flag(it)] != 0);
    if due <= now || has_ended || !block.mail.waiting.is_empty() {
        return None;
    }
    let branches = program.branches();
    let starts = &branches.starts[usize::from(block.planes[DIRTY] != 0)];
    for group in &starts.groups {
        for bit in Bits(block.occupied.words[group.word] & group.states) {
            if follow(branches, *starts.entry(group, bit), block, now, &mut due) != QUIET {
                return None;
            }
        }
    }
    Some(due)
}

/// Brings `due` forward to the end of each timer that it finds running.
#[inline(always)]
fn follow(branches: &Branches, mut next: Next, block: &Block, now: i64, due: &mut i64) -> Next {
    while let Some(probe) = branches.probes.get(next as usize) {
        let mut has_run_out = |start: i64, wait: i64| {
            let end = start.saturating_add(wait);
            *due = if end > now { end.min(*due) } else { *due };
            end <= now
        };
        let is_true = match probe.question {
            Question::Plane(plane) => block.planes[plane] != 0,
            Question::Words(words) => {
                let word = |side| match side {
                    Operand::Column(column) => block.words[column as usize],
                    Operand::Constant(constant) => constant,
                };
                words.test.holds(word(words.sides[0]), word(words.sides[1])) != words.is_negated
            }
            Question::Aged { column, wait } => has_run_out(block.stamps.get(column, 0), wait),
            Question::Passed { column, wait } => has_run_out(block.wides[column] as i64, wait),
        };
        next = probe.next[usize::from(is_true)];
    }
    next
}
