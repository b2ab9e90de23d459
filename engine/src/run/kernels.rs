//! Operations on whole masks and columns, in the vector instructions of the processor.
//!
//! Those on columns visit only the words of 64 lanes that have a bot in the mask. They are written with macros and not with
//! closures, since a closure that is not inlined would be compiled without the processor's vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, i64x8, mask32x16, mask64x8, u32x16, u64x4};

use super::Bits;
use super::block::LINE;
use super::maths::apply;
use crate::base::clock;
use crate::program::Operation;

/// As much of a mask as one instruction takes.
pub(super) type Line = [u64; LINE];

/// Where the values of an operand are.
#[derive(Clone, Copy)]
pub(super) enum Operand<T> {
    Same(T),
    /// A column, by its start in the list.
    Column(usize),
}

/// How two words are compared.
#[derive(Clone, Copy)]
pub(super) enum Test {
    Less,
    AtMost,
    Equal,
    IntLess,
    IntEqual,
}

/// The lanes that an operation is for.
#[derive(Clone, Copy)]
pub(super) struct Lanes<'a> {
    words: &'a [u64; 64],
    /// A bit for each word that is not empty.
    pub filled: u64,
    /// Whether so few are filled that most of those have one lane, which is then quicker to take alone.
    is_sparse: bool,
}

/// Combines each line of `$to` with that of `$from`, and tells whether any bit is left.
macro_rules! combine {
    ($simd:expr, $to:expr, $from:expr, |$a:pat_param, $b:pat_param| $with:expr) => {{
        use fearless_simd::{prelude::*, u64x4};
        let (simd, mut any) = ($simd, u64x4::splat($simd, 0));
        for (to, from) in std::iter::zip($to, $from) {
            let ($a, $b) = (u64x4::load_array_ref(simd, to), u64x4::load_array_ref(simd, from));
            let line: u64x4<_> = $with;
            line.store_array(to);
            any |= line;
        }
        any.simd_eq(0).any_false()
    }};
}

pub(super) use combine;

/// Visits the first lane of each word and then the others, so that the usual word takes no branch of its own.
macro_rules! each_lane {
    ($lanes:expr, |$lane:ident| $visit:expr) => {{
        let mut with_more = 0;
        for (index, word) in $lanes.words() {
            with_more |= u64::from(word & word.wrapping_sub(1) != 0) << index;
            let $lane = index * 64 + word.trailing_zeros() as usize;
            $visit;
        }
        for (index, word) in (Lanes { filled: with_more, ..$lanes }).words() {
            for $lane in Bits(word & word.wrapping_sub(1)).map(|bit| index * 64 + bit) {
                $visit;
            }
        }
    }};
}

/// Runs `$visit` with `$part` as a macro that gives an operand's vector with some index. Each kind of operand gets its own copy.
macro_rules! with_operand {
    ($simd:expr, $operand:expr, $list:ident, $vector:ident, $width:literal, $part:ident => $visit:expr) => {
        match $operand {
            Operand::Same(value) => {
                let same = $vector::splat($simd, value);
                macro_rules! $part (($word:expr, $index:expr) => { same });
                $visit
            }
            Operand::Column(start) => {
                macro_rules! $part (($word:expr, $index:expr) => {
                    $vector::load_array_ref($simd, &word_of(&*$list, start, $word).as_chunks::<$width>().0[$index])
                });
                $visit
            }
        }
    };
}

/// Stores the vector `$value` as the part with that index of a word, for the lanes in `$lanes`.
macro_rules! blend {
    ($simd:expr, $value:expr, $lanes:expr, $to:expr, $part:expr => $vector:ident, $mask:ident, $width:literal) => {{
        let (value, mask) = ($value, $mask::from_bitmask($simd, $lanes >> ($part * $width)));
        let to = &mut $to.as_chunks_mut::<$width>().0[$part];
        mask.select(value, $vector::load_array_ref($simd, to)).store_array(to);
    }};
}

const WHOLE_WORDS: &str = "a block that runs by masks has whole words of lanes";

/// The 64 values with that index of the column at `start`.
#[inline(always)]
fn word_of<T>(list: &[T], start: usize, index: usize) -> &[T; 64] {
    list[start + index * 64..].first_chunk().expect(WHOLE_WORDS)
}

#[inline(always)]
fn word_mut<T>(list: &mut [T], start: usize, index: usize) -> &mut [T; 64] {
    list[start + index * 64..].first_chunk_mut().expect(WHOLE_WORDS)
}

/// Moves from `lanes` to `taken` those whose bit in `verdicts` is `truth`. Tells of each whether it has any.
///
/// `taken` keeps what it has if it `IS_JOINED`.
#[inline(always)]
pub(super) fn split<S: Simd, const IS_JOINED: bool>(
    simd: S,
    lanes: &mut [Line],
    taken: &mut [Line],
    verdicts: &[Line],
    truth: bool,
) -> [bool; 2] {
    let flip = u64x4::splat(simd, if truth { 0 } else { u64::MAX });
    let (mut any_left, mut any_taken) = (u64x4::splat(simd, 0), u64x4::splat(simd, 0));
    for ((lanes, taken), verdicts) in lanes.iter_mut().zip(taken).zip(verdicts) {
        let all = u64x4::load_array_ref(simd, lanes);
        let moved = all & (u64x4::load_array_ref(simd, verdicts) ^ flip);
        (if IS_JOINED { moved | u64x4::load_array_ref(simd, taken) } else { moved })
            .store_array(taken);
        (all ^ moved).store_array(lanes);
        (any_left, any_taken) = (any_left | (all ^ moved), any_taken | moved);
    }
    [any_left.simd_eq(0).any_false(), any_taken.simd_eq(0).any_false()]
}

impl<'a> Lanes<'a> {
    /// For a block of so many lines and words of lanes.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, words: &'a [u64; 64], lines: usize, count: usize) -> Self {
        let mut empty = 0;
        for line in words.as_chunks::<LINE>().0[..lines].iter().rev() {
            empty = empty << LINE | u64x4::load_array_ref(simd, line).simd_eq(0).to_bitmask();
        }
        let filled = !empty & u64::MAX >> (64 - count);
        Lanes { words, filled, is_sparse: filled.count_ones() as usize * 8 < count * 7 }
    }

    /// Each word that is not empty, with its index.
    #[inline(always)]
    pub(super) fn words(self) -> impl Iterator<Item = (usize, u64)> {
        Bits(self.filled).map(move |index| (index, self.words[index % 64]))
    }
}

impl<T: Copy> Operand<T> {
    #[inline(always)]
    fn at(self, list: &[T], lane: usize) -> T {
        match self {
            Operand::Same(value) => value,
            Operand::Column(start) => list[start + lane],
        }
    }
}

/// Puts into `results` those of the words in `filled`.
#[inline(always)]
pub(super) fn compare<S: Simd>(
    simd: S,
    test: Test,
    filled: u64,
    list: &[u32],
    [a, b]: [Operand<u32>; 2],
    results: &mut [u64; 64],
) {
    macro_rules! each_word {
        ($vector:ident, $method:ident) => {
            with_operand!(simd, a, list, u32x16, 16, left => with_operand!(simd, b, list, u32x16, 16, right => {
                for index in Bits(filled) {
                    let mut bits = 0;
                    for part in 0..4 {
                        let (a, b) = (left!(index, part).bitcast::<$vector<S>>(), right!(index, part).bitcast::<$vector<S>>());
                        bits |= a.$method(b).to_bitmask() << (part * 16);
                    }
                    results[index % 64] = bits;
                }
            }))
        };
    }
    match test {
        Test::Less => each_word!(f32x16, simd_lt),
        Test::AtMost => each_word!(f32x16, simd_le),
        Test::Equal => each_word!(f32x16, simd_eq),
        Test::IntLess => each_word!(i32x16, simd_lt),
        Test::IntEqual => each_word!(i32x16, simd_eq),
    }
}

/// The same for whether the wide column at `a` is at most `b - wait`, or without a wait, equal to `b`.
#[inline(always)]
pub(super) fn compare_wide<S: Simd>(
    simd: S,
    wait: Option<i64>,
    lanes: Lanes,
    list: &[i64],
    (a, b): (usize, Operand<i64>),
    results: &mut [u64; 64],
) {
    if let (Some(wait), false) = (wait, lanes.is_sparse) {
        return with_operand!(simd, b, list, i64x8, 8, now => {
            for index in Bits(lanes.filled) {
                let mut later = 0;
                for (part, times) in word_of(list, a, index).as_chunks().0.iter().enumerate() {
                    later |= (now!(index, part) - wait).simd_lt(i64x8::load_array_ref(simd, times)).to_bitmask() << (part * 8);
                }
                results[index % 64] = !later;
            }
        });
    }
    for index in Bits(lanes.filled) {
        results[index % 64] = 0;
    }
    each_lane!(lanes, |lane| {
        let (a, b) = (list[a + lane], b.at(list, lane));
        results[lane / 64 % 64] |=
            u64::from(wait.map_or(a == b, |wait| a <= b - wait)) << (lane % 64);
    });
}

/// Gives the column at `to` the operation's results, or without one the values of `a`.
#[inline(always)]
pub(super) fn compute<S: Simd>(
    simd: S,
    operation: Option<Operation>,
    lanes: Lanes,
    list: &mut [u32],
    to: usize,
    [a, b]: [Operand<u32>; 2],
) {
    macro_rules! each_word {
        (|$a:ident, $b:ident: $vector:ident| $value:expr) => {
            with_operand!(simd, a, list, u32x16, 16, left => with_operand!(simd, b, list, u32x16, 16, right => {
                for (index, word) in lanes.words() {
                    for part in 0..4 {
                        let ($a, $b) = (left!(index, part).bitcast::<$vector<S>>(), right!(index, part).bitcast::<$vector<S>>());
                        blend!(simd, $value.bitcast::<u32x16<S>>(), word, word_mut(list, to, index), part => u32x16, mask32x16, 16);
                    }
                }
            }))
        };
    }
    match (operation, lanes.is_sparse) {
        (None, true) if let Operand::Same(value) = a => {
            each_lane!(lanes, |lane| list[to + lane] = value)
        }
        (None, true) => each_lane!(lanes, |lane| list[to + lane] = a.at(list, lane)),
        (None, false) => each_word!(|a, _b: u32x16| a),
        (Some(Operation::Add), false) => each_word!(|a, b: f32x16| a + b),
        (Some(Operation::Subtract), false) => each_word!(|a, b: f32x16| a - b),
        (Some(Operation::Multiply), false) => each_word!(|a, b: f32x16| a * b),
        (Some(Operation::Divide), false) => each_word!(|a, b: f32x16| a / b),
        (Some(Operation::Min), false) => {
            each_word!(|a, b: f32x16| (b.simd_lt(a) | !a.simd_eq(a)).select(b, a))
        }
        (Some(Operation::Max), false) => {
            each_word!(|a, b: f32x16| (a.simd_lt(b) | !a.simd_eq(a)).select(b, a))
        }
        (Some(Operation::IntAdd), false) => each_word!(|a, b: i32x16| a.saturating_add(b)),
        (Some(Operation::IntSubtract), false) => each_word!(|a, b: i32x16| a.saturating_sub(b)),
        (Some(operation), _) => each_lane!(lanes, |lane| list[to + lane] =
            apply(operation, a.at(list, lane), b.at(list, lane))),
    }
}

/// Gives the wide column at `to` the values of `from`.
#[inline(always)]
pub(super) fn copy_wide<S: Simd>(
    simd: S,
    lanes: Lanes,
    list: &mut [i64],
    to: usize,
    from: Operand<i64>,
) {
    match (from, lanes.is_sparse) {
        (Operand::Same(value), true) => each_lane!(lanes, |lane| list[to + lane] = value),
        (_, true) => each_lane!(lanes, |lane| list[to + lane] = from.at(list, lane)),
        (_, false) => with_operand!(simd, from, list, i64x8, 8, value => {
            for (index, word) in lanes.words() {
                for part in 0..8 {
                    blend!(simd, value!(index, part), word, word_mut(list, to, index), part => i64x8, mask64x8, 8);
                }
            }
        }),
    }
}

/// Gives the wide column at `to` the start of a `for`: see [`clock::sustained`].
#[inline(always)]
pub(super) fn sustain<S: Simd>(
    simd: S,
    lanes: Lanes,
    list: &mut [i64],
    [to, mark, entry]: [usize; 3],
    start_of_tick: Operand<i64>,
) {
    if lanes.is_sparse {
        return each_lane!(lanes, |lane| {
            list[to + lane] = clock::sustained(
                list[mark + lane],
                list[entry + lane],
                start_of_tick.at(list, lane),
            );
        });
    }
    with_operand!(simd, start_of_tick, list, i64x8, 8, tick => {
        for (index, word) in lanes.words() {
            for part in 0..8 {
                let mark = i64x8::load_array_ref(simd, &word_of(list, mark, index).as_chunks().0[part]);
                let entry = i64x8::load_array_ref(simd, &word_of(list, entry, index).as_chunks().0[part]);
                let start = mark.simd_eq(clock::LONG_AGO).select(entry.max(tick!(index, part)), mark);
                blend!(simd, start, word, word_mut(list, to, index), part => i64x8, mask64x8, 8);
            }
        }
    });
}
