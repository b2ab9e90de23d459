//! Operations on whole masks and columns, in the vector instructions of the processor.
//!
//! Those on columns visit only the words of 64 lanes that have a bot in the mask. They are written with macros and not with
//! closures, since a closure that is not inlined would be compiled without the processor's vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, i64x8, mask32x16, mask64x8, u32x16, u64x4};

use super::Bits;
use super::block::LINE;
use super::maths::apply;
use crate::clock;
use crate::program::Operation;

/// As much of a mask as one instruction takes.
pub(super) type Line = [u64; LINE];

/// Where the values of an operand are.
#[derive(Clone, Copy)]
pub(super) enum Operand<'a, T> {
    Same(T),
    /// A column, by its start in the block's list.
    Column(usize),
    /// The bots' own clocks.
    Apart(&'a [T]),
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

/// The values of an operand for the word with that index, as `$parts` vectors.
macro_rules! load {
    ($simd:expr, $operand:expr, $list:expr, $index:expr => [$vector:ident; $parts:literal]) => {
        match $operand.word($list, $index) {
            Err(value) => [$vector::splat($simd, value); $parts],
            Ok(values) => {
                let mut parts = [$vector::splat($simd, 0); $parts];
                for (part, values) in parts.iter_mut().zip(values.as_chunks().0) {
                    *part = $vector::load_array_ref($simd, values);
                }
                parts
            }
        }
    };
}

/// Stores the parts of `$values` for the lanes in `$word`.
macro_rules! blend {
    ($simd:expr, $values:expr, $word:expr, $to:expr => $vector:ident, $mask:ident, $width:literal) => {
        let to: &mut [_; 64] = $to.first_chunk_mut().expect(WHOLE_WORDS);
        for (part, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
            let mask = $mask::from_bitmask($simd, $word >> (part * $width));
            mask.select($values[part], $vector::load_array_ref($simd, to)).store_array(to);
        }
    };
}

const WHOLE_WORDS: &str = "a block that runs by masks has whole words of lanes";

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
    /// For a block of so many words of lanes.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, words: &'a [u64; 64], count: usize) -> Self {
        let mut empty = 0;
        for line in words.as_chunks::<LINE>().0[..count.div_ceil(LINE)].iter().rev() {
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

impl<'a, T: Copy> Operand<'a, T> {
    #[inline(always)]
    fn at(self, list: &[T], lane: usize) -> T {
        match self {
            Operand::Same(value) => value,
            Operand::Column(start) => list[start + lane],
            Operand::Apart(values) => values[lane],
        }
    }

    /// The values of the word with this index, or the one that they all have.
    #[inline(always)]
    fn word(self, list: &'a [T], index: usize) -> Result<&'a [T; 64], T> {
        let values = match self {
            Operand::Same(value) => return Err(value),
            Operand::Column(start) => &list[start + index * 64..],
            Operand::Apart(values) => &values[index * 64..],
        };
        Ok(values.first_chunk().expect(WHOLE_WORDS))
    }
}

/// Puts into `results` those of the words in `filled`.
#[inline(never)]
pub(super) fn compare<S: Simd>(
    simd: S,
    test: Test,
    filled: u64,
    list: &[u32],
    [a, b]: [Operand<u32>; 2],
    results: &mut [u64; 64],
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            macro_rules! each_word {
                ($vector:ident, $method:ident) => {
                    // A loop for each kind of operands, in which that is known.
                    match (a, b) {
                        (Operand::Column(_), Operand::Same(_)) => each_word!(@loop $vector, $method),
                        (Operand::Same(_), Operand::Column(_)) => each_word!(@loop $vector, $method),
                        _ => each_word!(@loop $vector, $method),
                    }
                };
                (@loop $vector:ident, $method:ident) => {
                    for index in Bits(filled) {
                        let (a, b) = (load!(simd, a, list, index => [u32x16; 4]), load!(simd, b, list, index => [u32x16; 4]));
                        let mut bits = 0;
                        for part in 0..4 {
                            let truths = a[part].bitcast::<$vector<S>>().$method(b[part].bitcast::<$vector<S>>());
                            bits |= truths.to_bitmask() << (part * 16);
                        }
                        results[index % 64] = bits;
                    }
                };
            }
            match test {
                Test::Less => each_word!(f32x16, simd_lt),
                Test::AtMost => each_word!(f32x16, simd_le),
                Test::Equal => each_word!(f32x16, simd_eq),
                Test::IntLess => each_word!(i32x16, simd_lt),
                Test::IntEqual => each_word!(i32x16, simd_eq),
            }
        },
    );
}

/// The same for whether the wide column at `a` is at most `b - wait`, or without a wait, equal to `b`.
#[inline(never)]
pub(super) fn compare_wide<S: Simd>(
    simd: S,
    wait: Option<i64>,
    lanes: Lanes,
    list: &[i64],
    (a, b): (usize, Operand<i64>),
    results: &mut [u64; 64],
) {
    simd.vectorize(
        #[inline(always)]
        move || match (wait, b, lanes.is_sparse) {
            (Some(wait), Operand::Same(now), false) => {
                let (column, latest) =
                    (list[a..].as_chunks::<64>().0, i64x8::splat(simd, now - wait));
                for index in Bits(lanes.filled) {
                    let mut later = 0;
                    for (part, times) in column[index].as_chunks().0.iter().enumerate() {
                        later |= latest.simd_lt(i64x8::load_array_ref(simd, times)).to_bitmask()
                            << (part * 8);
                    }
                    results[index % 64] = !later;
                }
            }
            _ => {
                for index in Bits(lanes.filled) {
                    results[index % 64] = 0;
                }
                each_lane!(lanes, |lane| {
                    let (a, b) = (list[a + lane], b.at(list, lane));
                    results[lane / 64 % 64] |=
                        u64::from(wait.map_or(a == b, |wait| a <= b - wait)) << (lane % 64);
                });
            }
        },
    );
}

/// Gives the column at `to` the operation's results, or without one the values of `a`.
#[inline(never)]
pub(super) fn compute<S: Simd>(
    simd: S,
    operation: Option<Operation>,
    lanes: Lanes,
    list: &mut [u32],
    to: usize,
    [a, b]: [Operand<u32>; 2],
) {
    simd.vectorize(
        #[inline(always)]
        move || {
            macro_rules! each_word {
                (|$a:ident, $b:ident: $vector:ident| $value:expr) => {
                    for (index, word) in lanes.words() {
                        let (mut values, b) = (load!(simd, a, list, index => [u32x16; 4]), load!(simd, b, list, index => [u32x16; 4]));
                        for (value, b) in values.iter_mut().zip(b) {
                            let ($a, $b) = (value.bitcast::<$vector<S>>(), b.bitcast::<$vector<S>>());
                            *value = $value.bitcast();
                        }
                        blend!(simd, values, word, list[to + index * 64..] => u32x16, mask32x16, 16);
                    }
                };
            }
            match (operation, lanes.is_sparse) {
                (None, true) if let Operand::Same(value) = a => each_lane!(lanes, |lane| list[to + lane] = value),
                (None, true) => each_lane!(lanes, |lane| list[to + lane] = a.at(list, lane)),
                (None, false) => each_word!(|a, _b: u32x16| a),
                (Some(Operation::Add), false) => each_word!(|a, b: f32x16| a + b),
                (Some(Operation::Subtract), false) => each_word!(|a, b: f32x16| a - b),
                (Some(Operation::Multiply), false) => each_word!(|a, b: f32x16| a * b),
                (Some(Operation::Divide), false) => each_word!(|a, b: f32x16| a / b),
                (Some(Operation::Sqrt), false) => each_word!(|a, _b: f32x16| a.sqrt()),
                (Some(Operation::Min), false) => each_word!(|a, b: f32x16| (b.simd_lt(a) | !a.simd_eq(a)).select(b, a)),
                (Some(Operation::Max), false) => each_word!(|a, b: f32x16| (a.simd_lt(b) | !a.simd_eq(a)).select(b, a)),
                (Some(Operation::IntAdd), false) => each_word!(|a, b: i32x16| a.saturating_add(b)),
                (Some(Operation::IntSubtract), false) => each_word!(|a, b: i32x16| a.saturating_sub(b)),
                (Some(operation), _) => {
                    each_lane!(lanes, |lane| list[to + lane] = apply(operation, a.at(list, lane), b.at(list, lane)))
                }
            }
        },
    );
}

/// Gives the wide column at `to` the values of `from`. With `sustained`, the start of a `for` whose mark that is: see [`clock::sustained`].
#[inline(never)]
pub(super) fn copy_wide<S: Simd>(
    simd: S,
    lanes: Lanes,
    list: &mut [i64],
    to: usize,
    from: Operand<i64>,
    sustained: Option<(usize, i64)>,
) {
    simd.vectorize(
        #[inline(always)]
        move || match (from, sustained, lanes.is_sparse) {
            (Operand::Same(value), None, true) => each_lane!(lanes, |lane| list[to + lane] = value),
            (_, _, true) => each_lane!(lanes, |lane| {
                let value = from.at(list, lane);
                list[to + lane] = sustained.map_or(value, |(entry, tick)| {
                    clock::sustained(value, list[entry + lane], tick)
                });
            }),
            (_, _, false) => {
                for (index, word) in lanes.words() {
                    let mut values = load!(simd, from, list, index => [i64x8; 8]);
                    if let Some((entry, tick)) = sustained {
                        let entries =
                            load!(simd, Operand::Column(entry), list, index => [i64x8; 8]);
                        for (mark, entry) in values.iter_mut().zip(entries) {
                            *mark = mark.simd_eq(clock::LONG_AGO).select(entry.max(tick), *mark);
                        }
                    }
                    blend!(simd, values, word, list[to + index * 64..] => i64x8, mask64x8, 8);
                }
            }
        },
    );
}
