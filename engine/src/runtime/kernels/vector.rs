//! What a mask is made of.

use super::Plain;
use crate::runtime::{Mask, Size};

/// A whole number of 64-bit words that the processor handles at once.
pub(crate) trait Vector: Plain {
    const ZERO: Self;

    /// Runs `work`, which must be marked `inline(always)`, compiled with this vector's instructions.
    fn run<R>(work: impl FnOnce() -> R) -> R;
    /// Keeps the bits that `other` has, or those that it lacks if `is_negated`.
    fn keep(&mut self, other: &Self, is_negated: bool);
    /// Becomes the bits that both have.
    fn both(&mut self, a: &Self, b: &Self);
    fn invert(&mut self);
    fn or(&mut self, other: &Self);
    fn any(&self) -> bool;
    /// A bit for each of their words that is not zero.
    fn filled(vectors: &[Self]) -> u64;
}

/// The masks of the smallest blocks stay in ordinary registers.
#[rustfmt::skip]
macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Vector for $number {
            const ZERO: Self = 0;

            #[inline(always)] fn run<R>(work: impl FnOnce() -> R) -> R { work() }
            #[inline(always)] fn keep(&mut self, other: &Self, is_negated: bool) { *self &= other ^ Self::from(is_negated).wrapping_neg() }
            #[inline(always)] fn both(&mut self, a: &Self, b: &Self) { *self = a & b }
            #[inline(always)] fn invert(&mut self) { *self = !*self }
            #[inline(always)] fn or(&mut self, other: &Self) { *self |= other }
            #[inline(always)] fn any(&self) -> bool { *self != 0 }
            #[inline(always)] fn filled(vectors: &[Self]) -> u64 { filled(as_words(vectors)) }
        }
    )*};
}

numbers!(u64, u128);

/// A bit for each word that is not zero.
#[inline(always)]
pub(crate) fn filled(words: &[u64]) -> u64 {
    words.iter().rev().fold(0, |filled, &word| filled << 1 | u64::from(word != 0))
}

/// A whole mask for processors without special kernels. Each operation is a call: inlined, the compiler would
/// take the words apart, which runs slowly and takes minutes to compile.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Words<const N: usize>([u64; N]);

// SAFETY: it is whole numbers without padding.
unsafe impl<const N: usize> Plain for Words<N> {}

#[rustfmt::skip]
impl<const N: usize> Vector for Words<N> {
    const ZERO: Self = Words([0; N]);

    #[inline(never)] fn run<R>(work: impl FnOnce() -> R) -> R { work() }
    #[inline(never)] fn keep(&mut self, other: &Self, is_negated: bool) { (0..N).for_each(|at| self.0[at].keep(&other.0[at], is_negated)) }
    #[inline(never)] fn both(&mut self, a: &Self, b: &Self) { (0..N).for_each(|at| self.0[at] = a.0[at] & b.0[at]) }
    #[inline(never)] fn invert(&mut self) { self.0.iter_mut().for_each(u64::invert) }
    #[inline(never)] fn or(&mut self, other: &Self) { (0..N).for_each(|at| self.0[at] |= other.0[at]) }
    #[inline(never)] fn any(&self) -> bool { self.0.as_chunks::<8>().0.iter().any(|eight| eight.iter().fold(0, |any, word| any | word) != 0) }
    #[inline(never)] fn filled(vectors: &[Self]) -> u64 { filled(as_words(vectors)) }
}

// SAFETY: it is transparent over an array of vectors.
unsafe impl<S: Size> Plain for Mask<S> {}

#[inline(always)]
pub(crate) fn as_words<V: Vector>(vectors: &[V]) -> &[u64] {
    // SAFETY: a vector is plain words, and aligned at least as they are.
    unsafe { std::slice::from_raw_parts(vectors.as_ptr().cast(), size_of_val(vectors) / 8) }
}

#[inline(always)]
pub(crate) fn as_words_mut<V: Vector>(vectors: &mut [V]) -> &mut [u64] {
    // SAFETY: as in `as_words`, and any words are a vector.
    unsafe { std::slice::from_raw_parts_mut(vectors.as_mut_ptr().cast(), size_of_val(vectors) / 8) }
}
