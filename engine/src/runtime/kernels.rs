//! Operations on whole masks and columns, in the vector instructions of the processor.
//!
//! Those on columns visit only the words of 64 lanes that have a bot in the mask.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, i64x8, mask32x16, mask64x8, u32x16, u64x4};

use super::Bits;
use super::block::LINE;
use super::maths::apply;
use crate::clock;
use crate::program::Operation;

const WHOLE_WORDS: &str = "a block that runs by masks has whole words of lanes";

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
    filled: u64,
    /// Whether so few are filled that most of those have one lane, which is then quicker to take alone.
    is_sparse: bool,
}

/// An operand that can be read 64 lanes at a time.
struct Reader<'a, T> {
    operand: Operand<'a, T>,
    same: [T; 64],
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

/// Moves from `lanes` to `taken` those whose bit in `results` is `truth`. Tells of each whether it has any.
#[inline(always)]
pub(super) fn split<S: Simd>(simd: S, lanes: &mut [Line], taken: &mut [Line], results: &[Line], truth: bool) -> [bool; 2] {
    let flip = u64x4::splat(simd, if truth { 0 } else { u64::MAX });
    let (mut any_left, mut any_taken) = (u64x4::splat(simd, 0), u64x4::splat(simd, 0));
    for ((lanes, taken), results) in lanes.iter_mut().zip(taken).zip(results) {
        let all = u64x4::load_array_ref(simd, lanes);
        let moved = all & (u64x4::load_array_ref(simd, results) ^ flip);
        moved.store_array(taken);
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

impl<'a, T: Copy + Default> Reader<'a, T> {
    #[inline(always)]
    fn new(operand: Operand<'a, T>) -> Self {
        let same = if let Operand::Same(value) = operand { value } else { T::default() };
        Reader { operand, same: [same; 64] }
    }

    #[inline(always)]
    fn word<'b>(&'b self, list: &'b [T], index: usize) -> &'b [T; 64] {
        let values = match self.operand {
            Operand::Same(_) => return &self.same,
            Operand::Column(start) => &list[start + index * 64..],
            Operand::Apart(values) => &values[index * 64..],
        };
        values.first_chunk().expect(WHOLE_WORDS)
    }
}

impl<T: Copy> Operand<'_, T> {
    #[inline(always)]
    fn at(self, list: &[T], lane: usize) -> T {
        match self {
            Operand::Same(value) => value,
            Operand::Column(start) => list[start + lane],
            Operand::Apart(values) => values[lane],
        }
    }
}

/// The part with this index of 64 values, as a vector of that type.
macro_rules! load {
    ($simd:expr, $values:expr, $part:expr => i64x8) => {
        i64x8::load_array_ref($simd, &$values.as_chunks().0[$part])
    };
    ($simd:expr, $values:expr, $part:expr => $vector:ident) => {
        u32x16::load_array_ref($simd, &$values.as_chunks().0[$part]).bitcast::<$vector<S>>()
    };
}

/// Puts each lane's result into `results`.
#[inline(never)]
pub(super) fn compare<S: Simd>(simd: S, test: Test, lanes: Lanes, list: &[u32], [a, b]: [Operand<u32>; 2], results: &mut [u64; 64]) {
    simd.vectorize(
        #[inline(always)]
        || {
            macro_rules! each_word {
                ($vector:ident, $method:ident) => {{
                    macro_rules! with {
                        (|$index:ident, $part:ident| $left:expr, $right:expr) => {
                            for ($index, _) in lanes.words() {
                                let mut bits = 0;
                                for $part in 0..4 {
                                    bits |= $left.$method($right).to_bitmask() << ($part * 16);
                                }
                                results[$index % 64] = bits;
                            }
                        };
                    }
                    let splat = |value| u32x16::splat(simd, value).bitcast::<$vector<S>>();
                    match (a, b) {
                        (Operand::Column(a), Operand::Same(b)) => {
                            let (a, b) = (list[a..].as_chunks::<64>().0, splat(b));
                            with!(|index, part| load!(simd, a[index], part => $vector), b)
                        }
                        (Operand::Same(a), Operand::Column(b)) => {
                            let (a, b) = (splat(a), list[b..].as_chunks::<64>().0);
                            with!(|index, part| a, load!(simd, b[index], part => $vector))
                        }
                        _ => {
                            let (a, b) = (Reader::new(a), Reader::new(b));
                            with!(|index, part| load!(simd, a.word(list, index), part => $vector), load!(simd, b.word(list, index), part => $vector))
                        }
                    }
                }};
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

/// The same for whether a wide column is at most `b - wait`, or without a wait, equal to `b`.
#[inline(never)]
pub(super) fn compare_wide<S: Simd>(simd: S, wait: Option<i64>, lanes: Lanes, list: &[i64], (a, b): (usize, Operand<i64>), results: &mut [u64; 64]) {
    simd.vectorize(
        #[inline(always)]
        || {
            if lanes.is_sparse {
                for (index, word) in lanes.words() {
                    let mut bits = 0;
                    for bit in Bits(word) {
                        let (a, b) = (list[a + index * 64 + bit], b.at(list, index * 64 + bit));
                        bits |= u64::from(wait.map_or(a == b, |wait| a <= b - wait)) << bit;
                    }
                    results[index % 64] = bits;
                }
                return;
            }
            let (a, reader) = (list[a..].as_chunks::<64>().0, Reader::new(b));
            for (index, _) in lanes.words() {
                let (a, others, mut bits) = (&a[index], reader.word(list, index), 0);
                for part in 0..8 {
                    let (a, b) = (load!(simd, a, part => i64x8), load!(simd, others, part => i64x8));
                    let truths = match wait {
                        Some(wait) => (b - wait).simd_lt(a).to_bitmask() ^ 0xff,
                        None => a.simd_eq(b).to_bitmask(),
                    };
                    bits |= truths << (part * 8);
                }
                results[index % 64] = bits;
            }
        },
    );
}

/// Gives the column at `to` the operation's results, or without one the values of `a`.
#[inline(never)]
pub(super) fn compute<S: Simd>(simd: S, operation: Option<Operation>, lanes: Lanes, list: &mut [u32], to: usize, [a, b]: [Operand<u32>; 2]) {
    simd.vectorize(
        #[inline(always)]
        || {
            macro_rules! one_by_one {
                (|$a:ident, $b:ident| $value:expr) => {
                    for (index, word) in lanes.words() {
                        for lane in Bits(word).map(|bit| index * 64 + bit) {
                            let ($a, $b) = (a.at(list, lane), b.at(list, lane));
                            list[to + lane] = $value;
                        }
                    }
                };
            }
            macro_rules! each_word {
                (|$a:ident, $b:ident: $vector:ident| $value:expr) => {{
                    let (a, b) = (Reader::new(a), Reader::new(b));
                    for (index, word) in lanes.words() {
                        let (a, b, mut values) = (a.word(list, index), b.word(list, index), [u32x16::splat(simd, 0); 4]);
                        for (part, value) in values.iter_mut().enumerate() {
                            let ($a, $b) = (load!(simd, a, part => $vector), load!(simd, b, part => $vector));
                            *value = $value.bitcast();
                        }
                        let to: &mut [u32; 64] = list[to + index * 64..].first_chunk_mut().expect(WHOLE_WORDS);
                        for (part, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
                            let mask = mask32x16::from_bitmask(simd, word >> (part * 16));
                            mask.select(values[part], u32x16::load_array_ref(simd, to)).store_array(to);
                        }
                    }
                }};
            }
            match (operation, lanes.is_sparse) {
                (None, true) => one_by_one!(|a, _b| a),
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
                (Some(operation), _) => one_by_one!(|a, b| apply(operation, a, b)),
            }
        },
    );
}

/// Gives the wide column at `to` the values of `from`. With `sustained`, the start of a `for` whose mark that is: see [`clock::sustained`].
#[inline(never)]
pub(super) fn copy_wide<S: Simd>(simd: S, lanes: Lanes, list: &mut [i64], to: usize, from: Operand<i64>, sustained: Option<(usize, i64)>) {
    simd.vectorize(
        #[inline(always)]
        || {
            if lanes.is_sparse {
                for (index, word) in lanes.words() {
                    for lane in Bits(word).map(|bit| index * 64 + bit) {
                        let value = from.at(list, lane);
                        list[to + lane] = sustained.map_or(value, |(entry, tick)| clock::sustained(value, list[entry + lane], tick));
                    }
                }
                return;
            }
            let from = Reader::new(from);
            for (index, word) in lanes.words() {
                let (from, mut values) = (from.word(list, index), [i64x8::splat(simd, 0); 8]);
                for (part, value) in values.iter_mut().enumerate() {
                    *value = load!(simd, from, part => i64x8);
                }
                if let Some((entry, tick)) = sustained {
                    let entry: &[i64; 64] = list[entry + index * 64..].first_chunk().expect(WHOLE_WORDS);
                    for (part, mark) in values.iter_mut().enumerate() {
                        *mark = mark.simd_eq(clock::LONG_AGO).select(load!(simd, entry, part => i64x8).max(tick), *mark);
                    }
                }
                let to: &mut [i64; 64] = list[to + index * 64..].first_chunk_mut().expect(WHOLE_WORDS);
                for (part, to) in to.as_chunks_mut().0.iter_mut().enumerate() {
                    let mask = mask64x8::from_bitmask(simd, word >> (part * 8));
                    mask.select(values[part], i64x8::load_array_ref(simd, to)).store_array(to);
                }
            }
        },
    );
}
