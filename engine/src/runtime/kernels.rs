//! Operations on 64 lanes at once, written so that the compiler makes vector instructions of them on every processor.

/// Runs `work`, and what is inlined into it, with the widest vectors that this processor has.
#[inline(always)]
#[allow(unsafe_code, reason = "it calls code for instructions that it has just found")]
pub(super) fn with_best_vectors<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }

        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            // SAFETY: the processor has all that the function enables.
            return unsafe { with_avx2(work) };
        }
    }
    work()
}

/// A bit for each of 64 lanes.
#[inline(always)]
pub(super) fn truths(mut is_true: impl FnMut(usize) -> bool) -> u64 {
    let mut bits = 0;
    for half in [0, 32] {
        let mut part = 0;
        for bit in 0..32 {
            part |= u32::from(is_true(half + bit)).wrapping_neg() & 1 << bit;
        }
        bits |= u64::from(part) << half;
    }
    bits
}

/// Copies the values of `lanes`.
#[inline(always)]
pub(super) fn blend<T: Copy>(to: &mut [T; 64], from: &[T; 64], lanes: u64) {
    for half in [0, 32] {
        let part = (lanes >> half) as u32;
        for bit in 0..32 {
            let index = half + bit;
            to[index] =
                std::hint::select_unpredictable(part & 1 << bit != 0, from[index], to[index]);
        }
    }
}
