//! Kernels in plain Rust, shaped so that the compiler vectorises them.

use super::{Side, Vector, Wanted, compare};
use crate::program::{WideTest, WordTest};
use crate::runtime::{Mask, Size, pack};

pub(super) fn compare_words(test: WordTest, left: Side<u32>, right: Side<u32>, lanes: Wanted) {
    // One loop for each test, so that none branches inside.
    match test {
        WordTest::FloatLess => {
            compare(left, right, lanes, packed(|a, b| WordTest::FloatLess.holds(a, b)))
        }
        WordTest::FloatAtMost => {
            compare(left, right, lanes, packed(|a, b| WordTest::FloatAtMost.holds(a, b)))
        }
        WordTest::FloatEqual => {
            compare(left, right, lanes, packed(|a, b| WordTest::FloatEqual.holds(a, b)))
        }
        WordTest::IntLess => {
            compare(left, right, lanes, packed(|a, b| WordTest::IntLess.holds(a, b)))
        }
        WordTest::IntEqual => {
            compare(left, right, lanes, packed(|a, b| WordTest::IntEqual.holds(a, b)))
        }
    }
}

pub(super) fn compare_wides(test: WideTest, left: Side<u64>, right: Side<u64>, lanes: Wanted) {
    match test {
        WideTest::Less => compare(left, right, lanes, packed(|a, b| WideTest::Less.holds(a, b))),
        WideTest::Equal => compare(left, right, lanes, packed(|a, b| WideTest::Equal.holds(a, b))),
    }
}

/// Applies `change` to the elements of `column` that `lanes`, which is not empty, names. Tells whether it read them all.
#[inline(always)]
pub(crate) fn update<T: Copy, S: Size>(
    column: &mut [T],
    lanes: &Mask<S>,
    change: impl Fn(T) -> T,
) -> bool {
    if S::LANES == 1 {
        column[0] = change(column[0]);
        return false;
    }
    S::Vector::run(
        #[inline(always)]
        || {
            let is_dense = S::WORDS > 1 && lanes.count() > column.len() / 8;
            if is_dense {
                blend(column, lanes.words(), change);
            } else {
                lanes.visit(|lane| {
                    // Stores alone would miss the cache one after the other.
                    if S::WORDS > 1 {
                        super::prefetch::<true>(column.as_ptr().wrapping_add(lane).addr());
                    }
                    column[lane] = change(column[lane]);
                });
            }
            is_dense
        },
    )
}

#[inline(always)]
fn blend<T: Copy>(column: &mut [T], lanes: &[u64], change: impl Fn(T) -> T) {
    for (index, half) in column.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let bits = (lanes[index / 2] >> (index % 2 * 32)) as u32;
        for (bit, element) in half.iter_mut().enumerate() {
            *element =
                std::hint::select_unpredictable(bits & 1 << bit != 0, change(*element), *element);
        }
    }
}

/// Compares into bytes first, since shifting each result into a word does not vectorise.
#[inline(always)]
fn packed<T: Copy>(test: impl Fn(T, T) -> bool) -> impl Fn(&[T; 64], &[T; 64]) -> u64 {
    move |left, right| pack(&std::array::from_fn(|lane| test(left[lane], right[lane]).into()))
}
