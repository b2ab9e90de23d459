//! Sets of the lanes of a block.

use std::ops::{BitAnd, BitOr, Not};

/// Lanes in the largest block.
pub(crate) const BLOCK: usize = 4096;
const WORDS: usize = BLOCK / 64;

/// A bit for each lane.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Mask(pub [u64; WORDS]);

/// The indices of a word's set bits, lowest first.
pub(crate) struct Bits(pub u64);

impl Mask {
    pub(crate) const EMPTY: Mask = Mask([0; WORDS]);

    pub(crate) fn from_words(words: &[u64]) -> Mask {
        let mut mask = Mask::EMPTY;
        mask.0[..words.len()].copy_from_slice(words);
        mask
    }

    pub(crate) fn any(&self) -> bool {
        self.0 != [0; WORDS]
    }

    pub(crate) fn count(&self) -> usize {
        count(&self.0)
    }

    pub(crate) fn lanes(&self) -> impl Iterator<Item = usize> {
        lanes_of(&self.0)
    }

    pub(crate) fn add(&mut self, other: &Mask) {
        *self = *self | *other;
    }

    #[inline]
    pub(crate) fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64] >> (lane % 64) & 1 == 1
    }

    #[inline]
    pub(crate) fn set(&mut self, lane: usize, is_in: bool) {
        set_bit(&mut self.0[lane / 64], lane % 64, is_in);
    }
}

impl BitAnd for Mask {
    type Output = Mask;

    fn bitand(self, other: Mask) -> Mask {
        Mask(std::array::from_fn(|index| self.0[index] & other.0[index]))
    }
}

impl BitOr for Mask {
    type Output = Mask;

    fn bitor(self, other: Mask) -> Mask {
        Mask(std::array::from_fn(|index| self.0[index] | other.0[index]))
    }
}

impl Not for Mask {
    type Output = Mask;

    fn not(self) -> Mask {
        Mask(self.0.map(Not::not))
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

#[inline(always)]
pub(crate) fn lanes_of(words: &[u64]) -> impl Iterator<Item = usize> {
    words.iter().enumerate().flat_map(|(index, &word)| Bits(word).map(move |bit| index * 64 + bit))
}

#[inline(always)]
pub(super) fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

/// Whether more than `limit` bits are set.
#[inline(always)]
pub(super) fn is_more_than(words: &[u64], limit: usize) -> bool {
    let mut so_far = 0;
    words.iter().filter(|&&word| word != 0).any(|word| {
        so_far += word.count_ones() as usize;
        so_far > limit
    })
}

#[inline(always)]
pub(crate) fn set_bit(word: &mut u64, bit: usize, is_set: bool) {
    *word = *word & !(1 << bit) | u64::from(is_set) << bit;
}
