//! Masks and comparisons in AVX2 and AVX-512, which turn a vector of results into bits in one instruction.

use std::arch::x86_64::*;

use super::{Plain, Side, Vector, Wanted, compare};
use crate::program::{WideTest, WordTest};

pub(super) fn has_avx2() -> bool {
    is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("popcnt")
}

pub(super) fn has_avx512() -> bool {
    has_avx2()
        && is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512dq")
        && is_x86_feature_detected!("avx512vl")
}

#[target_feature(enable = "avx2,bmi1,popcnt")]
fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[target_feature(enable = "avx2,bmi1,popcnt,avx512f,avx512bw,avx512dq,avx512vl")]
fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
    work()
}

#[inline(always)]
pub(super) fn prefetch<const IS_URGENT: bool>(address: usize) {
    let pointer = std::ptr::without_provenance(address);
    // SAFETY: every x86-64 processor has it, and it neither reads nor faults.
    unsafe {
        if IS_URGENT {
            _mm_prefetch::<_MM_HINT_T0>(pointer)
        } else {
            _mm_prefetch::<_MM_HINT_T1>(pointer)
        }
    }
}

pub(crate) type Avx2 = __m256i;
pub(crate) type Avx512 = __m512i;

/// Each method is one expression that needs the vector's instructions.
macro_rules! vector {
    ($vector:ty, $run:ident: $(fn $name:ident($($parameter:tt)*) $(-> $result:ty)? = $body:expr;)*) => {
        // SAFETY: it is 256 or 512 plain bits.
        unsafe impl Plain for $vector {}

        impl Vector for $vector {
            // SAFETY: zero bits are a value.
            const ZERO: Self = unsafe { std::mem::zeroed() };

            #[inline(always)]
            fn run<R>(work: impl FnOnce() -> R) -> R {
                // SAFETY: only `with_run` names the sizes that use this vector, once a `Kernels` has found its instructions.
                unsafe { $run(work) }
            }

            $(#[inline(always)]
            fn $name($($parameter)*) $(-> $result)? {
                // SAFETY: as in `run`.
                unsafe { $body }
            })*
        }
    };
}

vector! { Avx2, with_avx2:
    fn flip(&mut self, is_wanted: bool) = *self = _mm256_xor_si256(*self, _mm256_set1_epi64x(-i64::from(is_wanted)));
    fn and(&mut self, other: &Self) = *self = _mm256_and_si256(*self, *other);
    fn or(&mut self, other: &Self) = *self = _mm256_or_si256(*self, *other);
    fn any(&self) -> bool = _mm256_testz_si256(*self, *self) == 0;
    fn filled(&self) -> u64 = _mm256_movemask_pd(_mm256_castsi256_pd(_mm256_cmpeq_epi64(*self, Self::ZERO))) as u64 ^ 15;
}

vector! { Avx512, with_avx512:
    fn flip(&mut self, is_wanted: bool) = *self = _mm512_xor_si512(*self, _mm512_set1_epi64(-i64::from(is_wanted)));
    fn and(&mut self, other: &Self) = *self = _mm512_and_si512(*self, *other);
    fn or(&mut self, other: &Self) = *self = _mm512_or_si512(*self, *other);
    fn any(&self) -> bool = _mm512_test_epi32_mask(*self, *self) != 0;
    fn filled(&self) -> u64 = _mm512_test_epi64_mask(*self, *self).into();
}

/// Compares with `$bits`, an expression of the two vectors `$a` and `$b` of `$n` lanes, and joins its results by `$join`.
macro_rules! by_vectors {
    ($sides:expr, $n:literal, $join:expr, |$a:ident, $b:ident| $bits:expr) => {
        compare($sides.0, $sides.1, $sides.2, |a, b| {
            let (a, b) = (a.as_chunks::<$n>().0, b.as_chunks::<$n>().0);
            $join(|part: usize| {
                let ($a, $b) = (vector(&a[part]), vector(&b[part]));
                $bits
            })
        })
    };
}

#[inline(always)]
fn join<const N: usize>(part: impl Fn(usize) -> i32) -> u64 {
    let mut word = 0;
    for index in 0..64 / N {
        word |= (part(index) as u64) << (index * N);
    }
    word
}

/// Like [`join`], but in the mask registers.
#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512dq")]
fn join_sixteens(part: impl Fn(usize) -> __mmask16) -> u64 {
    let pair = |low: usize| _mm512_kunpackw(part(low + 1).into(), part(low).into());
    _mm512_kunpackd(pair(2).into(), pair(0).into())
}

#[inline]
#[target_feature(enable = "avx512f,avx512bw,avx512dq")]
fn join_eights(part: impl Fn(usize) -> __mmask8) -> u64 {
    join_sixteens(|index| _mm512_kunpackb(part(2 * index + 1).into(), part(2 * index).into()))
}

#[target_feature(enable = "avx2,bmi1")]
pub(super) fn compare_words_avx2(test: WordTest, left: Side<u32>, right: Side<u32>, lanes: Wanted) {
    let sides = (left, right, lanes);
    let signs = |ints| _mm256_movemask_ps(_mm256_castsi256_ps(ints));
    match test {
        WordTest::FloatLess => {
            by_vectors!(sides, 8, join::<8>, |a, b| _mm256_movemask_ps(
                _mm256_cmp_ps::<_CMP_LT_OQ>(a, b)
            ))
        }
        WordTest::FloatAtMost => {
            by_vectors!(sides, 8, join::<8>, |a, b| _mm256_movemask_ps(
                _mm256_cmp_ps::<_CMP_LE_OQ>(a, b)
            ))
        }
        WordTest::FloatEqual => {
            by_vectors!(sides, 8, join::<8>, |a, b| _mm256_movemask_ps(
                _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b)
            ))
        }
        WordTest::IntLess => {
            by_vectors!(sides, 8, join::<8>, |a, b| signs(_mm256_cmpgt_epi32(b, a)))
        }
        WordTest::IntEqual => {
            by_vectors!(sides, 8, join::<8>, |a, b| signs(_mm256_cmpeq_epi32(a, b)))
        }
    }
}

#[target_feature(enable = "avx2,bmi1")]
pub(super) fn compare_wides_avx2(test: WideTest, left: Side<u64>, right: Side<u64>, lanes: Wanted) {
    let sides = (left, right, lanes);
    let signs = |ints| _mm256_movemask_pd(_mm256_castsi256_pd(ints));
    match test {
        WideTest::Less => by_vectors!(sides, 4, join::<4>, |a, b| signs(_mm256_cmpgt_epi64(b, a))),
        WideTest::Equal => by_vectors!(sides, 4, join::<4>, |a, b| signs(_mm256_cmpeq_epi64(a, b))),
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,bmi1")]
pub(super) fn compare_words_avx512(
    test: WordTest,
    left: Side<u32>,
    right: Side<u32>,
    lanes: Wanted,
) {
    let sides = (left, right, lanes);
    match test {
        WordTest::FloatLess => {
            by_vectors!(sides, 16, join_sixteens, |a, b| _mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b))
        }
        WordTest::FloatAtMost => {
            by_vectors!(sides, 16, join_sixteens, |a, b| _mm512_cmp_ps_mask::<_CMP_LE_OQ>(a, b))
        }
        WordTest::FloatEqual => {
            by_vectors!(sides, 16, join_sixteens, |a, b| _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b))
        }
        WordTest::IntLess => {
            by_vectors!(sides, 16, join_sixteens, |a, b| _mm512_cmplt_epi32_mask(a, b))
        }
        WordTest::IntEqual => {
            by_vectors!(sides, 16, join_sixteens, |a, b| _mm512_cmpeq_epi32_mask(a, b))
        }
    }
}

#[target_feature(enable = "avx512f,avx512bw,avx512dq,bmi1")]
pub(super) fn compare_wides_avx512(
    test: WideTest,
    left: Side<u64>,
    right: Side<u64>,
    lanes: Wanted,
) {
    let sides = (left, right, lanes);
    match test {
        WideTest::Less => by_vectors!(sides, 8, join_eights, |a, b| _mm512_cmplt_epi64_mask(a, b)),
        WideTest::Equal => by_vectors!(sides, 8, join_eights, |a, b| _mm512_cmpeq_epi64_mask(a, b)),
    }
}

// SAFETY: they are 256 or 512 plain bits.
unsafe impl Plain for __m256 {}
// SAFETY: likewise.
unsafe impl Plain for __m512 {}

#[inline(always)]
fn vector<T: Plain, const N: usize, V: Plain>(lanes: &[T; N]) -> V {
    const { assert!(size_of::<[T; N]>() == size_of::<V>()) };
    // SAFETY: the sizes are equal, both types are plain bits, and the read needs no alignment.
    unsafe { std::mem::transmute_copy(lanes) }
}
