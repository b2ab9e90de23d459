//! Comparisons in AVX2 and AVX-512, which turn a vector of results into bits in one instruction.

use std::arch::x86_64::*;

use super::{Side, compare};
use crate::program::{WideTest, WordTest};

pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt")
}

/// VPOPCNTDQ also rules out the first processors with AVX-512, which slow down when it runs.
pub(super) fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512vpopcntdq")
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
pub(super) fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,bmi1,popcnt,avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq")]
pub(super) fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Compares with `$bits`, an expression of the two vectors `$a` and `$b` of `$n` lanes.
macro_rules! by_vectors {
    ($sides:expr, $n:literal, |$a:ident, $b:ident| $bits:expr) => {
        compare::<_, $n>($sides.0, $sides.1, $sides.2, |a, b| {
            let ($a, $b) = (vector(a), vector(b));
            $bits as u64
        })
    };
}

#[target_feature(enable = "avx2")]
pub(super) fn compare_words_avx2(
    test: WordTest,
    left: Side<u32>,
    right: Side<u32>,
    lanes: &mut [u64],
) {
    let sides = (left, right, lanes);
    let signs = |ints| _mm256_movemask_ps(_mm256_castsi256_ps(ints));
    match test {
        WordTest::FloatLess => {
            by_vectors!(sides, 8, |a, b| _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LT_OQ>(a, b)))
        }
        WordTest::FloatAtMost => {
            by_vectors!(sides, 8, |a, b| _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_LE_OQ>(a, b)))
        }
        WordTest::FloatEqual => {
            by_vectors!(sides, 8, |a, b| _mm256_movemask_ps(_mm256_cmp_ps::<_CMP_EQ_OQ>(a, b)))
        }
        WordTest::IntLess => by_vectors!(sides, 8, |a, b| signs(_mm256_cmpgt_epi32(b, a))),
        WordTest::IntEqual => by_vectors!(sides, 8, |a, b| signs(_mm256_cmpeq_epi32(a, b))),
    }
}

#[target_feature(enable = "avx2")]
pub(super) fn compare_wides_avx2(
    test: WideTest,
    left: Side<u64>,
    right: Side<u64>,
    lanes: &mut [u64],
) {
    let sides = (left, right, lanes);
    let signs = |ints| _mm256_movemask_pd(_mm256_castsi256_pd(ints));
    match test {
        WideTest::Less => by_vectors!(sides, 4, |a, b| signs(_mm256_cmpgt_epi64(b, a))),
        WideTest::Equal => by_vectors!(sides, 4, |a, b| signs(_mm256_cmpeq_epi64(a, b))),
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq")]
pub(super) fn compare_words_avx512(
    test: WordTest,
    left: Side<u32>,
    right: Side<u32>,
    lanes: &mut [u64],
) {
    let sides = (left, right, lanes);
    match test {
        WordTest::FloatLess => {
            by_vectors!(sides, 16, |a, b| _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b))
        }
        WordTest::FloatAtMost => {
            by_vectors!(sides, 16, |a, b| _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b))
        }
        WordTest::FloatEqual => {
            by_vectors!(sides, 16, |a, b| _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b))
        }
        WordTest::IntLess => by_vectors!(sides, 16, |a, b| _mm512_cmplt_epi32_mask(a, b)),
        WordTest::IntEqual => by_vectors!(sides, 16, |a, b| _mm512_cmpeq_epi32_mask(a, b)),
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq")]
pub(super) fn compare_wides_avx512(
    test: WideTest,
    left: Side<u64>,
    right: Side<u64>,
    lanes: &mut [u64],
) {
    let sides = (left, right, lanes);
    match test {
        WideTest::Less => by_vectors!(sides, 8, |a, b| _mm512_cmplt_epi64_mask(a, b)),
        WideTest::Equal => by_vectors!(sides, 8, |a, b| _mm512_cmpeq_epi64_mask(a, b)),
    }
}

/// Types in which every pattern of bits is a value.
trait Plain: Copy {}

impl Plain for u32 {}
impl Plain for u64 {}
impl Plain for __m256 {}
impl Plain for __m256i {}
impl Plain for __m512 {}
impl Plain for __m512i {}

#[inline(always)]
fn vector<T: Plain, const N: usize, V: Plain>(lanes: &[T; N]) -> V {
    const { assert!(size_of::<[T; N]>() == size_of::<V>()) };
    // SAFETY: the sizes are equal, both types are plain bits, and the read needs no alignment.
    unsafe { std::mem::transmute_copy(lanes) }
}
