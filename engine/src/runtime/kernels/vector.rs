//! What a mask is made of.

use super::Plain;

/// A whole number of 64-bit words that the processor handles at once.
pub(crate) trait Vector: Plain {
    const ZERO: Self;

    /// Runs `work`, which must be marked `inline(always)`, compiled with this vector's instructions.
    /// It is never `inline(always)` itself, or the whole runtime would become one function.
    fn run<R>(work: impl FnOnce() -> R) -> R;
    /// Turns over every bit, if `is_wanted`.
    fn flip(&mut self, is_wanted: bool);
    fn and(&mut self, other: &Self);
    fn or(&mut self, other: &Self);
    fn any(&self) -> bool;
    /// A bit for each word that is not zero.
    fn filled(&self) -> u64;
}

#[rustfmt::skip]
impl Vector for u64 {
    const ZERO: u64 = 0;

    #[inline] fn run<R>(work: impl FnOnce() -> R) -> R { work() }
    #[inline(always)] fn flip(&mut self, is_wanted: bool) { *self ^= u64::from(is_wanted).wrapping_neg() }
    #[inline(always)] fn and(&mut self, other: &u64) { *self &= other }
    #[inline(always)] fn or(&mut self, other: &u64) { *self |= other }
    #[inline(always)] fn any(&self) -> bool { *self != 0 }
    #[inline(always)] fn filled(&self) -> u64 { u64::from(*self != 0) }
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
    #[inline(never)] fn flip(&mut self, is_wanted: bool) { if is_wanted { self.0.iter_mut().for_each(|word| *word = !*word) } }
    #[inline(never)] fn and(&mut self, other: &Self) { (0..N).for_each(|at| self.0[at] &= other.0[at]) }
    #[inline(never)] fn or(&mut self, other: &Self) { (0..N).for_each(|at| self.0[at] |= other.0[at]) }
    #[inline(never)] fn any(&self) -> bool { self.0.as_chunks::<8>().0.iter().any(|eight| eight.iter().fold(0, |any, word| any | word) != 0) }
    #[inline(never)] fn filled(&self) -> u64 { self.0.iter().rev().fold(0, |filled, word| filled << 1 | word.filled()) }
}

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
