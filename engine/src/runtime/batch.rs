//! Lists the lanes of a mask, a handful at a time.

use super::{Bits, Mask, Size};

/// Lanes in a full batch: those of one word.
pub(super) const BATCH: usize = 64;
/// Lanes that are listed without asking whether there are so many.
const STRIDE: usize = 4;

/// From one to `N` lanes, in order.
pub(super) struct Batch<const N: usize> {
    pub lanes: [u16; N],
    pub len: usize,
}

impl<const N: usize> Batch<N> {
    /// A batch is never empty, so the length of one for a single lane is known when compiling.
    #[inline(always)]
    pub(super) fn len(&self) -> usize {
        if N == 1 { 1 } else { self.len.min(N) }
    }

    #[inline(always)]
    pub(super) fn lanes(&self) -> impl Iterator<Item = usize> + '_ {
        self.lanes[..self.len()].iter().map(|&lane| lane.into())
    }

    #[inline(always)]
    pub(super) fn mask<S: Size>(&self) -> Mask<S> {
        let mut mask = Mask::EMPTY;
        self.lanes().for_each(|lane| mask.insert(lane));
        mask
    }
}

impl Batch<1> {
    #[inline(always)]
    pub(super) fn only(lane: usize) -> Self {
        Batch { lanes: [lane as u16], len: 1 }
    }
}

impl Batch<BATCH> {
    /// Takes as many of the words that `filled` names as fit, and drops them from it.
    #[inline(always)]
    pub(super) fn take(words: &[u64], filled: &mut u64) -> Option<Self> {
        let (mut lanes, mut len) = ([0; BATCH + STRIDE], 0);
        for index in Bits(*filled) {
            let (mut word, mut at) = (words[index], len);
            if len + word.count_ones() as usize > BATCH {
                break;
            }
            len += word.count_ones() as usize;
            while word != 0 {
                for lane in &mut lanes[at % BATCH..][..STRIDE] {
                    *lane = (index * 64) as u16 + word.trailing_zeros() as u16;
                    word &= word.wrapping_sub(1);
                }
                at += STRIDE;
            }
            *filled &= *filled - 1;
        }
        lanes.first_chunk().filter(|_| len > 0).map(|&lanes| Batch { lanes, len })
    }
}
