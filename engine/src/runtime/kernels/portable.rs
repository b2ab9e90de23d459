//! Kernels in plain Rust, shaped so that the compiler vectorises them.

use std::sync::atomic::{Ordering, compiler_fence};

use super::{Side, Test, by_chunks};
use crate::program::{WideTest, WordTest};
use crate::runtime::Bits;

/// One loop for each test, so that none branches inside.
macro_rules! each_apart {
    ($test:ident, $sides:ident, $truth:ident: $($each:path),*) => {
        match $test {
            $($each => by_chunks($sides, $truth, |left, right, word| {
                *word = packed(|lane| $each.holds(left[lane], right[lane]));
            }),)*
        }
    };
}

#[inline(never)]
pub(super) fn run<R>(work: impl FnOnce() -> R) -> R {
    work()
}

pub(super) fn compare_words(test: WordTest, sides: [Side<u32>; 2], truth: &mut [u64]) {
    each_apart!(test, sides, truth:
        WordTest::FloatLess, WordTest::FloatAtMost, WordTest::FloatEqual, WordTest::IntLess, WordTest::IntEqual);
}

pub(super) fn compare_wides(test: WideTest, sides: [Side<u64>; 2], truth: &mut [u64]) {
    each_apart!(test, sides, truth: WideTest::Less, WideTest::Equal);
}

pub(super) fn bytes_at_most(bytes: &[[u8; 64]], most: u8, truth: &mut [u64]) {
    for (chunk, word) in bytes.iter().zip(truth) {
        *word = packed(|lane| chunk[lane] <= most);
    }
}

pub(super) fn fill_bytes(bytes: &mut [[u8; 64]], lanes: &[u64], byte: u8) {
    for (chunk, &word) in bytes.iter_mut().zip(lanes) {
        Bits(word).for_each(|lane| chunk[lane % 64] = byte);
    }
}

/// Replaces the elements that the bits of `word` name.
#[inline(always)]
pub(super) fn blend<T: Copy>(chunk: &mut [T; 64], word: u64, new: impl Fn(usize, T) -> T) {
    for (index, half) in chunk.as_chunks_mut::<32>().0.iter_mut().enumerate() {
        let bits = (word >> (index * 32)) as u32;
        let old = *half;
        // Else the compiler makes masked stores of this, which are several times slower on AMD's processors.
        compiler_fence(Ordering::SeqCst);
        for (bit, place) in half.iter_mut().enumerate() {
            let new = new(index * 32 + bit, old[bit]);
            *place = std::hint::select_unpredictable(bits & 1 << bit != 0, new, old[bit]);
        }
    }
}

/// Tests into bytes first, since shifting each result into a word does not vectorise.
#[inline(always)]
fn packed(test: impl Fn(usize) -> bool) -> u64 {
    pack(&std::array::from_fn(|lane| test(lane).into()))
}

/// Gathers bytes that are 0 or 1 into bits, eight with each multiplication.
#[inline(always)]
fn pack(bytes: &[u8; 64]) -> u64 {
    let eights = bytes
        .as_chunks()
        .0
        .iter()
        .map(|&eight| u64::from_le_bytes(eight).wrapping_mul(0x0102_0408_1020_4080) >> 56);
    eights.enumerate().fold(0, |word, (index, bits)| word | bits << (index * 8))
}
