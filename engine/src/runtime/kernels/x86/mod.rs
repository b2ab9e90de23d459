//! What the kernels for AVX2 and AVX-512 share. Both turn a vector of results into bits in one instruction.

/// Implements `Vector`. Each method is one expression that needs the vector's instructions.
macro_rules! vector {
    ($vector:ty: $(fn $name:ident($($parameter:tt)*) $(-> $result:ty)? = $body:expr;)*) => {
        // SAFETY: it is 256 or 512 plain bits.
        unsafe impl Plain for $vector {}

        impl Vector for $vector {
            // SAFETY: zero bits are a value.
            const ZERO: Self = unsafe { std::mem::zeroed() };

            #[inline(always)]
            fn run<R>(work: impl FnOnce() -> R) -> R {
                // SAFETY: only `with_run` names the sizes that use this vector, once a `Kernels` has found its instructions.
                unsafe { run(work) }
            }

            $(#[inline(always)]
            fn $name($($parameter)*) $(-> $result)? {
                // SAFETY: as in `run`.
                unsafe { $body }
            })*
        }
    };
}

/// Compares by `$bits`, an expression of the vectors `$a` and `$b` of `$n` lanes that gives a `$part`.
macro_rules! by_vectors {
    ($sides:ident, $truth:ident, $n:literal in $part:ty, |$a:ident, $b:ident| $bits:expr) => {
        by_chunks($sides, $truth, |a, b, word| {
            let (a, b) = (a.as_chunks::<$n>().0, b.as_chunks::<$n>().0);
            let bits = |index: usize| {
                let ($a, $b) = (cast(&a[index]), cast(&b[index]));
                ($bits) as $part
            };
            let parts = std::ptr::from_mut(word).cast::<$part>();
            let joined = 8 * size_of::<$part>() / $n;
            for part in 0..8 / size_of::<$part>() {
                let bits = (0..joined).fold(0, |all, at| all | bits(part * joined + at) << (at * $n));
                // SAFETY: it is a part of `word`. Volatile, since joining the parts first takes twice as long.
                unsafe { parts.add(part).write_volatile(bits) };
            }
        })
    };
}

pub(super) mod avx2;
pub(super) mod avx512;

use std::arch::x86_64::{__m256, __m256i, __m512, __m512i, _MM_HINT_T1, _mm_prefetch};

use super::Plain;

pub(crate) type Avx2 = __m256i;
pub(crate) type Avx512 = __m512i;

// SAFETY: they are 256 or 512 plain bits.
unsafe impl Plain for __m256 {}
// SAFETY: likewise.
unsafe impl Plain for __m512 {}

#[inline(always)]
pub(super) fn prefetch(address: usize) {
    // SAFETY: every x86-64 processor has it, and it never faults.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::without_provenance(address)) }
}

#[inline(always)]
fn cast<A: Plain, B: Plain>(value: &A) -> B {
    const { assert!(size_of::<A>() == size_of::<B>()) };
    // SAFETY: the sizes are equal, both types are plain bits, and the read needs no alignment.
    unsafe { std::mem::transmute_copy(value) }
}
