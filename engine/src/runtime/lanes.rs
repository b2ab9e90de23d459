//! Goes through the lanes of a mask one by one.

use super::{Mask, Size};

/// The set bits of a word, lowest first.
pub(crate) struct Bits(pub u64);

/// The lanes of a mask, lowest first. It takes no branch from word to word, which a sparse mask would mispredict.
pub(crate) struct Lanes<S: Size> {
    rest: Mask<S>,
    filled: u64,
}

impl<S: Size> Mask<S> {
    /// Keeps the lanes for which `keep` is true, and tells whether any is left. It is not empty before.
    #[inline(always)]
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(usize) -> bool) -> bool {
        if S::LANES == 1 {
            self.words_mut()[0] = keep(0).into();
            return self.any();
        }
        let mut left = 0;
        for index in Bits(self.filled()) {
            let word = &mut self.words_mut()[index % S::WORDS];
            let dropped =
                Bits(*word).fold(0, |all, bit| all | u64::from(!keep(index * 64 + bit)) << bit);
            *word ^= dropped;
            left |= *word;
        }
        left != 0
    }

    #[inline(always)]
    pub(crate) fn lanes(&self) -> Lanes<S> {
        Lanes { rest: *self, filled: self.filled() }
    }

    /// Visits the first lane of every word, then the second, and so on: these do not wait for each other. It is not empty.
    #[inline(always)]
    pub(crate) fn visit(&self, mut visit: impl FnMut(usize)) {
        if S::LANES == 1 {
            return visit(0);
        }
        let (mut rest, mut filled) = (*self, self.filled());
        while filled != 0 {
            for index in Bits(filled) {
                let word = &mut rest.words_mut()[index % S::WORDS];
                visit(index * 64 + word.trailing_zeros() as usize % 64);
                *word &= word.wrapping_sub(1);
                filled ^= u64::from(*word == 0) << index;
            }
        }
    }

    /// Like [`Mask::visit`] and quicker, but it may visit a lane twice.
    #[inline(always)]
    pub(crate) fn cover(&self, mut visit: impl FnMut(usize)) {
        if S::LANES == 1 {
            return visit(0);
        }
        for index in Bits(self.filled()) {
            // Few words have more than two lanes, so the loop over the others is seldom mispredicted.
            let word = self.words()[index % S::WORDS];
            visit(index * 64 + word.trailing_zeros() as usize % 64);
            visit(index * 64 + (word.leading_zeros() as usize ^ 63) % 64);
            let others = word & word.wrapping_sub(1);
            if others & others.wrapping_sub(1) != 0 {
                Bits(others).for_each(|bit| visit(index * 64 + bit));
            }
        }
    }

    /// Gives `value` to its lanes of `column`.
    #[inline(always)]
    pub(crate) fn scatter<T: Copy>(&self, column: &mut [T], value: T) {
        match column.get_mut(..S::LANES) {
            // This needs no check for each lane.
            Some(whole) => self.cover(|lane| whole[lane % S::LANES] = value),
            None => self.cover(|lane| column[lane] = value),
        }
    }

    /// The lanes for which `keep` is true.
    #[inline(always)]
    pub(crate) fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = Self::EMPTY;
        for lane in self.lanes() {
            kept.insert_if(lane, keep(lane));
        }
        kept
    }
}

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let bit = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
        self.0 &= self.0 - 1;
        Some(bit)
    }
}

impl<S: Size> Iterator for Lanes<S> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = (self.filled != 0).then(|| self.filled.trailing_zeros() as usize % S::WORDS)?;
        let word = &mut self.rest.words_mut()[index];
        let lane = index * 64 + word.trailing_zeros() as usize % 64;
        *word &= word.wrapping_sub(1);
        self.filled &= self.filled - u64::from(*word == 0);
        Some(lane)
    }
}

/// The lanes of a mask of any width.
pub(crate) fn lanes_of(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| Bits(word).map(move |bit| index * 64 + bit))
}
