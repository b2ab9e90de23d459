//! The lanes that one run by masks covers: one word of a small block, or all of a large one.
//!
//! A word is kept by value. A whole block's mask is boxed, so that it can change hands without being copied.

use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::block::LINE;
use super::{BLOCK, Bits, Mask};

/// Each slice here has the span's words.
pub(super) trait Span: Copy {
    type Mask;
    /// The lanes that wait at one instruction, if any do.
    type Parked: Default;
    type Lanes<'a>: Lanes;

    const IS_WORD: bool;

    /// The index of its first word in a plane.
    fn first(self) -> usize;
    fn len(self) -> usize;
    /// Its words of the plane that starts at that index.
    fn of(self, planes: &[u64], start: usize) -> &[u64];
    fn words(self, mask: &Self::Mask) -> &[u64];
    fn words_mut(self, mask: &mut Self::Mask) -> &mut [u64];
    fn lanes<S: Simd>(self, simd: S, mask: &Self::Mask) -> Self::Lanes<'_>;

    /// A mask with any bits.
    fn allocate(free: &mut Vec<Self::Mask>) -> Self::Mask;
    fn release(free: &mut Vec<Self::Mask>, mask: Self::Mask);

    /// Adds to the lanes that wait. Returns the mask if it is no longer needed.
    fn park<S: Simd>(
        self,
        simd: S,
        parked: &mut Self::Parked,
        mask: Self::Mask,
    ) -> Option<Self::Mask>;
    fn is_any(parked: &Self::Parked) -> bool;
    fn unpark(parked: &mut Self::Parked) -> Self::Mask;
    /// Moves the lanes that wait, if any, to `lanes`.
    fn join<S: Simd>(
        self,
        simd: S,
        lanes: &mut Self::Mask,
        parked: &mut Self::Parked,
        free: &mut Vec<Self::Mask>,
    );

    /// Parks those of `lanes` whose verdict is the given one. Tells whether any lane is left.
    fn split<S: Simd>(
        self,
        simd: S,
        lanes: &mut Self::Mask,
        verdicts: (&[u64], bool),
        parked: &mut Self::Parked,
        free: &mut Vec<Self::Mask>,
    ) -> bool;
}

/// The lanes that a kernel works on.
pub(super) trait Lanes: Copy {
    /// A bit for each word that is not empty.
    fn filled(self) -> u64;
    /// It may leave out the other words.
    fn only(self, filled: u64) -> Self;
    /// Each word that is not empty, with its index.
    fn words(self) -> impl Iterator<Item = (usize, u64)>;
    /// How many sixteens of a word's lanes can hold a bot.
    fn parts(self) -> usize;
    /// Whether so few words are filled that most of those have one lane, which is then quicker to take alone.
    fn is_sparse(self) -> bool;
}

/// Up to 64 lanes.
#[derive(Clone, Copy)]
pub(super) struct OneWord {
    index: usize,
    parts: usize,
}

/// A block of so many lines.
#[derive(Clone, Copy)]
pub(super) struct WholeBlock {
    pub lines: usize,
}

#[derive(Clone, Copy)]
pub(super) struct WordLanes {
    word: u64,
    parts: usize,
}

#[derive(Clone, Copy)]
pub(super) struct BlockLanes<'a> {
    words: &'a [u64; 64],
    filled: u64,
    is_sparse: bool,
}

/// Combines each word of `$to` with that of `$from`, and tells whether any bit is left.
macro_rules! combine {
    ($simd:expr, $span:ty, $to:expr, $from:expr, |$a:pat_param, $b:pat_param| $with:expr) => {{
        use fearless_simd::{prelude::*, u64x4};
        let (simd, to, from): (_, &mut [u64], &[u64]) = ($simd, $to, $from);
        if <$span>::IS_WORD {
            let ($a, $b) = (to[0], from[0]);
            to[0] = $with;
            to[0] != 0
        } else {
            let mut any = u64x4::splat(simd, 0);
            for (to, from) in std::iter::zip(to.as_chunks_mut().0, from.as_chunks().0) {
                let ($a, $b) = (u64x4::load_array_ref(simd, to), u64x4::load_array_ref(simd, from));
                let line: u64x4<_> = $with;
                line.store_array(to);
                any |= line;
            }
            any.simd_eq(0).any_false()
        }
    }};
}

pub(super) use combine;

impl OneWord {
    /// For these lanes of the word with that index.
    #[inline(always)]
    pub(super) fn new(index: usize, lanes: u64) -> OneWord {
        OneWord { index, parts: (64 - lanes.leading_zeros() as usize).div_ceil(16) }
    }
}

impl Span for OneWord {
    type Mask = u64;
    type Parked = u64;
    type Lanes<'a> = WordLanes;

    const IS_WORD: bool = true;

    #[inline(always)]
    fn first(self) -> usize {
        self.index
    }

    #[inline(always)]
    fn len(self) -> usize {
        1
    }

    #[inline(always)]
    fn of(self, planes: &[u64], start: usize) -> &[u64] {
        std::slice::from_ref(&planes[start + self.index])
    }

    #[inline(always)]
    fn words(self, mask: &u64) -> &[u64] {
        std::slice::from_ref(mask)
    }

    #[inline(always)]
    fn words_mut(self, mask: &mut u64) -> &mut [u64] {
        std::slice::from_mut(mask)
    }

    #[inline(always)]
    fn lanes<S: Simd>(self, _: S, &word: &u64) -> WordLanes {
        WordLanes { word, parts: self.parts }
    }

    #[inline(always)]
    fn allocate(_: &mut Vec<u64>) -> u64 {
        0
    }

    #[inline(always)]
    fn release(_: &mut Vec<u64>, _: u64) {}

    #[inline(always)]
    fn park<S: Simd>(self, _: S, parked: &mut u64, mask: u64) -> Option<u64> {
        *parked |= mask;
        None
    }

    #[inline(always)]
    fn is_any(parked: &u64) -> bool {
        *parked != 0
    }

    #[inline(always)]
    fn unpark(parked: &mut u64) -> u64 {
        std::mem::take(parked)
    }

    #[inline(always)]
    fn join<S: Simd>(self, _: S, lanes: &mut u64, parked: &mut u64, _: &mut Vec<u64>) {
        *lanes |= std::mem::take(parked);
    }

    #[inline(always)]
    fn split<S: Simd>(
        self,
        _: S,
        lanes: &mut u64,
        (verdicts, truth): (&[u64], bool),
        parked: &mut u64,
        _: &mut Vec<u64>,
    ) -> bool {
        let taken = *lanes & (verdicts[0] ^ u64::from(truth).wrapping_sub(1));
        (*lanes, *parked) = (*lanes ^ taken, *parked | taken);
        *lanes != 0
    }
}

impl Span for WholeBlock {
    type Mask = Box<Mask>;
    type Parked = Option<Box<Mask>>;
    type Lanes<'a> = BlockLanes<'a>;

    const IS_WORD: bool = false;

    #[inline(always)]
    fn first(self) -> usize {
        0
    }

    #[inline(always)]
    fn len(self) -> usize {
        // The bound spares each use a check.
        self.lines.min(BLOCK / 64 / LINE) * LINE
    }

    #[inline(always)]
    fn of(self, planes: &[u64], start: usize) -> &[u64] {
        &planes[start..][..self.len()]
    }

    #[inline(always)]
    fn words(self, mask: &Box<Mask>) -> &[u64] {
        &mask.0[..self.len()]
    }

    #[inline(always)]
    fn words_mut(self, mask: &mut Box<Mask>) -> &mut [u64] {
        &mut mask.0[..self.len()]
    }

    #[inline(always)]
    fn lanes<S: Simd>(self, simd: S, mask: &Box<Mask>) -> BlockLanes<'_> {
        let mut empty = 0;
        for line in self.words(mask).as_chunks().0.iter().rev() {
            empty = empty << LINE | u64x4::load_array_ref(simd, line).simd_eq(0).to_bitmask();
        }
        let filled = !empty & u64::MAX >> (64 - self.len());
        let is_sparse = filled.count_ones() as usize * 8 < self.len() * 7;
        BlockLanes { words: &mask.0, filled, is_sparse }
    }

    #[inline(always)]
    fn allocate(free: &mut Vec<Box<Mask>>) -> Box<Mask> {
        free.pop().unwrap_or_else(|| Box::new(Mask::EMPTY))
    }

    #[inline(always)]
    fn release(free: &mut Vec<Box<Mask>>, mask: Box<Mask>) {
        free.push(mask);
    }

    #[inline(always)]
    fn park<S: Simd>(
        self,
        simd: S,
        parked: &mut Self::Parked,
        mask: Box<Mask>,
    ) -> Option<Box<Mask>> {
        let Some(parked) = parked else { return parked.replace(mask) };
        combine!(simd, Self, self.words_mut(parked), self.words(&mask), |a, b| a | b);
        Some(mask)
    }

    #[inline(always)]
    fn is_any(parked: &Self::Parked) -> bool {
        parked.is_some()
    }

    #[inline(always)]
    fn unpark(parked: &mut Self::Parked) -> Box<Mask> {
        parked.take().expect("the caller has seen lanes wait here")
    }

    #[inline(always)]
    fn join<S: Simd>(
        self,
        simd: S,
        lanes: &mut Box<Mask>,
        parked: &mut Self::Parked,
        free: &mut Vec<Box<Mask>>,
    ) {
        if let Some(waiting) = parked.take() {
            combine!(simd, Self, self.words_mut(lanes), self.words(&waiting), |a, b| a | b);
            free.push(waiting);
        }
    }

    #[inline(always)]
    fn split<S: Simd>(
        self,
        simd: S,
        lanes: &mut Box<Mask>,
        verdicts: (&[u64], bool),
        parked: &mut Self::Parked,
        free: &mut Vec<Box<Mask>>,
    ) -> bool {
        let lanes = self.words_mut(lanes);
        if let Some(parked) = parked {
            return split::<S, true>(simd, lanes, self.words_mut(parked), verdicts)[0];
        }
        let mut taken = Self::allocate(free);
        let [any_left, any_taken] =
            split::<S, false>(simd, lanes, self.words_mut(&mut taken), verdicts);
        if any_taken {
            *parked = Some(taken);
        } else {
            free.push(taken);
        }
        any_left
    }
}

/// Tells whether any lane is left, and whether any was taken. `taken` keeps what it has if it `IS_JOINED`.
#[inline(always)]
fn split<S: Simd, const IS_JOINED: bool>(
    simd: S,
    lanes: &mut [u64],
    taken: &mut [u64],
    (verdicts, truth): (&[u64], bool),
) -> [bool; 2] {
    let flip = u64x4::splat(simd, if truth { 0 } else { u64::MAX });
    let (mut any_left, mut any_taken) = (u64x4::splat(simd, 0), u64x4::splat(simd, 0));
    let lines = lanes.as_chunks_mut().0.iter_mut().zip(taken.as_chunks_mut().0);
    for ((lanes, taken), verdicts) in lines.zip(verdicts.as_chunks().0) {
        let all = u64x4::load_array_ref(simd, lanes);
        let moved = all & (u64x4::load_array_ref(simd, verdicts) ^ flip);
        (if IS_JOINED { moved | u64x4::load_array_ref(simd, taken) } else { moved })
            .store_array(taken);
        (all ^ moved).store_array(lanes);
        (any_left, any_taken) = (any_left | (all ^ moved), any_taken | moved);
    }
    [any_left.simd_eq(0).any_false(), any_taken.simd_eq(0).any_false()]
}

impl Lanes for WordLanes {
    #[inline(always)]
    fn filled(self) -> u64 {
        1
    }

    #[inline(always)]
    fn only(self, _: u64) -> Self {
        self
    }

    #[inline(always)]
    fn words(self) -> impl Iterator<Item = (usize, u64)> {
        std::iter::once((0, self.word))
    }

    #[inline(always)]
    fn parts(self) -> usize {
        self.parts.min(4)
    }

    #[inline(always)]
    fn is_sparse(self) -> bool {
        false
    }
}

impl Lanes for BlockLanes<'_> {
    #[inline(always)]
    fn filled(self) -> u64 {
        self.filled
    }

    #[inline(always)]
    fn only(self, filled: u64) -> Self {
        BlockLanes { filled, ..self }
    }

    #[inline(always)]
    fn words(self) -> impl Iterator<Item = (usize, u64)> {
        Bits(self.filled).map(move |index| (index, self.words[index % 64]))
    }

    #[inline(always)]
    fn parts(self) -> usize {
        4
    }

    #[inline(always)]
    fn is_sparse(self) -> bool {
        self.is_sparse
    }
}
