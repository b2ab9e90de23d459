//! Sets of the bots of one block.

use std::ops::{BitAnd, BitOr, Not};

use super::Size;
use super::kernels::{Vector, as_words, as_words_mut};

/// One bit for each lane of a block. The operators copy it, so busy code uses the methods that work in place.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Mask<S: Size>(S::Vectors);

/// The set bits of a word, lowest first.
pub(crate) struct Bits(pub u64);

/// The lanes of a mask, lowest first. It takes no branch from word to word, which a sparse mask would mispredict.
pub(crate) struct Lanes<S: Size> {
    rest: Mask<S>,
    filled: u64,
}

impl<S: Size> Mask<S> {
    pub(crate) const EMPTY: Self = Mask(S::ZEROS);

    #[inline(always)]
    pub(crate) fn only(lane: usize) -> Self {
        let mut mask = Self::EMPTY;
        mask.insert(lane);
        mask
    }

    /// The mask that `words` starts with. Words that are missing are empty.
    #[inline(always)]
    pub(crate) fn from_words(words: &[u64]) -> Self {
        let mut mask = Self::EMPTY;
        match words.get(..S::WORDS) {
            Some(words) => mask.words_mut().copy_from_slice(words),
            None => mask.words_mut()[..words.len()].copy_from_slice(words),
        }
        mask
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u64] {
        as_words(self.0.as_ref())
    }

    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        as_words_mut(self.0.as_mut())
    }

    /// Keeps a long mask in memory. Else the compiler takes it apart, and then picks between two masks vector by vector.
    #[inline(always)]
    pub(crate) fn whole(&mut self) -> &mut Self {
        if S::IS_SHORT { self } else { std::hint::black_box(self) }
    }

    #[inline(always)]
    pub(crate) fn any(&self) -> bool {
        let vectors = self.0.as_ref();
        if let [only] = vectors {
            return only.any();
        }
        let mut all = S::Vector::ZERO;
        for vector in vectors {
            all.or(vector);
        }
        all.any()
    }

    /// A bit for each word that is not empty.
    #[inline(always)]
    pub(crate) fn filled(&self) -> u64 {
        S::Vector::filled(self.0.as_ref())
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        let mut count = 0;
        for word in self.words() {
            count += word.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    pub(crate) fn contains(&self, lane: usize) -> bool {
        self.words()[lane / 64 % S::WORDS] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, lane: usize) {
        self.insert_if(lane, true);
    }

    #[inline(always)]
    pub(crate) fn insert_if(&mut self, lane: usize, is_in: bool) {
        self.words_mut()[lane / 64 % S::WORDS] |= u64::from(is_in) << (lane % 64);
    }

    /// Keeps the lanes of `other`, or the rest if `is_negated`, and tells whether any is left.
    #[inline(always)]
    pub(crate) fn keep(&mut self, other: &Self, is_negated: bool) -> bool {
        let (own, other) = (self.0.as_mut(), other.0.as_ref());
        for index in 0..own.len() {
            own[index].keep(&other[index], is_negated);
        }
        self.any()
    }

    /// Drops the lanes of `other`, and tells whether any is left.
    #[inline(always)]
    pub(crate) fn remove(&mut self, other: &Self) -> bool {
        self.keep(other, true)
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, other: &Self) {
        let (own, other) = (self.0.as_mut(), other.0.as_ref());
        for index in 0..own.len() {
            own[index].or(&other[index]);
        }
    }

    /// Becomes the lanes that both have, and tells whether there is any.
    #[inline(always)]
    pub(crate) fn both(&mut self, a: &Self, b: &Self) -> bool {
        let (own, a, b) = (self.0.as_mut(), a.0.as_ref(), b.0.as_ref());
        for index in 0..own.len() {
            own[index].both(&a[index], &b[index]);
        }
        self.any()
    }

    /// Becomes the lanes that all three have, and tells whether there is any.
    #[inline(always)]
    pub(crate) fn all(&mut self, [a, b, c]: [&Self; 3]) -> bool {
        let (own, a, b, c) = (self.0.as_mut(), a.0.as_ref(), b.0.as_ref(), c.0.as_ref());
        for index in 0..own.len() {
            own[index].both(&a[index], &b[index]);
            own[index].keep(&c[index], false);
        }
        self.any()
    }

    /// Whether it has more lanes than about `count`. It looks at a sample, so only choices of speed may depend on it.
    #[inline(always)]
    pub(crate) fn outnumbers(&self, count: usize) -> bool {
        if S::IS_SHORT {
            return S::IS_BRANCHLESS;
        }
        self.sample() > count
    }

    /// About how many lanes it has.
    #[inline(always)]
    pub(crate) fn sample(&self) -> usize {
        let (step, mut sampled) = (S::WORDS.div_ceil(16), 0);
        for index in 0..S::WORDS / step {
            sampled += self.words()[index * step].count_ones() as usize;
        }
        sampled * step
    }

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

impl<S: Size> Default for Mask<S> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<S: Size> BitAnd for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitand(mut self, other: Self) -> Self {
        self.keep(&other, false);
        self
    }
}

impl<S: Size> BitOr for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn bitor(mut self, other: Self) -> Self {
        self.add(&other);
        self
    }
}

impl<S: Size> Not for Mask<S> {
    type Output = Self;

    #[inline(always)]
    fn not(mut self) -> Self {
        for vector in self.0.as_mut() {
            vector.invert();
        }
        self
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
