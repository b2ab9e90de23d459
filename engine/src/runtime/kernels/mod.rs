//! The loops over whole columns, in the vector instructions that the processor has. All paths give the same bits.

#![allow(unsafe_code, reason = "vector instructions may only run where the processor has them")]

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;

use super::Mask;
use crate::program::{WideTest, WordTest};

/// A set of vector instructions that this processor can run. A crowd starts with the best.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kernels(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// One side of a comparison: a column in chunks of 64 lanes, or one chunk that stands for all.
type Side<'a, T> = &'a [[T; 64]];

impl Kernels {
    /// All that this processor can run, from the portable one to the best.
    pub fn available() -> Vec<Kernels> {
        Kernels::detect().collect()
    }

    pub(crate) fn best() -> Kernels {
        Kernels::detect().last().unwrap_or(Kernels(Level::Portable))
    }

    fn detect() -> impl Iterator<Item = Kernels> {
        let levels = [
            (Level::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, x86::has_avx512()),
        ];
        levels.into_iter().filter(|level| level.1).map(|level| Kernels(level.0))
    }

    /// Runs `work`, which must be marked `inline(always)`, compiled for these instructions.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        match self.0 {
            Level::Portable => work(),
            // SAFETY: only `detect` makes a `Kernels`, and it has found these instructions.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(work) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(work) },
        }
    }

    /// Replaces each word of `lanes` that is not zero by the results of its 64 comparisons.
    #[inline]
    pub(crate) fn compare_words(
        self,
        test: WordTest,
        left: Side<u32>,
        right: Side<u32>,
        lanes: &mut [u64],
    ) {
        match self.0 {
            Level::Portable => portable::compare_words(test, left, right, lanes),
            // SAFETY: as in `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::compare_words_avx2(test, left, right, lanes) },
            // SAFETY: as in `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::compare_words_avx512(test, left, right, lanes) },
        }
    }

    /// Like [`Kernels::compare_words`].
    #[inline]
    pub(crate) fn compare_wides(
        self,
        test: WideTest,
        left: Side<u64>,
        right: Side<u64>,
        lanes: &mut [u64],
    ) {
        match self.0 {
            Level::Portable => portable::compare_wides(test, left, right, lanes),
            // SAFETY: as in `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::compare_wides_avx2(test, left, right, lanes) },
            // SAFETY: as in `run`.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::compare_wides_avx512(test, left, right, lanes) },
        }
    }

    /// Applies `change` to the elements of `column` that `lanes`, which is not empty, names.
    #[inline(always)]
    pub(crate) fn update<T: Copy, const W: usize, const L: usize>(
        self,
        column: &mut [T; L],
        lanes: &Mask<W>,
        change: impl Fn(T) -> T,
    ) {
        if L == 1 {
            column[0] = change(column[0]);
            return;
        }
        self.run(
            #[inline(always)]
            || portable::update(column, lanes, change),
        );
    }
}

impl WordTest {
    #[inline(always)]
    pub(crate) fn holds(self, left: u32, right: u32) -> bool {
        match self {
            WordTest::FloatLess => f32::from_bits(left) < f32::from_bits(right),
            WordTest::FloatAtMost => f32::from_bits(left) <= f32::from_bits(right),
            WordTest::FloatEqual => f32::from_bits(left) == f32::from_bits(right),
            WordTest::IntLess => (left as i32) < right as i32,
            WordTest::IntEqual => left == right,
        }
    }
}

impl WideTest {
    #[inline(always)]
    pub(crate) fn holds(self, left: u64, right: u64) -> bool {
        match self {
            WideTest::Less => (left as i64) < right as i64,
            WideTest::Equal => left == right,
        }
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Compares the chunks that `lanes` needs, `N` lanes at a time.
#[inline(always)]
fn compare<T, const N: usize>(
    left: Side<T>,
    right: Side<T>,
    lanes: &mut [u64],
    test: impl Fn(&[T; N], &[T; N]) -> u64,
) {
    for (index, word) in lanes.iter_mut().enumerate().filter(|word| *word.1 != 0) {
        // The lengths are powers of two.
        let (left, right) = (
            left[index & (left.len() - 1)].as_chunks().0,
            right[index & (right.len() - 1)].as_chunks().0,
        );
        *word = 0;
        for part in 0..64 / N {
            *word |= test(&left[part], &right[part]) << (part * N);
        }
    }
}
