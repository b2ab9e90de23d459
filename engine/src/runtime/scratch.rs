//! The memory that running a block needs for a moment. Each thread keeps its own.

use std::cell::Cell;

use super::{Delayed, Mask, Queues, StateSet, WIDEST};
use crate::TransitionId;
use crate::program::{Letter, Program};

pub(crate) type Pool<const W: usize> = Cell<Option<Box<Scratch<W>>>>;

thread_local! {
    pub(crate) static NARROW: Pool<1> = const { Cell::new(None) };
    pub(crate) static MEDIUM: Pool<4> = const { Cell::new(None) };
    pub(crate) static WIDE: Pool<WIDEST> = const { Cell::new(None) };
}

#[derive(Default)]
pub(crate) struct Scratch<const W: usize> {
    /// Counts up whenever remembered guards go out of date.
    pub epoch: u64,
    pub memos: Vec<Memo<W>>,
    pub picks: Vec<Pick<W>>,
    /// For each state around the one being asked that has picked: its end, and the lanes that were open before.
    pub closed: Vec<(usize, Mask<W>)>,
    /// The states that are about to be exited or entered. Only their marks are valid.
    pub marked: StateSet,
    pub marks: Vec<Mark<W>>,
    /// By think interval.
    pub thinking: Vec<Mask<W>>,
    /// By lane: the event being handled.
    pub hand: Vec<Letter>,
    pub raised: Queues<Letter>,
    /// By lane: the steps of settling in this tick.
    pub steps: Vec<u16>,
    /// What fired shortly before the limit on steps, to name the cycle.
    pub recent: Vec<Pick<W>>,
    pub due: Vec<(usize, Delayed)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Memo<const W: usize> {
    pub value: Mask<W>,
    pub known: Mask<W>,
    pub epoch: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Pick<const W: usize> {
    pub lanes: Mask<W>,
    pub transition: TransitionId,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark<const W: usize> {
    pub lanes: Mask<W>,
    /// The lanes for which a child is marked too, so that the state's `initial` is not used.
    pub guided: Mask<W>,
}

impl<const W: usize> Scratch<W> {
    /// Makes it large enough for `program`.
    #[inline]
    pub(crate) fn fit(&mut self, program: &Program) {
        if self.marks.len() < program.layout.states || self.memos.len() < program.memos {
            self.enlarge(program);
        }
    }

    #[cold]
    fn enlarge(&mut self, program: &Program) {
        let states = program.layout.states.max(self.marks.len());
        self.marks.resize(states, Mark { lanes: Mask::EMPTY, guided: Mask::EMPTY });
        self.marked = StateSet::new(states);
        self.memos.resize(
            program.memos.max(self.memos.len()),
            Memo { value: Mask::EMPTY, known: Mask::EMPTY, epoch: 0 },
        );
        self.hand.resize(W * 64, Letter::default());
        self.steps.resize(W * 64, 0);
    }
}
