//! The loops over whole columns, in the vector instructions that the processor has. All paths give the same bits.

#![allow(unsafe_code, reason = "vector instructions may only run where the processor has them")]

mod aligned;
mod portable;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;

pub(crate) use aligned::{Aligned, Plain};
pub(super) use portable::update;
pub(crate) use vector::{Vector, Words, as_words, as_words_mut};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{Avx2, Avx512};

use super::Bits;
use crate::program::{WideTest, WordTest};

/// A set of vector instructions that this processor can run. A crowd starts with the best.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Kernels(Level);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// One side of a comparison: a column in chunks of 64 lanes, or one chunk that stands for all.
pub(super) type Side<'a, T> = &'a [[T; 64]];

/// The words of a mask, and a bit for each that is to be worked out.
pub(super) type Wanted<'a> = (&'a mut [u64], u64);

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

    #[inline(always)]
    pub(crate) fn level(self) -> Level {
        self.0
    }

    /// Replaces each word of `lanes` that `filled` names by the results of its 64 comparisons.
    #[inline(always)]
    pub(crate) fn compare_words(
        self,
        test: WordTest,
        left: Side<u32>,
        right: Side<u32>,
        lanes: &mut [u64],
        filled: u64,
    ) {
        match self.0 {
            Level::Portable => portable::compare_words(test, left, right, (lanes, filled)),
            // SAFETY: only `detect` makes a `Kernels`, and it has found these instructions.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::compare_words_avx2(test, left, right, (lanes, filled)) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe {
                x86::compare_words_avx512(test, left, right, (lanes, filled))
            },
        }
    }

    /// Like [`Kernels::compare_words`].
    #[inline(always)]
    pub(crate) fn compare_wides(
        self,
        test: WideTest,
        left: Side<u64>,
        right: Side<u64>,
        lanes: &mut [u64],
        filled: u64,
    ) {
        match self.0 {
            Level::Portable => portable::compare_wides(test, left, right, (lanes, filled)),
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::compare_wides_avx2(test, left, right, (lanes, filled)) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe {
                x86::compare_wides_avx512(test, left, right, (lanes, filled))
            },
        }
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

/// Hints that the memory at `address` will be used: at once, or soon.
#[inline(always)]
pub(super) fn prefetch<const IS_URGENT: bool>(address: usize) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch::<IS_URGENT>(address);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Compares the chunks that are wanted.
#[inline(always)]
fn compare<T: Copy>(
    left: Side<T>,
    right: Side<T>,
    (lanes, filled): Wanted,
    test: impl Fn(&[T; 64], &[T; 64]) -> u64,
) {
    // Apart, so that a constant stays in registers.
    match (left, right) {
        (_, &[right]) => {
            for index in Bits(filled) {
                lanes[index] = test(&left[index], &right);
            }
        }
        (&[left], _) => {
            for index in Bits(filled) {
                lanes[index] = test(&left, &right[index]);
            }
        }
        _ => {
            for index in Bits(filled) {
                lanes[index] = test(&left[index], &right[index]);
            }
        }
    }
}
