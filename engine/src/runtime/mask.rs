//! Sets of the bots of one block.

use std::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Not};

/// One bit for each lane of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Mask<const W: usize>(pub [u64; W]);

/// The set bits of a word, lowest first.
pub(crate) struct Bits(pub u64);

/// The lanes of a mask, lowest first. It takes no branch from word to word, which a sparse mask would mispredict.
pub(crate) struct Lanes<const W: usize> {
    words: [u64; W],
    filled: u64,
}

impl<const W: usize> Mask<W> {
    pub(crate) const EMPTY: Self = Mask([0; W]);

    #[inline(always)]
    pub(crate) fn only(lane: usize) -> Self {
        let mut mask = Self::EMPTY;
        mask.insert(lane);
        mask
    }

    /// The mask that `words` starts with. Words that are missing are empty.
    #[inline(always)]
    pub(crate) fn from_words(words: &[u64]) -> Self {
        Mask(std::array::from_fn(|word| words.get(word).copied().unwrap_or(0)))
    }

    #[inline(always)]
    pub(crate) fn any(&self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) != 0
    }

    #[inline(always)]
    pub(crate) fn count(&self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub(crate) fn contains(&self, lane: usize) -> bool {
        self.0[lane / 64 % W] >> (lane % 64) & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn insert(&mut self, lane: usize) {
        self.insert_if(lane, true);
    }

    #[inline(always)]
    pub(crate) fn insert_if(&mut self, lane: usize, is_in: bool) {
        self.0[lane / 64 % W] |= u64::from(is_in) << (lane % 64);
    }

    /// This mask, or its complement if `is_negated`.
    #[inline(always)]
    pub(crate) fn flipped(mut self, is_negated: bool) -> Self {
        let flip = u64::from(is_negated).wrapping_neg();
        self.0.iter_mut().for_each(|word| *word ^= flip);
        self
    }

    #[inline(always)]
    pub(crate) fn lanes(&self) -> Lanes<W> {
        let filled = self
            .0
            .iter()
            .enumerate()
            .fold(0, |filled, (index, &word)| filled | u64::from(word != 0) << index);
        Lanes { words: self.0, filled }
    }

    /// The lanes for which `keep` is true.
    #[inline(always)]
    pub(crate) fn filter(&self, mut keep: impl FnMut(usize) -> bool) -> Self {
        let mut kept = Self::EMPTY;
        self.lanes().for_each(|lane| kept.insert_if(lane, keep(lane)));
        kept
    }
}

macro_rules! operator {
    ($plain:ident $apply:ident, $assigning:ident $assign:ident) => {
        impl<const W: usize> $assigning for Mask<W> {
            #[inline(always)]
            fn $assign(&mut self, other: Self) {
                for word in 0..W {
                    self.0[word].$assign(other.0[word]);
                }
            }
        }

        impl<const W: usize> $plain for Mask<W> {
            type Output = Self;

            #[inline(always)]
            fn $apply(mut self, other: Self) -> Self {
                self.$assign(other);
                self
            }
        }
    };
}

operator!(BitAnd bitand, BitAndAssign bitand_assign);
operator!(BitOr bitor, BitOrAssign bitor_assign);

impl<const W: usize> Not for Mask<W> {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        self.flipped(true)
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

impl<const W: usize> Iterator for Lanes<W> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let index = (self.filled != 0).then(|| self.filled.trailing_zeros() as usize % W)?;
        let word = self.words[index];
        self.words[index] = word & word.wrapping_sub(1);
        self.filled &= self.filled - u64::from(self.words[index] == 0);
        Some(index * 64 + word.trailing_zeros() as usize % 64)
    }
}

/// The lanes of a mask of any width.
pub(crate) fn lanes_of(words: &[u64]) -> impl Iterator<Item = usize> + '_ {
    words.iter().enumerate().flat_map(|(index, &word)| Bits(word).map(move |bit| index * 64 + bit))
}

/// Gathers bytes that are 0 or 1 into bits, eight with each multiplication.
#[inline(always)]
pub(crate) fn pack(bytes: &[u8; 64]) -> u64 {
    let eights = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
    eights.enumerate().fold(0, |word, (index, bits)| word | bits << (index * 8))
}
