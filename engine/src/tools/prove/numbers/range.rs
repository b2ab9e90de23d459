//! Interval arithmetic on ints and floats as the runtime has them, with its rounding, its saturation and NaN.

use crate::compile::chart::{Binary, Unary};
use crate::program::Operation;
use crate::run::apply;

/// How the bits of a value are read. Bools, texts and entities are ints here.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Int,
    Float,
}

/// The numbers from `low` to `high`, and perhaps NaN. Both zeros are one number.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Range {
    pub low: f64,
    pub high: f64,
    pub may_be_nan: bool,
}

/// The ways in which one value may compare with another, as a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Relation(u8);

impl Relation {
    pub(crate) const NONE: Relation = Relation(0);
    pub(crate) const LESS: Relation = Relation(1);
    pub(crate) const EQUAL: Relation = Relation(2);
    pub(crate) const AT_MOST: Relation = Relation(3);
    pub(crate) const GREATER: Relation = Relation(4);
    pub(crate) const UNEQUAL: Relation = Relation(5);
    /// One of them is NaN.
    pub(crate) const UNORDERED: Relation = Relation(8);
    pub(crate) const ANY: Relation = Relation(15);

    pub(crate) fn and(self, other: Relation) -> Relation {
        Relation(self.0 & other.0)
    }

    pub(crate) fn or(self, other: Relation) -> Relation {
        Relation(self.0 | other.0)
    }

    pub(crate) fn without(self, other: Relation) -> Relation {
        Relation(self.0 & !other.0)
    }

    pub(crate) fn allows(self, other: Relation) -> bool {
        self.0 & other.0 != 0
    }

    pub(crate) fn implies(self, other: Relation) -> bool {
        self.0 & !other.0 == 0
    }

    /// With the two sides swapped.
    pub(crate) fn reversed(self) -> Relation {
        Relation(self.0 & 10 | (self.0 & 1) << 2 | (self.0 & 4) >> 2)
    }
}

impl Kind {
    /// Of an operation's operands.
    pub(crate) fn taken_by(operation: Operation) -> Kind {
        use Operation::*;
        match operation {
            Unary(self::Unary::ToFloat) => Kind::Int,
            Add | Subtract | Multiply | Divide | Min | Max | Unary(_) | Binary(_) => Kind::Float,
            _ => Kind::Int,
        }
    }

    pub(crate) fn given_by(operation: Operation) -> Kind {
        match operation {
            Operation::Unary(Unary::ToFloat) => Kind::Float,
            Operation::Unary(Unary::Floor | Unary::Ceil | Unary::Round) => Kind::Int,
            _ => Kind::taken_by(operation),
        }
    }

    pub(crate) fn number(self, bits: u32) -> f64 {
        match self {
            Kind::Int => (bits as i32).into(),
            Kind::Float => f32::from_bits(bits).into(),
        }
    }

    pub(crate) fn bits(self, number: f64) -> u32 {
        match self {
            Kind::Int => number as i32 as u32,
            Kind::Float => (number as f32).to_bits(),
        }
    }

    /// The next number up.
    pub(crate) fn after(self, number: f64) -> f64 {
        match self {
            Kind::Int => number + 1.0,
            Kind::Float => (number as f32).next_up().into(),
        }
    }

    pub(crate) fn before(self, number: f64) -> f64 {
        -self.after(-number)
    }

    /// The number that has about as many numbers on either side, up to `low` and `high`.
    fn halfway(self, low: f64, high: f64) -> f64 {
        if self == Kind::Int {
            return low.midpoint(high).floor();
        }
        let rank =
            |number: f64| i64::from((number.abs() as f32).to_bits()) * number.signum() as i64;
        let middle = (rank(low) + rank(high)) >> 1;
        f64::from(f32::from_bits(middle.unsigned_abs() as u32)).copysign(middle as f64)
    }

    /// All that a computation can give.
    pub(crate) fn all(self) -> Range {
        match self {
            Kind::Int => Range::new(i32::MIN.into(), i32::MAX.into()),
            Kind::Float => Range::new(f64::NEG_INFINITY, f64::INFINITY).or_nan(true),
        }
    }

    /// All that a game passes in.
    pub(crate) fn finite(self) -> Range {
        match self {
            Kind::Int => self.all(),
            Kind::Float => Range::new(f32::MIN.into(), f32::MAX.into()),
        }
    }
}

impl Range {
    pub(crate) const BOOL: Range = Range::new(0.0, 1.0);
    const EMPTY: Range = Range::new(f64::INFINITY, f64::NEG_INFINITY);

    pub(crate) const fn new(low: f64, high: f64) -> Range {
        Range { low, high, may_be_nan: false }
    }

    pub(crate) fn only(number: f64) -> Range {
        if number.is_nan() { Range::EMPTY.or_nan(true) } else { Range::new(number, number) }
    }

    pub(crate) fn or_nan(self, may_be_nan: bool) -> Range {
        Range { may_be_nan: self.may_be_nan || may_be_nan, ..self }
    }

    pub(crate) fn has_numbers(self) -> bool {
        self.low <= self.high
    }

    pub(crate) fn is_empty(self) -> bool {
        !self.has_numbers() && !self.may_be_nan
    }

    pub(crate) fn has(self, number: f64) -> bool {
        self.low <= number && number <= self.high
    }

    /// The bits of its only value. A float's zero has two spellings, so it has none.
    pub(crate) fn as_bits(self, kind: Kind) -> Option<u32> {
        let is_single = self.low == self.high && !self.may_be_nan;
        (is_single && (kind == Kind::Int || self.low != 0.0)).then(|| kind.bits(self.low))
    }

    pub(crate) fn and(self, other: Range) -> Range {
        let both = Range::new(self.low.max(other.low), self.high.min(other.high));
        let both = if both.has_numbers() { both } else { Range::EMPTY };
        both.or_nan(self.may_be_nan && other.may_be_nan)
    }

    pub(crate) fn or(self, other: Range) -> Range {
        Range::new(self.low.min(other.low), self.high.max(other.high))
            .or_nan(self.may_be_nan || other.may_be_nan)
    }

    pub(crate) fn compared_with(self, other: Range) -> Relation {
        let are_numbers = self.has_numbers() && other.has_numbers();
        let less = are_numbers && self.low < other.high;
        let equal = are_numbers && self.low <= other.high && other.low <= self.high;
        let greater = are_numbers && self.high > other.low;
        let unordered = self.may_be_nan || other.may_be_nan;
        Relation(less as u8 | (equal as u8) << 1 | (greater as u8) << 2 | (unordered as u8) << 3)
    }

    /// The part of it that can have that relation with a value of `other`.
    pub(crate) fn such_that(self, relation: Relation, other: Range, kind: Kind) -> Range {
        let may_be_unordered = relation.allows(Relation::UNORDERED);
        if may_be_unordered && other.may_be_nan {
            return self;
        }
        let parts = [
            (Relation::LESS, f64::NEG_INFINITY, kind.before(other.high)),
            (Relation::EQUAL, other.low, other.high),
            (Relation::GREATER, kind.after(other.low), f64::INFINITY),
        ];
        let mut kept = Range::EMPTY.or_nan(self.may_be_nan && may_be_unordered);
        for (way, low, high) in parts {
            if relation.allows(way) {
                kept = kept.or(self.and(Range::new(low, high)));
            }
        }
        kept
    }

    fn is_unbounded(self) -> bool {
        self.low.is_infinite() || self.high.is_infinite()
    }

    fn magnitude(self) -> Range {
        Range { low: self.low.max(-self.high).max(0.0), high: self.high.max(-self.low), ..self }
    }
}

/// All that `operation` can give. `is_same` says that its two operands are one value.
pub(super) fn image(operation: Operation, a: Range, b: Range, is_same: bool) -> Range {
    use Operation::*;
    let (taken, given) = (Kind::taken_by(operation), Kind::given_by(operation));
    if !a.has_numbers() || !b.has_numbers() {
        return given.all();
    }
    let at = |x: f64, y: f64| given.number(apply(operation, taken.bits(x), taken.bits(y)));
    // Rounding and saturation keep the order, so a monotone operation has its extremes at the corners.
    let corners = |a: Range, b: Range| {
        let all = [at(a.low, b.low), at(a.low, b.high), at(a.high, b.low), at(a.high, b.high)];
        let hull = Range::new(
            all[0].min(all[1]).min(all[2]).min(all[3]),
            all[0].max(all[1]).max(all[2]).max(all[3]),
        );
        if (all[0] + all[1] + all[2] + all[3]).is_nan() && all.iter().any(|it| it.is_nan()) {
            given.all()
        } else {
            hull
        }
    };
    if a.as_bits(taken).is_some() && (matches!(operation, Unary(_)) || b.as_bits(taken).is_some()) {
        return Range::only(at(a.low, b.low));
    }
    let numbers = match operation {
        Subtract | IntSubtract if is_same => Range::only(0.0).or_nan(a.is_unbounded()),
        Multiply if is_same => {
            corners(a.magnitude(), a.magnitude()).and(Range::new(0.0, f64::INFINITY))
        }
        IntMultiply if is_same => corners(a, a).and(Range::new(0.0, f64::INFINITY)),
        Multiply => corners(a, b)
            .or_nan((a.has(0.0) && b.is_unbounded()) || (b.has(0.0) && a.is_unbounded())),
        Divide if b.has(0.0) => Range {
            may_be_nan: a.has(0.0) || (a.is_unbounded() && b.is_unbounded()),
            ..given.all()
        },
        Add | Subtract | Divide | IntAdd | IntSubtract | IntMultiply | IntSign => corners(a, b),
        IntMin | IntMax => corners(a, b),
        Min | Max => a.or(b),
        IntAbs => {
            let most = given.all().high;
            Range::new(a.magnitude().low.min(most), a.magnitude().high.min(most))
        }
        IntRemainder => remainder(a, b, taken),
        Binary(self::Binary::Remainder) => {
            remainder(a, b, taken).or_nan(b.has(0.0) || a.is_unbounded())
        }
        Binary(self::Binary::Pow) if a.low > 0.0 || b == Range::only(2.0) => {
            Range::new(0.0, f64::INFINITY).or(Range::only(1.0))
        }
        Binary(self::Binary::Atan2) => Range::new(-4.0, 4.0),
        Binary(_) => given.all(),
        Unary(function) => return unary_image(function, a, |a| corners(a, b)),
    };
    numbers.or_nan(a.may_be_nan || b.may_be_nan)
}

fn unary_image(function: Unary, a: Range, ends: impl Fn(Range) -> Range) -> Range {
    let positive = a.and(Range::new(0.0, f64::INFINITY));
    // A library's function may be off by a last digit, and so not quite monotone.
    let loosened = |it: Range| {
        let (down, up) = (|it| Kind::Float.before(it), |it| Kind::Float.after(it));
        Range { low: down(down(it.low)), high: up(up(it.high)), ..it }
    };
    let numbers = match function {
        Unary::Sign | Unary::Floor | Unary::Ceil | Unary::Round => {
            return if a.may_be_nan { ends(a).or(Range::only(0.0)) } else { ends(a) };
        }
        Unary::Negate | Unary::ToFloat => ends(a),
        Unary::Abs => a.magnitude(),
        Unary::Sqrt | Unary::Ln if !positive.has_numbers() => Range::only(f64::NAN),
        Unary::Sqrt => ends(positive).or_nan(a.low < 0.0),
        Unary::Ln => loosened(ends(positive)).or_nan(a.low < 0.0),
        Unary::Exp => loosened(ends(a)).and(Range::new(0.0, f64::INFINITY)),
        Unary::Sin | Unary::Cos => Range::new(-1.0, 1.0).or_nan(a.is_unbounded()),
        _ => Kind::Float.all(),
    };
    numbers.or_nan(a.may_be_nan)
}

/// It has the sign of `a`, and is no larger than `a` and smaller than `b`.
fn remainder(a: Range, b: Range, kind: Kind) -> Range {
    let most = kind.before(b.magnitude().high).max(0.0);
    let is_one_lap = |divisor: f64| (a.low / divisor).trunc() == (a.high / divisor).trunc();
    if kind == Kind::Int && b.low == b.high && b.low != 0.0 && is_one_lap(b.low) {
        return Range::new(a.low % b.low, a.high % b.low);
    }
    Range::new(a.low.min(0.0).max(-most), a.high.max(0.0).min(most))
}

/// `range` without the ends in which `may_fit` finds nothing, and how often that was asked.
pub(super) fn shaved(range: Range, kind: Kind, may_fit: impl Fn(Range) -> bool) -> (Range, usize) {
    let (mut kept, mut asked) = (Range::new(range.low, range.high), 3);
    if !kept.has_numbers() || !may_fit(kept) {
        kept = Range::EMPTY;
    }
    for is_low in [true, false] {
        // All from the end up to `outer` is ruled out, and not all up to `inner`.
        let (end, mut inner) = if is_low { (kept.low, kept.high) } else { (kept.high, kept.low) };
        if !kept.has_numbers() || may_fit(Range::only(end)) {
            continue;
        }
        let mut outer = end;
        loop {
            let (low, high) = (outer.min(inner), outer.max(inner));
            let middle = kind.halfway(low, high);
            if middle <= low || middle >= high {
                break;
            }
            asked += 1;
            *(if may_fit(Range::new(end.min(middle), end.max(middle))) {
                &mut inner
            } else {
                &mut outer
            }) = middle;
        }
        *(if is_low { &mut kept.low } else { &mut kept.high }) = inner;
    }
    (kept.or_nan(range.may_be_nan && may_fit(Range::only(f64::NAN))), asked)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::digest::mix;

    #[test]
    fn an_image_holds_every_result() {
        use self::{Binary as B, Unary as U};
        use Operation::*;
        let unary = [
            U::Negate,
            U::Abs,
            U::Sign,
            U::Sqrt,
            U::Exp,
            U::Ln,
            U::Sin,
            U::Cos,
            U::Tan,
            U::Floor,
            U::Ceil,
            U::Round,
            U::ToFloat,
        ];
        let plain = [
            Add,
            Subtract,
            Multiply,
            Divide,
            Min,
            Max,
            IntAdd,
            IntSubtract,
            IntMultiply,
            IntRemainder,
            IntMin,
            IntMax,
            IntAbs,
            IntSign,
        ];
        let operations = plain
            .into_iter()
            .chain(unary.map(Unary))
            .chain([B::Remainder, B::Pow, B::Atan2].map(Binary));
        let floats = [f32::INFINITY, f32::MAX, 1e20, 7.0, 2.5, 2.0, 1.0, 0.1, 1e-44, 0.0];
        let ints = [i32::MAX, 70_000, 9, 8, 7, 4, 3, 2, 1, 0];
        let mut seed = 0;
        for operation in operations {
            let (taken, given) = (Kind::taken_by(operation), Kind::given_by(operation));
            for round in 0..3000 {
                let mut draw = || {
                    seed = mix(seed, 1);
                    let (index, is_negative) = (seed as usize % 10, seed >> 32 & 1 == 1);
                    match taken {
                        Kind::Int => {
                            f64::from(if is_negative { !ints[index] } else { ints[index] })
                        }
                        Kind::Float => {
                            f64::from(if is_negative { -floats[index] } else { floats[index] })
                        }
                    }
                };
                let mut operand = |is_nan: bool| {
                    let mut three = [draw(), draw(), draw()];
                    three.sort_by(f64::total_cmp);
                    let is_nan = is_nan && taken == Kind::Float;
                    (
                        Range::new(three[0], three[2]).or_nan(is_nan),
                        if is_nan { f64::NAN } else { three[1] },
                    )
                };
                let (is_same, (a, x)) = (round % 5 == 0, operand(round % 11 == 0));
                let (b, y) = if is_same { (a, x) } else { operand(round % 13 == 0) };
                let result = given.number(apply(operation, taken.bits(x), taken.bits(y)));
                let all = image(operation, a, b, is_same);
                let is_held = if result.is_nan() { all.may_be_nan } else { all.has(result) };
                assert!(
                    is_held,
                    "{operation:?} of {x} in {a:?} and {y} in {b:?} is {result}, not in {all:?}"
                );
            }
        }
    }
}
