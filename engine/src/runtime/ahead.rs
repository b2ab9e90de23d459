//! Fetches the next block into the cache while this one is being run.

use super::{BLOCK, Block, kernels};

/// Cache lines asked for at once. More would only wait for the first.
const BURST: usize = 12;
/// Columns of each size that are kept track of.
const COLUMNS: usize = 32;

/// Blocks are alike, so the next one will want its planes, and the columns that this one reads whole.
#[derive(Default)]
pub(crate) struct Ahead {
    /// The addresses of its words and its wides.
    starts: [usize; 2],
    /// A bit for each column that has not been noted, and for each that has yet to be fetched.
    unseen: u64,
    wanted: u64,
    /// The addresses that are being fetched.
    next: usize,
    end: usize,
}

impl Ahead {
    pub(crate) fn of(block: &Block) -> Ahead {
        let planes = block.planes.as_ptr_range();
        Ahead {
            starts: [block.words.as_ptr().addr(), block.wides.as_ptr().addr()],
            unseen: if block.lanes == BLOCK { u64::MAX } else { 0 },
            wanted: 0,
            next: planes.start.addr(),
            end: planes.end.addr(),
        }
    }

    /// Notes that a column of `T` is read whole.
    #[inline(always)]
    pub(super) fn note<T>(&mut self, column: usize) {
        let bit = u64::from(column < COLUMNS) << (column % COLUMNS + size_of::<T>() / 8 * COLUMNS);
        self.wanted |= self.unseen & bit;
        self.unseen &= !bit;
    }

    /// Fetches a little. It is called all through a step, so that the waiting overlaps with the work.
    #[inline(always)]
    pub(super) fn fetch(&mut self) {
        if self.next >= self.end {
            if self.wanted == 0 {
                return;
            }
            let bit = self.wanted.trailing_zeros() as usize;
            let bytes = (BLOCK * 4) << (bit / COLUMNS);
            self.wanted &= self.wanted - 1;
            self.next = self.starts[bit / COLUMNS] + bit % COLUMNS * bytes;
            self.end = self.next + bytes;
        }
        (0..BURST).for_each(|line| kernels::prefetch::<false>(self.next + line * 64));
        self.next += BURST * 64;
    }
}
