//! Kernels in plain Rust, shaped so that the compiler vectorises them.

use super::{Mask, Side, compare};
use crate::program::{WideTest, WordTest};
use crate::runtime::pack;

pub(super) fn compare_words(test: WordTest, left: Side<u32>, right: Side<u32>, lanes: &mut [u64]) {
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

pub(super) fn compare_wides(test: WideTest, left: Side<u64>, right: Side<u64>, lanes: &mut [u64]) {
    match test {
        WideTest::Less => compare(left, right, lanes, packed(|a, b| WideTest::Less.holds(a, b))),
        WideTest::Equal => compare(left, right, lanes, packed(|a, b| WideTest::Equal.holds(a, b))),
    }
}

/// Visits a few lanes one by one, and many by blending the whole column.
#[inline(always)]
pub(super) fn update<T: Copy, const W: usize, const L: usize>(
    column: &mut [T; L],
    lanes: &Mask<W>,
    change: impl Fn(T) -> T,
) {
    if lanes.count() <= 3 * W {
        return lanes.lanes().for_each(|lane| column[lane % L] = change(column[lane % L]));
    }
    for (index, half) in column.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let bits = (lanes.0[index / 2] >> (index % 2 * 32)) as u32;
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
