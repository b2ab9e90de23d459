//! The memory that running a block needs for a moment. Each thread keeps its own.

use super::{Command, Delayed, Mask, Queues, Size};
use crate::chart::TransitionIndex;
use crate::program::circuit::REGISTERS;
use crate::program::{Letter, Program};

#[derive(Default)]
pub(crate) struct Scratch<S: Size> {
    /// Counts up whenever remembered guards go out of date.
    pub epoch: u64,
    pub memos: Vec<Memo<S>>,
    pub picks: Vec<Pick<S>>,
    /// The picks of the states around the one being asked: each state's end, and the index of the pick.
    pub closing: Vec<(usize, usize)>,
    /// Those of the circuit.
    pub registers: Vec<Mask<S>>,
    /// Where a kernel puts its results.
    pub truth: Mask<S>,
    /// By column of stamps: the lanes that have yet to be written. Only those of `unstamped_columns` are valid.
    pub unstamped: Vec<Mask<S>>,
    pub unstamped_columns: Vec<usize>,
    /// The lanes that have entered a final child of the root in this step.
    pub ended: Mask<S>,
    pub has_ended: bool,
    /// By think interval.
    pub thinking: Vec<Mask<S>>,
    /// By lane: the event being handled.
    pub hand: Vec<Letter>,
    /// They are handed on lane by lane when the run ends.
    pub commands: Queues<Command>,
    pub raised: Queues<Letter>,
    /// By lane: the steps of settling in this tick.
    pub steps: Vec<u16>,
    /// By lane: the messages that it has sent to others, and the events to itself.
    pub sent: Vec<u16>,
    pub has_sent: bool,
    /// What fired shortly before the limit on steps, to name the cycle.
    pub recent: Vec<Pick<S>>,
    pub due: Vec<(usize, Delayed)>,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub(crate) struct Memo<S: Size> {
    pub value: Mask<S>,
    /// The epoch in which `value` was worked out for all bots.
    pub whole: u64,
    /// The epoch in which it was worked out for the lanes of `known`.
    pub partly: u64,
    pub known: Mask<S>,
}

#[derive(Clone, Copy)]
pub(crate) struct Pick<S: Size> {
    pub lanes: Mask<S>,
    pub transition: TransitionIndex,
}

impl<S: Size> Scratch<S> {
    /// Makes it large enough for `program`.
    #[inline]
    pub(crate) fn fit(&mut self, program: &Program) {
        if self.unstamped.len() < program.layout.stamp_columns || self.memos.len() < program.memos {
            self.enlarge(program);
        }
    }

    #[cold]
    fn enlarge(&mut self, program: &Program) {
        self.unstamped.resize(program.layout.stamp_columns.max(self.unstamped.len()), Mask::EMPTY);
        self.memos.resize(program.memos.max(self.memos.len()), Memo::default());
        self.registers.resize(if S::LANES > 1 { REGISTERS } else { 0 }, Mask::EMPTY);
        self.hand.resize(S::LANES, Letter::default());
        self.steps.resize(S::LANES, 0);
        self.sent.resize(S::LANES, 0);
    }
}
