//! The memory that running a block needs for a moment. Each thread keeps its own.

use super::{Delayed, Mask, Queues, Size, StateSet};
use crate::TransitionId;
use crate::program::{Letter, Program, Stamp};

#[derive(Default)]
pub(crate) struct Scratch<S: Size> {
    /// Counts up whenever remembered guards go out of date.
    pub epoch: u64,
    pub memos: Vec<Memo<S>>,
    pub picks: Vec<Pick<S>>,
    /// For each state around the one being asked that has picked: its end, and the lanes that were open before.
    pub closed: Vec<(usize, Mask<S>)>,
    /// The states that are about to be exited or entered. Only their marks are valid.
    pub marked: StateSet,
    pub marks: Vec<Mark<S>>,
    /// The lanes that have entered a state whose time no timer reads, by its column.
    pub unstamped: Vec<(Stamp, Mask<S>)>,
    /// By think interval.
    pub thinking: Vec<Mask<S>>,
    /// By lane: the event being handled.
    pub hand: Vec<Letter>,
    pub raised: Queues<Letter>,
    /// By lane: the steps of settling in this tick.
    pub steps: Vec<u16>,
    /// What fired shortly before the limit on steps, to name the cycle.
    pub recent: Vec<Pick<S>>,
    pub due: Vec<(usize, Delayed)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Memo<S: Size> {
    pub value: Mask<S>,
    pub known: Mask<S>,
    pub epoch: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Pick<S: Size> {
    pub lanes: Mask<S>,
    pub transition: TransitionId,
}

#[derive(Clone, Copy)]
pub(crate) struct Mark<S: Size> {
    pub lanes: Mask<S>,
    /// The lanes for which a child is marked too, so that the state's `initial` is not used.
    pub guided: Mask<S>,
}

impl<S: Size> Scratch<S> {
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
        self.hand.resize(S::LANES, Letter::default());
        self.steps.resize(S::LANES, 0);
    }
}
