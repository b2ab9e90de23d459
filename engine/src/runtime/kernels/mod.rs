//! The loops over whole columns, in the vector instructions that the processor has. All paths give the same bits.

#![allow(unsafe_code, reason = "vector instructions may only run where the processor has them")]

mod aligned;
mod portable;
mod vector;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::fmt;

pub(crate) use aligned::{Aligned, Plain};
pub(crate) use vector::{Vector, Words, as_words, as_words_mut, filled};
#[cfg(target_arch = "x86_64")]
pub(crate) use x86::{Avx2, Avx512};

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

/// One side of a comparison.
#[derive(Clone, Copy)]
pub(crate) enum Side<'a, T> {
    Column(&'a [T]),
    Constant(T),
}

/// A comparison of the elements of one size.
pub(crate) trait Test: Copy {
    type Element: Copy;

    fn holds(self, left: Self::Element, right: Self::Element) -> bool;
    /// Writes a word of `truth` for each 64 lanes of the columns.
    fn compare(self, kernels: Kernels, sides: [Side<Self::Element>; 2], truth: &mut [u64]);
}

/// Calls the function `$kernel` of the module for this level.
macro_rules! by_level {
    ($kernels:expr, $kernel:ident($($argument:expr),*)) => {
        match $kernels.0 {
            Level::Portable => portable::$kernel($($argument),*),
            // SAFETY: only `detect` makes a `Kernels`, and it has found these instructions.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::avx2::$kernel($($argument),*) },
            // SAFETY: likewise.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::avx512::$kernel($($argument),*) },
        }
    };
}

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
            (Level::Avx2, x86::avx2::is_available()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, x86::avx512::is_available()),
        ];
        levels.into_iter().filter(|level| level.1).map(|level| Kernels(level.0))
    }

    #[inline(always)]
    pub(crate) fn level(self) -> Level {
        self.0
    }

    /// Runs `work`, which must be marked `inline(always)`, compiled with these instructions.
    #[inline(always)]
    pub(crate) fn run<R>(self, work: impl FnOnce() -> R) -> R {
        by_level!(self, run(work))
    }

    /// Writes a word of `truth` for each 64 `bytes`.
    #[inline(always)]
    pub(crate) fn bytes_at_most(self, bytes: &[u8], most: u8, truth: &mut [u64]) {
        by_level!(self, bytes_at_most(bytes.as_chunks().0, most, truth))
    }

    /// Sets the `bytes` that `lanes` names.
    #[inline(always)]
    pub(crate) fn fill_bytes(self, bytes: &mut [u8], lanes: &[u64], byte: u8) {
        by_level!(self, fill_bytes(bytes.as_chunks_mut().0, lanes, byte))
    }

    /// Replaces the elements that `lanes` names by what `change` makes of them.
    #[inline(always)]
    pub(crate) fn update<T: Copy>(self, column: &mut [T], lanes: &[u64], change: impl Fn(T) -> T) {
        self.run(
            #[inline(always)]
            move || {
                for (chunk, &word) in column.as_chunks_mut().0.iter_mut().zip(lanes) {
                    portable::blend(chunk, word, |_, old| change(old));
                }
            },
        );
    }

    /// Copies the elements that `lanes` names.
    #[inline(always)]
    pub(crate) fn copy<T: Copy>(self, to: &mut [T], from: &[T], lanes: &[u64]) {
        self.run(
            #[inline(always)]
            move || {
                let chunks = to.as_chunks_mut().0.iter_mut().zip(from.as_chunks::<64>().0);
                for ((to, from), &word) in chunks.zip(lanes) {
                    portable::blend(to, word, |lane, _| from[lane]);
                }
            },
        );
    }
}

impl Test for WordTest {
    type Element = u32;

    #[inline(always)]
    fn holds(self, left: u32, right: u32) -> bool {
        match self {
            WordTest::FloatLess => f32::from_bits(left) < f32::from_bits(right),
            WordTest::FloatAtMost => f32::from_bits(left) <= f32::from_bits(right),
            WordTest::FloatEqual => f32::from_bits(left) == f32::from_bits(right),
            WordTest::IntLess => (left as i32) < right as i32,
            WordTest::IntEqual => left == right,
        }
    }

    #[inline(always)]
    fn compare(self, kernels: Kernels, sides: [Side<u32>; 2], truth: &mut [u64]) {
        by_level!(kernels, compare_words(self, sides, truth))
    }
}

impl Test for WideTest {
    type Element = u64;

    #[inline(always)]
    fn holds(self, left: u64, right: u64) -> bool {
        match self {
            WideTest::Less => (left as i64) < right as i64,
            WideTest::Equal => left == right,
        }
    }

    #[inline(always)]
    fn compare(self, kernels: Kernels, sides: [Side<u64>; 2], truth: &mut [u64]) {
        by_level!(kernels, compare_wides(self, sides, truth))
    }
}

impl<T: Copy> Side<'_, T> {
    #[inline(always)]
    pub(crate) fn at(self, lane: usize) -> T {
        match self {
            Side::Column(column) => column[lane],
            Side::Constant(constant) => constant,
        }
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// Hints that the memory at `address` will be used.
#[inline(always)]
pub(super) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    x86::prefetch(address);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Has `test` write the word for each 64 lanes. The cases stand apart, so that a constant stays in a register.
#[inline(always)]
fn by_chunks<T: Copy>(
    sides: [Side<T>; 2],
    truth: &mut [u64],
    test: impl Fn(&[T; 64], &[T; 64], &mut u64),
) {
    match sides {
        [Side::Column(left), Side::Column(right)] => {
            let chunks = left.as_chunks().0.iter().zip(right.as_chunks().0);
            for ((left, right), word) in chunks.zip(truth) {
                test(left, right, word);
            }
        }
        [Side::Column(left), Side::Constant(right)] => {
            for (left, word) in left.as_chunks().0.iter().zip(truth) {
                test(left, &[right; 64], word);
            }
        }
        [Side::Constant(left), Side::Column(right)] => {
            for (right, word) in right.as_chunks().0.iter().zip(truth) {
                test(&[left; 64], right, word);
            }
        }
        [Side::Constant(left), Side::Constant(right)] => {
            let mut word = 0;
            test(&[left; 64], &[right; 64], &mut word);
            truth.fill(word);
        }
    }
}
