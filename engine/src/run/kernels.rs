//! Operations on columns, in the vector instructions of the processor.
//!
//! They visit only the words of 64 lanes that have a bot in the mask. They are written with macros and not with
//! closures, since a closure that is not inlined would be compiled without the processor's vectors.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, i64x8, mask32x16, mask64x8, u32x16};

use super::Bits;
use super::maths::apply;
use super::span::Lanes;
use crate::base::clock;
use crate::program::{Operation, Order, Scaled};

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

/// Visits the first lane of each word and then the others, so that the usual word takes no branch of its own.
macro_rules! each_lane {
    ($lanes:expr, |$lane:ident| $visit:expr) => {{
        let mut with_more = 0;
        for (index, word) in $lanes.words() {
            with_more |= u64::from(word & word.wrapping_sub(1) != 0) << index;
            let $lane = index * 64 + word.trailing_zeros() as usize;
            $visit;
        }
        for (index, word) in $lanes.only(with_more).words() {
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

const WHOLE_WORDS: &str = "a block that runs by masks has room for whole words";

/// The 64 values with that index of the column at `start`.
#[inline(always)]
fn word_of<T>(list: &[T], start: usize, index: usize) -> &[T; 64] {
    list[start + index * 64..].first_chunk().expect(WHOLE_WORDS)
}

#[inline(always)]
fn word_mut<T>(list: &mut [T], start: usize, index: usize) -> &mut [T; 64] {
    list[start + index * 64..].first_chunk_mut().expect(WHOLE_WORDS)
}

impl<T: Copy> Operand<T> {
    /// The same, for lanes that are counted from `lane`.
    #[inline(always)]
    pub(super) fn counted_from(self, lane: usize) -> Self {
        if let Operand::Column(start) = self { Operand::Column(start + lane) } else { self }
    }

    #[inline(always)]
    fn at(self, list: &[T], lane: usize) -> T {
        match self {
            Operand::Same(value) => value,
            Operand::Column(start) => list[start + lane],
        }
    }
}

/// Puts into `results` those of the words that have any of `lanes`.
#[inline(always)]
pub(super) fn compare<S: Simd>(
    simd: S,
    test: Test,
    lanes: impl Lanes,
    list: &[u32],
    [a, b]: [Operand<u32>; 2],
    results: &mut [u64; 64],
) {
    macro_rules! each_word {
        ($vector:ident, $method:ident) => {
            with_operand!(simd, a, list, u32x16, 16, left => with_operand!(simd, b, list, u32x16, 16, right => {
                for (index, _) in lanes.words() {
                    let mut bits = 0;
                    for part in 0..lanes.parts() {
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

/// The same for the two columns that start there.
#[inline(always)]
pub(super) fn compare_scaled<S: Simd>(
    simd: S,
    test: &Scaled,
    lanes: impl Lanes,
    list: &[u32],
    [a, b]: [usize; 2],
    results: &mut [u64; 64],
) {
    let (factor, offset) = (f32x16::splat(simd, test.factor), f32x16::splat(simd, test.offset));
    macro_rules! each_word {
        ($method:ident) => {
            for (index, _) in lanes.words() {
                let (a, b) = (word_of(list, a, index), word_of(list, b, index));
                let mut bits = 0;
                for part in 0..lanes.parts() {
                    let a = u32x16::load_array_ref(simd, &a.as_chunks().0[part]);
                    let b = u32x16::load_array_ref(simd, &b.as_chunks().0[part]);
                    let bound = b.bitcast::<f32x16<S>>() * factor + offset;
                    bits |= a.bitcast::<f32x16<S>>().$method(bound).to_bitmask() << (part * 16);
                }
                results[index % 64] = bits;
            }
        };
    }
    match test.order {
        Order::Less => each_word!(simd_lt),
        Order::AtMost => each_word!(simd_le),
        Order::Greater => each_word!(simd_gt),
        Order::AtLeast => each_word!(simd_ge),
    }
}

/// The same for whether the wide column at `a` is at most `b - wait`, or without a wait, equal to `b`.
#[inline(always)]
pub(super) fn compare_wide<S: Simd>(
    simd: S,
    wait: Option<i64>,
    lanes: impl Lanes,
    list: &[i64],
    (a, b): (usize, Operand<i64>),
    results: &mut [u64; 64],
) {
    if let (Some(wait), false) = (wait, lanes.is_sparse()) {
        return with_operand!(simd, b, list, i64x8, 8, now => {
            for (index, _) in lanes.words() {
                let mut later = 0;
                for (part, times) in word_of(list, a, index).as_chunks().0[..2 * lanes.parts()].iter().enumerate() {
                    later |= (now!(index, part) - wait).simd_lt(i64x8::load_array_ref(simd, times)).to_bitmask() << (part * 8);
                }
                results[index % 64] = !later;
            }
        });
    }
    for (index, _) in lanes.words() {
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
    lanes: impl Lanes,
    list: &mut [u32],
    to: usize,
    [a, b]: [Operand<u32>; 2],
) {
    macro_rules! each_word {
        (|$a:ident, $b:ident: $vector:ident| $value:expr) => {
            // A function for each operation, since without optimisation they would fill the stack together.
            simd.vectorize(#[inline(always)] || with_operand!(simd, a, list, u32x16, 16, left => with_operand!(simd, b, list, u32x16, 16, right => {
                for (index, word) in lanes.words() {
                    for part in 0..lanes.parts() {
                        let ($a, $b) = (left!(index, part).bitcast::<$vector<S>>(), right!(index, part).bitcast::<$vector<S>>());
                        blend!(simd, $value.bitcast::<u32x16<S>>(), word, word_mut(list, to, index), part => u32x16, mask32x16, 16);
                    }
                }
            })))
        };
    }
    match (operation, lanes.is_sparse()) {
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
    lanes: impl Lanes,
    list: &mut [i64],
    to: usize,
    from: Operand<i64>,
) {
    match (from, lanes.is_sparse()) {
        (Operand::Same(value), true) => each_lane!(lanes, |lane| list[to + lane] = value),
        (_, true) => each_lane!(lanes, |lane| list[to + lane] = from.at(list, lane)),
        (_, false) => with_operand!(simd, from, list, i64x8, 8, value => {
            for (index, word) in lanes.words() {
                for part in 0..2 * lanes.parts() {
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
    lanes: impl Lanes,
    list: &mut [i64],
    [to, mark, entry]: [usize; 3],
    start_of_tick: Operand<i64>,
) {
    if lanes.is_sparse() {
        return each_lane!(lanes, |lane| {
            list[to + lane] = clock::sustained(
                list[mark + lane],
                list[entry + lane],
                start_of_tick.at(list, lane),
            );
        });
    }
    if to != mark {
        copy_wide(simd, lanes, list, to, Operand::Column(mark));
    }
    // Few marks are new in one tick, so the column of entries mostly stays out of the cache.
    for (index, word) in lanes.words() {
        let mut unset = 0;
        let marks = &word_of(list, mark, index).as_chunks().0[..2 * lanes.parts()];
        for (part, marks) in marks.iter().enumerate() {
            let marks = i64x8::load_array_ref(simd, marks);
            unset |= marks.simd_eq(clock::LONG_AGO).to_bitmask() << (part * 8);
        }
        for lane in Bits(word & unset).map(|bit| index * 64 + bit) {
            list[to + lane] = list[entry + lane].max(start_of_tick.at(list, lane));
        }
    }
}
