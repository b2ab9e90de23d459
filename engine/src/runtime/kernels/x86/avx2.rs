//! The kernels in AVX2.

use std::arch::x86_64::*;

use super::super::{Plain, Side, Vector, by_chunks};
use super::{Avx2, cast};
use crate::program::{WideTest, WordTest};

pub(crate) fn is_available() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
pub(crate) fn run<R>(work: impl FnOnce() -> R) -> R {
    work()
}

vector! { Avx2:
    fn keep(&mut self, other: &Self, is_negated: bool) =
        *self = _mm256_and_si256(*self, _mm256_xor_si256(*other, _mm256_set1_epi64x(-i64::from(is_negated))));
    fn both(&mut self, a: &Self, b: &Self) = *self = _mm256_and_si256(*a, *b);
    fn or(&mut self, other: &Self) = *self = _mm256_or_si256(*self, *other);
    fn invert(&mut self) = *self = _mm256_xor_si256(*self, _mm256_set1_epi64x(-1));
    fn any(&self) -> bool = _mm256_testz_si256(*self, *self) == 0;
    fn filled(vectors: &[Self]) -> u64 = filled(vectors);
}

/// Packs eight vectors at a time, which takes half the instructions of going one by one.
#[target_feature(enable = "avx2")]
#[inline]
fn filled(vectors: &[Avx2]) -> u64 {
    let mut filled = 0;
    for eight in vectors.chunks(8).rev() {
        let is_zero =
            |at: usize| _mm256_cmpeq_epi64(*eight.get(at).unwrap_or(&Avx2::ZERO), Avx2::ZERO);
        let two = |at: usize| _mm256_packs_epi32(is_zero(at), is_zero(at + 1));
        let four = |at: usize| _mm256_packs_epi32(two(at), two(at + 2));
        // Packing keeps the two halves of a vector apart, which these undo.
        let halves =
            _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packs_epi16(four(0), four(4)));
        let order = cast(&[[0x0B0A_0302_0908_0100_u64, 0x0F0E_0706_0D0C_0504]; 2]);
        let zeros = _mm256_movemask_epi8(_mm256_shuffle_epi8(halves, order)) as u32;
        filled = filled << 32 | u64::from(!zeros);
    }
    filled
}

/// Compares by `$results`, an expression of the vectors `$a` and `$b`, and packs four of them for each step to bits.
macro_rules! by_packing {
    ($sides:ident, $truth:ident, |$a:ident, $b:ident| $results:expr) => {
        by_vectors!($sides, $truth, 32 in u32, |left, right| {
            let (left, right): ([_; 4], [_; 4]) = (left, right);
            let results = |at: usize| {
                let ($a, $b) = (left[at], right[at]);
                cast(&$results)
            };
            let low = _mm256_packs_epi32(results(0), results(1));
            let bytes = _mm256_packs_epi16(low, _mm256_packs_epi32(results(2), results(3)));
            // Packing keeps the two halves of a vector apart, which this undoes.
            let order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
            _mm256_movemask_epi8(_mm256_permutevar8x32_epi32(bytes, order))
        })
    };
}

#[target_feature(enable = "avx2")]
#[rustfmt::skip]
pub(crate) fn compare_words(test: WordTest, sides: [Side<u32>; 2], truth: &mut [u64]) {
    match test {
        WordTest::FloatLess => by_packing!(sides, truth, |a, b| _mm256_cmp_ps::<_CMP_LT_OQ>(a, b)),
        WordTest::FloatAtMost => by_packing!(sides, truth, |a, b| _mm256_cmp_ps::<_CMP_LE_OQ>(a, b)),
        WordTest::FloatEqual => by_packing!(sides, truth, |a, b| _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b)),
        WordTest::IntLess => by_packing!(sides, truth, |a, b| _mm256_cmpgt_epi32(b, a)),
        WordTest::IntEqual => by_packing!(sides, truth, |a, b| _mm256_cmpeq_epi32(a, b)),
    }
}

#[target_feature(enable = "avx2")]
#[rustfmt::skip]
pub(crate) fn compare_wides(test: WideTest, sides: [Side<u64>; 2], truth: &mut [u64]) {
    let ints = |results| _mm256_movemask_pd(_mm256_castsi256_pd(results));
    match test {
        WideTest::Less => by_vectors!(sides, truth, 4 in u8, |a, b| ints(_mm256_cmpgt_epi64(b, a))),
        WideTest::Equal => by_vectors!(sides, truth, 4 in u8, |a, b| ints(_mm256_cmpeq_epi64(a, b))),
    }
}

#[target_feature(enable = "avx2")]
pub(crate) fn bytes_at_most(bytes: &[[u8; 64]], most: u8, truth: &mut [u64]) {
    let most = _mm256_set1_epi8(most as i8);
    for (chunk, word) in bytes.iter().zip(truth) {
        let [low, high]: [Avx2; 2] = cast(chunk);
        let bits =
            |half| _mm256_movemask_epi8(_mm256_cmpeq_epi8(_mm256_max_epu8(half, most), most));
        *word = u64::from(bits(low) as u32) | u64::from(bits(high) as u32) << 32;
    }
}

#[target_feature(enable = "avx2")]
pub(crate) fn fill_bytes(bytes: &mut [[u8; 64]], lanes: &[u64], byte: u8) {
    const EACH: u64 = 0x0101_0101_0101_0101;
    // Each lane gets the byte of the mask that holds its bit, and then tests that bit.
    const SPREAD: [[u64; 4]; 2] =
        [[0, EACH, 2 * EACH, 3 * EACH], [4 * EACH, 5 * EACH, 6 * EACH, 7 * EACH]];
    let own_bit = _mm256_set1_epi64x(0x8040_2010_0804_0201_u64 as i64);
    for (chunk, &word) in bytes.iter_mut().zip(lanes) {
        let (old, word): ([Avx2; 2], _) = (cast(chunk), _mm256_set1_epi64x(word as i64));
        let blend = |half: usize| {
            let bytes = _mm256_shuffle_epi8(word, cast(&SPREAD[half]));
            let is_named = _mm256_cmpeq_epi8(_mm256_and_si256(bytes, own_bit), own_bit);
            _mm256_blendv_epi8(old[half], _mm256_set1_epi8(byte as i8), is_named)
        };
        *chunk = cast(&[blend(0), blend(1)]);
    }
}
