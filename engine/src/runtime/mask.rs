//! Sets of the bots of one block.

use std::ops::{BitAnd, BitOr, Not};

use super::Size;
use super::kernels::{Vector, as_words, as_words_mut};

/// One bit for each lane of a block. The operators copy it, so busy code uses the methods that work in place.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Mask<S: Size>(S::Vectors);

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
