//! Fetches the next block into the cache while this one is being run, or else the rest of this one.

use std::ops::Range;

use super::{Block, kernels};

/// The most that is fetched of a block, so that it does not push the running one out of the cache.
const BUDGET: usize = 128 << 10;
const LINE: usize = 64;
/// The lines of one fetch: about as many as a core can wait for at once.
const BURST: usize = 16;

/// The addresses that have yet to be fetched, those that a tick is surest to read first.
#[derive(Default)]
pub(crate) struct Ahead {
    spans: [Range<usize>; 4],
    index: usize,
}

impl Ahead {
    pub(crate) fn of(block: &Block) -> Ahead {
        let mut left = BUDGET;
        let parts =
            [block.planes.view(), block.stamps.recent(), block.words.view(), block.wides.view()];
        let spans = parts.map(|bytes: &[u8]| {
            let (start, length) = (bytes.as_ptr().addr(), bytes.len().min(left));
            left -= length;
            start..start + length
        });
        Ahead { spans, index: 0 }
    }

    /// Fetches a little. It is called all through a tick, so that the waiting overlaps with the work.
    #[inline(always)]
    pub(super) fn fetch(&mut self) {
        if let Some(span) = self.spans.get_mut(self.index) {
            if span.start >= span.end {
                return self.index += 1;
            }
            (0..BURST).for_each(|line| kernels::prefetch(span.start + line * LINE));
            span.start += BURST * LINE;
        }
    }
}
