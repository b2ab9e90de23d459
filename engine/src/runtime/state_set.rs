//! A set of states that is walked in document order, or against it.

use std::ops::Range;

use crate::chart::StateIndex;
use crate::reuse::clone_in_place;

#[derive(Debug, Default)]
pub(crate) struct StateSet {
    pub words: Vec<u64>,
}

clone_in_place!(StateSet { words });

impl StateSet {
    pub(crate) fn new(states: usize) -> StateSet {
        StateSet { words: vec![0; states.div_ceil(64)] }
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, state: StateIndex, is_in: bool) {
        let (word, bit) = (&mut self.words[state.index() / 64], state.index() % 64);
        *word = *word & !(1 << bit) | u64::from(is_in) << bit;
    }

    /// The first member whose index is in `range`.
    #[inline(always)]
    pub(crate) fn first_in(&self, range: Range<usize>) -> Option<StateIndex> {
        let mut from = range.start;
        while from < range.end {
            let rest = self.words[from / 64] >> (from % 64);
            if rest != 0 {
                let found = from + rest.trailing_zeros() as usize;
                return (found < range.end).then_some(StateIndex(found as u32));
            }
            from = (from | 63) + 1;
        }
        None
    }

    /// The last member whose index is in `range`.
    #[inline(always)]
    pub(crate) fn last_in(&self, Range { start, mut end }: Range<usize>) -> Option<StateIndex> {
        while end > start {
            let rest = self.words[(end - 1) / 64] << (63 - (end - 1) % 64);
            if rest != 0 {
                let found = end - 1 - rest.leading_zeros() as usize;
                return (found >= start).then_some(StateIndex(found as u32));
            }
            end = (end - 1) & !63;
        }
        None
    }
}
