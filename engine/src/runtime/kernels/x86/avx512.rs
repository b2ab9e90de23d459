//! The kernels in AVX-512.

use std::arch::x86_64::*;

use super::super::{Plain, Side, Vector, by_chunks};
use super::{Avx512, cast};
use crate::program::{WideTest, WordTest};

pub(crate) fn is_available() -> bool {
    super::avx2::is_available()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
pub(crate) fn run<R>(work: impl FnOnce() -> R) -> R {
    work()
}

vector! { Avx512:
    fn keep(&mut self, other: &Self, is_negated: bool) =
        *self = _mm512_and_si512(*self, _mm512_xor_si512(*other, _mm512_set1_epi64(-i64::from(is_negated))));
    fn both(&mut self, a: &Self, b: &Self) = *self = _mm512_and_si512(*a, *b);
    fn or(&mut self, other: &Self) = *self = _mm512_or_si512(*self, *other);
    fn invert(&mut self) = *self = _mm512_xor_si512(*self, _mm512_set1_epi64(-1));
    fn any(&self) -> bool = _mm512_test_epi32_mask(*self, *self) != 0;
    fn filled(vectors: &[Self]) -> u64 = {
        let mut filled = 0;
        for &vector in vectors.iter().rev() {
            filled = filled << 8 | u64::from(_mm512_test_epi64_mask(vector, vector));
        }
        filled
    };
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq")]
#[rustfmt::skip]
pub(crate) fn compare_words(test: WordTest, sides: [Side<u32>; 2], truth: &mut [u64]) {
    match test {
        WordTest::FloatLess => by_vectors!(sides, truth, 16 in u16, |a, b| _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b)),
        WordTest::FloatAtMost => by_vectors!(sides, truth, 16 in u16, |a, b| _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b)),
        WordTest::FloatEqual => by_vectors!(sides, truth, 16 in u16, |a, b| _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b)),
        WordTest::IntLess => by_vectors!(sides, truth, 16 in u16, |a, b| _mm512_cmplt_epi32_mask(a, b)),
        WordTest::IntEqual => by_vectors!(sides, truth, 16 in u16, |a, b| _mm512_cmpeq_epi32_mask(a, b)),
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq")]
#[rustfmt::skip]
pub(crate) fn compare_wides(test: WideTest, sides: [Side<u64>; 2], truth: &mut [u64]) {
    match test {
        WideTest::Less => by_vectors!(sides, truth, 8 in u8, |a, b| _mm512_cmplt_epi64_mask(a, b)),
        WideTest::Equal => by_vectors!(sides, truth, 8 in u8, |a, b| _mm512_cmpeq_epi64_mask(a, b)),
    }
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(crate) fn bytes_at_most(bytes: &[[u8; 64]], most: u8, truth: &mut [u64]) {
    for (chunk, word) in bytes.iter().zip(truth) {
        *word = _mm512_cmple_epu8_mask(cast(chunk), _mm512_set1_epi8(most as i8));
    }
}

#[target_feature(enable = "avx512f,avx512bw")]
pub(crate) fn fill_bytes(bytes: &mut [[u8; 64]], lanes: &[u64], byte: u8) {
    for (chunk, &word) in bytes.iter_mut().zip(lanes) {
        *chunk = cast(&_mm512_mask_set1_epi8(cast(chunk), word, byte as i8));
    }
}
