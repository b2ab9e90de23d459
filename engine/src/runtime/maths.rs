//! The arithmetic of expressions, on batches of values. The result replaces the first operand.

use std::hint::select_unpredictable;

use crate::chart::{Binary, Compare, Raw, Shape, Ternary, Unary};

/// `N` values, word by word. The words that their shape does not use mean nothing.
pub(super) struct Values<const N: usize>(pub [[u32; N]; 3]);

type Vector = [f32; 3];

impl<const N: usize> Values<N> {
    pub(super) const ZERO: Self = Values([[0; N]; 3]);

    #[inline(always)]
    pub(super) fn get(&self, index: usize, shape: Shape) -> Raw {
        Raw(std::array::from_fn(
            |part| if part < shape.words() { self.0[part][index % N] } else { 0 },
        ))
    }

    #[inline(always)]
    pub(super) fn set(&mut self, index: usize, raw: Raw) {
        (0..3).for_each(|part| self.0[part][index % N] = raw.0[part]);
    }

    #[inline(always)]
    pub(super) fn float(&self, part: usize, index: usize) -> f32 {
        f32::from_bits(self.0[part][index % N])
    }

    /// Takes the values of `other` where `truth` is false.
    #[inline(always)]
    pub(super) fn replace_unless(&mut self, truth: &Values<N>, other: &Values<N>, shape: Shape) {
        for (own, other) in self.0.iter_mut().zip(&other.0).take(shape.words()) {
            for index in 0..N {
                own[index] = select_unpredictable(truth.0[0][index] != 0, own[index], other[index]);
            }
        }
    }

    #[inline(always)]
    fn int(&self, index: usize) -> i32 {
        self.0[0][index % N] as i32
    }

    #[inline(always)]
    fn vector(&self, index: usize) -> Vector {
        [0, 1, 2].map(|part| self.float(part, index))
    }

    #[inline(always)]
    fn set_floats(&mut self, part: usize, len: usize, value: impl Fn(&Self, usize) -> f32) {
        (0..bound::<N>(len)).for_each(|index| self.0[part][index] = value(self, index).to_bits());
    }

    #[inline(always)]
    fn set_ints(&mut self, len: usize, value: impl Fn(&Self, usize) -> i32) {
        (0..bound::<N>(len)).for_each(|index| self.0[0][index] = value(self, index) as u32);
    }

    #[inline(always)]
    fn set_vectors(&mut self, len: usize, value: impl Fn(&Self, usize) -> Vector) {
        (0..bound::<N>(len))
            .for_each(|index| self.set(index, Raw(value(self, index).map(f32::to_bits))));
    }
}

pub(super) fn unary<const N: usize>(operation: Unary, shape: Shape, len: usize, a: &mut Values<N>) {
    let mut by_libm =
        |function: fn(f32) -> f32| a.set_floats(0, len, |a, i| function(a.float(0, i)));
    match (operation, shape) {
        (Unary::Exp, _) => by_libm(libm::expf),
        (Unary::Ln, _) => by_libm(libm::logf),
        (Unary::Sin, _) => by_libm(libm::sinf),
        (Unary::Cos, _) => by_libm(libm::cosf),
        (Unary::Tan, _) => by_libm(libm::tanf),
        (Unary::Negate, Shape::Int) => a.set_ints(len, |a, i| a.int(i).saturating_neg()),
        (Unary::Abs, Shape::Int) => a.set_ints(len, |a, i| a.int(i).saturating_abs()),
        (Unary::Sign, Shape::Int) => a.set_ints(len, |a, i| a.int(i).signum()),
        (Unary::Negate, _) => {
            (0..shape.words()).for_each(|part| a.set_floats(part, len, |a, i| -a.float(part, i)))
        }
        (Unary::Abs, _) => a.set_floats(0, len, |a, i| a.float(0, i).abs()),
        (Unary::Sign, _) => a.set_floats(0, len, |a, i| {
            f32::from(i8::from(a.float(0, i) > 0.0) - i8::from(a.float(0, i) < 0.0))
        }),
        (Unary::ToFloat, _) => a.set_floats(0, len, |a, i| a.int(i) as f32),
        (Unary::Floor, _) => a.set_ints(len, |a, i| libm::floorf(a.float(0, i)) as i32),
        (Unary::Ceil, _) => a.set_ints(len, |a, i| libm::ceilf(a.float(0, i)) as i32),
        (Unary::Round, _) => a.set_ints(len, |a, i| libm::roundf(a.float(0, i)) as i32),
        // IEEE 754 fixes every bit of a square root.
        (Unary::Sqrt, _) => a.set_floats(0, len, |a, i| a.float(0, i).sqrt()),
        (Unary::Length, _) => a.set_floats(0, len, |a, i| length(a.vector(i))),
        (Unary::Normalize, _) => a.set_vectors(len, |a, i| match length(a.vector(i)) {
            length if length > 0.0 => a.vector(i).map(|part| part / length),
            _ => [0.0; 3],
        }),
        (Unary::X, _) => {}
        (Unary::Y, _) => a.0[0] = a.0[1],
        (Unary::Z, _) => a.0[0] = a.0[2],
    }
}

pub(super) fn binary<const N: usize>(
    operation: Binary,
    shapes: [Shape; 2],
    len: usize,
    a: &mut Values<N>,
    b: &Values<N>,
) {
    if shapes[0] == Shape::Int {
        return match operation {
            Binary::Add => a.set_ints(len, |a, i| a.int(i).saturating_add(b.int(i))),
            Binary::Subtract => a.set_ints(len, |a, i| a.int(i).saturating_sub(b.int(i))),
            Binary::Multiply => a.set_ints(len, |a, i| a.int(i).saturating_mul(b.int(i))),
            Binary::Min => a.set_ints(len, |a, i| a.int(i).min(b.int(i))),
            Binary::Max => a.set_ints(len, |a, i| a.int(i).max(b.int(i))),
            _ => a.set_ints(len, |a, i| a.int(i).checked_rem(b.int(i)).unwrap_or(0)),
        };
    }
    match operation {
        Binary::Add => by_parts(shapes, len, a, b, |a, b| a + b),
        Binary::Subtract => by_parts(shapes, len, a, b, |a, b| a - b),
        Binary::Multiply => by_parts(shapes, len, a, b, |a, b| a * b),
        Binary::Divide => by_parts(shapes, len, a, b, |a, b| a / b),
        Binary::Remainder => by_parts(shapes, len, a, b, libm::fmodf),
        Binary::Min => by_parts(shapes, len, a, b, min),
        Binary::Max => by_parts(shapes, len, a, b, max),
        Binary::Pow => by_parts(shapes, len, a, b, libm::powf),
        Binary::Atan2 => by_parts(shapes, len, a, b, libm::atan2f),
        Binary::Distance => a.set_floats(0, len, |a, i| {
            length([0, 1, 2].map(|part| a.float(part, i) - b.float(part, i)))
        }),
        Binary::Dot => a.set_floats(0, len, |a, i| dot(a.vector(i), b.vector(i))),
        Binary::Cross => a.set_vectors(len, |a, i| {
            let (a, b) = (a.vector(i), b.vector(i));
            [(1, 2), (2, 0), (0, 1)].map(|(j, k)| a[j] * b[k] - a[k] * b[j])
        }),
    }
}

pub(super) fn ternary<const N: usize>(
    operation: Ternary,
    shape: Shape,
    len: usize,
    a: &mut Values<N>,
    b: &Values<N>,
    c: &Values<N>,
) {
    match (operation, shape) {
        (Ternary::Clamp, Shape::Int) => {
            a.set_ints(len, |a, i| a.int(i).max(b.int(i)).min(c.int(i)))
        }
        (Ternary::Clamp, _) => {
            a.set_floats(0, len, |a, i| min(max(a.float(0, i), b.float(0, i)), c.float(0, i)))
        }
        (Ternary::Lerp, _) => {
            for part in 0..shape.words() {
                a.set_floats(part, len, |a, i| {
                    a.float(part, i) + (b.float(part, i) - a.float(part, i)) * c.float(0, i)
                });
            }
        }
        (Ternary::Vec3, _) => (a.0[1], a.0[2]) = (b.0[0], c.0[0]),
    }
}

pub(super) fn compare<const N: usize>(
    compare: Compare,
    shape: Shape,
    len: usize,
    a: &mut Values<N>,
    b: &Values<N>,
) {
    let is_equal = compare == Compare::Equal;
    match shape {
        Shape::Int => order(compare, len, a, b, Values::int),
        Shape::Float => order(compare, len, a, b, |values, i| values.float(0, i)),
        Shape::Vec3 => a.set_ints(len, |a, i| ((a.vector(i) == b.vector(i)) == is_equal).into()),
        _ => a.set_ints(len, |a, i| ((a.get(i, shape) == b.get(i, shape)) == is_equal).into()),
    }
}

/// The number from `low` to `high` that the random bits `drawn` stand for.
pub(super) fn between(shape: Shape, low: u32, high: u32, drawn: u32) -> Raw {
    if shape == Shape::Int {
        let count = (i64::from(high as i32) - i64::from(low as i32) + 1).max(0) as u64;
        return Raw::word(low.wrapping_add(((u64::from(drawn) * count) >> 32) as u32));
    }
    let (low, high) = (f32::from_bits(low), f32::from_bits(high));
    Raw::word((low + (high - low) * share(drawn)).to_bits())
}

/// Random bits as a float from 0 up to 1.
#[inline]
pub(super) fn share(drawn: u32) -> f32 {
    (drawn >> 8) as f32 / (1 << 24) as f32
}

/// Applies an operation on floats to each part of vectors, with a float standing for all three.
#[inline(always)]
fn by_parts<const N: usize>(
    shapes: [Shape; 2],
    len: usize,
    a: &mut Values<N>,
    b: &Values<N>,
    operation: impl Fn(f32, f32) -> f32,
) {
    let [left, right] = shapes.map(Shape::words);
    // Backwards, since the first part may be an operand of the others.
    for part in (0..left.max(right)).rev() {
        let (left, right) = (part.min(left - 1), part.min(right - 1));
        a.set_floats(part, len, |a, i| operation(a.float(left, i), b.float(right, i)));
    }
}

#[inline(always)]
fn order<T: PartialOrd, const N: usize>(
    compare: Compare,
    len: usize,
    a: &mut Values<N>,
    b: &Values<N>,
    read: impl Fn(&Values<N>, usize) -> T,
) {
    match compare {
        Compare::Equal => a.set_ints(len, |a, i| (read(a, i) == read(b, i)).into()),
        Compare::NotEqual => a.set_ints(len, |a, i| (read(a, i) != read(b, i)).into()),
        Compare::Less => a.set_ints(len, |a, i| (read(a, i) < read(b, i)).into()),
        Compare::AtMost => a.set_ints(len, |a, i| (read(a, i) <= read(b, i)).into()),
        Compare::Greater => a.set_ints(len, |a, i| (read(a, i) > read(b, i)).into()),
        Compare::AtLeast => a.set_ints(len, |a, i| (read(a, i) >= read(b, i)).into()),
    }
}

/// `len`, in a form that shows the compiler that it is in bounds.
#[inline(always)]
fn bound<const N: usize>(len: usize) -> usize {
    if N == 1 { 1 } else { len.min(N) }
}

// The standard `min` and `max` leave open which of two zeros they return.
#[inline(always)]
fn min(a: f32, b: f32) -> f32 {
    if b < a || a.is_nan() { b } else { a }
}

#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if b > a || a.is_nan() { b } else { a }
}

#[inline(always)]
fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn length(vector: Vector) -> f32 {
    dot(vector, vector).sqrt()
}
