//! The sizes of block that the runtime is compiled for, each with the vectors that its masks are made of.

use std::cell::Cell;
use std::thread::LocalKey;

use super::Scratch;
pub(crate) use super::kernels::Level;
#[cfg(target_arch = "x86_64")]
use super::kernels::{Avx2, Avx512};
use super::kernels::{Vector, Words};

/// Only [`with_run`] may name a size whose vectors need special instructions, since it asks the processor first.
pub(crate) trait Size: Copy + Default + 'static {
    /// The lanes of a mask. The columns of a block may be shorter.
    const LANES: usize;
    const WORDS: usize = Self::LANES.div_ceil(64);
    /// Whether a whole column costs less than a wrong guess about which lanes matter.
    const IS_SHORT: bool = Self::WORDS <= 2;
    /// Whether cheap guards are worked out even for no lane, since that costs less than guessing.
    const IS_BRANCHLESS: bool = Self::IS_SHORT && Self::LANES > 1;
    type Vector: Vector;
    type Vectors: Copy + AsRef<[Self::Vector]> + AsMut<[Self::Vector]>;
    const ZEROS: Self::Vectors;

    /// Where this thread keeps its scratch memory.
    fn pool() -> &'static LocalKey<Cell<Option<Box<Scratch<Self>>>>>;
}

macro_rules! size {
    ($name:ident: $lanes:literal lanes in $count:literal of $vector:ty) => {
        #[derive(Clone, Copy, Default)]
        pub(crate) struct $name;

        impl Size for $name {
            const LANES: usize = $lanes;
            type Vector = $vector;
            type Vectors = [$vector; $count];
            const ZEROS: Self::Vectors = [<$vector>::ZERO; $count];

            #[inline(always)]
            fn pool() -> &'static LocalKey<Cell<Option<Box<Scratch<Self>>>>> {
                thread_local!(static POOL: Cell<Option<Box<Scratch<$name>>>> = const { Cell::new(None) });
                &POOL
            }
        }
    };
}

size!(Lone: 1 lanes in 1 of u64);
size!(Small: 128 lanes in 1 of u128);
size!(Medium: 1024 lanes in 1 of Words<16>);
size!(Large: 4096 lanes in 1 of Words<64>);
#[cfg(target_arch = "x86_64")]
size!(MediumAvx2: 1024 lanes in 4 of Avx2);
#[cfg(target_arch = "x86_64")]
size!(LargeAvx2: 4096 lanes in 16 of Avx2);
#[cfg(target_arch = "x86_64")]
size!(MediumAvx512: 1024 lanes in 2 of Avx512);
#[cfg(target_arch = "x86_64")]
size!(LargeAvx512: 4096 lanes in 8 of Avx512);

/// Evaluates `$body` with `$run` as the `Run` that suits the block's size and the processor.
macro_rules! with_run {
    ($program:expr, $moment:expr, $host:expr, $block:expr, |$run:ident| $body:expr) => {{
        use $crate::runtime::{Block, Moment, Run, size::*};
        let (moment, block): (&Moment, &mut Block) = ($moment, $block);
        macro_rules! run_as {
            ($size:ty) => {
                Run::<$size>::with($program, moment, $host, block, |$run| $body)
            };
        }
        match (block.lanes, moment.kernels.level()) {
            (Lone::LANES, _) => run_as!(Lone),
            (..=Small::LANES, _) => run_as!(Small),
            (..=Medium::LANES, Level::Portable) => run_as!(Medium),
            #[cfg(target_arch = "x86_64")]
            (..=Medium::LANES, Level::Avx2) => run_as!(MediumAvx2),
            #[cfg(target_arch = "x86_64")]
            (..=Medium::LANES, Level::Avx512) => run_as!(MediumAvx512),
            (_, Level::Portable) => run_as!(Large),
            #[cfg(target_arch = "x86_64")]
            (_, Level::Avx2) => run_as!(LargeAvx2),
            #[cfg(target_arch = "x86_64")]
            (_, Level::Avx512) => run_as!(LargeAvx512),
        }
    }};
}

/// Compiles `$body` with the instructions of the size `S`. Outside of it, each operation on a mask is a call.
macro_rules! vectorised {
    ($body:block) => {
        <S::Vector as $crate::runtime::kernels::Vector>::run(
            #[inline(always)]
            move || $body,
        )
    };
}

pub(super) use vectorised;
pub(crate) use with_run;
